package main

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// sharesConsole reports whether another process is attached to this one's console.
func sharesConsole() bool {
	var ids [2]uint32
	list := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetConsoleProcessList")
	count, _, _ := list.Call(uintptr(unsafe.Pointer(&ids)), uintptr(len(ids)))
	return count > 1
}
