package agent

import (
	"os"

	"golang.org/x/sys/unix"
)

// quietStdio returns standard input and output such that waiting on them lets
// the whole process sleep. For 10 ms after a blocking read begins, the Go
// runtime wakes about every 70 µs, and that would preempt the samples.
// restore undoes the change for whoever shares the streams.
func quietStdio() (in, out *os.File, restore func()) {
	// Both change or neither, since they can be one socket.
	if !isStream(unix.Stdin) || !isStream(unix.Stdout) {
		return os.Stdin, os.Stdout, func() {}
	}
	var blocked []int
	for _, fd := range []int{unix.Stdin, unix.Stdout} {
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0); err == nil && flags&unix.O_NONBLOCK == 0 {
			_ = unix.SetNonblock(fd, true) // blocking streams work too
			blocked = append(blocked, fd)
		}
	}
	return os.NewFile(uintptr(unix.Stdin), "stdin"), os.NewFile(uintptr(unix.Stdout), "stdout"), func() {
		for _, fd := range blocked {
			_ = unix.SetNonblock(fd, false)
		}
	}
}

func isStream(fd int) bool {
	var stat unix.Stat_t
	return unix.Fstat(fd, &stat) == nil && (stat.Mode&unix.S_IFMT == unix.S_IFIFO || stat.Mode&unix.S_IFMT == unix.S_IFSOCK)
}
