package bench

import (
	"slices"
	"strings"
)

// A Suite is a named selection of benchmarks.
type Suite struct {
	Name    string
	Summary string
	// Members are as --bench reads them.
	Members []string
}

// CoreSuite is what perf bench times.
const CoreSuite = "core"

// The default suites of compare and run.
const (
	QuickSuite    = "quick"
	StandardSuite = "standard"
)

// WindowsSuite crosses between Windows and WSL.
const WindowsSuite = "windows"

// Control is the benchmark that shows whether the machine itself changed speed.
const Control = "control/cpu"

// Suites returns every suite.
func Suites() []Suite {
	return []Suite{
		{CoreSuite, "what perf bench times", []string{
			Control, "syscall/basic", "sched/pipe", "sched/pipe-1cpu", "sched/pipe-2cpu", "sched/messaging",
			"mem/memcpy",
		}},
		{QuickSuite, "core, and workloads that need nothing installed; the default of compare", []string{
			CoreSuite, "app/rpc", "app/spawn", "app/container",
		}},
		{"kernel", "core, and processes, IPC, page faults and files", []string{
			CoreSuite, "sched/pipe-exchange", "sched/futex", "sched/messaging:mode=thread",
			"sched/messaging:transport=pipe",
			"proc/*", "ipc/*", "net/*", "mem/memset", "mem/latency", "mem/fault", "mem/fault-huge", "mem/mmap",
			"mem/refault", "mem/refault:pattern=fragmented", "fs/*",
		}},
		{"apps", "Redis, SQLite, RPC, shell scripts and containers", []string{"app/*", "app/sqlite:mode=durable"}},
		{StandardSuite, "kernel, apps, 1 GiB copies and a Go build; the default of run", []string{
			"kernel", "mem/memcpy:size=1GiB", "mem/memcpy-movsq:size=1GiB", "apps", "build/go",
		}},
		{"scaling", "system calls, faults and copies by threads, and memory by size", slices.Concat(
			each("syscall/basic:threads=", threadCounts), each("mem/fault:threads=", threadCounts),
			each("mem/memcpy:threads=", threadCounts), each("mem/latency:size=", cacheSizes),
		)},
		{WindowsSuite, "between Windows and WSL; upgrade adds it to standard", []string{
			"win/*", "win/launch:vm=stopped",
		}},
		{"study", "the WSL 2.6.3 against 3.0.2 study, with its parameters", []string{
			"syscall/basic:loops=10000000", "sched/pipe:loops=100000", "sched/messaging:groups=20:loops=100",
			"mem/memcpy:size=1GiB", "mem/memcpy-movsq:size=1GiB", "build/goreleaser",
		}},
	}
}

// The points of the scaling suite. The sizes go from the first cache to main memory.
const (
	threadCounts = "1 2 4 8 16"
	cacheSizes   = "16KiB 256KiB 4MiB 32MiB 256MiB"
)

func each(prefix, values string) (members []string) {
	for value := range strings.FieldsSeq(values) {
		members = append(members, prefix+value)
	}
	return members
}
