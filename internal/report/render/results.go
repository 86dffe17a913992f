package render

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/text/term"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/units"
)

// A benchmark is a primary row followed by its secondary ones.
type benchmark []report.Row

func benchmarks(r *report.Report) (out []benchmark) {
	for _, rows := range r.Benchmarks() {
		out = append(out, slices.Clone(rows))
	}
	return out
}

// manyBenchmarks is where a table is grouped, and stops repeating each latency as a rate.
const manyBenchmarks = 12

// shownBenchmarks is benchmarks without the secondary rows that would only pad
// a table: those with nothing to compare, and in a long one the reciprocals.
func shownBenchmarks(r *report.Report) []benchmark {
	benches := benchmarks(r)
	long := len(benches) > manyBenchmarks || len(r.Sides) > 2
	for i, b := range benches {
		kept := slices.DeleteFunc(b[1:], func(row report.Row) bool {
			return len(rowValues(row)) < min(2, len(r.Sides)) || long && !row.Judged && mirrors(b[0], row)
		})
		benches[i] = withSecondChange(b[:1])
		for _, row := range kept {
			benches[i] = append(benches[i], withSecondChange(benchmark{row})...)
		}
	}
	return benches
}

// withSecondChange gives a benchmark that has two changes a row for each. The one
// that the verdict rests on comes first. Each has the values that give its change.
func withSecondChange(b benchmark) benchmark {
	first, second := b[0], b[0]
	first.Sides, second.Sides = slices.Clone(b[0].Sides), slices.Clone(b[0].Sides)
	second.Primary = false
	second.Metric = ""
	for i, c := range b[0].Sides {
		switch c.RestsOn {
		case report.Adjusted, report.Sustained:
			first.Sides[i] = withValueFrom(b[0].Sides[0], c.Judged())
			second.Metric = "as measured"
		case report.AsMeasured:
			c.RestsOn = report.Adjusted
			second.Sides[i] = withValueFrom(b[0].Sides[0], c.Judged())
			second.Metric = "at equal speed"
		}
		second.Sides[i].Verdict = ""
	}
	if second.Metric == "" {
		return b
	}
	return slices.Concat(benchmark{first, second}, b[1:])
}

func withValueFrom(base, c report.Cell) report.Cell {
	c.Value = new(*base.Value * (1 + *c.Change))
	return c
}

// mirrors reports whether row is only the reciprocal of the primary one.
func mirrors(primary, row report.Row) bool {
	if primary.Metric != bench.Latency.Name || row.Metric != bench.Rate.Name {
		return false
	}
	for i, c := range row.Sides {
		if p := primary.Sides[i]; c.Value != nil && p.Value != nil && math.Abs(*c.Value**p.Value-1) > 0.01 {
			return false
		}
	}
	return true
}

func resultsSection(r *report.Report, m medium) section {
	s := section{Title: "Results"}
	benches := shownBenchmarks(r)
	if len(benches) == 0 {
		return s
	}
	grouped := len(benches) > manyBenchmarks
	slices.SortStableFunc(benches, func(x, y benchmark) int {
		if grouped {
			return cmp.Compare(x.topic(), y.topic())
		}
		return cmp.Compare(min(x.topic(), 1), min(y.topic(), 1)) // only the user's work moves up
	})
	var shown, unchanged []benchmark
	var labels []string
	long := isLong(r)
	for _, b := range benches {
		if long && b.isUnchanged() {
			unchanged, labels = append(unchanged, b), append(labels, b[0].Label)
		} else {
			shown = append(shown, b)
		}
	}
	if len(shown) > 0 {
		s.add(resultsBlock(r, m, shown, grouped))
	}
	if len(unchanged) > 0 {
		s.say(normal, "The same, and not shown above: %s.", all(labels))
		folded := resultsBlock(r, m, unchanged, grouped)
		folded.Fold = "Figures of those that are the same"
		s.add(folded)
	}
	if m == onPage && len(r.Sides) > 1 {
		s.say(quiet, "Each mark is a change, drawn with better to the right, and a line through it is its interval. "+
			"The shaded band is the ±%s margin. The axis compresses large changes.", units.Percent(r.Margin, 2))
	}
	for _, note := range footnotes(r, benches) {
		s.say(quiet, "%s", note)
	}
	return s
}

// resultsBlock shows benchmarks. grouped says that they are in the order of their topics, which get headings.
func resultsBlock(r *report.Report, m medium, benches []benchmark, grouped bool) block {
	if m == onPage && len(r.Sides) > 1 {
		return block{Changes: newChangePlot(r, benches, grouped)}
	}
	t, rowsOf := stackedTable(r)
	switch len(r.Sides) {
	case 1:
		t, rowsOf = singleTable()
	case 2:
		t, rowsOf = pairTable(r)
	}
	for i, b := range benches {
		if heading := topicHeading(benches, i); grouped && heading != "" {
			t.Rows = append(t.Rows, row{Heading: heading})
		}
		t.Rows = append(t.Rows, rowsOf(b)...)
	}
	return block{Table: t.tidy()}
}

// A rowMaker lays out one benchmark for a table.
type rowMaker func(benchmark) []row

// metricRows makes a row for each metric, with the cells that fill returns after the label.
func metricRows(fill func(report.Row) []cell) rowMaker {
	return func(b benchmark) []row {
		rows := []row{{Cells: append(cells(heading(b[0])), fill(b[0])...), Notes: troubles(b[0])}}
		for _, metric := range b[1:] {
			rows = append(rows, subordinate(append(cells(metric.Metric), fill(metric)...)))
		}
		return rows
	}
}

// heading names a benchmark's first row, with its metric where the user chose that.
func heading(primary report.Row) string {
	if isOutputMetric(primary) {
		return primary.Label + " " + primary.Metric
	}
	return primary.Label
}

// isOutputMetric reports whether a row is a figure that a command printed.
func isOutputMetric(row report.Row) bool {
	isRow := func(m record.Metric) bool { return m.Name == row.Metric }
	// An export that is read again has the unit for a name.
	return row.Spec().IsCommand() && !slices.ContainsFunc(bench.ProcessMetrics, isRow) && row.Metric != row.Unit
}

func subordinate(cells []cell) row {
	for i := range cells {
		cells[i].Tone = cmp.Or(cells[i].Tone, quiet)
	}
	return row{Cells: cells, Sub: true}
}

func singleTable() (*table, rowMaker) {
	columns := []column{
		{Head: "benchmark"}, {Head: "value", Right: true}, {Head: "spread", Right: true},
		{Head: "rounds", Right: true}, {Head: "detectable", Right: true},
	}
	return &table{Columns: columns, Narrow: true}, metricRows(func(metric report.Row) []cell {
		c := metric.Sides[0]
		out := []cell{valueCell(metric, 0), {Text: spread(c)}, {}, {}}
		if metric.Primary && c.N > 0 {
			out[2].Text = units.Count(c.N)
		}
		if c.Detectable != nil {
			out[3].Text = strings.TrimPrefix(units.Rounded(*c.Detectable, 0), "+")
		}
		return out
	})
}

func pairTable(r *report.Report) (*table, rowMaker) {
	columns := []column{
		{Head: "benchmark"}, {Head: r.Sides[0].Name, Alias: "A", Right: true},
		{Head: r.Sides[1].Name, Alias: "B", Right: true},
	}
	return &table{Columns: append(columns, comparisonColumns()...)}, metricRows(func(metric report.Row) []cell {
		return append([]cell{valueCell(metric, 0), valueCell(metric, 1)}, comparisonCells(metric, 1)...)
	})
}

// stackedTable gives each side a line, so that any number of sides fit.
func stackedTable(r *report.Report) (*table, rowMaker) {
	columns := []column{{Head: "benchmark and side"}, {Head: "value", Right: true}}
	return &table{Columns: append(columns, comparisonColumns()...)}, func(b benchmark) []row {
		rows := []row{{Cells: cells(heading(b[0])), Notes: troubles(b[0])}}
		if len(rowValues(b[0])) == 0 {
			return rows
		}
		for i, side := range r.Sides {
			line := row{Sub: true, Cells: []cell{{Text: side.Name}, valueCell(b[0], i)}}
			if i > 0 {
				line.Cells = append(line.Cells, comparisonCells(b[0], i)...)
			}
			rows = append(rows, line)
		}
		for _, metric := range b[1:] {
			rows = append(rows, secondaryRows(metric)...)
		}
		return rows
	}
}

func secondaryRows(metric report.Row) []row {
	var rows []row
	for i, c := range metric.Sides {
		if c.Value == nil {
			continue
		}
		line := []cell{{Text: metric.Metric + ", " + c.Name}, valueCell(metric, i)}
		if i > 0 {
			line = append(line, comparisonCells(metric, i)...)
		}
		rows = append(rows, subordinate(line))
	}
	return rows
}

func comparisonColumns() []column {
	return []column{{Head: "change", Right: true}, {Head: "interval", Right: true}, {Head: "verdict"}}
}

func comparisonCells(metric report.Row, side int) []cell {
	c := metric.Sides[side]
	verdict := verdictCell(metric, side)
	change := cell{Text: changeText(metric, c)}
	if c.Verdict == stats.Better || c.Verdict == stats.Worse {
		change.Tone = verdict.Tone
	}
	return []cell{change, {Text: intervalText(c)}, verdict}
}

func rowValues(metric report.Row) []float64 {
	var values []float64
	for _, c := range metric.Sides {
		if c.Value != nil {
			values = append(values, *c.Value)
		}
	}
	return values
}

const noValue = "–"

func valueCell(metric report.Row, side int) cell {
	v := metric.Sides[side].Value
	if v == nil {
		return cell{Text: noValue, Tone: quiet}
	}
	number, unit := units.ScaleFor(metric.Unit, rowValues(metric)...).Parts(*v)
	return cell{Text: number, Unit: unit}
}

func spread(c report.Cell) string {
	if c.Spread == nil {
		return ""
	}
	return "±" + strings.TrimPrefix(units.Rounded(*c.Spread, 1), "+")
}

func changeText(metric report.Row, c report.Cell) string {
	switch {
	case c.Change != nil:
		return units.Change(*c.Change)
	case c.Difference == nil:
		return ""
	}
	text := units.Format(*c.Difference, metric.Unit)
	if metric.Unit == bench.HugeShare.Unit {
		text = strings.TrimSuffix(text, "%") + " pt" // percentage points, not a relative change
	}
	if *c.Difference > 0 {
		return "+" + text
	}
	return text
}

func intervalText(c report.Cell) string {
	if c.Low == nil || c.High == nil {
		return ""
	}
	return units.Interval(*c.Low, *c.High)
}

// verdictCell also says when either end of the comparison failed or was skipped.
func verdictCell(metric report.Row, side int) cell {
	base, c := metric.Sides[0], metric.Sides[side]
	switch {
	case !metric.Primary && c.Verdict == "":
		return cell{}
	case c.Error != "" || base.Error != "":
		return cell{Text: "failed", Tone: bad}
	case c.Skipped != "" || base.Skipped != "":
		return cell{Text: "skipped", Tone: quiet}
	case isProvisional(c):
		return cell{Text: string(c.Verdict) + "*", Tone: verdictTone(c.Verdict)}
	default:
		return cell{Text: string(c.Verdict), Tone: verdictTone(c.Verdict)}
	}
}

func isProvisional(c report.Cell) bool {
	return c.Provisional && c.Verdict != "" && c.Verdict != stats.Inconclusive
}

func verdictTone(v stats.Verdict) tone {
	switch v {
	case stats.Better:
		return good
	case stats.Worse:
		return bad
	case stats.Inconclusive:
		return caution
	default:
		return normal
	}
}

// troubles says why sides have no value, once for all that share a reason.
func troubles(metric report.Row) []string {
	type trouble struct{ what, why string }
	var sides groups[trouble]
	for _, c := range metric.Sides {
		switch {
		case c.Error != "":
			sides.add(trouble{"failed", c.Error}, term.OneLine(c.Name))
		case c.Skipped != "":
			sides.add(trouble{"skipped", c.Skipped}, term.OneLine(c.Name))
		case c.Failures > 0:
			sides.add(trouble{plural(c.Failures, "round") + " failed", "left out"}, term.OneLine(c.Name))
		}
	}
	var notes []string
	for _, t := range sides.keys {
		where := ""
		if names := sides.members[t]; len(names) < len(metric.Sides) {
			where = " on " + all(names)
		}
		notes = append(notes, t.what+where+": "+t.why)
	}
	if i := slices.IndexFunc(metric.Sides, func(c report.Cell) bool { return c.WithheldByDrift }); i >= 0 {
		notes = append(notes, metric.Sides[i].Note)
	}
	return notes
}
