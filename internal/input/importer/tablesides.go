package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/figure"
)

const tableInstrument = "a table"

var (
	// derivedColumn matches the heads of columns that are no side.
	derivedColumn = lazyRegexp(`(?i)^$|Δ|%|±|^units?$|^(?:sd|cv|error)$|` +
		`\b(?:change|diff|delta|ratio|speed-?up|slowdown|improve|gain|regress|saved|saving|std\w*|note|comment)`)
	// countsRuns matches the head of a column of run numbers, and namesSides that of a column of sides.
	countsRuns      = lazyRegexp(`(?i)^(?:#|no\.?|(?:run|try|iteration|attempt|pass|round|trial|sample)s?\W*)$`)
	namesSides      = lazyRegexp(`(?i)^(?:kernel|version|side|config\w*|system|machine|host|os|setup)\b`)
	statesDirection = lazyRegexp(
		`(?i),? ?(?:(higher|more|larger|bigger)|lower|less|smaller) is better|(↑)|↓`)
	summaryRow  = lazyRegexp(`(?i)^(?:mean|avg|average|median|min|max|std\w*|geomean)\.?$`)
	statistic   = lazyRegexp(`(?i)^(?:mean|avg|average|median|min|max|std\w*|p\d+|count|total|size|used)\b`)
	unitInLabel = lazyRegexp(`[(\[]([^()\[\]]+)[)\]]`)
	unitInCell  = lazyRegexp(`^[\d.,' ]+ ?([^\d\s(±]\S*)`)
	failedRun   = lazyRegexp(`(?i)^(?:>|time[d -]*out|oom|out of memory|fail|crash|err|killed|hang|hung|dnf|panic)`)
	pointAsMark = lazyRegexp(`\d\.(?:\d{1,2}|\d{4,})\b|\b0\.\d`)
	commaAsMark = lazyRegexp(`\d,(?:\d{1,2}|\d{4,})\b|\b0,\d`)
)

func isTimeRow(label string) bool { return isOneOf(strings.ToLower(label), "real", "user", "sys") }

// isOfTime reports whether the table holds results of time, which its reader would take for damaged ones.
func (t table) isOfTime() bool {
	return slices.ContainsFunc(t.rows, func(r tableRow) bool { return strings.EqualFold(r.cells[0], "real") })
}

// transposed has a column for each of t's rows.
func (t table) transposed() table {
	out := table{caption: t.caption, stated: t.stated}
	for column := range t.header.cells {
		line := tableRow{line: t.header.line, cells: []string{t.header.cells[column]}}
		for _, r := range t.rows {
			line.cells = append(line.cells, r.cell(column))
		}
		out.rows = append(out.rows, line)
	}
	out.header, out.rows = out.rows[0], out.rows[1:]
	return out
}

func (r tableRow) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

func labelUnit(label string) string {
	label = statesDirection().ReplaceAllString(label, "")
	found := unitInLabel().FindStringSubmatch(label)
	switch {
	case found == nil:
		return ""
	case isOneOf(found[1], "S", "MS", "US", "NS", "SEC"): // a head in capitals
		return strings.ToLower(found[1])
	case figure.IsUnit(found[1]):
		return found[1]
	}
	return ""
}

// decimalMark goes by the figures that can be read only one way.
func (t table) decimalMark() figure.Decimal {
	var all []string
	for _, r := range t.rows {
		all = append(all, r.cells[1:]...)
	}
	switch text := strings.Join(all, " ; "); {
	case pointAsMark().MatchString(text):
		return figure.DecimalPoint
	case commaAsMark().MatchString(text):
		return figure.DecimalComma
	}
	return ""
}

// directionIn is the way that text says is better. It is empty where it says neither, or both.
func directionIn(text string) (stated record.Direction) {
	for _, found := range statesDirection().FindAllStringSubmatch(text, -1) {
		way := record.Lower
		if found[1]+found[2] != "" {
			way = record.Higher
		}
		if stated != "" && way != stated {
			return ""
		}
		stated = way
	}
	return stated
}

// withPlainLabels folds further columns of words into the labels, says what numbered rows count, and drops summaries.
func (t table) withPlainLabels() table {
	corner := t.header.cells[0]
	t.rows = slices.DeleteFunc(t.rows, func(r tableRow) bool {
		return len(t.rows) > 2 && summaryRow().MatchString(r.cells[0]) &&
			countsRepeats().MatchString(t.rows[0].cells[0])
	})
	for _, row := range t.rows {
		if allDigits(row.cells[0]) && !countsRuns().MatchString(corner) {
			row.cells[0] = corner + "=" + row.cells[0]
		}
	}
	for column := 1; column < len(t.header.cells); column++ {
		isWord := func(r tableRow) bool { return r.cell(column) != "" && !looksNumeric(r.cell(column)) }
		if derivedColumn().MatchString(t.header.cells[column]) {
			continue
		}
		if slices.ContainsFunc(t.rows, func(r tableRow) bool { return !isWord(r) }) {
			break
		}
		for _, row := range t.rows {
			row.cells[0] += ", " + row.cells[column]
		}
		t.header.cells[column] = "" // which makes it no side
	}
	return t
}

// hasSidesInRows goes by the heads, which then name metrics, or by the labels.
func (t table) hasSidesInRows() bool {
	namesMetric := func(head string) bool { return labelUnit(head) != "" || isTimeRow(head) }
	isBaseline := namesBaseline().MatchString
	heads := t.header.cells[1:]
	switch {
	case slices.ContainsFunc(t.rows, func(r tableRow) bool { return namesMetric(r.cells[0]) }),
		slices.ContainsFunc(heads, isBaseline):
		return false
	case isBaseline(t.rows[0].cells[0]), namesSides().MatchString(t.header.cells[0]):
		return true
	}
	return slices.ContainsFunc(heads, namesMetric) && !sameUnit(heads)
}

// readTable makes each column a side, once the table is turned that way.
func (r *results) readTable(t table) {
	if t = t.withPlainLabels(); t.hasSidesInRows() {
		t = t.transposed()
	}
	isStatistic := func(head string) bool { return statistic().MatchString(head) && !derivedColumn().MatchString(head) }
	if slices.ContainsFunc(t.header.cells[1:], isStatistic) {
		r.skipAt(t.header.line, record.WarnUnsupportedResult,
			"this table's columns are statistics, and osdelta reads tables that have a column for each side")
		return
	}
	mark := t.decimalMark()
	for column, head := range t.header.cells {
		if column == 0 || derivedColumn().MatchString(head) {
			continue
		}
		side, part := strings.TrimSpace(unitInLabel().ReplaceAllStringFunc(head, withoutUnit)), t
		if countsRepeats().MatchString(side) && !allDigits(side) { // the columns are runs, so the caption is the side
			side, part.caption = t.caption, ""
		}
		r.readColumn(part, column, side, mark)
	}
}

// sameUnit holds for heads such as "before (ms)" and "after (ms)", which are still sides.
func sameUnit(heads []string) bool {
	heads = slices.DeleteFunc(slices.Clone(heads), derivedColumn().MatchString)
	return len(heads) > 1 && !slices.ContainsFunc(heads, func(head string) bool {
		return labelUnit(head) == "" || labelUnit(head) != labelUnit(heads[0])
	})
}

func (r *results) readColumn(t table, column int, side string, mark figure.Decimal) {
	var times processFigures
	flushTimes := func() {
		if times.wall.present() {
			r.enterColumn(side)
			r.add(r.seriesOf(seriesKey{kind: commandSeries, name: t.caption}, timeInstrument), times.readings()...)
		}
		times = processFigures{}
	}
	for _, row := range t.rows {
		label, text := row.cells[0], row.cell(column)
		unit := t.unitOf(row, column)
		read, err := figure.Read(text, unit, mark)
		n := number{value: read.Value, step: read.Step}
		switch name := strings.ToLower(label); {
		case label == "", derivedColumn().MatchString(label) && labelUnit(label) == "" && !looksLikeName(label):
		case err != nil && failedRun().MatchString(text) && !isTimeRow(label):
			r.enterColumn(side)
			r.fail(r.seriesOfRow(t, label, unit), r.metricOf(label, unit, t.stated), r.line,
				"the table says "+quote(text))
		case err != nil:
			r.skipAt(row.line, record.WarnIncompleteResult, fmt.Sprintf("%s under %s is not one figure, or its comma "+
				"could be read two ways", quote(text), quote(commandName(t.header.cells[column]))))
		case name == "real":
			flushTimes()
			times.wall = n
		case name == "user":
			times.user = n
		case name == "sys":
			times.sys = n
		default:
			r.enterColumn(side)
			r.add(r.seriesOfRow(t, label, unit), reading{r.metricOf(label, unit, t.stated), n})
		}
	}
	flushTimes()
}

func (r *results) seriesOfRow(t table, label, unit string) *series {
	name := "table/" + t.nameOf(label)
	s := r.seriesOf(seriesKey{kind: catalogueSeries, name: name + " " + figure.BaseUnit(unit)}, tableInstrument)
	s.spec.Name = name
	return s
}

// nameOf is a row's label without its unit and direction, and with the table's caption.
func (t table) nameOf(label string) string {
	name := unitInLabel().ReplaceAllStringFunc(label, withoutUnit)
	name = strings.TrimSpace(strings.ReplaceAll(statesDirection().ReplaceAllString(name, ""), "()", ""))
	if countsRepeats().MatchString(name) {
		name = "runs"
	}
	if t.caption != "" {
		name += ", " + t.caption
	}
	return commandName(name)
}

// looksLikeName tells "git diff" from a row that is only "diff".
func looksLikeName(label string) bool { return derivedColumn().FindString(label) != label }

func withoutUnit(bracketed string) string {
	if labelUnit(bracketed) != "" {
		return ""
	}
	return bracketed
}

// enterColumn gives the next run a side. Several share a line, so each gets a place of its own past the file's end.
func (r *results) enterColumn(side string) {
	r.line++
	r.blocks.set(sideClue, r.line, side)
}

// unitOf looks in the row's label, a column of units, the heads, and the row's own figures.
func (t table) unitOf(row tableRow, column int) string {
	candidates := []string{labelUnit(row.cells[0])}
	for i, head := range t.header.cells {
		if isOneOf(strings.ToLower(head), "unit", "units") {
			candidates = append(candidates, row.cell(i))
		}
	}
	candidates = append(candidates, labelUnit(t.header.cells[column]), labelUnit(t.header.cells[0]))
	if isTimeRow(row.cells[0]) || strings.HasSuffix(row.cell(column), "s") && looksLikeDuration(row.cell(column)) {
		candidates = append(candidates, "s")
	}
	for _, cell := range row.cells[1:] {
		if found := unitInCell().FindStringSubmatch(cell); found != nil && found[1] != "%" {
			candidates = append(candidates, found[1])
		}
	}
	if i := slices.IndexFunc(candidates, figure.IsUnit); i >= 0 {
		return candidates[i]
	}
	return ""
}

// metricOf believes a direction in the label. One stated for the whole file must not be at odds with the unit.
func (r *results) metricOf(label, unit string, stated record.Direction) record.Metric {
	m := metricOfUnit(label, unit)
	switch own := directionIn(label); {
	case own != "":
		m.Better, m.DirectionUnknown = own, false
	case stated != "" && m.DirectionUnknown:
		m.Better, m.DirectionUnknown = stated, false
	case stated != "" && stated != m.Better:
		m.DirectionUnknown = true
	}
	if m.DirectionUnknown {
		r.warn(record.WarnAssumedDirection, "It is not clear which way is better for %s, so that gets no verdict. "+
			"Add \"higher is better\" or \"lower is better\" to its label.", quote(commandName(label)))
	}
	return m
}

// metricOfUnit takes less time and more speed for better, and knows no other direction.
func metricOfUnit(label, unit string) record.Metric {
	switch base := figure.BaseUnit(unit); {
	case base == bench.Latency.Unit || base == "s" && strings.Contains(strings.ToLower(label), "latency"):
		return record.Metric{Name: bench.Latency.Name, Unit: base, Better: record.Lower}
	case base == "s":
		return bench.Wall
	case base == bench.Bandwidth.Unit:
		return bench.Bandwidth
	case isOneOf(strings.ToLower(base), "op/s", "req/s", "requests/s", "events/s", "iops", "tps", "qps", "rps", "fps"):
		return record.Metric{Name: bench.Rate.Name, Unit: base, Better: record.Higher}
	default:
		return record.Metric{Name: "value", Unit: base, Better: record.Lower, DirectionUnknown: true}
	}
}
