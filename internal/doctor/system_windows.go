package doctor

import (
	"context"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

func readLoad(context.Context) Load {
	getSystemTimes := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetSystemTimes")
	read := func() (idle, all uint64) {
		var kernel, user uint64 // kernel time includes idle time
		_, _, _ = getSystemTimes.Call(uintptr(unsafe.Pointer(&idle)), uintptr(unsafe.Pointer(&kernel)), uintptr(unsafe.Pointer(&user)))
		return idle, kernel + user
	}
	idleBefore, before := read()
	time.Sleep(loadWindow)
	idleAfter, after := read()
	if after <= before {
		return Load{}
	}
	cpus := runtime.NumCPU()
	return Load{CPUs: cpus, Busy: float64(cpus) * max(0, 1-float64(idleAfter-idleBefore)/float64(after-before))}
}

// powerSource is among the Windows host's facts.
func powerSource(context.Context) string { return "" }
