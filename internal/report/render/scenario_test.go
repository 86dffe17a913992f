package render

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/input/importer"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/report/advice"
	"github.com/osdelta/osdelta/internal/report/analysis"
)

// A run builds a recording from made-up, seeded samples.
type run struct {
	*record.Recording
	rounds int
	random *rand.Rand
}

func newRun(rounds int, sides ...string) *run {
	r := &run{rounds: rounds, random: rand.New(rand.NewPCG(1, 2)), Recording: &record.Recording{
		Header: record.Header{
			Version: record.Version, Interleaved: len(sides) > 1, Margin: 0.02,
			Started: time.Date(2026, 10, 7, 9, 30, 0, 0, time.UTC), Command: []string{"osdelta", "compare"},
		},
		Facts: map[string]facts.Set{},
		End:   &record.End{},
	}}
	for _, name := range sides {
		r.Sides = append(r.Sides, record.Side{Name: name, Target: "ssh:" + name})
		r.Header.Command = append(r.Header.Command, name+"=ssh:"+name)
		r.Facts[name] = facts.Set{
			facts.KernelRelease: "6.6.87", facts.KernelCmdline: "ro quiet", facts.Distro: "Alpine Linux v3.23",
			facts.CPUModel: "Intel(R) Core(TM) i5-8500T CPU @ 2.10GHz", facts.CPUCount: "2",
			facts.MemoryTotal: "4107000000",
			facts.PTI:         "off", facts.THP: "madvise", facts.PageReportingOrder: "5", facts.Clocksource: "tsc",
			facts.ConfigPrefix + "CONFIG_HZ": "100",
		}
	}
	return r
}

func (r *run) set(side int, changes facts.Set) *run {
	maps.Copy(r.Facts[r.Sides[side].Name], changes)
	return r
}

func (r *run) booted() *run {
	for i := range r.Sides {
		r.Sides[i].Boots = true
	}
	return r
}

// measure adds a benchmark. sample gets the side and a factor of noise.
func (r *run) measure(spec record.Spec, metrics []record.Metric, noise float64,
	sample func(side int, jitter float64) record.Sample) *run {
	r.Benches = append(r.Benches, record.Bench{ID: bench.Label(spec), Spec: spec, Metrics: metrics})
	for round := 1; round <= r.rounds; round++ {
		for i, side := range r.Sides {
			s := sample(i, math.Exp(noise*r.random.NormFloat64()))
			s.Side, s.Bench, s.Round = side.Name, bench.Label(spec), round
			r.Samples = append(r.Samples, &s)
		}
	}
	return r
}

// op adds a benchmark of operations, with each side's seconds for one. A side
// with 0 is skipped.
func (r *run) op(name string, noise float64, seconds ...float64) *run {
	return r.measure(record.Spec{Name: name, Version: 1}, bench.OpMetrics, noise,
		func(side int, jitter float64) record.Sample {
			if seconds[side] == 0 {
				return record.Sample{Skipped: "needs two CPUs, and this side has one"}
			}
			v := seconds[side] * jitter
			return record.Sample{Values: record.Values{bench.Latency.Is(v), bench.Rate.Is(1 / v)}}
		})
}

func (r *run) only(spec record.Spec, m record.Metric, noise float64, values ...float64) *run {
	return r.measure(spec, []record.Metric{m}, noise, func(side int, jitter float64) record.Sample {
		return record.Sample{Values: record.Values{m.Is(values[side] * jitter)}}
	})
}

func (r *run) memcpy(gib ...float64) *run {
	for i := range gib {
		gib[i] *= 1 << 30
	}
	return r.only(record.Spec{Name: "mem/memcpy", Version: 1}.With("size", "1GiB"), bench.Bandwidth, 0.015, gib...)
}

// command adds a user's command, with each side's wall, user and system seconds.
func (r *run) command(name string, times ...[3]float64) *run {
	return r.measure(bench.Command(name, "make test", ""), bench.ProcessMetrics, 0.006,
		func(side int, jitter float64) record.Sample {
			t := times[side]
			return record.Sample{Values: record.Values{
				bench.Wall.Is(t[0] * jitter), bench.User.Is(t[1] * jitter), bench.Sys.Is(t[2] * jitter * jitter),
				bench.RSS.Is(412e6 / jitter),
			}}
		})
}

func (r *run) failing(name, message string, side int) *run {
	return r.measure(bench.Command(name, "make lint", ""), bench.ProcessMetrics, 0.01,
		func(i int, jitter float64) record.Sample {
			if i == side {
				return record.Sample{Error: message}
			}
			return record.Sample{Values: record.Values{bench.Wall.Is(2.5 * jitter)}}
		})
}

func (r *run) report() *report.Report {
	return reportOn([]*record.Recording{r.Recording}, analysis.Options{})
}

func reportOn(recordings []*record.Recording, o analysis.Options) *report.Report {
	r := analysis.Analyze(recordings, o)
	advice.Add(r)
	return r
}

type scenario struct {
	name   string
	report func(*testing.T) *report.Report
}

// stories are the scenarios that have golden reports.
func stories() []scenario {
	return []scenario{
		{"study", study}, {"regression", regression}, {"mixed", mixed}, {"no-change", noChange},
		{"disagreement", disagreement}, {"single", single}, {"three-sides", threeSides}, {"explanation", explanation},
		{"standard", standard},
	}
}

func scenarios() []scenario {
	return append(stories(), scenario{"awkward-names", awkwardNames}, scenario{"long-names", longNames},
		scenario{"forty", forty})
}

// study imports the figures of Tony Metzidis's comparison of two WSL versions.
func study(t *testing.T) *report.Report {
	var recordings []*record.Recording
	for _, name := range []string{"wsl-2.6.3", "wsl-3.0.2"} {
		log, err := os.ReadFile("../../input/importer/testdata/study/" + name + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		rec, err := importer.Import(log)
		if err != nil {
			t.Fatal(err)
		}
		rec.RenameSides(func(string) string { return name })
		recordings = append(recordings, rec)
	}
	return reportOn(recordings, analysis.Options{
		Command: []string{"osdelta", "compare", "wsl-2.6.3.txt", "wsl-3.0.2.txt"},
	})
}

func regression(*testing.T) *report.Report {
	return newRun(10, "old", "new").booted().
		set(1, facts.Set{facts.PTI: "on", facts.KernelCmdline: "ro quiet pti=on"}).
		op("control/cpu", 0.002, 1.9e-9, 1.9e-9).
		op("syscall/basic", 0.01, 96e-9, 410e-9).
		op("sched/pipe", 0.02, 7.2e-6, 9.1e-6).
		command("tests", [3]float64{41.2, 52.3, 18.4}, [3]float64{45.9, 52.6, 26.1}).
		report()
}

func mixed(*testing.T) *report.Report {
	upgrade := facts.Set{
		facts.KernelRelease: "6.18.40.1-microsoft-standard-WSL2", facts.THP: "always", facts.MemoryTotal: "8589934592",
		facts.KernelCmdline: "ro quiet page_reporting.page_reporting_order=5", facts.CPUCount: "1",
	}
	for i := range 40 {
		upgrade[fmt.Sprintf("%sCONFIG_DRIVER_%02d", facts.ConfigPrefix, i)] = "m"
	}
	return newRun(12, "before", "after").set(1, upgrade).
		op("control/cpu", 0.002, 1.9e-9, 1.9e-9).
		op("syscall/basic", 0.004, 678e-9, 652e-9).
		op("sched/pipe", 0.07, 20.6e-6, 20.1e-6).
		op("sched/pipe-2cpu", 0.02, 31e-6, 0).
		op("proc/fork", 0.02, 212e-6, 251e-6).
		memcpy(7.84, 12.64).
		command("tests", [3]float64{191.3, 299, 57.4}, [3]float64{183.8, 289.4, 48.2}).
		failing("lint", "exit status 2\nmake: *** No rule to make target 'lint'.  Stop.", 1).
		report()
}

func noChange(*testing.T) *report.Report {
	return newRun(20, "a", "b").
		op("control/cpu", 0.002, 1.9e-9, 1.9e-9).
		op("syscall/basic", 0.004, 96e-9, 96e-9).
		op("sched/pipe-1cpu", 0.01, 3.1e-6, 3.1e-6).
		memcpy(10.1, 10.1).
		report()
}

// disagreement has microbenchmarks promise what the workload does not deliver.
func disagreement(*testing.T) *report.Report {
	return newRun(10, "old", "new").set(1, facts.Set{facts.KernelRelease: "6.18.40"}).
		op("syscall/basic", 0.004, 678e-9, 560e-9).
		op("sched/pipe", 0.01, 20.6e-6, 16.3e-6).
		memcpy(7.84, 12.64).
		op("app/redis", 0.005, 11.2e-6, 12.1e-6).
		report()
}

func single(*testing.T) *report.Report {
	r := newRun(8, "before").
		op("syscall/basic", 0.004, 678e-9).
		op("sched/pipe-2cpu", 0, 0).
		memcpy(7.84).
		command("tests", [3]float64{191.3, 299, 57.4})
	r.Header.Command = []string{"osdelta", "run", "-o", "before.jsonl", "--cmd", "tests=make test"}
	return r.report()
}

func threeSides(*testing.T) *report.Report {
	return newRun(5, "stock", "no-mitigations", "6.18").booted().
		set(0, facts.Set{facts.PTI: "on"}).
		set(1, facts.Set{facts.KernelCmdline: "ro quiet mitigations=off"}).
		set(2, facts.Set{facts.PTI: "on", facts.KernelRelease: "6.18.40"}).
		op("syscall/basic", 0.004, 410e-9, 96e-9, 408e-9).
		op("sched/pipe", 0.03, 9.1e-6, 7.2e-6, 8.8e-6).
		command("tests", [3]float64{45.9, 52.6, 26.1}, [3]float64{41.2, 52.3, 18.4}, [3]float64{45.8, 52.5, 26}).
		report()
}

func explanation(*testing.T) *report.Report {
	r := newRun(6, "old", "new").booted().
		set(1, facts.Set{facts.PTI: "on", facts.KernelCmdline: "ro quiet pti=on nowatchdog loglevel=3 audit=1 nosmt"}).
		op("syscall/basic", 0.02, 96e-9, 1747e-9)
	r.Header.Explain, r.Header.Command[1] = true, "explain"
	r.Explanation = &record.Explanation{
		Bench: "syscall/basic", Outcome: "causes",
		Summary: "pti=on causes nearly all of the slowdown in syscall/basic.",
		Gap:     record.Effect{Change: 17.2, Low: 16.6, High: 17.8, Share: 1},
		Causes: []record.Cause{{
			Factor: "pti=on", Verdict: "worse", Effect: record.Effect{Change: 14.3, Low: 13.8, High: 14.9, Share: 0.94},
			Added:   record.Effect{Change: 14.1, Low: 13.4, High: 14.8},
			Removed: record.Effect{Change: 14.5, Low: 13.7, High: 15.3},
		}, {
			Factor: "audit=1 + nosmt", Together: []string{"audit=1", "nosmt"}, Verdict: "worse",
			Effect:  record.Effect{Change: 0.17, Low: 0.13, High: 0.21, Share: 0.054},
			Added:   record.Effect{Change: 0.18, Low: 0.12, High: 0.24},
			Removed: record.Effect{Change: 0.16, Low: 0.11, High: 0.22},
		}},
		RuledOut:    []string{"nowatchdog", "loglevel=3"},
		Unexplained: &record.Effect{Change: 0.017, Low: -0.02, High: 0.055, Share: 0.006},
		Boots:       46, Budget: 150,
	}
	return r.report()
}

// awkward are names that some format would act on if it could.
var awkward = []string{"<script>alert(1)</script>", "=1+1", "a|b", "\x1b[31mred\u202e\u009b", "*x* [y](z) @me\n# h"}

func awkwardNames(*testing.T) *report.Report {
	r := newRun(6, awkward...)
	for i, name := range awkward {
		r.set(i, facts.Set{facts.KernelRelease: name, facts.EnvPrefix + name: name})
		r.command(name, [3]float64{1, 1, 1}, [3]float64{2, 1, 2}, [3]float64{1, 1, 1}, [3]float64{0.5, 1, 0.1},
			[3]float64{1, 1, 1})
	}
	r.failing("broken", "exit status 1\n```\n</pre><img src=x>\x1b]0;title\a", 1)
	r.Warnings = []record.Warning{{Code: "test", Message: awkward[0] + awkward[3]}}
	return r.report()
}

func longNames(*testing.T) *report.Report {
	return newRun(6, "更新前のカーネル", "a-very-long-name-for-the-second-side-of-this-comparison").
		set(1, facts.Set{facts.CPUModel: "AMD Ryzen Threadripper PRO 7995WX 96-Cores with Radeon Graphics"}).
		op("syscall/basic", 0.004, 678e-9, 652e-9).
		op("sched/pipe", 0.2, 20.6e-6, 20.1e-6).
		command("テスト", [3]float64{4.1, 5.2, 1.8}, [3]float64{4.6, 5.2, 2.6}).
		command("the-whole-integration-suite-with-the-race-detector-and-coverage-turned-on-twice-over",
			[3]float64{41, 52, 18}, [3]float64{41, 52, 18}).
		report()
}

func forty(*testing.T) *report.Report {
	r := newRun(10, "old", "new")
	for i := range 40 {
		r.op(fmt.Sprintf("made/up-%d", i), 0.004*float64(1+i%5), 1e-6, 1e-6*(1+float64(i%7-3)/30))
	}
	return r.report()
}

// standard is a long report, with the user's commands measured last.
func standard(t *testing.T) *report.Report {
	r := newRun(10, "Linux 6.6", "Linux 6.18").booted()
	specs, err := bench.Select("standard")
	if err != nil {
		t.Fatal(err)
	}
	factors := []float64{1, 0.8, 1, 1.015, 1, 1.12, 1, 0.45, 1}
	for i, spec := range specs {
		entry, _ := bench.Of(spec)
		value := map[string]float64{"s/op": 2e-6, "s": 1.5, "B/s": 4e9, "op/s": 9e4}[entry.Metrics[0].Unit]
		r.only(spec, entry.Metrics[0], 0.004*float64(1+i%3), value, value*factors[i%len(factors)])
	}
	r.command("tests", [3]float64{10, 8, 1.9}, [3]float64{8.8, 8, 0.7})
	for _, name := range []string{"lint", "docs", "pack"} {
		r.command(name, [3]float64{2, 1.5, 0.3}, [3]float64{2.036, 1.5, 0.3})
	}
	return r.report()
}
