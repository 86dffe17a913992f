package qemu

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
)

// A tempFile has no name, so that not even kill -9 leaves it behind. Windows
// cannot pass such a file on, and there it has one until discard.
type tempFile struct{ *os.File }

const namesNeeded = runtime.GOOS == "windows"

func newTempFile() (*tempFile, error) {
	f, err := os.CreateTemp("", "osdelta-qemu-")
	if err != nil {
		return nil, noRoom(err)
	}
	if !namesNeeded {
		_ = os.Remove(f.Name())
	}
	return &tempFile{f}, nil
}

func noRoom(err error) error {
	return fmt.Errorf("no room for the guest's files: %w; free some space, or set TMPDIR", err)
}

func (f *tempFile) Write(p []byte) (int, error) {
	n, err := f.File.Write(p)
	if err != nil {
		err = noRoom(err)
	}
	return n, err
}

// lend returns the path at which cmd will find the file.
func (f *tempFile) lend(cmd *exec.Cmd) string {
	if namesNeeded {
		return f.Name()
	}
	cmd.ExtraFiles = append(cmd.ExtraFiles, f.File)
	return fmt.Sprintf("/dev/fd/%d", 2+len(cmd.ExtraFiles))
}

// discard accepts nil.
func (f *tempFile) discard() {
	if f == nil {
		return
	}
	_ = f.Close()
	if namesNeeded {
		_ = os.Remove(f.Name())
	}
}
