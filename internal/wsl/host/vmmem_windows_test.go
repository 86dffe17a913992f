package host

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestWorkingSets(t *testing.T) {
	const size = 128 << 20
	self, _ := os.Executable()
	before, _ := workingSets(filepath.Base(self))
	held := bytes.Repeat([]byte{1}, size)
	after, err := workingSets(filepath.Base(self))
	runtime.KeepAlive(held)
	if err != nil || len(before) != 1 || len(after) != 1 || after[0]-before[0] < size/2 {
		t.Errorf("from %v to %v: %v", before, after, err)
	}
}
