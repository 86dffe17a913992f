package exe

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

// throughInterop says whether Windows programs are started from Linux.
const throughInterop = false

// SystemProgram finds a program on the PATH or at its place under System32.
func SystemProgram(name string) (string, error) {
	system, _ := windows.GetSystemDirectory()
	for _, candidate := range []string{filepath.Base(name), filepath.Join(system, name)} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not installed", filepath.Base(name))
}

// Detached gives a program a hidden console of its own. Whatever its streams are, wsl.exe
// opens the console, and turns off Ctrl-C, echo and line input there.
func Detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}
