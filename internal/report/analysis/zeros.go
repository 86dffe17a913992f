package analysis

import (
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

// judgeZeros gives a verdict without a ratio, to a count that is zero in every round of one side: allocations
// that appear are worse.
func judgeZeros(row *report.Row, side int, m record.Metric) {
	cell := &row.Sides[side]
	base, other := numbers(row.Sides[0].Samples, m.Name), numbers(cell.Samples, m.Name)
	if cell.Difference == nil || min(len(base), len(other)) < stats.MinRounds || !zeroMeansNone(m) {
		return
	}
	isZero := func(values []float64) bool { return slices.Min(values) == 0 && slices.Max(values) == 0 }
	rose, fell := isZero(base) && slices.Min(other) > 0, isZero(other) && slices.Min(base) > 0
	switch {
	case isZero(base) && isZero(other):
		cell.Verdict = stats.Same
	case !rose && !fell:
		return
	case rose == (m.Better == record.Higher):
		cell.Verdict = stats.Better
	default:
		cell.Verdict = stats.Worse
	}
	cell.Note = "a side is zero in every round, so there is no ratio"
	cell.Provisional = min(len(base), len(other)) < provisionalBelow
}

// zeroMeansNone is false for times, which are often zero only by rounding, and where no direction is known.
func zeroMeansNone(m record.Metric) bool {
	return !strings.HasPrefix(m.Unit+"/", "s/") && !m.DirectionUnknown
}

// judgeAcrossZero replaces the cells of a history whose recent values have no ratio to one another.
func (s *stepSearch) judgeAcrossZero(past, newest *report.Cell) {
	all := slices.Concat(s.points, s.withoutRatio)
	slices.SortFunc(all, func(x, y historyPoint) int { return x.index - y.index })
	recent := all[max(len(all)-stats.RecentValues-1, 0):]
	if newest.Value == nil || len(all) < 2 || !slices.ContainsFunc(recent, historyPoint.lacksRatio) {
		return
	}
	before := recent[0]
	*past = report.Cell{Name: past.Name, Value: before.cell.Value, N: before.cell.N, Samples: before.cell.Samples}
	newest.Change, newest.Low, newest.High, newest.Verdict = nil, nil, nil, ""
	newest.Difference = new(*newest.Value - *past.Value)
	newest.Note = "a recent value is zero or negative, so there is no ratio"

	isNegative := func(p historyPoint) bool { return *p.cell.Value < 0 }
	if len(all) < stats.MinHistory || !zeroMeansNone(s.metric()) || slices.ContainsFunc(recent, isNegative) {
		return
	}
	isLikeBefore := func(p historyPoint) bool { return p.lacksRatio() == before.lacksRatio() }
	crossing := slices.IndexFunc(recent, func(p historyPoint) bool { return !isLikeBefore(p) })
	switch {
	case before.lacksRatio() && *newest.Value == 0:
		newest.Verdict = stats.Same
	case crossing > 0 && !slices.ContainsFunc(recent[crossing:], isLikeBefore):
		at := recent[crossing]
		newest.Verdict, newest.Note = s.verdictOn(*newest.Difference), "since "+report.When(at.index, at.date)
	}
}
