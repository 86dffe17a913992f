package schedule_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/experiment"
	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

// A world stands in for the sides, on a fake clock.
type world struct {
	header record.Header
	sides  int
	rows   int
	boots  bool
	// commands is how many of the rows are the user's own. The rest are microbenchmarks.
	commands int
	// steady is how many of the rows after those are pinned to a CPU.
	steady int
	// measure returns a sample's log slowdown, and may alter the sample.
	measure func(w *world, s *record.Sample) float64
	// stopEvery, if set, interrupts the run after that many visits, again and again.
	stopEvery int
	// together has it make the visits in Then along with the first.
	together bool

	log    experiment.Log
	random *rand.Rand
	now    float64
	visits int
	// announced is the run's length by the scheduler's first estimate, which is the one that the user is told.
	announced float64
	// wander is state for noise that drifts.
	wander float64
}

// A sample takes a tenth of a second, times its slowdown; a boot takes two.
const sampleTime, bootTime = 0.1, 2

var errInterrupted = errors.New("interrupted")

func (w *world) Visit(_ context.Context, step schedule.Step) error {
	if w.announced == 0 && step.Left > 0 {
		w.announced = w.now + step.Left.Seconds()
	}
	w.visit(*step.Visit)
	if w.together {
		for _, v := range step.Visit.Then {
			w.visit(v)
		}
	}
	if w.visits++; w.stopEvery > 0 && w.visits%w.stopEvery == 0 {
		return errInterrupted
	}
	return nil
}

func (w *world) visit(v schedule.Visit) {
	for _, id := range v.Benches {
		s := &record.Sample{Side: v.Side.Name, Bench: id, Round: v.Round}
		slowdown := math.Exp(w.measure(w, s))
		if s.Cost == 0 {
			s.Cost = sampleTime * slowdown
		}
		if s.Error+s.Skipped == "" {
			s.Values = record.Values{bench.Wall.Is(sampleTime * slowdown)}
		}
		w.now += s.Cost
		w.log.Apply(record.Event{Sample: s})
	}
	if v.Alone {
		w.now += bootTime
		w.log.Apply(record.Event{Visit: &record.Visit{Side: v.Side.Name, Round: v.Round, Cost: bootTime}})
	}
}

func (*world) Close() error { return nil }

// run drives the real scheduler to its end. Sides are s0, s1..., and rows b0, b1...
func (w world) run(t *testing.T) *record.Recording {
	t.Helper()
	rec := &record.Recording{Header: w.header}
	rec.Header.Margin, rec.Header.Interleaved = 0.02, w.sides > 1
	var sides []plan.Side
	for i := range w.sides {
		s := plan.Side{Name: fmt.Sprint("s", i), Target: &plan.Target{Kind: plan.Local, Restart: w.boots}}
		sides, rec.Sides = append(sides, s), append(rec.Sides, record.Side{Name: s.Name, Boots: w.boots})
	}
	for i := range w.rows {
		id := fmt.Sprint("b", i)
		spec := record.Spec{Name: "sched/messaging", Version: 1}.With("loops", fmt.Sprint(i+1))
		if i < w.commands {
			spec = bench.Command(id, "true", "")
		} else if i < w.commands+w.steady {
			spec.Name, spec.Version = "syscall/basic", 2
		}
		rec.Benches = append(rec.Benches, record.Bench{
			ID: id, Spec: spec, Metrics: []record.Metric{bench.Wall},
		})
	}
	w.log, w.random = experiment.Log{Recording: rec}, schedule.Random(rec.Header.Seed, "noise", 0)
	for {
		if err := experiment.Run(t.Context(), schedule.NewRounds(sides), &w, w.log); err == nil {
			return rec
		} else if !errors.Is(err, errInterrupted) {
			t.Fatal(err)
		}
	}
}

func normal(sd float64) func(*world, *record.Sample) float64 {
	return func(w *world, _ *record.Sample) float64 { return sd * w.random.NormFloat64() }
}
