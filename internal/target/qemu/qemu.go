// Package qemu is the target that boots a kernel image in QEMU, with an
// initramfs whose init is the agent. It needs no root rights and no network.
package qemu

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/target"
)

const (
	defaultVCPUs  = 2
	defaultMemory = 2 << 30

	kvm = "kvm"
	tcg = "tcg"

	useTCG = "add accel=tcg to emulate instead (its timings do not predict hardware)"
)

// A machine is a guest that can be booted again and again.
type machine struct {
	// side has its defaults filled in.
	side    plan.Target
	host    target.Host
	program string
	kernel  kernel
	// modules is a directory, or empty if none was found.
	modules string
	config  facts.Set
	timeout time.Duration
	// image is nil until the first boot.
	image *bootImage
	// booted is set once the guest has come up, and hadDisk if it had a scratch disk.
	booted, hadDisk bool
}

// New checks the kernel, its modules, QEMU and KVM. It boots nothing.
func New(side plan.Target, host target.Host) (target.Target, error) {
	side.VCPUs = cmp.Or(side.VCPUs, defaultVCPUs)
	side.Memory = cmp.Or(side.Memory, defaultMemory)
	side.Accel = cmp.Or(side.Accel, kvm)
	m := &machine{side: side, host: host}
	if err := m.check(); err != nil {
		return nil, target.Permanent(err)
	}
	return m, nil
}

func (m *machine) check() (err error) {
	if m.kernel, err = readKernel(m.side.Kernel); err != nil {
		return err
	}
	if m.modules, err = findModules(m.kernel, m.side.Modules); err != nil {
		return err
	}
	m.config = findConfig(m.kernel, m.modules)
	if m.side.RootFS != "" {
		if _, err := os.Stat(m.side.RootFS); err != nil {
			return fmt.Errorf("rootfs= takes a directory or a tar file: %w", err)
		}
	}
	if m.timeout, err = bootTimeout(m.side.Accel); err != nil {
		return err
	}
	board := boardFor(m.kernel.Arch)
	if m.program, err = exec.LookPath(board.program); err != nil {
		return fmt.Errorf("%s is not on the PATH: install QEMU (on Debian and Ubuntu, the package %s)", board.program, board.debianPackage)
	}
	if m.side.Accel == kvm {
		return checkKVM(m.kernel.Arch, "/dev/kvm")
	}
	return nil
}

func bootTimeout(accel string) (time.Duration, error) {
	if accel == kvm {
		return target.BootTimeout(30 * time.Second)
	}
	return target.BootTimeout(90 * time.Second)
}

func checkKVM(arch, device string) error {
	if runtime.GOOS != "linux" || runtime.GOARCH != arch {
		return fmt.Errorf("KVM cannot run an %s kernel on %s/%s: %s", arch, runtime.GOOS, runtime.GOARCH, useTCG)
	}
	f, err := os.OpenFile(device, os.O_RDWR, 0)
	if os.IsPermission(err) {
		return fmt.Errorf("KVM is not available (%w): join the group that owns it, usually kvm, or %s", err, useTCG)
	} else if err != nil {
		return fmt.Errorf("KVM is not available (%w): turn on virtualization (nested, in a virtual machine), or %s", err, useTCG)
	}
	return f.Close()
}

func (m *machine) Close() error {
	if m.image != nil {
		m.image.release()
		m.image = nil
	}
	return nil
}
