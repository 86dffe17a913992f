package schedule

import (
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/record"
)

// A benchmark's share is cut into stints, which spread it over the whole run.
const (
	// usualStints is so few that few of its samples follow another benchmark's.
	usualStints = 8
	// unpairedStints is for a command that no live baseline takes turns with. The machine has
	// spells of some seconds that the reference misses, and it must meet many to average them out.
	unpairedStints = 64
)

func (s *Rounds) stintsOf(spec record.Spec) int {
	if spec.IsCommand() && s.unpaired() {
		return unpairedStints
	}
	return usualStints * s.weightOf(spec)
}

// stint is the stint that the row has come to. It goes beyond the last when the
// row uses time that settled ones left.
func (r *row) stint() int {
	byRounds := r.stints * r.rounds() / r.plan.Rounds
	if r.plan.Time == 0 {
		return byRounds
	}
	byTime := int(float64(r.stints) * r.spent / r.plan.Time)
	if r.stints > usualStints {
		return max(byTime, byRounds) // quick work runs out of rounds first
	}
	return byTime
}

// furthestBehind returns the row whose stint is due first.
func (s *Rounds) furthestBehind(open []*row) (first *row) {
	earliest := math.Inf(1)
	for _, stints := range []int{usualStints, usualStints * steadyWeight, unpairedStints} {
		if r, due := s.firstDue(open, stints); due < earliest {
			first, earliest = r, due
		}
	}
	return first
}

// firstDue looks at the rows that have so many stints, and takes those of one stint in
// an order of that stint's own. due is a share of the run, or infinite without such rows.
func (s *Rounds) firstDue(open []*row, stints int) (first *row, due float64) {
	stint := math.MaxInt
	for _, r := range open {
		if r.stints == stints {
			stint = min(stint, r.stint())
		}
	}
	if stint == math.MaxInt {
		return nil, math.Inf(1)
	}
	for place, i := range Random(s.header.Seed, "benchmarks", stint).Perm(len(s.rows)) {
		if r := s.rows[i]; r.stints == stints && slices.Contains(open, r) && r.stint() == stint {
			return r, (float64(stint) + float64(place)/float64(len(s.rows))) / float64(stints)
		}
	}
	panic("schedule: no open row")
}
