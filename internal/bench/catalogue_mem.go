package bench

func memCatalogue() []Benchmark {
	threads := threadsParam("threads that divide the size between them")
	copyParams := []Param{sizeParam("256MiB", 4096, "bytes in one copy; it needs twice as much memory"), threads}
	return []Benchmark{{
		Name: "mem/memcpy", Version: 1, Metrics: []Metric{Bandwidth}, Slice: sweepSlice,
		Summary: "large copy with non-temporal stores, as glibc",
		Timed: "Copies between two buffers whose pages are already in place, as in `perf bench mem memcpy`. Bytes count once. " +
			"On amd64 it works as glibc does on very large sizes, whatever the size: two pages at a time, with non-temporal stores " +
			"of the widest vectors that the CPU has (AVX-512, AVX2 or SSE2). On arm64 it uses pairs of NEON registers. " +
			"A sample is the median of three or more copies after an untimed one. Page faults and marks in the copy are checked.",
		Matters: "Memory bandwidth, for analytics, media and large buffers. The kernel takes no part in the copy, " +
			"so a change points to huge pages, or to how the hypervisor backs the guest's memory.",
		Params: copyParams,
	}, {
		Name: "mem/memcpy-movsq", Version: 1, Metrics: []Metric{Bandwidth}, Slice: sweepSlice, Arch: "amd64",
		Summary: "large copy with rep movsq, as musl",
		Timed:   "The copies of mem/memcpy, made with `rep movsq`.",
		Matters: "Programs on Alpine, whose C library copies this way. It is the row to compare with `perf bench mem memcpy` run there.",
		Params:  copyParams,
	}, {
		Name: "mem/memset", Version: 1, Metrics: []Metric{Bandwidth}, Slice: sweepSlice,
		Summary: "filling a large buffer",
		Timed: "Fills a buffer whose pages are already in place with a byte that is not zero: with `rep stosq` on amd64, and NEON stores on arm64. " +
			"A sample is the median of three or more fills after an untimed one. Page faults and the contents are checked.",
		Matters: "Write bandwidth: clearing buffers, and starting programs with large heaps.",
		Params:  []Param{sizeParam("256MiB", 4096, "bytes in one fill"), threads},
	}}
}
