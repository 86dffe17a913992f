package record

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// lock lasts until f is closed or the process dies. Windows enforces locks on
// readers too, so it takes a byte far beyond the end of the file.
func lock(f *os.File) error {
	err := windows.LockFileEx(windows.Handle(f.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK|windows.LOCKFILE_FAIL_IMMEDIATELY,
		0, 1, 0, &windows.Overlapped{OffsetHigh: 1 << 30})
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return ErrLocked
	}
	return nil
}
