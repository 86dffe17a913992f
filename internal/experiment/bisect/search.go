package bisect

import (
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// The rounds of the first stage, which asks whether the ends differ at all.
const (
	firstLook    = 4
	maxGapRounds = 24
	// unrunnableAfter is the round at which a benchmark that has yet to run on both ends is given up.
	unrunnableAfter = 2
)

const (
	// The search gives a candidate this many rounds. A second guards against one wild
	// value, since a wrong turn costs builds.
	minStepRounds, maxStepRounds = 2, 12
	// clearStandardErrors is how far from zero a change must be for the search to trust it.
	clearStandardErrors = 3
	// negligibleShare is the part of the gap below which a change is left alone.
	negligibleShare = 0.15
)

const (
	minTrialRounds, maxTrialRounds = 4, 24
	// maxTrials is how many suspects can be tested, each at up to trialLooks looks.
	// Every look gets an equal part of the chance of blaming an innocent one.
	maxTrials, trialLooks = 8, 3
	trialAlpha            = stats.Alpha / (maxTrials * trialLooks)
)

// A culprit is a stretch, with the change that its trial showed.
type culprit struct {
	stretch
	stats.Estimate
}

// bisect runs every stage. Its result counts only if the replay asks for nothing more.
func (r *replay) bisect() *record.Bisection {
	gap, verdict := r.measureGap()
	if verdict == stats.Better || verdict == stats.Worse {
		r.search(r.whole())
	}
	if r.next != nil {
		return nil
	}
	return r.conclude(gap, verdict)
}

// measureGap compares the two ends as compare would. There is no verdict if they gave too few values.
func (r *replay) measureGap() (test stats.Test, verdict stats.Verdict) {
	plan := record.Schedule{Bench: r.bench.ID, Rounds: maxGapRounds, Looks: []int{firstLook, 8, 14}}
	_, recorded := r.rec.Schedule(r.bench.ID)
	r.logOnce(recorded, record.Event{Schedule: &plan})

	margin := math.Expm1(r.margin())
	test = stats.Test{Alpha: stats.FinalAlpha(len(plan.Looks)), HigherIsBetter: r.metric.Better == record.Higher}
	stop := record.Stop{Bench: r.bench.ID, Reason: record.Complete}
	for stop.Rounds < plan.Rounds && stop.Reason == record.Complete {
		if r.takeRound(); r.halted() {
			stop.Reason = record.OutOfTime
			break
		}
		stop.Rounds++
		if len(r.gaps) == 0 && stop.Rounds == unrunnableAfter {
			stop.Reason = record.Unrunnable
		}
		if len(r.gaps) < stats.MinRounds {
			continue
		}
		test.Estimate = stats.Paired(r.gaps)
		look := test
		look.Alpha = stats.LookAlpha(len(plan.Looks))
		if slices.Contains(plan.Looks, stop.Rounds) && look.Settled(margin, 1) {
			test, stop.Reason = look, record.Settled
		}
	}
	_, recorded = r.rec.Stop(r.bench.ID)
	r.logOnce(recorded, record.Event{Stop: &stop})
	if len(r.gaps) < stats.MinRounds {
		return test, ""
	}
	return test, stats.Decide([]stats.Test{test}, margin)[0]
}

// search finds one step in a stretch that holds a change, and then looks at what lies on either
// side of it. That follows both halves where there are two steps, and it mends a wrong turn,
// which leaves the whole change on one side of where the halving ended.
func (r *replay) search(s stretch) {
	suspect, holdsStep := r.narrow(s)
	if holdsStep {
		r.try(suspect)
	}
	for _, rest := range []stretch{{s.from, suspect.from}, {suspect.to, s.to}} {
		if rest.from < rest.to && r.holdsChange(rest) {
			r.search(rest)
		}
	}
}

func (r *replay) isClear(s stretch) bool {
	return math.Abs(r.change(s)) >= clearStandardErrors*r.standardError(s)
}

func (r *replay) isNegligible(s stretch) bool {
	return math.Abs(r.change(s)) <= max(r.margin(), negligibleShare*math.Abs(r.change(r.whole())))
}

// holdsChange measures the ends of a stretch until its change is either clear or negligible.
// The pooled noise lags behind a machine that grows busy, so the stretch's own rounds must agree.
func (r *replay) holdsChange(s stretch) bool {
	isSure := func() bool {
		direct := r.directChanges(s)
		if len(direct) < minTrialRounds {
			return r.isClear(s)
		}
		e := stats.Paired(direct)
		return r.isClear(s) && math.Abs(e.Mean) >= clearStandardErrors*e.SE
	}
	for range maxStepRounds {
		if r.halted() || isSure() || r.isNegligible(s) {
			break
		}
		r.takeRound(s.from, s.to)
	}
	return isSure() && !r.isNegligible(s)
}

// narrow halves a stretch until nothing inside it can be measured. It stops, and reports
// false, once most of the change has faded from it, which shows a wrong turn.
func (r *replay) narrow(s stretch) (stretch, bool) {
	lastClear := r.change(s)
	for !r.halted() {
		middle, ok := r.middle(s)
		if !ok {
			break
		}
		if s = r.steeperHalf(s, middle); r.isClear(s) {
			lastClear = r.change(s)
		} else if r.change(s)/lastClear < 0.5 {
			return s, false
		}
	}
	return s, true
}

// middle picks where to cut a stretch: at a candidate that has been built, if there is one, and
// otherwise as far as can be from those that were skipped, since broken commits come in runs.
func (r *replay) middle(s stretch) (int, bool) {
	inside := r.triedWithin(s)
	measured := slices.DeleteFunc(slices.Clone(inside), func(i int) bool { return r.isSkipped(i) || r.rounds(i) == 0 })
	if len(measured) > 0 {
		return measured[len(measured)/2], true
	}
	bounds := slices.Concat([]int{s.from}, inside, []int{s.to})
	var widest stretch
	for i, to := range bounds[1:] {
		if to-bounds[i] > widest.to-widest.from {
			widest = stretch{bounds[i], to}
		}
	}
	mayBuild := len(r.series.Commits) == 0 || len(r.tried) < r.series.MaxBuilds
	return (widest.from + widest.to) / 2, widest.to-widest.from > 1 && mayBuild
}

// steeperHalf measures the middle until one half clearly holds more of the
// stretch's change, and returns that. If the middle gives no value, it returns s.
func (r *replay) steeperHalf(s stretch, middle int) stretch {
	half := s
	for taken := 0; ; taken++ {
		if r.rounds(middle) > 0 {
			if half = (stretch{s.from, middle}); r.change(half)/r.change(s) < 0.5 {
				half = stretch{middle, s.to}
			}
			if r.rounds(middle) >= minStepRounds && r.isClear(half) {
				return half
			}
		}
		if r.halted() {
			return s
		}
		if r.isSkipped(middle) || taken == maxStepRounds {
			return half
		}
		// A bound that has had no more rounds than the middle adds as much doubt.
		doubtful := slices.DeleteFunc([]int{s.from, s.to}, func(i int) bool { return r.rounds(i) > r.rounds(middle) })
		r.takeRound(append(doubtful, middle)...)
	}
}

// try tests a suspect on fresh rounds, and adds to those while it fails and yet still looks guilty.
// The steepest of many noisy steps looks steeper than it is, so the search's own rounds do not count.
func (r *replay) try(suspect stretch) {
	r.trials++
	expected := r.change(suspect)
	rounds := r.trialRounds(max(math.Abs(expected)-r.standardError(suspect), math.Abs(expected)/2))
	var changes []float64
	for look := 0; look < trialLooks && r.trials <= maxTrials; look++ {
		for range rounds {
			values := r.takeRound(suspect.from, suspect.to)
			before, hasBefore := values[suspect.from]
			if after, hasAfter := values[suspect.to]; hasBefore && hasAfter {
				changes = append(changes, after-before)
			}
		}
		if r.halted() || len(changes) < stats.MinRounds {
			break
		}
		if e := stats.Paired(changes); e.P() <= trialAlpha && e.Mean*expected > 0 && math.Abs(e.Mean) > r.margin() {
			r.culprits = append(r.culprits, culprit{suspect, e})
			return
		}
		if !r.isClear(suspect) || r.isNegligible(suspect) {
			return
		}
	}
	r.unfinished = append(r.unfinished, suspect)
}

// trialRounds is how many rounds would confirm a change of this size at the first look, four times in five.
func (r *replay) trialRounds(size float64) int {
	const powerMultiplier = 0.84
	rounds := minTrialRounds
	for ; rounds < maxTrialRounds; rounds++ {
		standardError := r.noise() * math.Sqrt(2/float64(rounds))
		if (stats.Multiplier(trialAlpha, float64(rounds-1))+powerMultiplier)*standardError <= size {
			break
		}
	}
	return rounds
}
