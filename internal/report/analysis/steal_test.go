package analysis_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report/advice"
	"github.com/osdelta/osdelta/internal/report/analysis"
	"github.com/osdelta/osdelta/internal/stats"
)

// steal has the hypervisor take a share of each round, by the side and by how far its recording has come.
func steal(share func(side string, progress float64) float64) func(string, *record.Recording) {
	return func(side string, rec *record.Recording) {
		for i, s := range rec.Samples {
			s.Machine.Steal = share(side, float64(i)/float64(len(rec.Samples)))
			s.Values[0].Number /= 1 - s.Machine.Steal
		}
	}
}

// inSpells takes nothing or 30%: for most of a's recording, and for little of b's.
func inSpells(side string, progress float64) float64 {
	if progress < map[string]float64{"a": 0.8, "b": 0.2}[side] {
		return 0.3
	}
	return 0
}

func TestStolenTimeDoesNotHideMoreWork(t *testing.T) {
	r, c := compareSides(planting{work: 0.2, wander: 0.05, edit: steal(inSpells)}.recordings())
	if *c.Change > 0 || math.Abs(c.Adjusted.Change-0.2) > 0.015 || c.Verdict != stats.Worse {
		t.Errorf("measured %+.3f, adjusted %+v: %s", *c.Change, c.Adjusted, c.Verdict)
	}
	if changed := r.Sides[1].MachineChanged; changed != "" {
		t.Errorf("both sides saw such spells, yet the machine changed by %q", changed)
	}
}

func TestStolenTimeIsNotAdjustedAway(t *testing.T) {
	capped := func(side string, _ float64) float64 { return map[string]float64{"b": 0.4}[side] }
	moreCPUs := func(side string, rec *record.Recording) {
		steal(inSpells)(side, rec)
		setFact(facts.CPUOnline, "8", "2")(side, rec)
	}
	// b's kernel loses as much as a's, and does not say so.
	unreported := func(side string, rec *record.Recording) {
		steal(func(_ string, progress float64) float64 { return inSpells("a", progress) })(side, rec)
		for _, s := range rec.Samples {
			if side == "b" {
				s.Machine.Steal = 0
			}
		}
	}
	for name, c := range map[string]struct {
		planting
		why string
	}{
		"in spells":               {planting{edit: steal(inSpells)}, ""},
		"with other CPUs":         {planting{edit: moreCPUs}, "steal time 24% to 6%"},
		"unreported":              {planting{edit: unreported}, "steal time 24% to 0%"},
		"a cap":                   {planting{edit: steal(capped)}, "steal time 0% to 40%"},
		"a cap, on far less work": {planting{work: -0.4, edit: steal(capped)}, "steal time 0% to 40%"},
	} {
		c.wander = 0.05
		before, after := c.recordings()
		r := analysis.Analyze(append(before, after...), analysis.Options{Margin: 0.1})
		cell, changed := r.Rows[0].Sides[1], r.Sides[1].MachineChanged
		if cell.Verdict != stats.Inconclusive || !strings.Contains(changed, c.why) {
			t.Errorf("%s: %s, and the machine changed by %q", name, interval(cell.Judged()), changed)
		}
	}
}

func TestStolenTimeIsNoVerdictAgainstAnOlderBaseline(t *testing.T) {
	edit := func(side string, rec *record.Recording) {
		steal(func(side string, _ float64) float64 { return map[string]float64{"b": 0.35}[side] })(side, rec)
		for _, s := range rec.Samples {
			if side == "a" {
				s.Machine = record.Machine{}
			}
		}
	}
	if _, c := compareSides(planting{wander: 0.05, edit: edit}.recordings()); c.Verdict != stats.Inconclusive {
		t.Errorf("the same work is %s", interval(c))
	}
}

// The rounds' own spells teach one slope, and b's lasting steal has another.
func TestStealOfAnotherKindIsNoVerdict(t *testing.T) {
	for name, c := range map[string]struct{ spellsFelt, lastingFelt float64 }{"unfelt": {1, 0}, "felt": {0, 1}} {
		edit := func(side string, rec *record.Recording) {
			lasting := map[string]float64{"b": 0.2}[side]
			for i, s := range rec.Samples {
				spell := 0.3 * float64(i/20%2)
				s.Machine.Steal = 1 - (1-spell)*(1-lasting)
				s.Values[0].Number /= (1 - c.spellsFelt*spell) * (1 - c.lastingFelt*lasting)
			}
		}
		r, cell := compareSides(planting{wander: 0.05, edit: edit}.recordings())
		if cell.Verdict != stats.Inconclusive || !strings.Contains(r.Sides[1].MachineChanged, "steal time") {
			t.Errorf("%s: %s, and the machine changed by %q", name, interval(cell.Judged()), r.Sides[1].MachineChanged)
		}
	}
}

func TestACappedCommandIsNotTakenForOneThatWaits(t *testing.T) {
	capped := steal(func(side string, _ float64) float64 { return map[string]float64{"b": 0.6}[side] })
	r, c := compareSides(planting{wander: 0.05, edit: capped}.recordings())
	named := func(w record.Warning) bool { return strings.Contains(w.Message, "60% of the CPU time that b asked") }
	if c.Adjusted == nil || !slices.ContainsFunc(r.Warnings, named) {
		t.Errorf("adjusted to %+v, with the warnings %v", c.Adjusted, r.Warnings)
	}
}

func TestStolenTimeInventsNoSavingOfCPUTime(t *testing.T) {
	edit := func(side string, rec *record.Recording) {
		steal(func(side string, _ float64) float64 { return map[string]float64{"b": 0.3}[side] })(side, rec)
		rec.Benches[0].Metrics = []record.Metric{bench.Wall, bench.User, bench.Sys}
		for _, s := range rec.Samples {
			s.Values = append(s.Values, bench.User.Is(0.9*s.Counters.User), bench.Sys.Is(0.1*s.Counters.User))
		}
	}
	r, _ := compareSides(planting{wander: 0.05, edit: edit}.recordings())
	advice.Add(r)
	if text := r.Splits[0].Text; strings.Contains(text, "fell") {
		t.Errorf("CPU time is unchanged, yet: %s", text)
	}
}
