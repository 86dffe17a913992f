package boundary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/units"
)

func (v Visit) checkMemory(record.Spec) error {
	if _, err := v.WorkingSet(); err != nil {
		return measure.Skipf("%v", err)
	}
	return nil
}

func (v Visit) memoryReturn(ctx context.Context, spec record.Spec) (record.Values, error) {
	const poll = 20 * time.Millisecond
	size := spec.Size("size")
	if _, err := v.startPeer(ctx, wire.Peer{Hold: size}); err != nil {
		return nil, err
	}
	peak, err := v.steadyWorkingSet(ctx, size/16)
	if err != nil {
		return nil, err
	}
	if peak < size {
		return nil, fmt.Errorf("self-check failed: Linux holds %s, and Windows counts only %s for WSL: "+
			"close programs, if Windows is short of memory", units.Size(float64(size)), units.Size(float64(peak)))
	}
	start := v.Now()
	if err := v.endPeer(ctx); err != nil {
		return nil, lostAgent{err}
	}
	for ; ; v.Sleep(poll) {
		now, err := v.WorkingSet()
		switch {
		case err != nil:
			return nil, err
		case peak-now >= size/2:
			return record.Values{bench.Latency.Is((v.Now() - start).Seconds())}, nil
		case ctx.Err() != nil:
			return nil, fmt.Errorf("of %s, Windows got %s back: the kernel may not report free pages",
				units.Size(float64(size)), units.Size(float64(max(peak-now, 0))))
		}
	}
}

// steadyWorkingSet waits until what was freed earlier has gone back, since that would pass for this sample's.
func (v Visit) steadyWorkingSet(ctx context.Context, tolerance int64) (int64, error) {
	const watch = 3 * time.Second // Linux reports free pages 2 s after they are freed
	for ctx.Err() == nil {
		before, err1 := v.WorkingSet()
		v.Sleep(watch)
		after, err2 := v.WorkingSet()
		if err := cmp.Or(err1, err2); err != nil || before-after <= tolerance {
			return after, err
		}
	}
	return 0, errors.New("WSL's working set did not come to rest")
}
