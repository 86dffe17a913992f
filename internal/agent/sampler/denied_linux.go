package sampler

import (
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// A DeniedError says why this system cannot be sampled, and how to allow it.
type DeniedError string

func (e DeniedError) Error() string { return string(e) }

const (
	errNoBuffer = DeniedError("too little memory may be locked for the samples: raise `ulimit -l`, or run as root")
	errNoNames  = DeniedError("its kernel does not list its functions: boot one built with CONFIG_KALLSYMS")
	errHidden   = DeniedError("/proc/kallsyms hides the kernel's addresses: run as root (in a container, add " +
		"CAP_SYSLOG), and if kernel.kptr_restrict is 2, run `sudo sysctl kernel.kptr_restrict=1` there")
)

func explainRefusal(err error) error {
	paranoid, _ := os.ReadFile("/proc/sys/kernel/perf_event_paranoid")
	return refusal(err, strings.TrimSpace(string(paranoid)), os.Geteuid() == 0)
}

// refusal turns an error from perf_event_open into a DeniedError, unless it may pass.
// paranoid is the value of kernel.perf_event_paranoid, or "" if there is no such setting.
func refusal(err error, paranoid string, isRoot bool) error {
	forbidden := errors.Is(err, unix.EACCES) || errors.Is(err, unix.EPERM)
	allowsAll := paranoid == "0" || strings.HasPrefix(paranoid, "-")
	switch {
	case forbidden && !isRoot && !allowsAll && paranoid != "":
		return DeniedError("kernel.perf_event_paranoid is " + paranoid + ", so only root may sample the kernel: " +
			"run as root, or run `sudo sysctl kernel.perf_event_paranoid=0 kernel.kptr_restrict=0` there, " +
			"which lets every user sample it until the next boot")
	case forbidden:
		return DeniedError("a container or a security policy forbids sampling the kernel: " +
			"give it CAP_PERFMON and CAP_SYSLOG, as by `docker run --cap-add PERFMON --cap-add SYSLOG`")
	case errors.Is(err, unix.ENOSYS), errors.Is(err, unix.ENOENT), errors.Is(err, unix.EINVAL),
		errors.Is(err, unix.E2BIG), errors.Is(err, unix.EOPNOTSUPP), errors.Is(err, unix.ENODEV):
		return DeniedError("its kernel cannot take samples (" + err.Error() + "): " +
			"use Linux 4.1 or later, built with CONFIG_PERF_EVENTS")
	}
	return err
}
