package schedule

import (
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// Rounds where a side boots, unless --rounds says otherwise.
const (
	DefaultBoots = 10
	mostBoots    = 60
)

// nextBoot schedules sides that boot. A round visits each side once and runs
// every benchmark there, in one order for all sides. There is no warm-up round,
// since no later boot would profit from it.
func (s *Rounds) nextBoot(open []*row) Step {
	done := math.MaxInt
	for _, r := range open {
		done = min(done, max(r.rounds(), 0))
	}
	if todo := unplanned(open); len(todo) > 0 && (s.header.Budget == 0 || done > 0) {
		return Step{Events: s.planBoots(todo)}
	}
	if stops := s.lookAtAll(open); len(stops) > 0 {
		return Step{Events: stops}
	}
	round := done + 1
	Random(s.header.Seed, "benchmarks", round).Shuffle(len(open), func(i, j int) {
		open[i], open[j] = open[j], open[i]
	})
	var visits []Visit
	owed := 0
	for _, point := range slices.Backward(s.order(s.header.Seed, "sides", round)) {
		if atPoint := s.bootsOwed(point, open, round); len(atPoint) > 0 {
			visits = atPoint
			owed += len(atPoint)
		}
	}
	roundsAfter := max(open[0].plan.Rounds-round, 0)
	visitsLeft := roundsAfter*len(s.sides) + owed
	if open[0].plan.Rounds == 0 {
		visitsLeft = 0 // not yet known
	}
	return Step{Visit: Together(visits), Left: seconds(float64(visitsLeft) * s.visitCost())}
}

// bootsOwed returns a visit for each of the sides that has yet to take some row in the round.
func (s *Rounds) bootsOwed(sides []int, rows []*row, round int) []Visit {
	var visits []Visit
	for _, side := range sides {
		visit := Visit{Side: s.sides[side], Round: round, Alone: true}
		for _, r := range rows {
			if r.sides[side].owes(round) {
				visit.Benches = append(visit.Benches, r.ID)
			}
		}
		if len(visit.Benches) > 0 {
			visits = append(visits, visit)
		}
	}
	return visits
}

// visitCost is the mean seconds that a visit has taken.
func (s *Rounds) visitCost() float64 {
	if s.visits == 0 {
		return 0
	}
	total := s.overhead
	for _, r := range s.rows {
		total += r.spent
	}
	return total / float64(s.visits)
}

func (s *Rounds) planBoots(rows []*row) (events []record.Event) {
	rounds := s.header.Rounds
	if rounds == 0 {
		rounds = DefaultBoots
	}
	if budget := s.header.Budget; budget > 0 {
		cost := s.visitCost() * float64(len(s.sides))
		rounds = balanced(min(budget/cost, mostBoots), s.block())
		events = overBudget(stats.MinRounds*cost, budget)
	}
	for _, r := range rows {
		var looks []int
		if s.looksEarly() {
			looks = r.earlyLooks(rounds)
		}
		events = append(events, record.Event{Schedule: &record.Schedule{Bench: r.ID, Rounds: rounds, Looks: looks}})
	}
	return events
}

// lookAtAll stops every row or none: the boots are the cost, so while one row
// needs them the others may as well have more rounds.
func (s *Rounds) lookAtAll(open []*row) (stops []record.Event) {
	if slices.ContainsFunc(open, func(r *row) bool { return !r.atLook() || !r.settled(s.family(r)) }) {
		return nil
	}
	for _, r := range open {
		stops = append(stops, r.stop(record.Settled))
	}
	return stops
}
