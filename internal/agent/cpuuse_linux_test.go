package agent

import (
	"math"
	"testing"
	"time"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/facts/proc"
)

func TestLoadAndStealShares(t *testing.T) {
	// Each case is one second of two CPUs, which is 200 ticks.
	for name, c := range map[string]struct {
		idle, stolen proc.Ticks
		own          float64
		sides        int
		load, steal  float64
	}{
		"quiet":                     {100, 0, 1, 1, 0, 0},
		"a quarter is stolen":       {100, 25, 0.75, 1, 0, 0.25},
		"from other processes too":  {0, 50, 0.75, 1, 0.375, 0.25},
		"in turns":                  {100, 25, 0.375, 2, 0, 0.25},
		"stolen time is also idle":  {125, 25, 0.75, 1, -0.125, 0.25},
		"idle time is not reported": {0, 0, 1, 1, 0, 0},
	} {
		before := cpuUse{}
		if c.idle+c.stolen > 0 {
			before.system.Idle = 1000
		}
		after := cpuUse{
			at: before.at.Add(time.Second), own: c.own,
			system: proc.CPUTimes{CPUs: 2, Idle: before.system.Idle + c.idle, Steal: c.stolen},
		}
		var result measure.Result
		after.describe(&result, before, c.sides)
		if m := result.Machine; math.Abs(m.Load-c.load) > 1e-9 || math.Abs(m.Steal-c.steal) > 1e-9 {
			t.Errorf("%s: a load of %v and a stolen share of %v", name, m.Load, m.Steal)
		}
	}
}
