package msi

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// fileInCabinet is FILE_IN_CABINET_INFO_W.
type fileInCabinet struct {
	name   *uint16
	_      [2]uint32
	_      [3]uint16
	target [windows.MAX_PATH]uint16
}

// filePaths is FILEPATHS_W.
type filePaths struct {
	_, _    *uint16
	failure uint32
	_       uint32
}

// unpack writes one file of a cabinet to a path of the caller's choice, never the cabinet's.
func unpack(cabinet, name, to string) error {
	// The notifications of SetupIterateCabinet, and the answers to the first.
	const (
		fileFound     = 0x11
		needsCabinet  = 0x12
		fileExtracted = 0x13

		extract = 1
		skip    = 2
	)
	from, err := windows.UTF16PtrFromString(cabinet)
	if err != nil {
		return err
	}
	target, err := windows.UTF16FromString(to)
	if err != nil {
		return err
	}
	if len(target) > windows.MAX_PATH {
		return windows.ERROR_FILENAME_EXCED_RANGE
	}
	notify := func(_ uintptr, notification uint32, about unsafe.Pointer, _ uintptr) uintptr {
		switch notification {
		case fileFound:
			found := (*fileInCabinet)(about)
			if windows.UTF16PtrToString(found.name) != name {
				return skip
			}
			copy(found.target[:], target)
			return extract
		case needsCabinet:
			return uintptr(windows.ERROR_FILE_NOT_FOUND)
		case fileExtracted:
			return uintptr((*filePaths)(about).failure)
		}
		return 0
	}
	iterate := windows.NewLazySystemDLL("setupapi.dll").NewProc("SetupIterateCabinetW")
	succeeded, _, err := iterate.Call(uintptr(unsafe.Pointer(from)), 0, windows.NewCallback(notify), 0)
	if uint32(succeeded) == 0 {
		return err
	}
	return nil
}
