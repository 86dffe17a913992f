// Package bisect is the scheduler that finds where in an ordered list a change comes in.
//
// As in package explain, the search is sequential code that is replayed against the record
// at every step, and halts at the first sample that the record lacks. So a change to the
// sequence of samples for a given seed breaks the resuming of older records.
package bisect

import (
	"fmt"
	"math/bits"
	"time"

	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

// Budgets. A boot is one sample, whether or not its side boots.
const (
	DefaultBoots  = 500
	DefaultBuilds = 60
	// LeastBoots allows for finding a difference and confirming it.
	LeastBoots = 2*firstLook + 4*minTrialRounds
)

// A Scheduler bisects a series on the recording's one benchmark.
type Scheduler struct {
	series   *plan.Series
	maxBoots int
	public   schedule.Public
	// boots says that some side boots, so that none may stay up.
	boots bool
}

// New returns the scheduler for a series of two or more.
func New(series *plan.Series, maxBoots int, public schedule.Public) (*Scheduler, error) {
	if maxBoots < LeastBoots {
		return nil, fmt.Errorf("%d boots cannot confirm a culprit: allow %d or more", maxBoots, LeastBoots)
	}
	if len(series.Commits) > 0 && series.MaxBuilds < 2 {
		return nil, fmt.Errorf("--max-builds %d does not cover both ends: allow 2 or more", series.MaxBuilds)
	}
	s := &Scheduler{series: series, maxBoots: maxBoots, public: public, boots: series.Side(0).Target.Boots()}
	for _, side := range series.Sides {
		s.boots = s.boots || side.Target.Boots()
	}
	return s, nil
}

func (s *Scheduler) last() int { return s.series.Len() - 1 }

func (s *Scheduler) halvings() int { return bits.Len(uint(s.last() - 1)) }

// typicalBoots is what it takes to find and confirm one large step.
func (s *Scheduler) typicalBoots() int { return LeastBoots + 3*minStepRounds*s.halvings() }

// Forecast says what the search will cost.
func (s *Scheduler) Forecast() string {
	samples := "samples"
	if s.boots {
		samples = "boots"
	}
	cost := fmt.Sprintf("%d %s", s.typicalBoots(), samples)
	budget := fmt.Sprintf("%d %s (--max-boots)", s.maxBoots, samples)
	if len(s.series.Commits) > 0 {
		cost = fmt.Sprintf("%d builds and %s", s.halvings()+2, cost)
		budget = fmt.Sprintf("%d builds (--max-builds) and %s", s.series.MaxBuilds, budget)
	}
	return fmt.Sprintf("Candidates after %[2]s: %[1]d. One large step takes about %[3]s.\nThe budget is %[4]s.",
		s.last(), s.series.Name(0), cost, budget)
}

// Next implements schedule.Scheduler.
func (s *Scheduler) Next(rec *record.Recording) schedule.Step {
	if rec.Bisection != nil {
		return schedule.Step{Done: true}
	}
	r := newReplay(s, rec)
	bisection := r.bisect()
	if r.next == nil {
		return schedule.Step{Events: []record.Event{{Bisection: bisection}}, Done: true}
	}
	r.next.Left = s.timeLeft(rec)
	return *r.next
}

// timeLeft allows for twice the samples of one large step. It is 0 until the first look, and beyond that allowance.
func (s *Scheduler) timeLeft(rec *record.Recording) time.Duration {
	samplesLeft := min(2*s.typicalBoots(), s.maxBoots) - len(rec.Samples)
	if len(rec.Samples) < firstLook || samplesLeft <= 0 {
		return 0
	}
	measuring, building := secondsSpent(rec)
	left := measuring / float64(len(rec.Samples)) * float64(samplesLeft)
	if builds := len(rec.Builds); builds > 0 {
		left += building / float64(builds) * float64(max(s.halvings()+2-builds, 0))
	}
	return time.Duration(left * float64(time.Second))
}

func secondsSpent(rec *record.Recording) (measuring, building float64) {
	for _, visit := range rec.Visits {
		measuring += visit.Cost
	}
	for _, sample := range rec.Samples {
		measuring += sample.Cost
	}
	for _, build := range rec.Builds {
		building += build.Cost
	}
	return measuring, building
}
