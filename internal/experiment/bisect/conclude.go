package bisect

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/units"
)

// The values of record.Bisection.Outcome.
const (
	outcomeCulprits     = "culprits"
	outcomeNoDifference = "no-difference"
	outcomeUnexplained  = "unexplained"
	outcomeOutOfBudget  = "out-of-budget"
	outcomeUnmeasured   = "unmeasured"
)

func (r *replay) conclude(gapTest stats.Test, verdict stats.Verdict) *record.Bisection {
	b := &record.Bisection{
		Bench: r.bench.ID, Culprits: []record.Culprit{}, Tried: r.describeTried(),
		Candidates: r.series.Len(), Boots: len(r.rec.Samples),
	}
	if len(r.series.Commits) > 0 {
		b.Builds = len(b.Tried)
	}
	const moreBudget = "--max-boots, --max-builds or --time allows more"
	first, last := r.series.Name(0), r.series.Name(r.last())
	if verdict == "" {
		b.Outcome = outcomeUnmeasured
		b.Summary = b.Bench + " could not be measured on both ends, so there is nothing to bisect."
		if r.outOfBudget {
			b.Outcome = outcomeOutOfBudget
			b.Summary = "The budget ended before the two ends were compared; " + moreBudget + "."
		}
		return b
	}
	// Every round has both ends, and counts here as it does in the report's table.
	gap := stats.Paired(r.gaps)
	b.Gap = effectOf(gap, gapTest.Alpha, gap.Mean)
	b.Culprits = r.describeCulprits(gap.Mean, gapTest.HigherIsBetter)
	for _, s := range r.unfinished {
		b.Unfinished = append(b.Unfinished, r.describe(s))
	}
	difference := fmt.Sprintf("%s is %s on %s than on %s (%s)",
		b.Bench, verdict, last, first, units.Change(b.Gap.Change))
	switch {
	case verdict == stats.Same:
		b.Outcome = outcomeNoDifference
		b.Summary = b.Bench + " is the same on both ends, within the margin, so there is no step to find."
	case verdict == stats.Inconclusive:
		b.Outcome = outcomeNoDifference
		b.Summary = fmt.Sprintf("No difference in %s was confirmed in %d rounds of both ends (%s), "+
			"so there is no step to find.", b.Bench, len(r.gaps), units.Interval(b.Gap.Low, b.Gap.High))
		if r.outOfBudget {
			b.Outcome, b.Summary = outcomeOutOfBudget, b.Summary+" The budget ended there; "+moreBudget+"."
		}
	case len(b.Culprits) > 0:
		b.Outcome, b.Summary = outcomeCulprits, difference+", and "+r.culpritsClause(b.Culprits)+"."
		b.Unexplained = r.unexplained(gap)
		if rest := b.Unexplained; rest != nil && rest.Low*rest.High > 0 && rest.Share > negligibleShare {
			b.Summary = fmt.Sprintf("%s, and about %s of that is in no confirmed step. The rest of %s.",
				difference, units.Percent(rest.Share, 0), r.culpritsClause(b.Culprits))
		}
		if len(b.Unfinished) > 0 {
			b.Summary += " Another step is suspected, but was not confirmed."
		}
	case r.outOfBudget:
		b.Outcome = outcomeOutOfBudget
		b.Summary = difference + ", but the budget ended before a step was confirmed; " + moreBudget + "."
	default:
		b.Outcome = outcomeUnexplained
		b.Summary = difference + ", but no one step was confirmed: " +
			"the gap may be chance, or the sum of steps too small for this noise."
	}
	return b
}

func effectOf(e stats.Estimate, alpha, gap float64) record.Effect {
	low, high := e.Interval(alpha)
	effect := record.Effect{Change: math.Expm1(e.Mean), Low: math.Expm1(low), High: math.Expm1(high)}
	if gap != 0 {
		effect.Share = e.Mean / gap
	}
	return effect
}

// unexplained is the gap less every culprit. It is nil if a culprit spans the whole list.
func (r *replay) unexplained(gap stats.Estimate) *record.Effect {
	rest := gap
	for _, c := range r.culprits {
		if c.stretch == r.whole() {
			return nil
		}
		rest = rest.Over(c.Estimate)
	}
	return new(effectOf(rest, stats.Alpha, gap.Mean))
}

// describe gives commits by their whole hashes.
func (r *replay) describe(s stretch) record.Stretch {
	name := func(i int) string {
		if len(r.series.Commits) > 0 {
			return r.series.Commits[i].Hash
		}
		return r.series.Name(i)
	}
	described := record.Stretch{Before: name(s.from), After: name(s.to), Between: s.to - s.from - 1}
	if r.crossesFork(s) {
		described.Between++ // at the least
	}
	return described
}

// crossesFork reports whether a stretch includes the way back from the good commit to the bad one's line.
func (r *replay) crossesFork(s stretch) bool { return r.series.Forked && s.from == 0 }

// describeCulprits also sorts r.culprits, to match what it returns.
func (r *replay) describeCulprits(gap float64, higherIsBetter bool) []record.Culprit {
	slices.SortFunc(r.culprits, func(x, y culprit) int { return cmp.Compare(x.from, y.from) })
	described := []record.Culprit{}
	for _, c := range r.culprits {
		d := record.Culprit{
			Stretch: r.describe(c.stretch), Effect: effectOf(c.Estimate, stats.Alpha, gap),
			Verdict: string(stats.Worse), Notes: r.notesOn(c.stretch),
		}
		if c.Mean > 0 == higherIsBetter {
			d.Verdict = string(stats.Better)
		}
		if len(r.series.Commits) > 0 && d.Between == 0 {
			d.Subject = r.public.Text(r.series.Commits[c.to].Subject)
		}
		described = append(described, d)
	}
	return described
}

func (r *replay) notesOn(s stretch) (notes []string) {
	before, after := r.series.Name(s.from), r.series.Name(s.to)
	switch between := s.to - s.from - 1; {
	case r.crossesFork(s) && between == 0:
		notes = append(notes, fmt.Sprintf("%s is where the two lines of history part, and is not to blame itself. "+
			"The change is on the line of %s: search that with `--good %[1]s --bad %[2]s`.", after, before))
	case between > len(r.triedWithin(s)):
		notes = append(notes, fmt.Sprintf("The builds ran out. Go on with `--good %s --bad %s`.", before, after))
	case between == 1:
		notes = append(notes, "The one that was skipped between these could be the culprit.")
	case between > 0:
		notes = append(notes, fmt.Sprintf("Any of the %d skipped between these could be the culprit.", between))
	case len(r.series.Commits) > 0 && r.series.Commits[s.to].IsMerge:
		notes = append(notes, fmt.Sprintf("A merge: search its branch with `--good %s --bad %s^2`.", before, after))
	}
	builtBefore, _ := r.rec.Build(before)
	if builtAfter, _ := r.rec.Build(after); builtBefore.Cached || builtAfter.Cached {
		notes = append(notes, "This rests on a build from an earlier run. If the compiler, a setting or anything "+
			"else that the build reads has changed since, use `--rebuild`.")
	}
	return notes
}

func (r *replay) culpritsClause(culprits []record.Culprit) string {
	var parts []string
	for i, c := range culprits {
		place := "at " + r.series.Name(r.culprits[i].to)
		if r.crossesFork(r.culprits[i].stretch) {
			place = "between " + r.series.Name(0) + ", on another branch, and " + place[len("at "):]
		} else if c.Between > 0 {
			place = "after " + r.series.Name(r.culprits[i].from) + " and no later than " + place[len("at "):]
		}
		parts = append(parts, fmt.Sprintf("%s (%s)", place, units.Change(c.Change)))
	}
	return "the change comes in " + strings.Join(parts, " and ")
}

func (r *replay) describeTried() []record.Tried {
	all := []record.Tried{}
	for _, i := range slices.Sorted(maps.Keys(r.tried)) {
		t := record.Tried{Name: r.series.Name(i), Index: i, Rounds: r.rounds(i)}
		if t.Rounds > 0 {
			t.Change = new(math.Expm1(r.change(stretch{0, i})))
		} else if t.Skipped = r.tried[i].skipped; t.Skipped == "" {
			continue // the budget ended before its turn
		}
		all = append(all, t)
	}
	return all
}
