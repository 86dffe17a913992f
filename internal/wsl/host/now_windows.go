package host

import (
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var counter = sync.OnceValues(func() (read *windows.LazyProc, perSecond int64) {
	_, _, _ = kernel32("QueryPerformanceFrequency").Call(uintptr(unsafe.Pointer(&perSecond)))
	return kernel32("QueryPerformanceCounter"), perSecond
})

// Now reads a fine monotonic clock. Go's own moves on Windows in steps of up to 16 ms.
func Now() time.Duration {
	read, perSecond := counter()
	var ticks int64
	_, _, _ = read.Call(uintptr(unsafe.Pointer(&ticks)))
	return time.Duration(ticks/perSecond)*time.Second + time.Duration(ticks%perSecond*int64(time.Second)/perSecond)
}
