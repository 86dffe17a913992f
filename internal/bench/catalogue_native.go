package bench

import "time"

// nativeCatalogue lists what bench/native measures.
func nativeCatalogue() []Benchmark {
	return []Benchmark{{
		Name: "syscall/basic", Version: 1, Metrics: OpMetrics, Slice: 10 * time.Millisecond,
		Summary: "one getppid system call",
		Params:  []Param{{Name: "loops", Kind: Count, Min: 1, Tuning: true}, {Name: "threads", Kind: Count, Default: "1", Min: 1}},
	}, {
		Name: "sched/pipe", Version: 1, Metrics: OpMetrics, Slice: 100 * time.Millisecond,
		Summary: "pipe round trip between two processes",
		Params:  []Param{{Name: "loops", Kind: Count, Min: 1, Tuning: true}},
	}, {
		Name: "sched/messaging", Version: 1, Metrics: []Metric{Wall},
		Summary: "hundreds of processes passing messages",
		Params: []Param{
			{Name: "groups", Kind: Count, Default: "10", Min: 1},
			{Name: "loops", Kind: Count, Default: "10", Min: 1},
			{Name: "mode", Kind: Choice, Default: "process", Choices: []string{"process", "thread"}},
			{Name: "transport", Kind: Choice, Default: "socket", Choices: []string{"socket", "pipe"}},
		},
	}, {
		Name: "mem/memcpy", Version: 1, Metrics: []Metric{Bandwidth},
		Summary: "large copy with non-temporal stores, as glibc",
		Params:  []Param{{Name: "size", Kind: Size, Default: "256MiB", Min: 4096}, {Name: "threads", Kind: Count, Default: "1", Min: 1}},
	}}
}
