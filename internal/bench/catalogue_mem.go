package bench

import (
	"time"

	"github.com/osdelta/osdelta/internal/record"
)

func memCatalogue() []Benchmark {
	threads := threadsParam("threads that divide the size between them")
	copyParams := []Param{sizeParam("256MiB", 4096, "bytes in one copy; it needs twice as much memory"), threads}
	return []Benchmark{{
		Name: "mem/memcpy", Version: 2, Metrics: []record.Metric{Bandwidth}, Slice: sweepSlice, Turns: sweepTurns,
		Summary: "large copy with non-temporal stores, as glibc",
		Traits:  Traits{LeansOn: largeBuffers, Suggests: []Work{Databases}, Drift: memoryBound},
		Timed: "Copies between two buffers whose pages are already in place, as in `perf bench mem memcpy`. " +
			"Bytes count once. On amd64 it works as glibc does on very large sizes, whatever the size: two pages at " +
			"a time, with non-temporal stores of the widest vectors that the CPU has (AVX-512, AVX2 or SSE2). On " +
			"arm64 it uses pairs of NEON registers. A sample is the trimmed mean of eight batches, each of one copy " +
			"or more, after an untimed one. Page faults and marks in the copy are checked.",
		Matters: "Memory bandwidth, for analytics, media and large buffers. The kernel takes no part in the " +
			"copy, so a change points to huge pages, or to how the hypervisor backs the guest's memory.",
		Params: copyParams,
	}, {
		Name: "mem/memcpy-movsq", Version: 2, Metrics: []record.Metric{Bandwidth}, Slice: sweepSlice, Turns: sweepTurns,
		Arch:    "amd64",
		Summary: "large copy with rep movsq, as musl",
		Traits:  Traits{LeansOn: largeBuffers, Suggests: []Work{Databases}, Drift: memoryBound},
		Timed:   "The copies of mem/memcpy, made with `rep movsq`.",
		Matters: "Programs on Alpine, whose C library copies this way. It is the row to compare with `perf " +
			"bench mem memcpy` run there.",
		Params: copyParams,
	}, {
		Name: "mem/memset", Version: 2, Metrics: []record.Metric{Bandwidth}, Slice: sweepSlice, Turns: sweepTurns,
		Summary: "filling a large buffer",
		Traits:  Traits{LeansOn: largeBuffers, Suggests: []Work{Databases}, Drift: memoryBound},
		Timed: "Fills a buffer whose pages are already in place with a byte that is not zero: with `rep " +
			"stosq` on amd64, and NEON stores on arm64. A sample is the trimmed mean of eight batches, each of one " +
			"fill or more, after an untimed one. Page faults and the contents are checked.",
		Matters: "Write bandwidth: clearing buffers, and starting programs with large heaps.",
		Params:  []Param{sizeParam("256MiB", 4096, "bytes in one fill"), threads},
	}, {
		Name: "mem/latency", Version: 2, Metrics: OpMetrics, Slice: sweepSlice,
		Summary: "one load from a random place in memory",
		Traits:  Traits{LeansOn: largeBuffers, Suggests: []Work{Databases}, Drift: cacheBound},
		Timed: "Follows a chain of pointers that visits a buffer in a fixed random order, so that each load " +
			"waits for the one before. Huge pages are left to the system's policy. A sample is the trimmed mean of " +
			"batches of about a millisecond, and the chain's end is checked.",
		Matters: "Hash tables, trees and garbage collectors. It includes TLB misses, so huge pages and a " +
			"hypervisor's page tables show here.",
		Params: []Param{sizeParam("256MiB", 4096, "bytes in the buffer; a small one measures a cache"), loopsParam()},
	}, {
		Name: "mem/fault", Version: 1, Metrics: OpMetrics,
		Summary: "first touch of a small page",
		Traits:  Traits{LeansOn: faulting, Suggests: []Work{Scripts}, Drift: allocating},
		Timed: "One store to each page of a new mapping, with huge pages off. One operation is one page, 4 " +
			"KiB on most systems. Mapping and unmapping are outside. A sample is the median of three passes after an " +
			"untimed one, so the memory was in use a moment before. The count of faults and the pages' contents are " +
			"checked.",
		Matters: "Any program as it starts or grows: compilers, linkers, test runners.",
		Params:  []Param{sizeParam("32MiB", 1<<20, "bytes touched in one pass"), threads},
	}, {
		Name: "mem/fault-huge", Version: 1, Metrics: []record.Metric{Latency, Rate, HugeShare},
		Summary: "first touch of 2 MiB, asking for huge pages",
		Traits:  Traits{LeansOn: faulting | HugePages, Drift: allocating},
		Timed: "The passes of mem/fault, over an aligned mapping with `MADV_HUGEPAGE`. One operation is 2 " +
			"MiB. Where the kernel gives no huge page, that is 512 small faults, so there is always a value; `huge` " +
			"is the share of the memory that got them.",
		Matters: "Databases, JVMs and allocators that ask for transparent huge pages, and what turning those " +
			"off costs them.",
		Params: []Param{sizeParam("64MiB", 2<<20, "bytes touched in one pass"), threads},
	}, {
		Name: "mem/mmap", Version: 1, Metrics: OpMetrics, Slice: unevenSlice,
		Summary: "map, touch and unmap a small region",
		Traits:  Traits{LeansOn: faulting | SystemCalls, Suggests: []Work{Containers, Scripts}, Drift: allocating},
		Timed: "`mmap` of 16 anonymous pages, a store to the first, and `munmap`. The count of faults is " +
			"checked. `perf bench mem mmap` times the faults in a large mapping instead, as mem/fault does.",
		Matters: "Allocators that get large blocks straight from the kernel, as musl's does, and the loading " +
			"of libraries.",
		Params: []Param{loopsParam()},
	}, {
		Name: "mem/refault", Version: 1, Metrics: OpMetrics,
		Summary: "touching memory again after it lay free",
		Traits:  Traits{LeansOn: faulting, Drift: allocating},
		Timed: "Touches memory in small pages, frees it, sleeps, and times touching it again. One operation " +
			"is one page, and the count of faults is checked. The fragmented pattern keeps one page in every 2 MiB, " +
			"so that what is freed stays in blocks of 1 MiB or less.",
		Matters: "The first build or test run after a pause, in a virtual machine that hands free memory " +
			"back to its host, as WSL does. The kernel starts to report free blocks after two seconds, and needs " +
			"about 30 for all of them. Against mem/fault, the whole pattern shows what reporting costs. The " +
			"fragmented one tells `page_reporting_order` 5 from 9, since only the lower order reports its blocks.",
		Params: []Param{
			{
				Name: "pattern", Kind: Choice, Default: "whole", Choices: []string{"whole", "fragmented"},
				Help: "free all of the memory, or keep a page in every 2 MiB",
			},
			{
				Name: "idle", Kind: Period, Default: "3s", Max: int64(2 * time.Minute),
				Help: "how long the memory lies free",
			},
			sizeParam("128MiB", 2<<20, "bytes touched"),
		},
	}}
}
