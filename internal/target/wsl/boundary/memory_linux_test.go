package boundary

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/osdelta/osdelta/internal/agent/peer"
	"github.com/osdelta/osdelta/internal/agent/wire"
)

// This process stands for the virtual machine, so its peer must really take the memory, and really free it.
func TestAPeersMemoryComesAndGoes(t *testing.T) {
	w := &world{}
	v := w.visit()
	end := func() {}
	v.Agent = func(_ context.Context, req wire.Request) (reply wire.Reply, err error) {
		w.now++
		if end(); req.Peer == nil {
			end = func() {}
			return reply, nil
		}
		_, end, err = peer.Start(*req.Peer, "")
		return reply, err
	}
	v.WorkingSet = func() (int64, error) {
		var size, resident int64
		text, _ := os.ReadFile("/proc/self/statm")
		_, err := fmt.Sscan(string(text), &size, &resident)
		return resident * int64(os.Getpagesize()), err
	}
	if out, err := sample(t, v, "win/memory-return:size=256MiB", 0); err != nil || out.Result == nil {
		t.Errorf("got %+v, %v", out, err)
	}
}
