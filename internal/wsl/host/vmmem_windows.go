package host

import (
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// VMWorkingSet returns how many bytes of Windows' memory WSL's virtual machine has.
func VMWorkingSet() (int64, error) {
	// On Windows 10 every virtual machine's process has the second name.
	for _, name := range []string{"vmmemWSL", "vmmem"} {
		switch sizes, err := workingSets(name); {
		case err != nil:
			return 0, fmt.Errorf("cannot list Windows' processes: %w", err)
		case len(sizes) == 1:
			return sizes[0], nil
		case len(sizes) > 1:
			return 0, fmt.Errorf("%d processes are called %s: stop the other virtual machines", len(sizes), name)
		}
	}
	return 0, errors.New("there is no process vmmemWSL or vmmem, which would hold WSL's memory")
}

// workingSets returns those of the processes with a name. It opens none, which could take an administrator.
func workingSets(name string) (sizes []int64, err error) {
	var list []byte
	err = windows.STATUS_INFO_LENGTH_MISMATCH
	for size := uint32(1 << 20); errors.Is(err, windows.STATUS_INFO_LENGTH_MISMATCH); size += size / 2 {
		list = make([]byte, size)
		err = windows.NtQuerySystemInformation(windows.SystemProcessInformation, unsafe.Pointer(&list[0]), size, &size)
	}
	if err != nil {
		return nil, err
	}
	for {
		process := (*windows.SYSTEM_PROCESS_INFORMATION)(unsafe.Pointer(&list[0]))
		if strings.EqualFold(process.ImageName.String(), name) {
			sizes = append(sizes, int64(process.WorkingSetSize))
		}
		if process.NextEntryOffset == 0 {
			return sizes, nil
		}
		list = list[process.NextEntryOffset:]
	}
}
