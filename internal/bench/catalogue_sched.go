package bench

import "github.com/osdelta/osdelta/internal/record"

func schedCatalogue() []Benchmark {
	return []Benchmark{{
		Name: "sched/pipe", Version: 2, Metrics: OpMetrics, Slice: unpinnedSlice, Turns: unpinnedTurns,
		Summary: "pipe round trip between two processes",
		Traits: Traits{
			LeansOn:  wakingPair | ManyCPUs,
			Suggests: []Work{Databases, SocketWork, Scripts},
			Drift:    roaming,
		},
		Timed: "Two processes pass a 4-byte number there and back over blocking pipes, as in `perf bench " +
			"sched pipe` up to perf 6.14. One operation is a round trip, and every reply is checked. Neither process " +
			"is pinned, so they first run for 100 ms, untimed, while the scheduler places them. A sample is then the " +
			"mean of 32 batches of about 2 ms, less the slowest and the fastest, with a pause before each; `loops=` " +
			"gives one unbroken run. Both register a restartable sequence, as glibc does, since the kernel updates " +
			"it after each switch.",
		Matters: "Shell pipelines, language servers, and any two programs that wait for each other. It " +
			"depends on whether the scheduler puts the two on one CPU, which makes it noisy; the pinned variants " +
			"separate the two cases.",
		Params: []Param{loopsParam()},
	}, {
		Name: "sched/pipe-1cpu", Version: 2, Metrics: OpMetrics, Slice: steadySlice, Turns: steadyTurns,
		Summary: "pipe round trip on one CPU",
		Traits:  Traits{LeansOn: wakingPair, Suggests: []Work{SocketWork}, Drift: pinned},
		Timed: "The round trip of sched/pipe, with both processes pinned to the first allowed CPU, like perf " +
			"under `taskset`. A sample is the trimmed mean of batches of about a millisecond. Replies and the count " +
			"of context switches are checked.",
		Matters: "The cost of a context switch, with no other CPU to wake: what a busy machine pays whenever " +
			"one process hands over to another.",
		Params: []Param{loopsParam()},
	}, {
		Name: "sched/pipe-2cpu", Version: 2, Metrics: OpMetrics, Slice: steadySlice, Turns: steadyTurns,
		Summary: "pipe round trip between two CPUs",
		Traits:  Traits{LeansOn: wakingPair, Suggests: []Work{SocketWork}, Drift: erratic},
		Timed: "The round trip of sched/pipe, with the processes pinned to the first two allowed CPUs, which " +
			"may be threads of one core. A sample is the trimmed mean of batches of about a millisecond. It is " +
			"skipped on one CPU.",
		Matters: "The cost of waking an idle CPU. In a virtual machine that involves the hypervisor, so idle " +
			"polling and interrupt delivery show here.",
		Params: []Param{loopsParam()},
	}, {
		Name: "sched/pipe-exchange", Version: 2, Metrics: OpMetrics, Slice: unpinnedSlice, Turns: unpinnedTurns,
		Summary: "pipe exchange, as perf 6.15 and later",
		Traits:  Traits{LeansOn: wakingPair | ManyCPUs, Suggests: []Work{SocketWork}, Drift: roaming},
		Timed: "Two unpinned processes each write a number and then read the other's, as in `perf bench " +
			"sched pipe` from perf 6.15 on. One operation is one exchange, with about half the context switches of a " +
			"round trip. Every number is checked.",
		Matters: "Comparing with figures from a recent perf, which prints the same text for this as older " +
			"ones do for a round trip.",
		Params: []Param{loopsParam()},
	}, {
		Name: "sched/messaging", Version: 2, Metrics: []record.Metric{Wall},
		Summary: "hundreds of processes passing messages",
		Traits: Traits{
			LeansOn:  wakingPair | ManyCPUs | TimeSlices,
			Suggests: []Work{SocketWork, Containers, Scripts},
			Drift:    erratic,
		},
		Timed: "In each group, 20 senders write 100-byte messages to each of 20 receivers, as in `perf bench " +
			"sched messaging` and hackbench. The time runs from the start signal until the last task has exited and " +
			"been collected; making the tasks is outside it. Every message must arrive, and every task must end " +
			"cleanly.",
		Matters: "The scheduler and local IPC with far more runnable tasks than CPUs: parallel builds, busy " +
			"servers, many containers.",
		Params: []Param{
			{Name: "groups", Kind: Count, Default: "10", Min: 1, Max: 1000, Help: "groups of 40 tasks"},
			{
				Name: "loops", Kind: Count, Default: "10", Min: 1, Max: 1e9,
				Help: "messages from each sender to each receiver; perf's default is 100",
			},
			{
				Name: "mappings", Kind: Count, Default: "150", Max: 1000,
				Help: "extra memory mappings that each process touches and tears down as it exits; perf's " +
					"libraries and their destructors amount to about 150, and hackbench has next to none",
			},
			{
				Name: "mode", Kind: Choice, Default: "process", Choices: []string{"process", "thread"},
				Help: "what a task is",
			},
			{
				Name: "transport", Kind: Choice, Default: "socket", Choices: []string{"socket", "pipe"},
				Help: "Unix stream sockets, or pipes",
			},
		},
	}, {
		Name: "sched/futex", Version: 2, Metrics: OpMetrics, Slice: steadySlice, Turns: steadyTurns,
		Summary: "futex round trip between two threads",
		Traits: Traits{
			LeansOn:  Core | SystemCalls | Scheduler | ManyCPUs,
			Suggests: []Work{SocketWork},
			Drift:    pinned,
		},
		Timed: "Two threads take turns: each wakes the other through a private futex, and then sleeps on its " +
			"own. One operation is a round trip, and the turns are counted. `perf bench futex wake` times only the " +
			"waker's call, so the two do not compare.",
		Matters: "Contended locks, condition variables and channels, in every threaded runtime.",
		Params:  []Param{loopsParam(), cpusParam()},
	}}
}

func procCatalogue() []Benchmark {
	return []Benchmark{{
		Name: "proc/fork", Version: 1, Metrics: OpMetrics, Slice: unevenSlice,
		Summary: "fork, exit and wait",
		Traits:  Traits{LeansOn: startingTasks, Suggests: []Work{Containers, Scripts}, Drift: waking},
		Timed: "A single-threaded process with 1 MiB of touched memory forks a child that exits at once, and " +
			"waits for it. Every exit status is checked. `perf bench syscall fork` copies perf's own, larger address " +
			"space, so it reads higher.",
		Matters: "Subshells, forking servers, and Python's multiprocessing.",
		Params:  []Param{loopsParam()},
	}, {
		Name: "proc/exec", Version: 1, Metrics: OpMetrics, Slice: unevenSlice,
		Summary: "fork, run a tiny program, and wait",
		Traits:  Traits{LeansOn: startingTasks | Files, Suggests: []Work{Containers, Scripts}, Drift: waking},
		Timed: "As proc/fork, but the child executes a static program of three instructions, which osdelta " +
			"generates and runs from memory. No loader or C library takes part, so it is the same on every " +
			"distribution. The program's exit status is checked.",
		Matters: "The kernel's part in starting a command: shell scripts, `configure`, make and test runners " +
			"start thousands.",
		Params: []Param{loopsParam()},
	}, {
		Name: "proc/thread", Version: 1, Metrics: OpMetrics, Slice: unevenSlice,
		Summary: "start a thread and join it",
		Traits:  Traits{LeansOn: startingTasks, Suggests: []Work{Containers}, Drift: waking},
		Timed: "`clone` makes a thread on a stack that is already there, the thread exits, and its maker " +
			"waits on a futex, as `pthread_join` does. Every thread must have run.",
		Matters: "Servers with a thread for each request, and the start of thread pools.",
		Params:  []Param{loopsParam()},
	}}
}
