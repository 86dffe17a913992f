package native

import (
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/bench/raw"
)

// Measurements returns the measurement of each benchmark, by name.
func Measurements() map[string]bench.Measurement {
	return map[string]bench.Measurement{
		bench.Control:   {Sample: sampler(sampleControl)},
		"syscall/basic": {Check: checkThreads, Sample: sampler(sampleSyscall)},

		"sched/pipe":          pipeRoundTrip(unpinned),
		"sched/pipe-1cpu":     pipeRoundTrip(oneCPU),
		"sched/pipe-2cpu":     pipeRoundTrip(twoCPUs),
		"sched/pipe-exchange": {Sample: sampler(samplePipeExchange)},
		"sched/messaging":     {Check: checkMessaging, Sample: sampler(sampleMessaging)},

		"mem/memcpy":       memcpy(raw.VectorCopiers),
		"mem/memcpy-movsq": memcpy(raw.StringCopiers),
		"mem/memset":       {Check: checkBuffers(1), Sample: sampler(sampleMemset)},
	}
}
