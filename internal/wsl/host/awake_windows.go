package host

import "runtime"

// The flags of SetThreadExecutionState.
const (
	untilChanged   = 0x80000000
	systemRequired = 0x1
)

// KeepAwake keeps Windows from sleeping for want of input, until release is called or this
// process ends. The display may still go off, and closing a lid still puts it to sleep.
func KeepAwake() (release func()) {
	steps := make(chan struct{})
	go func() {
		runtime.LockOSThread() // the request belongs to a thread
		defer runtime.UnlockOSThread()
		setExecutionState(untilChanged | systemRequired)
		steps <- struct{}{}
		<-steps
		setExecutionState(untilChanged)
		close(steps)
	}()
	<-steps
	return func() {
		steps <- struct{}{}
		<-steps
	}
}

// setExecutionState is a variable for the test, since only an administrator can list the requests.
var setExecutionState = func(flags uintptr) (previous uintptr) {
	previous, _, _ = kernel32("SetThreadExecutionState").Call(flags)
	return previous
}
