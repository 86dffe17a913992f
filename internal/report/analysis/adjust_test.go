package analysis_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/report/analysis"
	"github.com/osdelta/osdelta/internal/stats"
)

// A planting is two recordings of a command, of which the second has more work or a slower machine.
type planting struct {
	work, speed, wander float64
	// edit changes either recording.
	edit func(side string, rec *record.Recording)
}

func (p planting) recordings() (before, after []*record.Recording) {
	m := newMachine(1, "")
	m.round, m.slope, m.wander = 0.02, 0.9, p.wander
	sides := map[string][]*record.Recording{}
	for _, side := range []string{"a", "b"} {
		sides[side] = m.record(side, shape{1, 200, oneBoot})
		rec := sides[side][0]
		rec.Facts[side][facts.BootID] = "one"
		// The sitting's own speed is what the test plants, and no more.
		drawn := stats.Geometric.Of(record.Reading(coreTime).Each(rec.Samples)) - math.Log(1e-9) - m.speed
		for _, s := range rec.Samples {
			s.Machine.Core /= math.Exp(drawn)
			s.Machine.Branch /= math.Exp(drawn)
			s.Values[0].Number /= math.Exp(m.slope * drawn)
			s.Counters.User = s.Values[0].Number
		}
		if p.edit != nil {
			p.edit(side, rec)
		}
		m.work, m.speed = math.Log1p(p.work), math.Log1p(p.speed)
	}
	return sides["a"], sides["b"]
}

func coreTime(s *record.Sample) (float64, bool) { return math.Log(s.Machine.Core), true }

func setFact(key, a, b string) func(string, *record.Recording) {
	return func(side string, rec *record.Recording) {
		rec.Facts[side][key] = map[string]string{"a": a, "b": b}[side]
	}
}

func TestAdjustingFindsWorkBehindDrift(t *testing.T) {
	r, c := compareSides(planting{work: 0.10, speed: -0.12, wander: 0.2}.recordings())
	if *c.Change > 0 || c.Adjusted == nil || math.Abs(c.Adjusted.Change-0.10) > 0.01 || c.Verdict != stats.Worse {
		t.Errorf("measured %+.3f, adjusted %+v: %s", *c.Change, c.Adjusted, c.Verdict)
	}
	core := r.Rows[slices.IndexFunc(r.Rows, func(row report.Row) bool { return row.Label == "reference/core" })]
	if !core.Reference || core.Primary || math.Abs(*core.Sides[1].Change+0.12) > 1e-6 {
		t.Errorf("the reference's row is %+v", core)
	}
}

func TestARealEffectIsNotAdjustedAway(t *testing.T) {
	governor := setFact(facts.CPUGovernor, "performance", "powersave")
	for name, c := range map[string]struct {
		planting
		verdict stats.Verdict
		basis   report.Basis
		why     string
	}{
		"nothing changed": {planting{wander: 0.03}, stats.Same, report.Adjusted, ""},
		"a governor halves it": {
			planting{speed: 1, wander: 0.03, edit: governor}, stats.Worse, report.AsMeasured, "governor",
		},
		"a governor does little": {
			planting{wander: 0.03, edit: governor}, stats.Inconclusive, report.Adjusted, "governor",
		},
		"it moved, unexplained": {
			planting{speed: 0.2, wander: 0.01}, stats.Inconclusive, report.Adjusted, "core +20.0%",
		},
		"more work, yet sooner": {
			planting{work: 0.3, speed: -0.3, wander: 0.02}, stats.Inconclusive, report.Adjusted, "core",
		},
		"more work, and slower": {planting{work: 0.3, speed: 0.2, wander: 0.02}, stats.Worse, report.Adjusted, "core"},
	} {
		before, after := c.recordings()
		r := analysis.Analyze(append(before, after...), analysis.Options{Margin: 0.1})
		cell, changed := r.Rows[0].Sides[1], r.Sides[1].MachineChanged
		if cell.Verdict != c.verdict || cell.RestsOn != c.basis || cell.Adjusted == nil {
			t.Errorf("%s: %s on the %s change", name, cell.Verdict, cell.RestsOn)
		}
		warned := r.Warns(record.WarnMachineSpeedDiffers)
		if !strings.Contains(changed, c.why) || warned != (c.why != "") {
			t.Errorf("%s: the machine changed by %q, with the warnings %v", name, changed, r.Warnings)
		}
	}
}

func TestACommandThatWaitsIsNotAdjusted(t *testing.T) {
	sleep := func(side string, rec *record.Recording) {
		for i, s := range rec.Samples {
			s.Values[0].Number = map[string]float64{"a": 1, "b": 1.05}[side] + float64(i%3)/1e4
			s.Counters.User = 0.002
		}
	}
	_, c := compareSides(planting{speed: 0.1, wander: 0.2, edit: sleep}.recordings())
	if c.Adjusted != nil || c.Verdict != stats.Worse {
		t.Errorf("5%% more sleep is %s, adjusted to %+v", interval(c), c.Adjusted)
	}
}

func TestTheMachinesSpeedIsNoVerdictOnACommandThatPartlyWaits(t *testing.T) {
	wait := func(_ string, rec *record.Recording) {
		for _, s := range rec.Samples {
			s.Values[0].Number += 2.2
		}
	}
	_, c := compareSides(planting{speed: 1, wander: 0.01, edit: wait}.recordings())
	if *c.Change < 0.2 || c.Adjusted != nil || c.Verdict != stats.Inconclusive {
		t.Errorf("the same work is %s, adjusted to %+v", interval(c), c.Adjusted)
	}
}

func TestLoadHardlyBlursASleep(t *testing.T) {
	sleep := func(side string, rec *record.Recording) {
		for _, s := range rec.Samples {
			s.Values[0].Number = map[string]float64{"a": 1, "b": 1.2}[side]
			s.Counters.User = 0.002
			s.Machine.Load = map[string]float64{"b": 0.5}[side]
		}
	}
	if _, c := compareSides(planting{wander: 0.1, edit: sleep}.recordings()); c.Verdict != stats.Worse {
		t.Errorf("20%% more sleep is %s", interval(c))
	}
}

func TestLoadOnOneSideIsNoVerdict(t *testing.T) {
	loaded := func(side string, rec *record.Recording) {
		for _, s := range rec.Samples {
			s.Machine.Load = map[string]float64{"b": 0.5}[side]
		}
	}
	r, c := compareSides(planting{work: 0.4, wander: 0.1, edit: loaded}.recordings())
	if c.Verdict != stats.Inconclusive || !r.Warns(record.WarnOtherLoad) {
		t.Errorf("%s, with the warnings %v", interval(c.Judged()), r.Warnings)
	}
}

func TestLoadThatCrowdsAPairOntoOneCPUIsNoVerdict(t *testing.T) {
	for _, name := range []string{"sched/pipe", "sched/pipe-exchange"} {
		pipe := func(side string, rec *record.Recording) {
			rec.Benches[0].Spec = record.Spec{Name: name, Version: 2}
			for _, s := range rec.Samples {
				s.Machine.Load = map[string]float64{"b": 0.45}[side]
			}
		}
		_, c := compareSides(planting{work: -0.86, wander: 0.1, edit: pipe}.recordings())
		if c.Verdict != stats.Inconclusive {
			t.Errorf("%s is %s", name, interval(c.Judged()))
		}
	}
}

func TestLoadThatSharesACopysCPUIsNoVerdict(t *testing.T) {
	for _, name := range []string{"mem/memcpy", "mem/memset", "fs/read"} {
		halved := func(side string, rec *record.Recording) {
			b, _ := bench.Lookup(name)
			rec.Benches[0].Spec = b.Default()
			for _, s := range rec.Samples {
				s.Machine.Load = map[string]float64{"b": 0.55}[side]
			}
		}
		_, c := compareSides(planting{work: 1, wander: 0.1, edit: halved}.recordings())
		if c.Verdict != stats.Inconclusive {
			t.Errorf("%s is %s", name, interval(c.Judged()))
		}
	}
}

func TestSizesGetNoAllowanceForDrift(t *testing.T) {
	withRSS := func(side string, rec *record.Recording) {
		rec.Benches[0].Metrics = []record.Metric{bench.Wall, bench.RSS}
		for _, s := range rec.Samples {
			s.Values = append(s.Values, bench.RSS.Is(map[string]float64{"a": 100e6, "b": 103e6}[side]))
		}
	}
	r, _ := compareSides(planting{wander: 0.1, edit: withRSS}.recordings())
	if rss := r.Rows[1].Sides[1]; *rss.Low < 0.029 || *rss.High > 0.031 || rss.Adjusted != nil {
		t.Errorf("rss is %s", interval(rss))
	}
}

// A record of the first release has no reference beside its samples.
func TestAnOlderBaselineKeepsItsIntervals(t *testing.T) {
	strip := func(sides string) func(string, *record.Recording) {
		return func(side string, rec *record.Recording) {
			for _, s := range rec.Samples {
				if strings.Contains(sides, side) {
					s.Machine = record.Machine{}
				}
			}
		}
	}
	_, want := compareSides(planting{work: 0.6, wander: 0.05, edit: strip("ab")}.recordings())
	_, got := compareSides(planting{work: 0.6, wander: 0.05, edit: strip("a")}.recordings())
	if interval(got) != interval(want) || got.Verdict != stats.Worse || got.Adjusted != nil {
		t.Errorf("got %s, want %s", interval(got), interval(want))
	}
}

func TestAnOlderBaselineGetsNoVerdictFromAWanderingMachine(t *testing.T) {
	wandering := func(side string, rec *record.Recording) {
		for i, s := range rec.Samples {
			if side == "a" {
				s.Machine = record.Machine{}
			} else if i < len(rec.Samples)/2 {
				s.Machine.Clock *= 2
				s.Machine.Core *= 2
				s.Machine.Branch *= 2
			}
		}
	}
	for work, want := range map[float64]stats.Verdict{0.6: stats.Inconclusive, 2: stats.Worse} {
		if _, c := compareSides(planting{work: work, wander: 0.05, edit: wandering}.recordings()); c.Verdict != want {
			t.Errorf("%v more work is %s", work, interval(c))
		}
	}
}

func TestDetectableChangesAreDetected(t *testing.T) {
	const runs = 200
	found := 0
	for seed := range runs {
		m := newMachine(seed, "")
		m.sitting, m.boot, m.round = bench.TraitsOf(m.spec).Drift.Adjusted, 0.01, 0.04
		m.wander, m.slope = 0.05, 0.7
		before := m.record("a", shape{1, 40, oneBoot})
		m.work = math.Log1p(*analysis.Analyze(before, analysis.Options{}).Rows[0].Sides[0].Detectable)
		if _, c := compareSides(before, m.record("b", shape{1, 40, oneBoot})); c.Verdict == stats.Worse {
			found++
		}
	}
	if found < runs*75/100 || found > runs*97/100 {
		t.Errorf("%d of %d were found, and about four in five should be", found, runs)
	}
}

func TestOnlyACompactCommandGetsTheSmallAllowance(t *testing.T) {
	halfWidth := func(rss float64, faults int64, systemShare float64) float64 {
		_, c := compareSides(planting{wander: 0.1, edit: func(_ string, rec *record.Recording) {
			for _, s := range rec.Samples {
				s.Values = append(s.Values, bench.RSS.Is(rss))
				s.Counters.MinorFaults = faults
				s.Counters.Sys = systemShare * s.Counters.User
				s.Counters.User -= s.Counters.Sys
			}
		}}.recordings())
		return (c.Adjusted.High - c.Adjusted.Low) / 2
	}
	compact := halfWidth(1e6, 10, 0)
	for name, width := range map[string]float64{
		"much memory": halfWidth(1e9, 10, 0), "many faults": halfWidth(1e6, 1e6, 0), "kernel": halfWidth(1e6, 10, 0.6),
	} {
		if width < 1.7*compact {
			t.Errorf("%s: ±%.3f, beside ±%.3f for a compact command", name, width, compact)
		}
	}
}

// A long recording sees the machine's short spells, but not its drift from one recording to the next.
func TestALongRecordingKeepsItsWholeAllowance(t *testing.T) {
	halfWidth := func(secondsEach float64) float64 {
		_, c := compareSides(planting{wander: 0.1, edit: func(_ string, rec *record.Recording) {
			for _, s := range rec.Samples {
				s.Cost = secondsEach
			}
		}}.recordings())
		return (c.Adjusted.High - c.Adjusted.Low) / 2
	}
	if long, brief := halfWidth(1), halfWidth(0.1); long < 0.99*brief {
		t.Errorf("±%.3f, beside ±%.3f for the same rounds in a tenth of the time", long, brief)
	}
}
