package analysis_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/report/advice"
	"github.com/osdelta/osdelta/internal/report/analysis"
	"github.com/osdelta/osdelta/internal/stats"
)

// nights has a recording for each log value. The kernel changes where kernelAt says.
func nights(logs []float64, kernelAt int) (recordings []*record.Recording) {
	for i, l := range logs {
		v := math.Exp(l)
		rec := alone("local", v*0.999, v, v*1.001)
		rec.Header.Started = time.Date(2026, 3, 1+i, 2, 0, 0, 0, time.UTC)
		rec.Facts["local"][facts.KernelRelease] = "6.1"
		if i >= kernelAt {
			rec.Facts["local"][facts.KernelRelease] = "6.12"
		}
		recordings = append(recordings, rec)
	}
	return recordings
}

func stepped(random *rand.Rand, n, at int, change float64) (logs []float64) {
	for i := range n {
		logs = append(logs, 0.01*random.NormFloat64())
		if i >= at {
			logs[i] += math.Log1p(change)
		}
	}
	return logs
}

func TestAStepIsFoundAtItsNightWithItsFacts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	found := 0
	const histories = 200
	for range histories {
		r := analysis.Trend(nights(stepped(random, 10, 6, 0.13), 6), analysis.Options{})
		if len(r.Steps) == 1 && r.Steps[0].Index == 6 && r.Steps[0].Verdict == stats.Worse &&
			fmt.Sprint(r.Steps[0].Facts) == "[{kernel.release [6.1 6.12] [] }]" &&
			r.Steps[0].Date.Day() == 7 && r.Rows[0].Sides[1].Verdict == stats.Worse {
			found++
		}
	}
	t.Logf("found in %d of %d", found, histories)
	if found < histories*95/100 {
		t.Errorf("found in only %d of %d", found, histories)
	}
}

func TestHistoriesWithoutAStepSeldomShowOne(t *testing.T) {
	kinds := map[string]func(random *rand.Rand, night int, last float64) float64{
		"independent": func(r *rand.Rand, _ int, _ float64) float64 { return 0.03 * r.NormFloat64() },
		"correlated":  func(r *rand.Rand, _ int, last float64) float64 { return 0.8*last + 0.03*r.NormFloat64() },
		"random walk": func(r *rand.Rand, _ int, last float64) float64 { return last + 0.03*r.NormFloat64() },
		"drifting":    func(r *rand.Rand, i int, _ float64) float64 { return 0.01*float64(i) + 0.01*r.NormFloat64() },
		"seasonal": func(r *rand.Rand, i int, _ float64) float64 {
			return 0.05*math.Sin(float64(i)/3) + 0.01*r.NormFloat64()
		},
	}
	const each = 200
	for name, next := range kinds {
		random := rand.New(rand.NewPCG(7, uint64(len(name))))
		shown := 0
		for i := range each {
			logs := make([]float64, []int{6, 10, 20, 40}[i%4])
			for night := range logs {
				logs[night] = next(random, night, logs[max(night-1, 0)])
			}
			shown += min(len(analysis.Trend(nights(logs, random.IntN(2*len(logs))), analysis.Options{}).Steps), 1)
		}
		t.Logf("%s: %d of %d show a step", name, shown, each)
		if shown > each*5/100 {
			t.Errorf("%s: %d of %d show a step", name, shown, each)
		}
	}
}

func TestTheNewestIsJudgedAgainstItsPast(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	undone := stepped(random, 20, 14, 0.3)
	undone[18], undone[19] = undone[0], undone[1]
	for name, c := range map[string]struct {
		logs  []float64
		worse bool
	}{
		"last night":   {stepped(random, 12, 11, 0.2), true},
		"this week":    {stepped(random, 20, 15, 0.2), true},
		"long ago":     {stepped(random, 30, 10, 0.2), false},
		"an advance":   {stepped(random, 12, 11, -0.2), false},
		"since undone": {undone, false},
		"too short":    {stepped(random, 3, 2, 0.2), false},
	} {
		r := analysis.Trend(nights(c.logs, 0), analysis.Options{})
		if cell := r.Rows[0].Sides[1]; cell.Verdict == stats.Worse != c.worse {
			t.Errorf("%s: %s", name, interval(cell))
		}
	}
}

func TestAStepInTheMachinesOwnSpeedIsNone(t *testing.T) {
	trend := func(machineToo bool) *report.Report {
		recordings := nights(stepped(rand.New(rand.NewPCG(3, 3)), 12, 7, 0.2), 0)
		for i, rec := range recordings {
			for _, s := range rec.Samples {
				slow := 1.0
				if machineToo && i >= 7 {
					slow = 1.2
				}
				s.Machine = record.Machine{Clock: slow, Core: slow, Branch: slow, Memory: slow}
				s.Counters = &record.Counters{Ops: 1, User: s.Values[0].Number}
			}
		}
		return analysis.Trend(recordings, analysis.Options{})
	}
	if r := trend(true); len(r.Steps) > 0 || !warns(r, "machine-speed-differs") {
		t.Errorf("steps %+v, warnings %v", r.Steps, r.Warnings)
	}
	if r := trend(false); len(r.Steps) != 1 {
		t.Errorf("steps %+v on a steady machine", r.Steps)
	}
}

func TestAHostThatJoinsIsNoStep(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	recordings := nights(make([]float64, 12), 12)
	for night, rec := range recordings {
		speeds := []float64{1, 1.1, 0.9}
		if night >= 8 {
			speeds = append(speeds, 3)
		}
		like := *rec.Samples[0]
		rec.Sides, rec.Samples = nil, nil
		for i, speed := range speeds {
			name := fmt.Sprint("web#", i+1)
			rec.Sides = append(rec.Sides,
				record.Side{Name: name, Address: name, Member: record.Member{Of: "web", Host: i + 1}})
			for round := 1; round <= 3; round++ {
				value := record.Metric{Name: like.Values[0].Metric}.Is(speed * (1 + 0.01*random.NormFloat64()))
				rec.Samples = append(rec.Samples,
					&record.Sample{Side: name, Bench: like.Bench, Round: round, Values: record.Values{value}})
			}
		}
	}
	if r := analysis.Trend(recordings, analysis.Options{}); len(r.Steps) > 0 || !r.Warns(record.WarnHostsChanged) {
		t.Errorf("steps %v, warnings %v", r.Steps, r.Warnings)
	}
}

func TestTheNewestRecordingAgainstItsPast(t *testing.T) {
	trend := func(level func(night int) float64) *report.Report {
		random := rand.New(rand.NewPCG(3, 3))
		logs := stepped(random, 16, 0, 0)
		for night := range logs {
			logs[night] = logs[night]/2 + math.Log(level(night))
		}
		r := analysis.Trend(nights(logs, 16), analysis.Options{})
		advice.Add(r)
		return r
	}
	rose := func(lately float64) func(int) float64 {
		return func(night int) float64 { return []float64{1, 2, lately}[max(night-7, 0)/3] }
	}
	if r := trend(rose(1.5)); !strings.HasPrefix(r.Headline, "The newest recording is worse") {
		t.Errorf("a step that is half undone has the headline %q", r.Headline)
	}
	if cell := trend(rose(1)).Rows[0].Sides[1]; math.Abs(*cell.Change) > 0.03 || cell.Verdict == stats.Worse {
		t.Errorf("a step that is undone leaves %+.2f, %s", *cell.Change, cell.Verdict)
	}
	if r := trend(
		func(night int) float64 { return math.Pow(1.03, float64(night)) },
	); !r.Warns(
		record.WarnGradualChange,
	) {
		t.Errorf("a steady decline has the warnings %v", r.Warnings)
	}
}

func TestARegressionThatDeepensKeepsItsVerdict(t *testing.T) {
	for _, lately := range [][]float64{
		{1.4, 2, 2.9}, {1.4, 2, 2.9, 4.2}, {1.1, 1.25, 1.4, 1.7}, {1.1, 1.25, 1.4, 1.7, 2, 2, 2},
	} {
		logs := stepped(rand.New(rand.NewPCG(4, 4)), 15+len(lately), 0, 0)
		for night := range logs {
			logs[night] /= 3
			if night >= 15 {
				logs[night] += math.Log(lately[night-15])
			}
		}
		r := analysis.Trend(nights(logs, 0), analysis.Options{})
		cell, truth := r.Rows[0].Sides[1], lately[len(lately)-1]-1
		if cell.Verdict != stats.Worse || *cell.Low > truth || *cell.High < truth || r.Warns(record.WarnGradualChange) {
			t.Errorf("%v: %s, with the warnings %v", lately, interval(cell), r.Warnings)
		}
	}
}

func TestACountThatLeavesZero(t *testing.T) {
	allocs := record.Metric{Name: "allocs", Unit: "allocs/op", Better: record.Lower}
	for _, c := range []struct {
		counts string
		want   stats.Verdict
	}{
		{"0000000005", stats.Worse}, {"0000055555", stats.Worse}, {"5555555500", stats.Better},
		{"0000000000", stats.Same}, {"0000005500", stats.Same}, {"5550505055", ""}, {"0055555555555", stats.Same},
	} {
		recordings := nights(make([]float64, len(c.counts)), 0)
		for night, rec := range recordings {
			rec.Benches[0].Metrics = []record.Metric{rec.Benches[0].Metrics[0], allocs}
			for _, s := range rec.Samples {
				s.Values = append(s.Values, allocs.Is(float64(c.counts[night]-'0')))
			}
		}
		r := analysis.Trend(recordings, analysis.Options{Judged: []string{allocs.Name}})
		advice.Add(r)
		if got := r.Rows[1].Sides[1].Verdict; got != c.want {
			t.Errorf("%s is %q, want %q", c.counts, got, c.want)
		}
		if strings.Contains(r.Headline, "worse") != (c.want == stats.Worse) {
			t.Errorf("%s has the headline %q", c.counts, r.Headline)
		}
	}
}
