package schedule_test

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/report/analysis"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/testrig"
)

// `make calibrate` runs 2,000, for the figures in docs/accuracy.md.
var comparisons = flag.Int("comparisons", 200, "comparisons in each false-alarm simulation")

// The noises are large beside the margin, which would otherwise hide false alarms.
var noises = map[string]func(*world, *record.Sample) float64{
	"normal": normal(0.08),
	"skewed": func(w *world, _ *record.Sample) float64 { return 0.08 * w.random.ExpFloat64() },
	"spiky": func(w *world, _ *record.Sample) float64 {
		if w.random.Float64() < 0.1 {
			return 0.4 + 0.4*w.random.Float64()
		}
		return 0.04 * w.random.NormFloat64()
	},
	// The machine warms up steadily, and also wanders from sample to sample.
	"drifting": func(w *world, _ *record.Sample) float64 {
		w.wander = 0.98*w.wander + 0.04*w.random.NormFloat64()
		return 0.002*w.now + w.wander + 0.04*w.random.NormFloat64()
	},
}

func verdicts(rec *record.Recording) (cells []report.Cell) {
	for _, row := range analysis.Analyze([]*record.Recording{rec}, analysis.Options{}).Rows {
		cells = append(cells, row.Sides[1:]...)
	}
	return cells
}

// TestFalseAlarms compares equal sides on 20 rows, through the real scheduler,
// with its early looks, and the real analysis.
func TestFalseAlarms(t *testing.T) {
	for mode, w := range map[string]world{
		"live":  {sides: 2, rows: 20, commands: 2, header: record.Header{Budget: 64}},
		"boots": {sides: 2, rows: 20, commands: 2, boots: true},
	} {
		for name, noise := range noises {
			t.Run(mode+"/"+name, func(t *testing.T) {
				t.Parallel()
				w, alarms := w, 0
				for seed := range *comparisons {
					w.header.Seed, w.measure = uint64(seed), noise
					if slices.ContainsFunc(verdicts(w.run(t)), func(c report.Cell) bool {
						return c.Verdict == stats.Better || c.Verdict == stats.Worse
					}) {
						alarms++
					}
				}
				n := float64(*comparisons)
				t.Logf("%d of %.0f comparisons had a false better or worse (%.1f%%)", alarms, n, 100*float64(alarms)/n)
				// A true rate of 5% stays under this bound 19 times in 20.
				if limit := 0.05*n + 1.645*math.Sqrt(n*0.05*0.95); float64(alarms) > limit {
					t.Errorf("more than %.0f", limit)
				}
			})
		}
	}
}

// TestCoverage plants a 5% slowdown in a run that often stops early.
func TestCoverage(t *testing.T) {
	const runs, planted = 1000, 0.05
	var found, covered, early int
	for seed := range uint64(runs) {
		rec := world{sides: 2, rows: 1, header: record.Header{Seed: seed, Budget: 10},
			measure: func(w *world, s *record.Sample) float64 {
				if s.Side == "s1" {
					return math.Log1p(planted) + 0.025*w.random.NormFloat64()
				}
				return 0.025 * w.random.NormFloat64()
			}}.run(t)
		c := verdicts(rec)[0]
		if c.Verdict == stats.Worse {
			found++
		}
		if *c.Low < planted && planted < *c.High {
			covered++
		}
		if rec.Stops[0].Reason == record.Settled {
			early++
		}
	}
	t.Logf("of %d runs, %d found it, %d held it in the interval and %d stopped early", runs, found, covered, early)
	if found < 990 || covered < 940 || early < 200 {
		t.Fail()
	}
}

// TestOvertime has one row whose share is too short for its noise, beside three
// that no budget could settle. Going on for its noise must not cost coverage.
func TestOvertime(t *testing.T) {
	const runs, share = 300, 50
	var same, covered, rounds int
	for seed := range uint64(runs) {
		rec := world{sides: 2, rows: 4, header: record.Header{Seed: seed},
			measure: func(w *world, s *record.Sample) float64 {
				if s.Bench == "b0" {
					s.Cost = 0.05
					return 0.035 * w.random.NormFloat64()
				}
				s.Cost = 0.25
				return 0.3 * w.random.NormFloat64()
			}}.run(t)
		c := verdicts(rec)[0]
		if rounds += c.N; c.Verdict == stats.Same {
			same++
		}
		if *c.Low < 0 && 0 < *c.High {
			covered++
		}
	}
	t.Logf("of %d runs, %d said same and %d held zero, in %d rounds on average", runs, same, covered, rounds/runs)
	if same < runs*90/100 || covered < runs*94/100 || rounds/runs < share*3/2 {
		t.Fail()
	}
}

// Each of these gives a cost whose mean is 1.
var costs = map[string]func(*world) float64{
	"even":        func(w *world) float64 { return 1 + 0.03*w.random.NormFloat64() },
	"skewed":      func(w *world) float64 { return math.Exp(0.5*w.random.NormFloat64() - 0.125) },
	"two groups":  func(w *world) float64 { return twoGroups(w, 0.25, 0.02) },
	"rare stalls": func(w *world) float64 { return twoGroups(w, 0.1, 13) },
	// The machine has slow spells of about ten samples, which both sides meet.
	"bursty": func(w *world) float64 {
		if w.random.Float64() < 0.02+0.08*w.wander {
			w.wander = 1 - w.wander
		}
		return (1 + 2*w.wander) / (1 + 2.0/6) * (1 + 0.03*w.random.NormFloat64())
	},
}

// twoGroups costs factor times as much in a share of all runs.
func twoGroups(w *world, share, factor float64) float64 {
	cost := (1 + 0.03*w.random.NormFloat64()) / (1 - share + share*factor)
	if w.random.Float64() < share {
		return cost * factor
	}
	return cost
}

// TestUnevenWorkloads compares commands of equal mean cost, under the default budget.
func TestUnevenWorkloads(t *testing.T) {
	pairs := [][2]string{
		{"skewed", "skewed"}, {"two groups", "two groups"}, {"rare stalls", "rare stalls"}, {"bursty", "bursty"},
		{"even", "skewed"}, {"even", "two groups"}, {"even", "rare stalls"},
	}
	for _, pair := range pairs {
		t.Run(pair[0]+" against "+pair[1], func(t *testing.T) {
			t.Parallel()
			var errors testrig.Errors
			w := world{sides: 2, rows: 1, commands: 1, measure: func(w *world, s *record.Sample) float64 {
				s.Cost = 0.3
				return math.Log(costs[map[string]string{"s0": pair[0], "s1": pair[1]}[s.Side]](w))
			}}
			for seed := range *comparisons {
				w.header.Seed = uint64(seed)
				c := verdicts(w.run(t))[0]
				errors.Add(c.Verdict == stats.Better || c.Verdict == stats.Worse, *c.Low > 0 || *c.High < 0)
			}
			t.Log(errors)
			errors.Check(t, "the mean cost", len(pairs))
		})
	}
}
