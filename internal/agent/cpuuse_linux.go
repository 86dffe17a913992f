package agent

import (
	"syscall"
	"time"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/facts/proc"
)

// cpuUse is how the time of the side's CPUs had been spent by some moment.
type cpuUse struct {
	at     time.Time
	system proc.CPUTimes
	// own is the seconds used by the agent, and by all its descendants that have ended.
	own       float64
	throttled time.Duration
}

func (s *session) readCPUUse() cpuUse {
	cpus, _ := measure.AllowedCPUs() // without them, all count
	use := cpuUse{at: time.Now(), system: proc.System().CPUTimes(cpus...)}
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if syscall.Getrusage(who, &usage) == nil {
			counters := measure.Usage(&usage)
			use.own += counters.User + counters.Sys
		}
	}
	if s.hasQuota {
		throttling, _ := proc.System().CPUThrottling()
		use.throttled = throttling.ThrottledTime
	}
	return use
}

// describe adds to a result what else happened since its worker began. sides is
// how many took the sample in turns.
func (u cpuUse) describe(result *measure.Result, before cpuUse, sides int) {
	stolen := (u.system.Steal - before.system.Steal).Seconds()
	result.Counters.Steal = stolen / float64(sides)
	result.Counters.Throttled = (u.throttled - before.throttled).Seconds()
	if u.system.Idle == 0 {
		return // a sandbox may not count idle time at all
	}
	// Kernels time idleness exactly, where they only sample busy time.
	capacity := u.at.Sub(before.at).Seconds() * float64(u.system.CPUs)
	idle := (u.system.Idle - before.system.Idle).Seconds()
	own := u.own - before.own
	others := capacity - idle - stolen - own
	// In turns, the other sides would count as load.
	if sides == 1 {
		result.Machine.Load = others / capacity
	}
	if used := own + max(others, 0); used > 0 && stolen > 0 {
		result.Machine.Steal = stolen / (stolen + used)
	}
}
