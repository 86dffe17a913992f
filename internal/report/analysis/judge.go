package analysis

import (
	"fmt"
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

// provisionalBelow is the number of rounds under which a verdict leans on normality.
const provisionalBelow = 6

// A trial is a cell that awaits the verdicts on the whole report.
type trial struct {
	comparison
	label          string
	baseCell, cell *report.Cell
	// Test is the one that the verdict rests on.
	stats.Test
	// barred gives, for each verdict that the data cannot bear, the reason in a few words.
	barred map[stats.Verdict]string
}

func (t *trial) bar(reason string, verdicts ...stats.Verdict) {
	for _, v := range verdicts {
		t.barred[v] = reason
	}
}

// examine chooses the change that a trial's verdict will rest on, and looks for
// whatever would make that verdict unsound.
func (a *analyzer) examine(t trial, side int) trial {
	t.barred = map[stats.Verdict]string{}
	if !a.sustain(&t) {
		a.adjust(&t, side)
	}
	a.checkCarryOver(&t)
	// The rounds that timed out are missing, and they are the slowest.
	if t.cell.TimedOut > 0 {
		t.bar("rounds that timed out are missing", stats.Same, stats.Better)
	}
	if t.baseCell.TimedOut > 0 {
		t.bar("rounds that timed out are missing", stats.Same, stats.Worse)
	}
	return t
}

func (a *analyzer) judge(trials []trial) {
	tests := make([]stats.Test, len(trials))
	var families stats.Families
	for i, t := range trials {
		tests[i] = t.Test
		families.Add(t.Own, 1)
	}
	for i, verdict := range stats.Decide(tests, a.Margin) {
		t, cell := trials[i], trials[i].cell
		cell.Verdict = verdict
		cell.Provisional = t.rounds() < provisionalBelow
		switch reason, barred := t.barred[verdict]; {
		case barred:
			cell.Verdict = stats.Inconclusive
			cell.Note = reason
		case verdict == stats.Inconclusive:
			a.explainInconclusive(t, families)
		case t.traits.IsWorkload():
			cell.CouldMiss = stats.CouldMiss(min(runs(t.baseCell.Samples...), runs(cell.Samples...)))
		}
	}
}

func (a *analyzer) explainInconclusive(t trial, families stats.Families) {
	if reason := t.barred[stats.Same]; t.paired && reason != "" {
		t.cell.Note = reason // more rounds of the same would meet it again
		return
	}
	if t.fleet {
		t.cell.HostsNeeded = t.hostsNeeded(families.Size(t.Own))
	} else if t.paired {
		t.cell.RoundsNeeded = t.RoundsNeeded(t.margin, families.Size(t.Own))
	}
	low, high := t.Interval(t.Alpha)
	switch {
	case t.barred[stats.Same] != "" && t.barred[stats.Better] != "" && t.barred[stats.Worse] != "":
		t.cell.Note = t.barred[stats.Same]
	case a.onlyDriftWithholds(t, families):
		t.cell.Note = "the runs do not overlap, and only the drift that is assumed between different times withholds " +
			"a verdict; on a steady machine, `--drift 0%` gives one"
		t.cell.WithheldByDrift = true
	case low <= 0 && 0 <= high:
	case math.Abs(t.Mean) <= math.Log1p(t.margin):
		t.cell.Note = "probably real, but too near the margin to call"
	default:
		t.cell.Note = fmt.Sprintf("could be chance, given %d comparisons", families.Own+families.Others)
	}
}

// onlyDriftWithholds is for imported results, whose drift nothing has measured.
func (a *analyzer) onlyDriftWithholds(t trial, families stats.Families) bool {
	imported := t.base.spec().Version == 0 || t.other.spec().Version == 0
	if t.paired || t.fleet || a.drift != nil || !imported {
		return false
	}
	base, other := t.measured().Each(t.base.samples()), t.measured().Each(t.other.samples())
	apart := slices.Max(base) < slices.Min(other) || slices.Max(other) < slices.Min(base)
	undrifted := t.test(t.measured(), func(series) stats.Allowance { return stats.Allowance{} })
	return apart && math.Abs(undrifted.Mean) > math.Log1p(t.margin) && undrifted.Settled(t.margin, families.Size(t.Own))
}

// runs counts how often the work was done.
func runs(samples ...*record.Sample) (n int) {
	for _, s := range samples {
		n += max(s.Repeats, 1)
	}
	return n
}
