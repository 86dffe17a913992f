package schedule

import (
	"slices"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// nextSample schedules sides that stay up. Their rounds are taken a benchmark
// at a time, so that the samples of a pair are as close as can be.
func (s *Rounds) nextSample(open []*row) Step {
	if todo := unplanned(open); len(todo) > 0 {
		for _, r := range todo {
			// The first sample shows the cost. It is a warm-up, unless that is too dear.
			first := 0
			if b, _ := bench.Of(r.Spec); b.NoWarmUp {
				first = 1
			}
			if r.rounds() < first {
				return Step{Visit: s.visit(r, first)}
			}
		}
		for _, r := range todo {
			// A command's warm-up may have filled a cache, and cost many times what its rounds will.
			if r.Spec.IsCommand() && s.header.Rounds == 0 && r.rounds() < 1 {
				return Step{Visit: s.visit(r, 1)}
			}
		}
		return Step{Events: s.planLive(todo)}
	}
	for _, r := range open {
		if r.midRound() {
			return Step{Visit: s.visit(r, r.rounds()+1), Left: seconds(s.timeLeft(open))}
		}
		if r.atLook() {
			if r.settled(s.family(r)) {
				return Step{Events: []record.Event{r.stop(record.Settled)}}
			}
			r.looked = r.rounds()
		}
	}
	r, allowed := s.furthestBehind(open), 0.0
	if r.stint() >= r.stints {
		// Every row has had its share. What is left goes first where it can still buy a verdict.
		near := slices.DeleteFunc(slices.Clone(open), func(r *row) bool { return !r.withinReach() })
		if len(near) > 0 {
			r, allowed = s.furthestBehind(near), s.overtime()
		}
	} else if !s.affords(r, open, 0) && r.withinReach() {
		allowed = s.overtime()
	}
	if !s.affords(r, open, allowed) {
		return Step{Events: []record.Event{r.stop(record.OutOfTime)}}
	}
	return Step{Visit: s.visit(r, r.rounds()+1), Left: seconds(s.timeLeft(open))}
}

// visit goes to the next side that owes the round. There must be one.
func (s *Rounds) visit(r *row, round int) *Visit {
	var visits []Visit
	for _, point := range s.order(s.header.Seed, r.ID, round) {
		for _, side := range point {
			if r.sides[side].owes(round) {
				visits = append(visits, Visit{Side: s.sides[side], Round: round, Benches: []string{r.ID}})
			}
		}
		if len(visits) > 0 {
			break
		}
	}
	return Together(visits)
}

// unspent is what remains of all rows' shares.
func (s *Rounds) unspent() (left float64) {
	for _, r := range s.rows {
		left += r.plan.Time - r.spent
	}
	return left
}

// overtime is how many seconds past the default budget rows within reach of a
// verdict may go on. A budget that the user gave has none.
func (s *Rounds) overtime() (extra float64) {
	for _, r := range s.rows {
		if s.header.Budget == 0 {
			extra += r.plan.Time / 2
		}
	}
	return extra
}

// affords reports whether the budget, with some extra seconds, holds the row's
// next balanced block after the least rounds of all others.
func (s *Rounds) affords(r *row, open []*row, extra float64) bool {
	done, block := r.rounds(), s.block()
	if r.plan.Time == 0 || done < stats.MinRounds || done > stats.MinRounds && done%block != 0 {
		return true
	}
	need := float64(block-done%block) * r.cost()
	for _, other := range open {
		need += float64(max(stats.MinRounds-other.rounds(), 0)) * other.cost()
	}
	return need <= s.unspent()+extra
}

// timeLeft is the seconds that the rest will take if no row settles early.
func (s *Rounds) timeLeft(open []*row) float64 {
	var least, most float64
	for _, r := range open {
		least += float64(max(stats.MinRounds-r.rounds(), 0)) * r.cost()
		most += float64(r.plan.Rounds-r.rounds()) * r.cost()
	}
	if s.header.Rounds > 0 {
		return most
	}
	return max(least, min(most, s.unspent()))
}
