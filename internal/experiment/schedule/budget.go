package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// The default budget, in seconds a side.
const (
	benchmarkTime = 1.5
	// leastTime is shared by the benchmarks of a short list.
	leastTime   = 10
	commandTime = 30
	// steadyWeight multiplies the time, the rounds and the stints of a steady benchmark that is unpaired.
	steadyWeight = 4
)

const (
	// mostRounds bounds a record's size. mostUnpaired is lower because drift,
	// not the rounds' noise, limits what results from different times can show.
	mostRounds   = 3000
	mostUnpaired = 60
	// mostUnpairedOwn lets a quick command of the user's fill its share.
	mostUnpairedOwn = 300
	// fleetSamples is enough of one benchmark on all hosts, whose differences no more rounds can average out.
	fleetSamples = 600
	// loneRounds gives a figure for a side that has nothing to be compared with.
	loneRounds = 10
	// stretch is how many times its share a row may use, as others settle.
	stretch   = 5
	firstLook = 6
	// firstWorkloadLook gives a cost that comes in one run of ten a 99% chance to show.
	// Each time that it does not, the look stops on a false verdict.
	firstWorkloadLook = 48
	mostLooks         = 5
)

// planLive fixes each row's most rounds and its looks, from costs alone.
func (s *Rounds) planLive(rows []*row) (events []record.Event) {
	if s.header.Rounds > 0 {
		for _, r := range rows {
			events = append(events, record.Event{Schedule: &record.Schedule{Bench: r.ID, Rounds: s.header.Rounds}})
		}
		return events
	}
	shares := s.defaultShares(rows)
	if s.header.Budget > 0 {
		shares, events = s.divideBudget(rows)
	}
	for _, r := range rows {
		p := &record.Schedule{Bench: r.ID, Time: max(shares[r], stats.MinRounds*r.cost(), 1e-3)}
		fits := p.Time / max(r.cost(), 1e-6)
		switch {
		case s.looksEarly() && r.comparable():
			p.Rounds = balanced(min(fits*float64(min(len(rows), stretch)), mostRounds), s.block())
			p.Looks = r.earlyLooks(p.Rounds)
		case s.looksEarly():
			p.Rounds = balanced(min(fits, loneRounds), 1)
		case s.fleet:
			p.Rounds = balanced(min(fits, max(loneRounds, fleetSamples/float64(len(s.sides)))), s.block())
		case s.header.Budget > 0:
			p.Rounds = balanced(min(fits, mostRounds), s.block())
		case r.Spec.IsCommand():
			// Its time alone ends it, since its first round may have been slower than the rest.
			p.Rounds = balanced(mostUnpairedOwn, s.block())
		case s.weightOf(r.Spec) > 1:
			p.Rounds = balanced(mostUnpaired*steadyWeight, s.block())
		default:
			p.Rounds = balanced(min(fits, mostUnpaired), s.block())
		}
		events = append(events, record.Event{Schedule: p})
	}
	return events
}

func (s *Rounds) defaultShares(rows []*row) map[*row]float64 {
	shares := map[*row]float64{}
	for _, r := range rows {
		shares[r] = s.defaultShare(r.Spec, s.weightOf(r.Spec), len(rows))
	}
	return shares
}

// weightOf is how many of the default shares a benchmark gets. Turns cancel the noise
// of single rounds; without them, that noise is what blurs a steady benchmark.
func (s *Rounds) weightOf(spec record.Spec) int {
	if s.unpaired() && s.header.Budget == 0 && s.header.Rounds == 0 && bench.TraitsOf(spec).Drift.IsSteady() {
		return steadyWeight
	}
	return 1
}

// defaultShare is the seconds that one of so many benchmarks gets.
func (l layout) defaultShare(spec record.Spec, weight, benchmarks int) float64 {
	perSide := max(benchmarkTime*float64(weight), leastTime/float64(benchmarks))
	if spec.IsCommand() {
		perSide = commandTime
	}
	return perSide * float64(l.groups*l.pointsFor(spec))
}

// Forecast is a rough guess, before anything is measured, at the seconds that the default budget takes.
func Forecast(sides []plan.Side, specs []record.Spec) (total float64) {
	const bootTime = 5
	l := newLayout(sides)
	for _, spec := range specs {
		total += l.defaultShare(spec, 1, len(specs))
	}
	for _, s := range sides {
		if s.Target.Boots() {
			total += DefaultBoots * bootTime
		}
	}
	return total
}

// divideBudget shares out what the warm-up left. The user's commands come first:
// they have at least half of it, and a quarter of the budget where the warm-up took most.
func (s *Rounds) divideBudget(rows []*row) (map[*row]float64, []record.Event) {
	left := s.header.Budget
	for _, r := range s.rows {
		for _, t := range r.sides {
			left -= t.cost / s.width
		}
		left += r.spent
	}
	var own, others []*row
	for _, r := range rows {
		if r.Spec.IsCommand() {
			own = append(own, r)
		} else {
			others = append(others, r)
		}
	}
	forOwn := left * float64(len(own)) / float64(len(rows))
	if len(others) > 0 {
		forOwn = max(forOwn, left/2, s.header.Budget/4)
	}
	shares := map[*row]float64{}
	left -= divideEvenly(forOwn, own, shares)
	left -= divideEvenly(left, others, shares)
	return shares, overBudget(s.header.Budget-left, s.header.Budget)
}

// divideEvenly gives rows equal shares, once those whose least rounds need more
// than that have had their need. It returns the sum, which may exceed seconds.
func divideEvenly(seconds float64, rows []*row, shares map[*row]float64) (given float64) {
	slices.SortStableFunc(rows, func(x, y *row) int { return cmp.Compare(y.cost(), x.cost()) })
	for i, r := range rows {
		shares[r] = max((seconds-given)/float64(len(rows)-i), stats.MinRounds*r.cost())
		given += shares[r]
	}
	return given
}

func overBudget(need, budget float64) []record.Event {
	if need <= budget*1.001 {
		return nil
	}
	return []record.Event{{Warning: &record.Warning{Code: record.WarnOverBudget, Message: fmt.Sprintf(
		"The least of %d rounds takes about %v, past the budget of %v, and so few show only large changes. "+
			"Allow more time, or choose fewer benchmarks.",
		stats.MinRounds, seconds(need).Round(100*time.Millisecond), seconds(budget))}}}
}

// balanced rounds down to whole blocks, but not below the least.
func balanced(rounds float64, block int) int {
	return max(int(rounds)/block*block, stats.MinRounds)
}

// earlyLooks doubles from the first, and keeps the last few below the end.
func (r *row) earlyLooks(rounds int) (looks []int) {
	first := firstLook
	if bench.TraitsOf(r.Spec).IsWorkload() {
		first = firstWorkloadLook
	}
	for n := first; n < rounds; n *= 2 {
		looks = append(looks, n)
	}
	return looks[max(0, len(looks)-mostLooks):]
}
