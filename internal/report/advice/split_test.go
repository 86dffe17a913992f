package advice

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/report/analysis"
)

// A profile is a command's true cost on one side.
type profile struct{ wall, user, sys, faults, switches float64 }

// measuredSplit measures a command for twelve rounds. Wall time has the given noise,
// system time and the counters ten times as much.
func measuredSplit(t *testing.T, seed uint64, noise float64, base, other profile) report.Split {
	t.Helper()
	r := measured(seed, noise, base, other, [2]float64{1e8, 1e8})
	if len(r.Splits) != 1 {
		t.Fatalf("%d splits", len(r.Splits))
	}
	return r.Splits[0]
}

func measured(seed uint64, noise float64, base, other profile, rss [2]float64) *report.Report {
	return advised(recorded(seed, noise, base, other, rss))
}

func recorded(seed uint64, noise float64, base, other profile, rss [2]float64) *record.Recording {
	random := rand.New(rand.NewPCG(seed, 1))
	jitter := func(v, scale float64) float64 { return v * math.Exp(scale*noise*random.NormFloat64()) }
	rec := &record.Recording{
		Header: record.Header{Interleaved: true}, Sides: []record.Side{{Name: "old"}, {Name: "new"}},
		End:     &record.End{},
		Benches: []record.Bench{{ID: "cmd/t", Spec: record.Spec{Name: "cmd/t"}, Metrics: bench.ProcessMetrics}},
		Facts:   map[string]facts.Set{"new": {facts.CPUCount: "4"}},
	}
	for round := 1; round <= 12; round++ {
		for side, p := range []profile{base, other} {
			rec.Samples = append(rec.Samples, &record.Sample{
				Side: rec.Sides[side].Name, Bench: "cmd/t", Round: round,
				Values: record.Values{
					bench.Wall.Is(jitter(p.wall, 1)), bench.User.Is(jitter(p.user, 1)), bench.Sys.Is(jitter(p.sys, 10)),
					bench.RSS.Is(rss[side]),
				},
				Counters: &record.Counters{
					Ops: 1, MinorFaults: int64(jitter(p.faults, 10)), Voluntary: int64(jitter(p.switches, 10)),
				},
			})
		}
	}
	return rec
}

func advised(rec *record.Recording) *report.Report {
	r := analysis.Analyze([]*record.Recording{rec}, analysis.Options{})
	Add(r)
	return r
}

func TestAThrottledCommandIsToldOfItsQuota(t *testing.T) {
	for throttled, phrases := range map[string][]string{
		"new": {"its CPU quota holds it back", "!look at what it waits for"},
		"old": {"!quota", "look at what it waits for"},
	} {
		rec := recorded(1, 0.005, profile{wall: 2, user: 1}, profile{wall: 3, user: 1}, [2]float64{1e8, 1e8})
		for _, s := range rec.Samples {
			if s.Cost, _ = s.Values.Get(bench.Wall.Name); s.Side == throttled {
				s.Counters.Throttled = s.Cost - 1
			}
		}
		checkPhrases(t, advised(rec).Splits[0].Text, phrases...)
	}
}

func TestSplitText(t *testing.T) {
	build := profile{10, 30, 5, 90000, 3}
	for name, tc := range map[string]struct {
		noise       float64
		base, other profile
		phrases     []string
	}{
		"same": {
			0.005, build, build, []string{
				"same within 2%", "user and", "more or faster cores", "!fell", "!rose", "!went",
			},
		},
		"inconclusive": {
			0.1, build, profile{10.2, 31, 5, 90000, 3}, []string{"not settled", "!on old", "!fell", "!rose"},
		},
		"user time": {
			0.005, profile{10, 9, 1, 0, 0}, profile{12, 11, 1, 0, 0}, []string{
				"Wall time rose 20%", "all of that from user time", "; faster cores", "!System time",
			},
		},
		"kernel bound": {
			0.005, profile{4, 2, 2, 0, 0}, profile{10, 2, 8, 0, 0}, []string{
				"all of that from system time", "the kernel is the place", "!cores would",
			},
		},
		"sleeping": {
			0.005, profile{10, 0.5, 0.1, 0, 0}, profile{11, 0.5, 0.1, 0, 0}, []string{
				"time spent waiting", "mostly waits", "1% of its wall time", "!cores would",
			},
		},
		"same, but busier": {
			0.005, profile{10, 10, 1, 0, 0}, profile{10, 20, 1, 0, 0}, []string{"same within 2%", "CPU time rose 9"},
		},
		"more cores": {
			0.005, profile{20, 18, 2, 0, 0}, profile{10, 18, 2, 0, 0}, []string{
				"did not clearly change", "busy on old and", "!waiting",
			},
		},
		"no CPU time": {
			0.005, profile{wall: 1}, profile{wall: 2}, []string{"too little CPU time", "!NaN", "!Inf"},
		},
		"no system": {
			0.005, profile{1, 1, 0, 0, 0}, profile{2, 1, 1, 0, 0}, []string{
				"all of that from system time", "0% of CPU time on old and 50% on new", "!NaN", "!Inf",
			},
		},
		"faults, a few": {
			0.005, build, profile{9, 30, 2, 9000, 12}, []string{"minor faults went from", "!switches"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			checkPhrases(t, measuredSplit(t, 1, tc.noise, tc.base, tc.other).Text, tc.phrases...)
		})
	}
}

func TestSplitRarelyNamesACounterThatDidNotMove(t *testing.T) {
	p := profile{10, 30, 5, 90000, 4000}
	named := 0
	for seed := range uint64(500) {
		named += min(1, len(measuredSplit(t, seed, 0.03, p, p).Moved))
	}
	if named > 5 {
		t.Errorf("named a counter in %d of 500 comparisons of equals", named)
	}
}

func TestLargeSideEffectsReachTheAnswerAndTheAdvice(t *testing.T) {
	lean := profile{wall: 1, user: 0.08, sys: 0.01}
	r := measured(1, 0.002, lean, profile{wall: 1, user: 0.8, sys: 0.1}, [2]float64{1e7, 24e7})
	own := r.Advice[len(r.Advice)-1]
	for _, text := range []string{r.Answer, own.Detail} {
		checkPhrases(t, text, "peak memory 24", "CPU time")
	}
	if own.Outcome != report.Unknown || !r.Warns(record.WarnFixedTime) {
		t.Errorf("the outcome is %s, with the warnings %v", own.Outcome, r.Warnings)
	}

	r = measured(1, 0.002, lean, lean, [2]float64{1e6, 2e6})
	if own := r.Advice[len(r.Advice)-1]; own.Outcome != report.NoChange || len(r.Warnings) > 0 {
		t.Errorf("a megabyte more gives %+v, with the warnings %v", own, r.Warnings)
	}
	r = measured(1, 0.002, profile{wall: 1, user: 1}, profile{wall: 2, user: 2}, [2]float64{1e8, 1e8})
	checkPhrases(t, r.Answer, "!CPU time")
}

func TestTheOutlookRestsOnTheSharesThatAreGiven(t *testing.T) {
	s := measuredSplit(t, 1, 0.0001, profile{wall: 1, user: 0.33, sys: 0.67}, profile{wall: 1, user: 0.17, sys: 0.83})
	checkPhrases(t, s.Text, "83% system on new", "save about 83%")
}

func TestGoodNewsFromFewRoundsSaysWhatItCouldMiss(t *testing.T) {
	slow, fast := profile{wall: 2, user: 2}, profile{wall: 1, user: 1}
	r := measured(1, 0.002, slow, fast, [2]float64{1e8, 1e8})
	for _, text := range []string{r.Answer, r.Advice[len(r.Advice)-1].Detail} {
		checkPhrases(t, text, "could miss a cost that comes in 22% of runs")
	}
	checkPhrases(t, measured(1, 0.002, fast, slow, [2]float64{1e8, 1e8}).Answer, "!could miss")
}
