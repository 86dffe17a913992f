package explain

import (
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// The rounds of the first stage, which asks whether the sides differ at all.
const (
	firstLook    = 4
	secondLook   = 6
	maxGapRounds = 10
	// unrunnableAfter is the round at which a benchmark that has yet to run on both sides is given up.
	unrunnableAfter = 2
)

// unmeasured is the first stage's verdict where the benchmark gave too few values.
const unmeasured stats.Verdict = ""

// A finding is the confirmed suspects, with the trial that confirmed them.
type finding struct {
	causes []suspect
	trial  trial
}

// explain runs every stage. Its result counts only if the replay asks for nothing more.
func (r *replay) explain() *record.Explanation {
	gap, verdict := r.measureGap()
	var found finding
	if verdict == stats.Better || verdict == stats.Worse {
		found = r.findCauses(gap.Mean)
	}
	return r.conclude(gap, verdict, found)
}

// measureGap is the first stage. It compares the two sides as compare would.
func (r *replay) measureGap() (stats.Test, stats.Verdict) {
	margin := r.margin()
	plan := record.Schedule{Bench: r.bench.ID, Rounds: maxGapRounds, Looks: []int{firstLook, secondLook}}
	if _, recorded := r.rec.Schedule(r.bench.ID); !recorded {
		r.requestEvent(record.Event{Schedule: &plan})
	}

	test := stats.Test{
		Alpha:          stats.FinalAlpha(len(plan.Looks)),
		HigherIsBetter: r.rec.PrimaryOf(r.bench).Better == record.Higher,
	}
	stop := record.Stop{Bench: r.bench.ID, Reason: record.Complete}
	for stop.Rounds < plan.Rounds {
		stop.Rounds++
		r.takeRound(stop.Rounds, noFactors, r.all)
		if len(r.gaps) == 0 && stop.Rounds == unrunnableAfter {
			stop.Reason = record.Unrunnable
			break
		}
		if len(r.gaps) < stats.MinRounds {
			continue
		}
		test.Estimate = stats.Paired(r.gaps)
		look := test
		look.Alpha = stats.LookAlpha(len(plan.Looks))
		if slices.Contains(plan.Looks, stop.Rounds) && look.Settled(margin, 1) {
			test = look
			stop.Reason = record.Settled
			break
		}
	}
	if _, recorded := r.rec.Stop(r.bench.ID); !recorded {
		r.requestEvent(record.Event{Stop: &stop})
	}

	if len(r.gaps) < stats.MinRounds {
		return test, unmeasured
	}
	return test, stats.Decide([]stats.Test{test}, margin)[0]
}

// findCauses searches and confirms. Where that leaves part of the gap, it
// searches once more, in the other order and on fresh boots.
func (r *replay) findCauses(gap float64) finding {
	var best finding
	order := r.all.members()
	for range maxSearches {
		suspects := r.search(slices.Clone(best.causes), gap, order)
		if r.halted() {
			break
		}
		if len(suspects) > 0 && union(suspects) != union(best.causes) {
			rounds := r.runTrial(suspects)
			causes := r.confirmed(rounds, suspects)
			// A second trial replaces the first only if it confirms the earlier causes again.
			if union(causes).hasAll(union(best.causes)) {
				best = finding{causes: causes, trial: rounds}
			}
			if len(rounds) == 0 {
				break // The budget did not allow a trial.
			}
			allConfirmed := len(best.causes) == len(suspects)
			if allConfirmed && !r.leavesPartOfGap(best, gap) {
				break
			}
		}
		// Forget this search's boots, which may have misled it.
		r.logValues = map[mixture][]float64{}
		slices.Reverse(order)
	}
	return best
}

// remainder is what the causes leave of the gap, if the trial booted them together.
func (r *replay) remainder(found finding) (stats.Estimate, bool) {
	return found.trial.estimate(contrast{union(found.causes), r.all})
}

// leavesPartOfGap reports whether the trial shows a remainder that is both real and large enough to search for.
func (r *replay) leavesPartOfGap(found finding, gap float64) bool {
	remainder, ok := r.remainder(found)
	if !ok {
		return false
	}
	significant := remainder.P() <= stats.Alpha
	large := math.Abs(remainder.Mean) > negligibleShare*math.Abs(gap)
	return significant && large
}
