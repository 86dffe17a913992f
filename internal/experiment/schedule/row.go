package schedule

import (
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// A row is one benchmark's progress.
type row struct {
	record.Bench
	sides []sideProgress
	// Each of the pairs is compared in each judged metric.
	pairs  []pair
	judged []judgedMetric
	// width is how many of its samples are taken at the same time.
	width float64
	// stints is how many its share is cut into.
	stints int
	// plan is zero until it is fixed.
	plan    record.Schedule
	stopped bool
	// spent is the seconds that its rounds took, on all sides.
	spent float64
	// looked is the last early look that did not settle it.
	looked int
}

// A sideProgress is a row's progress on one side.
type sideProgress struct {
	samples []*record.Sample
	good    int
	// failing counts the failures since the last success.
	failing int
	// dropped says that there is no use in trying again.
	dropped bool
	cost    float64
}

func (t *sideProgress) add(s *record.Sample) {
	t.samples = append(t.samples, s)
	t.cost += s.Cost
	switch {
	case s.Skipped != "":
		t.dropped = true
	case s.Error != "":
		t.failing++
		t.dropped = t.failing >= 3 || t.good == 0 && (t.failing >= 2 || s.TimedOut)
	default:
		t.good++
		t.failing = 0
	}
}

// reached is the last round taken, 0 for the warm-up and -1 before that.
func (t *sideProgress) reached() int {
	if len(t.samples) == 0 {
		return -1
	}
	return t.samples[len(t.samples)-1].Round
}

// usualCost is the mean cost of its samples, without the warm-up once there are others. It needs a sample.
func (t *sideProgress) usualCost() float64 {
	if first := t.samples[0]; first.Round == 0 && len(t.samples) > 1 {
		return (t.cost - first.Cost) / float64(len(t.samples)-1)
	}
	return t.cost / float64(len(t.samples))
}

// owes reports whether the side has yet to take a round.
func (t *sideProgress) owes(round int) bool { return !t.dropped && t.reached() < round }

// active counts the sides that still take part.
func (r *row) active() (n int) {
	for i := range r.sides {
		if !r.sides[i].dropped {
			n++
		}
	}
	return n
}

// rounds is how many rounds every active side has taken; -1 before a warm-up.
func (r *row) rounds() int {
	least, most := math.MaxInt, 0
	for i := range r.sides {
		t := &r.sides[i]
		most = max(most, t.reached())
		if !t.dropped {
			least = min(least, t.reached())
		}
	}
	return min(least, most)
}

// midRound reports whether some side has taken a round that another still owes.
func (r *row) midRound() bool {
	done := r.rounds()
	return slices.ContainsFunc(r.sides, func(t sideProgress) bool { return !t.dropped && t.reached() > done })
}

// cost is the seconds that one more round is expected to take.
func (r *row) cost() (sum float64) {
	for i := range r.sides {
		if t := &r.sides[i]; !t.dropped && len(t.samples) > 0 {
			sum += t.usualCost()
		}
	}
	return sum / r.width
}

// comparable reports whether the baseline and some other side take part.
func (r *row) comparable() bool { return slices.ContainsFunc(r.pairs, r.bothActive) }

func (r *row) bothActive(p pair) bool { return !r.sides[p.base].dropped && !r.sides[p.other].dropped }

// atLook reports whether an early look is due.
func (r *row) atLook() bool {
	done := r.rounds()
	return done > r.looked && !r.midRound() && slices.Contains(r.plan.Looks, done)
}

// settled is the early look: whether every side's verdict is already plain.
func (r *row) settled(family int) bool {
	for _, p := range r.pairs {
		for i, m := range r.judged {
			e, ok := r.estimate(p, m, stats.MinRounds)
			// A further metric can be zero throughout, as a count of allocations is.
			if !ok && (!r.bothActive(p) || i > 0) {
				continue
			}
			test := stats.Test{Estimate: e, Alpha: stats.LookAlpha(len(r.plan.Looks))}
			if !ok || !test.Settled(m.margin, family) {
				return false
			}
		}
	}
	return true
}

// trustedNoise is how many pairs it takes to know a row's noise well enough to plan by it.
const trustedNoise = 24

// withinReach reports whether some interval of the row is still wider than half
// the margin, and would fit the margin by the row's most rounds. It looks only
// at the noise, never at the change, so acting on it biases no verdict.
func (r *row) withinReach() bool {
	if len(r.plan.Looks) == 0 || r.rounds() < trustedNoise {
		return false
	}
	for _, p := range r.pairs {
		for _, m := range r.judged {
			if e, ok := r.estimate(p, m, trustedNoise); ok {
				delta := math.Log1p(m.margin)
				half := stats.Multiplier(stats.FinalAlpha(len(r.plan.Looks)), e.DF) * e.SE
				if half > delta/2 && half*math.Sqrt(float64(r.rounds())/float64(r.plan.Rounds)) < delta {
					return true
				}
			}
		}
	}
	return false
}

// estimate compares two sides as the report will, given that many rounds of both.
func (r *row) estimate(p pair, m judgedMetric, leastRounds int) (stats.Estimate, bool) {
	base, other := record.LogOf(m.Name).Paired(r.sides[p.base].samples, r.sides[p.other].samples)
	if len(base) < leastRounds {
		return stats.Estimate{}, false
	}
	return bench.AverageOf(r.Spec, m.Metric).Paired(base, other), true
}

func (r *row) stop(reason record.StopReason) record.Event {
	return record.Event{Stop: &record.Stop{Bench: r.ID, Rounds: max(r.rounds(), 0), Reason: reason}}
}
