package render

import (
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/text/term"
)

// Widths, in terminal columns. A table's first column holds its rows' labels.
const (
	columnGap = 2
	// minLabelWidth is what the labels must get before heads are replaced by
	// aliases. A label that is wider than its column takes a line of its own.
	minLabelWidth = 15
	// minWrapWidth is the narrowest that a wrapped column is worth reading.
	minWrapWidth = 14
	// shortHeadWidth is the widest head that is not worth replacing by an alias.
	shortHeadWidth = 6
)

// detailIndent starts a line that belongs to the row above.
const detailIndent = "    "

// table writes a table in the fullest form that fits the terminal: as it is,
// without repeated units, with aliases for heads, or with a line for each cell.
// The table's text must be safe to print, and the table is modified.
func (t textWriter) table(tab *table) {
	for i, r := range tab.Rows {
		if r.Sub {
			tab.Rows[i].Cells[0].Text = "  " + r.Cells[0].Text
		}
	}
	if widths, ok := fitColumns(tab, t.width, t.width); ok {
		t.grid(tab, widths)
		return
	}
	brief := withoutRepeatedUnits(tab)
	if widths, ok := fitColumns(brief, t.width, minLabelWidth); ok {
		t.grid(brief, widths)
		return
	}
	replaced := applyAliases(brief)
	if widths, ok := fitColumns(brief, t.width, 0); ok {
		for _, c := range replaced {
			t.hanging(c.Alias+" = ", c.Head, normal)
		}
		t.grid(brief, widths)
		return
	}
	t.cellPerLine(tab)
}

// withoutRepeatedUnits returns a copy in which neighbouring values that share
// a unit have it once, after the last of them.
func withoutRepeatedUnits(tab *table) *table {
	unchanged := func(s string) string { return s }
	out := tab.mapCells(unchanged, unchanged)
	for _, r := range out.Rows {
		for i := range len(r.Cells) - 1 {
			current, next := &r.Cells[i], &r.Cells[i+1]
			if current.Unit == "" {
				continue
			}
			if next.Unit == current.Unit || next.Text == noValue {
				next.Unit = current.Unit
				current.Unit = ""
			}
		}
	}
	return out
}

// applyAliases replaces heads by their aliases, unless all those heads are
// short. It returns the columns that it changed, as they were.
func applyAliases(tab *table) []column {
	worthReplacing := func(c column) bool { return c.Alias != "" && term.Width(c.Head) > shortHeadWidth }
	if !slices.ContainsFunc(tab.Columns, worthReplacing) {
		return nil
	}
	var replaced []column
	for i, c := range tab.Columns {
		if c.Alias != "" {
			replaced = append(replaced, c)
			tab.Columns[i].Head = c.Alias
		}
	}
	return replaced
}

// A columnWidth is a column's width, and how much of that its units take.
type columnWidth struct{ total, unit int }

// fitColumns shares a line's width among the columns. It reports false if the
// labels would get less than they need, counting at most labelWidth as needed,
// or if their head would not fit.
func fitColumns(tab *table, lineWidth, labelWidth int) ([]columnWidth, bool) {
	widths := naturalWidths(tab)

	// Columns that do not wrap keep their width. Labels and wrapped columns share the room left.
	room := lineWidth
	var wrapped []int
	wrappedWant := 0
	for i := 1; i < len(tab.Columns); i++ {
		room -= columnGap
		if tab.Columns[i].Wrap {
			wrapped = append(wrapped, i)
			wrappedWant += widths[i].total
		} else {
			room -= widths[i].total
		}
	}
	// Wrapped columns claim up to two thirds before labels do.
	wrappedLimit := max(room*2/3, minWrapWidth*len(wrapped))
	labelLimit := room - min(wrappedWant, wrappedLimit)

	labelsNeed := min(widths[0].total, labelWidth)
	headNeeds := term.Width(tab.Columns[0].Head) + headOverhang(tab, widths)
	if labelLimit < labelsNeed || labelLimit < headNeeds {
		return nil, false
	}
	widths[0].total = max(headNeeds, widestLabelWithin(tab, labelLimit))
	room -= widths[0].total

	// Narrow columns go first, so that the wider ones share what those do not use.
	slices.SortStableFunc(wrapped, func(i, j int) int { return widths[i].total - widths[j].total })
	for done, i := range wrapped {
		fairShare := room / (len(wrapped) - done)
		widths[i].total = min(widths[i].total, fairShare)
		room -= widths[i].total
	}
	return widths, true
}

// widestLabelWithin is the width of the widest label that is no wider than limit.
func widestLabelWithin(tab *table, limit int) int {
	widest := 0
	for _, r := range tab.Rows {
		if width := term.Width(r.Cells[0].Text); width <= limit {
			widest = max(widest, width)
		}
	}
	return widest
}

// headMayOverhang reports whether the second head, being aligned to the right,
// may reach back over the first column instead of widening its own.
func headMayOverhang(tab *table) bool { return len(tab.Columns) > 1 && tab.Columns[1].Right }

// headOverhang is how far the second head reaches back over the first column.
func headOverhang(tab *table, widths []columnWidth) int {
	if !headMayOverhang(tab) {
		return 0
	}
	return max(0, term.Width(tab.Columns[1].Head)-widths[1].total)
}

// naturalWidths are the widths at which nothing has to wrap.
func naturalWidths(tab *table) []columnWidth {
	widths := make([]columnWidth, len(tab.Columns))
	for i, c := range tab.Columns {
		var textWidth, unitWidth int
		for _, r := range tab.Rows {
			textWidth = max(textWidth, term.Width(r.Cells[i].Text))
			if unit := r.Cells[i].Unit; unit != "" {
				unitWidth = max(unitWidth, len(" ")+term.Width(unit))
			}
		}
		total := textWidth + unitWidth
		overhangs := i == 1 && headMayOverhang(tab)
		if !overhangs {
			total = max(total, term.Width(c.Head))
		}
		widths[i] = columnWidth{total: total, unit: unitWidth}
	}
	return widths
}

// grid writes a table in aligned columns.
func (t textWriter) grid(tab *table, widths []columnWidth) {
	hasHeads := slices.ContainsFunc(tab.Columns, func(c column) bool { return c.Head != "" })
	if hasHeads {
		t.gridHeads(tab, widths)
	}
	for _, r := range tab.Rows {
		if r.Heading != "" {
			t.hanging("", r.Heading, strong)
			continue
		}
		t.gridRow(tab.Columns, widths, r.Cells)
		t.notes(r)
	}
}

func (t textWriter) gridHeads(tab *table, widths []columnWidth) {
	heads := make([]cell, len(tab.Columns))
	headWidths := make([]columnWidth, len(widths))
	for i, c := range tab.Columns {
		heads[i] = cell{Text: c.Head, Tone: quiet}
		headWidths[i] = columnWidth{total: widths[i].total}
	}
	if overhang := headOverhang(tab, widths); overhang > 0 {
		headWidths[0].total -= overhang
		headWidths[1].total += overhang
	}
	t.gridRow(tab.Columns, headWidths, heads)
}

// gridRow writes a row on as many lines as its wrapped cells take. A label that
// is too wide for its column goes above the rest.
func (t textWriter) gridRow(columns []column, widths []columnWidth, cells []cell) {
	labelAbove := term.Width(cells[0].Text) > widths[0].total
	if labelAbove {
		t.label(cells[0])
		hasValues := slices.ContainsFunc(cells[1:], func(c cell) bool { return c.Text != "" })
		if !hasValues {
			return
		}
	}

	cellLines := make([][]string, len(cells))
	height := 1
	for i, c := range cells {
		if i == 0 && labelAbove {
			continue
		}
		if columns[i].Wrap {
			cellLines[i] = term.Wrap(c.Text, widths[i].total)
		} else {
			cellLines[i] = []string{c.String()}
		}
		height = max(height, len(cellLines[i]))
	}

	for n := range height {
		var line strings.Builder
		for i, c := range cells {
			text := ""
			if n < len(cellLines[i]) {
				text = cellLines[i][n]
			}
			padLeft := 0
			if columns[i].Right {
				// Numbers line up, and their units follow them.
				padLeft = widths[i].total - widths[i].unit - term.Width(c.Text)
			}
			padRight := widths[i].total - padLeft - term.Width(text)
			line.WriteString(spaces(padLeft) + t.paint(text, c.Tone) + spaces(padRight+columnGap))
		}
		t.line(line.String())
	}
}

// label writes a row's first cell on lines of its own.
func (t textWriter) label(c cell) {
	const maxIndent = 2
	text := strings.TrimLeft(c.Text, " ")
	indent := min(len(c.Text)-len(text), maxIndent)
	t.hanging(spaces(indent), text, c.Tone)
}

func (t textWriter) notes(r row) {
	for _, note := range r.Notes {
		t.hanging(detailIndent, note, quiet)
	}
}

// cellPerLine writes a table that is too wide for a grid, with each cell on a line under its label.
func (t textWriter) cellPerLine(tab *table) {
	for _, r := range tab.Rows {
		if r.Heading != "" {
			t.hanging("", r.Heading, strong)
			continue
		}
		t.label(r.Cells[0])
		for i := 1; i < len(r.Cells); i++ {
			c := r.Cells[i]
			if c.Text == "" {
				continue
			}
			text := c.String()
			if head := tab.Columns[i].Head; head != "" {
				text = head + ": " + text
			}
			t.hanging(detailIndent, text, c.Tone)
		}
		t.notes(r)
	}
}

// spaces returns n spaces, or none if n is negative.
func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }
