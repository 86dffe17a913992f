package bench

// workloadCatalogue lists what bench/workload measures.
func workloadCatalogue() []Benchmark {
	return []Benchmark{{Name: "build/go", Version: 1, Metrics: ProcessMetrics, Summary: "a Go build from an empty cache"}}
}
