//go:build unix

package record

import (
	"errors"
	"os"
	"syscall"
)

// lock lasts until f is closed or the process dies. A filesystem without
// locks, as some network ones are, is still fit for a record.
func lock(f *os.File) error {
	if errors.Is(syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return ErrLocked
	}
	return nil
}
