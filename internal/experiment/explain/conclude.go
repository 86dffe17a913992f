package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/units"
)

// ruledOutShare is the most of the gap that the other factors, taken together,
// may still hold for them to count as ruled out.
const ruledOutShare = 0.5

// conclude builds the explanation from the first stage's test and verdict, and the causes found.
func (r *replay) conclude(gapTest stats.Test, verdict stats.Verdict, found finding) *record.Explanation {
	bench := r.bench.ID
	e := &record.Explanation{
		Bench:    bench,
		Causes:   []record.Cause{},
		RuledOut: []string{},
		Untested: r.factorNames(r.all),
		Boots:    r.boots,
		Budget:   r.budget,
	}
	for _, m := range r.unbootable {
		e.Unbootable = append(e.Unbootable, r.describeMixture(m))
	}
	if verdict == unmeasured {
		e.Outcome = outcomeUnmeasured
		e.Summary = bench + " could not be measured on both sides, so there is nothing to explain."
		return e
	}

	// Every round that booted both sides counts, as it does in the report's table.
	gap := stats.Paired(r.gaps)
	e.Gap = newEffect(gap, gapTest.Alpha, gap.Mean)
	difference := fmt.Sprintf("%s is %s on %s (%s)", bench, verdict, r.second.Name, units.Change(e.Gap.Change))
	switch {
	case verdict == stats.Same:
		e.Outcome = outcomeNoDifference
		e.Summary = bench + " is the same on both sides, within the margin, so there is no cause to name."
	case verdict == stats.Inconclusive:
		e.Outcome = outcomeNoDifference
		e.Summary = fmt.Sprintf("No difference in %s was confirmed in %d rounds (%s), so there is no cause to name.",
			bench, len(r.gaps), units.Interval(e.Gap.Low, e.Gap.High))
	case len(found.causes) > 0:
		e.Causes = r.describeCauses(found, gap.Mean, gapTest.HigherIsBetter)
		r.describeOtherFactors(e, found, gap.Mean)
		e.Outcome = outcomeCauses
		e.Summary = difference + ", " + causesClause(e.Causes) + "."
	case r.outOfBudget:
		e.Outcome = outcomeOutOfBudget
		e.Summary = fmt.Sprintf("%s, but %d boots were too few to confirm a cause; --max-boots allows more.",
			difference, r.budget)
	default:
		e.Outcome = outcomeUnexplained
		e.Summary = difference + ", but no factor was confirmed as a cause: " +
			"the gap may be chance, or the sum of effects too small for this noise."
	}
	return e
}

// describeMixture abridges one of many kernel options.
func (r *replay) describeMixture(m mixture) string {
	const most = 16
	names := r.factorNames(m)
	if len(names) > most {
		return fmt.Sprintf("%d factors from %s to %s", len(names), names[0], names[len(names)-1])
	}
	return strings.Join(names, " + ")
}

// newEffect turns the estimate of a log ratio into a relative change, with its share of the gap.
func newEffect(estimate stats.Estimate, alpha, gap float64) record.Effect {
	low, high := estimate.Interval(alpha)
	effect := record.Effect{Change: math.Expm1(estimate.Mean), Low: math.Expm1(low), High: math.Expm1(high)}
	if gap != 0 {
		effect.Share = estimate.Mean / gap
	}
	return effect
}

// describeCauses returns the causes as the record holds them, the largest share first.
func (r *replay) describeCauses(found finding, gap float64, higherIsBetter bool) []record.Cause {
	var causes []record.Cause
	for _, s := range found.causes {
		names := r.factorNames(s.factors)
		// Both estimates exist, or the suspect would not have been confirmed.
		added, _ := found.trial.estimate(r.addedToFirst(s))
		removed, _ := found.trial.estimate(r.removedFromSecond(s))
		overall, ok := found.trial.estimate(r.addedToFirst(s), r.removedFromSecond(s))
		if !ok {
			overall = added
		}
		cause := record.Cause{
			Factor:  strings.Join(names, " + "),
			Verdict: string(stats.Worse),
			Brings:  r.broughtAlong(s.factors),
			Effect:  newEffect(overall, stats.Alpha, gap),
			Added:   newEffect(added, stats.Alpha, gap),
			Removed: newEffect(removed, stats.Alpha, gap),
		}
		raisesMetric := cause.Change > 0
		if raisesMetric == higherIsBetter {
			cause.Verdict = string(stats.Better)
		}
		if len(names) > 1 {
			cause.Together = names
		}
		causes = append(causes, cause)
	}
	slices.SortStableFunc(causes, func(x, y record.Cause) int { return cmp.Compare(y.Share, x.Share) })
	return causes
}

// describeOtherFactors sets what the causes leave unexplained, and lists the
// factors that are not causes as either ruled out or untested.
func (r *replay) describeOtherFactors(e *record.Explanation, found finding, gap float64) {
	others := r.factorNames(r.all.without(union(found.causes)))
	e.Untested = others
	remainder, ok := r.remainder(found)
	if !ok || len(others) == 0 {
		return
	}
	e.Unexplained = new(newEffect(remainder, stats.Alpha, gap))
	low, high := remainder.Interval(stats.Alpha)
	largestRemainder := max(-low, high)
	if !r.leavesPartOfGap(found, gap) && largestRemainder < ruledOutShare*math.Abs(gap) {
		e.RuledOut = others
		e.Untested = nil
	}
}

// causesClause is the part of the summary that names the causes. There must be at least one.
func causesClause(causes []record.Cause) string {
	var parts []string
	for _, cause := range causes {
		name := cause.Factor
		if len(cause.Together) > 0 {
			name = strings.Join(cause.Together, " and ") + " together"
		}
		parts = append(parts, fmt.Sprintf("%s (%.0f%% of the gap)", name, 100*cause.Share))
	}
	if len(parts) == 1 {
		return "and experiment shows the cause to be " + parts[0]
	}
	last := len(parts) - 1
	return "and experiment shows the causes to be " + strings.Join(parts[:last], ", ") + " and " + parts[last]
}
