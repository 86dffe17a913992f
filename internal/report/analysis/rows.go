package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

func (a *analyzer) buildRows() {
	groups := a.groups()
	a.groupOf = map[string]group{}
	for _, g := range groups {
		a.groupOf[g.label()] = g
		a.families.Add(g.first().spec().IsCommand(), max(len(g)-1, 1))
	}
	references := a.compareMachines()
	var trials []trial
	for _, g := range groups {
		a.Setup.Specs[g.label()] = g.first()[len(g.first())-1].measured
		a.warnOfGroup(g)
		counted := a.counted(g)
		for i, m := range g.metrics() {
			row := a.newRow(g, counted, m, i == 0)
			if !row.Primary && !slices.ContainsFunc(row.Sides, func(c report.Cell) bool { return c.Value != nil }) {
				continue
			}
			trials = append(trials, a.compareRow(&row, g, m)...)
			if row.Primary {
				a.examinePrimary(&row, g, m, len(groups)*len(g))
			}
			a.Rows = append(a.Rows, row)
		}
	}
	a.judge(trials)
	a.trials = trials
	if slices.ContainsFunc(trials, func(t trial) bool { return t.cell.Adjusted != nil }) || a.machineChanged() {
		a.Rows = append(a.Rows, references...)
	}
}

// compareRow fills in a row's changes, and returns those that are to get a verdict.
func (a *analyzer) compareRow(row *report.Row, g group, m record.Metric) (trials []trial) {
	for side := 1; side < len(g); side++ {
		t, ok := a.compareCell(row, g, side, m)
		switch {
		case !row.Primary && !row.Judged:
		case !ok:
			judgeZeros(row, side, m)
		case m.DirectionUnknown:
			row.Sides[side].Note = "it is not known which way is better"
		default:
			trials = append(trials, a.examine(t, side))
		}
	}
	return trials
}

// examinePrimary looks at a primary row's values apart from any change. cells counts all such rows' cells.
func (a *analyzer) examinePrimary(row *report.Row, g group, m record.Metric, cells int) {
	average := bench.AverageOf(g.first().spec(), m)
	if a.HasFleet() {
		for side, s := range g {
			a.findOddHosts(*row, side, s.hosts(record.LogOf(m.Name), average), cells)
		}
	} else {
		a.warnOfUnevenRounds(row, average)
	}
	if len(g) == 1 {
		row.Sides[0].Detectable = a.detectable(a.newComparison(g, 0, m))
	}
}

// counted returns the samples behind each side's value. Two sides that took
// turns count only their complete pairs, so that the values give the change.
func (a *analyzer) counted(g group) [][]*record.Sample {
	all := make([][]*record.Sample, len(g))
	for side, s := range g {
		all[side] = s.samples()
	}
	if !a.Interleaved || len(g) != 2 || len(g[0]) != 1 || len(g[1]) != 1 {
		return all
	}
	if base, other := record.Pairs(all[0], all[1]); len(base) > 0 {
		return [][]*record.Sample{base, other}
	}
	return all
}

func (a *analyzer) newRow(g group, counted [][]*record.Sample, m record.Metric, primary bool) report.Row {
	spec := g.first().spec()
	row := report.Row{
		Bench: spec.Name, Label: g.label(), Params: spec.Params, At: spec.At.And(g.at()),
		Metric: m.Name, Unit: m.Unit, Better: m.Better, Primary: primary, DirectionUnknown: m.DirectionUnknown,
	}
	row.Printed = slices.ContainsFunc(slices.Concat(g...), func(r *run) bool { return slices.Contains(r.printed, m) })
	row.Judged = !primary && slices.ContainsFunc(a.judged, row.HasName)
	if margin := bench.MarginOf(spec, a.margins, a.Margin); margin != a.Margin {
		row.Margin = margin
	}
	average := bench.AverageOf(spec, m)
	positive := !slices.ContainsFunc(counted, func(samples []*record.Sample) bool { return hasZero(samples, m.Name) })
	for side, s := range g {
		values := numbers(counted[side], m.Name)
		cell := report.Cell{Name: a.Sides[side].Name, Samples: s.samples(), N: len(values)}
		describe(&cell, s, primary)
		summarise(&cell, values, average, positive)
		// Each recording weighs the same in the change, however many rounds it has.
		if positive && cell.N > 1 && len(s) > 1 && !a.Interleaved {
			cell.Value = new(math.Exp(average.Level(s.sittings(record.LogOf(m.Name)), stats.Allowance{}).Mean))
		}
		if positive && s.isFleet() {
			summariseHosts(&cell, a.hostsCounted(g, side, m))
		}
		row.Sides = append(row.Sides, cell)
	}
	return row
}

func numbers(samples []*record.Sample, metric string) []float64 {
	out := make([]float64, 0, len(samples))
	for _, s := range samples {
		if v, ok := s.Values.Get(metric); ok {
			out = append(out, v)
		}
	}
	return out
}

func hasZero(samples []*record.Sample, metric string) bool {
	return slices.ContainsFunc(samples, func(s *record.Sample) bool {
		v, ok := s.Values.Get(metric)
		return ok && v <= 0
	})
}

// summarise falls back on the plain mean in a row where some value is zero.
func summarise(c *report.Cell, values []float64, average stats.Average, positive bool) {
	switch {
	case len(values) == 0:
	case len(values) == 1:
		c.Value = new(values[0])
	case positive:
		logs := make([]float64, len(values))
		for i, v := range values {
			logs[i] = math.Log(v)
		}
		c.Value = new(math.Exp(average.Of(logs)))
		c.Spread = new(average.Spread(logs))
	default:
		mean, sd := stats.MeanSD(values)
		c.Value = new(mean)
		if mean > 0 {
			c.Spread = new(sd / mean)
		}
	}
}

// describe fills in all that does not depend on the values.
func describe(c *report.Cell, s series, primary bool) {
	var lastError, skipped string
	for _, r := range s {
		c.Failures += r.failures
		c.TimedOut += r.timeouts
		lastError = cmp.Or(r.lastError, lastError)
		skipped = cmp.Or(r.skipped, skipped)
	}
	switch {
	case c.N > 0:
		c.Tool = c.Samples[len(c.Samples)-1].Tool
		if primary {
			c.Counters = meanCounters(c.Samples)
		}
	case len(c.Samples) > 0:
		c.Skipped = "this metric was not recorded"
	case lastError != "":
		c.Error = lastError
	default:
		c.Skipped = cmp.Or(skipped, report.NotMeasured)
	}
}

func meanCounters(samples []*record.Sample) *report.Counters {
	var sum record.Counters
	for _, s := range samples {
		if c := s.Counters; c != nil && c.Ops > 0 {
			sum.Add(*c)
		}
	}
	if sum.Ops == 0 {
		return nil
	}
	return &report.Counters{
		Voluntary:   float64(sum.Voluntary) / sum.Ops,
		Involuntary: float64(sum.Involuntary) / sum.Ops,
		MinorFaults: float64(sum.MinorFaults) / sum.Ops,
		MajorFaults: float64(sum.MajorFaults) / sum.Ops,
		User:        sum.User / sum.Ops,
		Sys:         sum.Sys / sum.Ops,
		Steal:       sum.Steal / sum.Ops,
	}
}

// compareCell fills in a side's change and interval as measured, and reports
// whether there was enough for an interval.
func (a *analyzer) compareCell(row *report.Row, g group, side int, m record.Metric) (trial, bool) {
	base, cell := &row.Sides[0], &row.Sides[side]
	if base.Value == nil || cell.Value == nil {
		return trial{}, false
	}
	if why := mismatch(g[0].spec(), g[side].spec()); why != "" {
		cell.Note = why
		return trial{}, false
	}
	if hasZero(base.Samples, m.Name) || hasZero(cell.Samples, m.Name) {
		cell.Difference = new(*cell.Value - *base.Value)
		cell.Note = "a value is zero or negative, so there is no ratio"
		return trial{}, false
	}
	c := a.newComparison(g, side, m)
	if !c.fleet && c.rounds() < stats.MinRounds {
		cell.Change = new(min(*cell.Value / *base.Value - 1, math.MaxFloat64))
		cell.Note = fmt.Sprintf("a verdict needs %d rounds a side", stats.MinRounds)
		if base.N == 1 || cell.N == 1 {
			cell.Note = "a single run"
		}
		return trial{}, false
	}
	t := trial{comparison: c, label: row.Label, baseCell: base, cell: cell, Test: a.testMeasured(c, c.measured())}
	if c.fleet {
		_, _, cell.PairedHosts = c.hostsCompared(c.measured())
	}
	e := estimateOf(t.Test)
	cell.Change, cell.Low, cell.High = &e.Change, &e.Low, &e.High
	return t, true
}
