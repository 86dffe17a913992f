package host

import "testing"

func TestKeepAwake(t *testing.T) {
	set := setExecutionState
	defer func() { setExecutionState = set }()
	var replaced uintptr
	setExecutionState = func(flags uintptr) uintptr {
		replaced = set(flags)
		return replaced
	}
	KeepAwake()()
	if replaced != untilChanged|systemRequired {
		t.Errorf("Windows held the state %#x until the release", replaced)
	}
}
