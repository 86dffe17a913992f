package native

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/bench/raw"
)

// tinyExitCode proves that the tiny program ran.
const tinyExitCode = 42

// tinyProgram returns a static ELF executable that only exits. It is written
// out by hand, because importing debug/elf would slow every worker's start.
func tinyProgram(goarch string) []byte {
	const (
		base        = 0x400000
		headerSize  = 64
		segmentSize = 56
	)
	le := binary.LittleEndian
	machine, code := uint16(62), []byte{
		0xbf, tinyExitCode, 0, 0, 0, // mov edi, tinyExitCode
		0xb8, 231, 0, 0, 0, // mov eax, SYS_exit_group
		0x0f, 0x05, // syscall
	}
	if goarch == "arm64" {
		machine, code = 183, nil
		code = le.AppendUint32(code, 0xd2800000|tinyExitCode<<5) // mov x0, tinyExitCode
		code = le.AppendUint32(code, 0xd2800008|94<<5)           // mov x8, SYS_exit_group
		code = le.AppendUint32(code, 0xd4000001)                 // svc 0
	}
	elf := append(make([]byte, headerSize+segmentSize), code...)
	copy(elf, "\x7fELF\x02\x01\x01")                    // 64 bits, little-endian, version 1
	le.PutUint16(elf[16:], 2)                           // e_type: ET_EXEC
	le.PutUint16(elf[18:], machine)                     // e_machine
	le.PutUint32(elf[20:], 1)                           // e_version
	le.PutUint64(elf[24:], base+headerSize+segmentSize) // e_entry
	le.PutUint64(elf[32:], headerSize)                  // e_phoff
	le.PutUint16(elf[52:], headerSize)                  // e_ehsize
	le.PutUint16(elf[54:], segmentSize)                 // e_phentsize
	le.PutUint16(elf[56:], 1)                           // e_phnum

	segment := elf[headerSize:]
	le.PutUint32(segment, 1)                     // p_type: PT_LOAD
	le.PutUint32(segment[4:], 5)                 // p_flags: read and execute
	le.PutUint64(segment[16:], base)             // p_vaddr
	le.PutUint64(segment[32:], uint64(len(elf))) // p_filesz
	le.PutUint64(segment[40:], uint64(len(elf))) // p_memsz
	le.PutUint64(segment[48:], 0x10000)          // p_align
	return elf
}

// installTiny returns the steps that execute the tiny program. It prefers a
// memfd, which is the same on every side whatever its filesystems are.
func (c *crew) installTiny() (func(*raw.Program), error) {
	args, argv := raw.New(c.Group, [2]raw.Int{c.Text("tiny")})
	envp := addressOf(&args[1])
	if fd, err := c.tinyInMemory(); err == nil {
		return func(p *raw.Program) {
			p.Call("execveat", unix.SYS_EXECVEAT, raw.Int(fd), p.Text(""), argv, envp, raw.Int(unix.AT_EMPTY_PATH))
		}, nil
	}
	path := filepath.Join(c.job.Temp, "tiny")
	if err := os.WriteFile(path, tinyProgram(runtime.GOARCH), 0o700); err != nil {
		return nil, err
	}
	if unix.Access(path, unix.X_OK) != nil {
		return nil, bench.Skipf("nowhere to run a program from: set TMPDIR to a directory that is not mounted noexec, or set vm.memfd_noexec=0")
	}
	return func(p *raw.Program) { p.Call("execve", unix.SYS_EXECVE, p.Text(path), argv, envp) }, nil
}

func (c *crew) tinyInMemory() (int, error) {
	fd, err := unix.MemfdCreate("tiny", unix.MFD_CLOEXEC|unix.MFD_EXEC)
	if errors.Is(err, unix.EINVAL) { // before Linux 6.3
		fd, err = unix.MemfdCreate("tiny", unix.MFD_CLOEXEC)
	}
	if err != nil {
		return 0, err
	}
	c.Own(fd)
	if _, err := unix.Write(fd, tinyProgram(runtime.GOARCH)); err != nil {
		return 0, err
	}
	return fd, unix.Access(fmt.Sprint("/proc/self/fd/", fd), unix.X_OK)
}
