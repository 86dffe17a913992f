package main

import (
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/osdelta/osdelta/internal/target/wsl/wsltest/relay"
)

// init takes the process over if it is to give a program a console.
func init() {
	if len(os.Args) < 3 || os.Args[1] != relay.InConsoleArg {
		return
	}
	cmd := exec.Command(os.Args[2], os.Args[3:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	_ = cmd.Run()
	os.Exit(cmd.ProcessState.ExitCode())
}

// sharesConsole reports whether another process is attached to this one's console.
func sharesConsole() bool {
	var ids [2]uint32
	list := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetConsoleProcessList")
	count, _, _ := list.Call(uintptr(unsafe.Pointer(&ids)), uintptr(len(ids)))
	return count > 1
}
