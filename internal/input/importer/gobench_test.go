package importer

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

func goCases(t testing.TB) []importCase {
	const a = "BenchmarkA-2 10 5 ns/op\n"
	const export = "Unit sec/op better=lower\n" +
		"BenchmarkSched/messaging/groups=20\t1\t0.5 sec/op\n" +
		"BenchmarkSched/pipe\t1\t2e-05 sec/op\t50000 ops/s\n" +
		"BenchmarkCmd/build\t1\t2 sec/op\t1.5 user-sec/op\t4096 rss-B\n"
	return []importCase{
		reads("go test", fixture(t, "go.txt"),
			"go/Encode/size=4k latency=5.12e-06 bandwidth=800000000 allocated=0 allocs=0",
			"go/Encode/size=4k latency=5.187e-06 bandwidth=789670000 allocated=16 allocs=1",
			"go/Sum latency=2.514e-10"),
		reads("cpu list", "BenchmarkA 10 9 ns/op\n"+a, "go/A latency=9e-09", "go/A-2 latency=5e-09"),
		reads("packages", "pkg: x/one\n"+a+"BenchmarkB-2 1 0 ns/op\npkg: x/two\n"+a,
			"go/one.A latency=5e-09", "go/B latency=0", "go/two.A latency=5e-09"),
		reads("failure", a+"BenchmarkA-2 \t--- FAIL: BenchmarkA-2\n--- FAIL: BenchmarkB\nFAIL\n",
			"go/A latency=5e-09", "go/A failed", "go/B failed"),
		reads("own output", "BenchmarkA-2 \thello\nagain\n      10\t 5 ns/op\n", "go/A latency=5e-09"),
		reads("interrupted", a+"BenchmarkB-2 \t^Csignal: interrupt\n", "go/A latency=5e-09", "! incomplete-result"),
		reads("locale", "BenchmarkA-2 1,000,000 1,234.5 ns/op 2,50 MB/s\n",
			"go/A latency=1.2345e-06 bandwidth=2500000"),
		reads("two commits", "commit: a\n"+a+"commit: b\n"+a,
			"a: go/A latency=5e-09", "b: go/A latency=5e-09"),
		reads("own unit", "BenchmarkA 1 3 hits/s\n", "go/A hits/s=3", "! assumed-direction"),
		reads("unit conflict", "Unit x better=lower\nUnit x better=higher\n"+a,
			"go/A latency=5e-09", "! unit-conflict"),
		reads("export", export,
			"sched/messaging:groups=20 wall=0.5",
			"sched/pipe latency=2e-05 rate=50000",
			"cmd/build wall=2 user=1.5 rss=4096"),
		reads("name like an export's", "BenchmarkSched/pipe 100 5 ns/op\n", "go/Sched/pipe latency=5e-09"),
		refuses("ambiguous", "BenchmarkA-2 10 1,234 ns/op\n", "line 1: 1,234 is ambiguous"),
		refuses("no unit", a+"BenchmarkA-2 10 5\n", "line 2: this Go benchmark line is damaged (missing units)"),
		refuses("negative", "BenchmarkA-2 10 -5 ns/op\n", "line 1"),
	}
}

func TestGo(t *testing.T) { runCases(t, goCases(t)) }

func TestGoMetadata(t *testing.T) {
	rec := mustImport(t, "Unit score better=higher\n"+fixture(t, "go.txt")+"BenchmarkC-2 1 7 score 5 ns/op\n")
	want := map[string]string{
		"cpu.model":   "Intel(R) Core(TM) i5-8500T CPU @ 2.10GHz",
		"kernel.arch": "amd64",
		"go.os":       "linux",
		"go.maxprocs": "2",
	}
	if diff := cmp.Diff(want, map[string]string(rec.Facts[""])); diff != "" {
		t.Error(diff)
	}
	wantMetrics := []record.Metric{bench.Latency, {Name: "score", Unit: "score", Better: record.Higher}}
	if diff := cmp.Diff(wantMetrics, rec.Benches[2].Metrics); diff != "" {
		t.Error(diff)
	}
	wantResolution := record.Values{bench.Latency.Is(1e-9), bench.Bandwidth.Is(1e4)}
	if got := rec.Samples[0].Resolution[:2]; !cmp.Equal(got, wantResolution) {
		t.Errorf("resolution %v", got)
	}
}
