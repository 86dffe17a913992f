package boundary

import (
	"context"
	"fmt"
	"strings"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

func fromStopped(spec record.Spec) bool { return spec.Params["vm"] == "stopped" }

func (v Visit) checkLaunch(spec record.Spec) error {
	if fromStopped(spec) && v.BootTime == 0 {
		return measure.Skipf("needs a side that restarts WSL: use `run --boots N`, or give the side a setting")
	}
	return nil
}

func (v Visit) launch(ctx context.Context, spec record.Spec) (record.Values, error) {
	if fromStopped(spec) {
		return record.Values{bench.Latency.Is(v.BootTime.Seconds())}, nil
	}
	const calls, word = 5, "launched"
	call := func() error {
		out, err := v.Run(ctx, "/bin/sh", "-c", "echo "+word)
		if err == nil && strings.TrimSpace(out) != word {
			err = fmt.Errorf("self-check failed: wsl.exe printed %q", out)
		}
		return err
	}
	if err := call(); err != nil {
		return nil, err
	}
	took, err := v.seconds(func() (err error) {
		for i := 0; i < calls && err == nil; i++ {
			err = call()
		}
		return err
	})
	return record.Values{bench.Latency.Is(took / calls)}, err
}
