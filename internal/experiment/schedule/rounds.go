package schedule

import (
	"slices"

	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// Rounds schedules a run or a comparison.
type Rounds struct {
	layout
	// boots says that some side boots, so that a visit takes all benchmarks.
	boots bool

	// The rest is an index of the recording.
	header                            record.Header
	rows                              []*row
	samples, schedules, stops, visits int // how many of each are in the index
	// width is how many samples are taken at the same time.
	width float64
	// overhead is the seconds that visits took besides their samples.
	overhead float64
}

// NewRounds schedules the recording's benchmarks on its live sides.
func NewRounds(sides []plan.Side) *Rounds {
	boots := slices.ContainsFunc(sides, func(s plan.Side) bool { return s.Target.Boots() })
	return &Rounds{layout: newLayout(sides), boots: boots}
}

// Next implements Scheduler.
func (s *Rounds) Next(rec *record.Recording) Step {
	s.catchUp(rec)
	open := slices.DeleteFunc(slices.Clone(s.rows), func(r *row) bool { return r.stopped })
	if len(open) == 0 {
		return Step{Done: true}
	}
	for _, r := range open {
		if r.active() == 0 {
			return Step{Events: []record.Event{r.stop(record.Unrunnable)}}
		}
		if r.plan.Rounds > 0 && r.rounds() >= r.plan.Rounds {
			return Step{Events: []record.Event{r.stop(record.Complete)}}
		}
	}
	if s.boots {
		return s.nextBoot(open)
	}
	return s.nextSample(open)
}

func (s *Rounds) catchUp(rec *record.Recording) {
	s.header = rec.Header
	s.width = s.layout.width(rec)
	for _, b := range rec.Benches[len(s.rows):] {
		s.rows = append(s.rows, s.newRow(b))
	}
	for _, r := range s.rows {
		r.judged = judgedIn(rec, r.Bench)
		r.width = s.width
	}
	for _, sample := range rec.Samples[s.samples:] {
		r := s.row(sample.Bench)
		r.sides[s.index(sample.Side)].add(sample)
		if sample.Round > 0 {
			r.spent += sample.Cost / s.width
		}
	}
	for _, fault := range rec.Faults {
		if fault.Dropped {
			for _, r := range s.rows {
				r.sides[s.index(fault.Side)].dropped = true
			}
		}
	}
	for _, schedule := range rec.Schedules[s.schedules:] {
		s.row(schedule.Bench).plan = schedule
	}
	for _, stop := range rec.Stops[s.stops:] {
		s.row(stop.Bench).stopped = true
	}
	for _, v := range rec.Visits[s.visits:] {
		s.overhead += v.Cost / s.width
	}
	s.samples = len(rec.Samples)
	s.schedules = len(rec.Schedules)
	s.stops = len(rec.Stops)
	s.visits = len(rec.Visits)
}

func (s *Rounds) newRow(b record.Bench) *row {
	r := &row{Bench: b, stints: s.stintsOf(b.Spec), sides: make([]sideProgress, len(s.sides))}
	for i, side := range s.sides {
		r.sides[i].dropped = !b.Spec.At.Agrees(side.At)
	}
	r.pairs = slices.DeleteFunc(s.pairs(), func(p pair) bool { return r.sides[p.base].dropped })
	return r
}

func (s *Rounds) index(side string) int {
	return slices.IndexFunc(s.sides, func(s plan.Side) bool { return s.Name == side })
}

func (s *Rounds) row(id string) *row {
	return s.rows[slices.IndexFunc(s.rows, func(r *row) bool { return r.ID == id })]
}

// hasLiveBaseline reports whether the baseline is among two or more live sides. Otherwise nothing is paired.
func (s *Rounds) hasLiveBaseline() bool {
	return s.groups > 1 && (len(s.header.Order) == 0 || s.header.Order[0] == s.sides[0].Group())
}

// unpaired reports whether the samples will be compared with those of another time.
func (s *Rounds) unpaired() bool { return !s.hasLiveBaseline() && !s.fleet }

// looksEarly reports whether a look could settle anything. That needs pairs, and more
// rounds cannot settle a fleet, whose unit is the host.
func (s *Rounds) looksEarly() bool { return s.header.Rounds == 0 && s.hasLiveBaseline() && !s.fleet }

// family is the most verdicts with which the row can share its chance of a false alarm.
func (s *Rounds) family(of *row) int {
	var families stats.Families
	for _, r := range s.rows {
		others := max(s.groups, len(s.header.Order)) - 1
		families.Add(r.Spec.IsCommand(), others*s.pointsFor(r.Spec)*len(r.judged))
	}
	return families.Size(of.Spec.IsCommand())
}

func unplanned(rows []*row) []*row {
	return slices.DeleteFunc(slices.Clone(rows), func(r *row) bool { return r.plan.Rounds > 0 })
}
