package importer

import (
	"encoding/csv"
	"strings"
	"unicode"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/figure"
)

// A table is rows of cells under a header, each with its line's number.
type table struct {
	header tableRow
	rows   []tableRow
	// unitsLine is the number of a second line of the header, which has its units, or 0.
	unitsLine int
	// caption is the line above, in a file of several tables.
	caption string
	// stated is the way that the file's text says is better, if it says just one.
	stated record.Direction
}

type tableRow struct {
	line  int
	cells []string
}

var (
	wideGap  = lazyRegexp(` {2,}`)
	ruleLine = lazyRegexp(`^[-=:|+ \t]+$`)
)

// splitters cut a line into cells, in the ways that tables are written.
var splitters = []func(line string) []string{
	func(line string) []string {
		line = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(line), "|"), "|")
		return strings.Split(line, "|")
	},
	func(line string) []string { return strings.Split(strings.TrimRight(line, "\t "), "\t") },
	splitCSV(';'), splitCSV(','),
	func(line string) []string { return wideGap().Split(strings.TrimSpace(line), -1) },
}

func splitCSV(comma rune) func(string) []string {
	return func(line string) []string {
		if !strings.Contains(line, `"`) {
			return strings.Split(strings.TrimRight(line, string(comma)), string(comma))
		}
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.TrimLeadingSpace = comma, true
		cells, _ := reader.Read()
		return cells
	}
}

func cellsOf(line string, split func(string) []string) []string {
	cells := split(strings.TrimPrefix(line, "> "))
	for i, cell := range cells {
		cells[i] = strings.Trim(visible(cell), "*` ")
	}
	return cells
}

// findTables returns every table of text whose rows are a label and at least two figures, and osdelta's own CSV.
func findTables(text string) (tables []table) {
	var lines []tableRow // of one cell each
	for number, line := range strings.Split(text, "\n") {
		if len(line) <= maxPrompt && strings.Trim(line, " \t,;") != "" && !isRule(line) {
			lines = append(lines, tableRow{number + 1, []string{line}})
		}
	}
	caption := ""
	for i := 0; i < len(lines)-1; i++ {
		t, ok, above := table{}, false, ""
		if i > 0 && lines[i-1].line == lines[i].line-1 {
			above = caption
		}
		if mayBeHeader(lines[i].cells[0], lines[i+1].cells[0]) {
			t, ok = tableAt(lines[i:], above)
		}
		if !ok {
			caption = lines[i].cells[0]
			continue
		}
		t.caption, caption = labelOf(statesDirection().ReplaceAllString(visible(caption), "")), ""
		tables = append(tables, t)
		i += len(t.rows) + min(t.unitsLine, 1)
	}
	if len(tables) == 0 {
		return nil
	}
	stated := directionIn(text)
	for i := range tables {
		tables[i].stated = stated
	}
	if len(tables) == 1 {
		tables[0].caption = ""
	}
	return tables
}

func isRule(line string) bool {
	return strings.Contains(line, "-") && ruleLine().MatchString(line)
}

// mayBeHeader spares most lines the splitting.
func mayBeHeader(line, next string) bool {
	isCut := func(line string) bool { return strings.ContainsAny(line, "|\t;,") || strings.Contains(line, "  ") }
	return isCut(line) && isCut(next) && !strings.HasPrefix(line, goPrefix) || strings.HasPrefix(line, goPrefix+" ")
}

// tableAt takes no line for a header that is cut like the one above it, since it is then a row of something unread.
func tableAt(lines []tableRow, above string) (table, bool) {
	for _, split := range splitters {
		t := table{header: tableRow{lines[0].line, cellsOf(lines[0].cells[0], split)}}
		if len(t.header.cells) < 2 || isTimeRow(t.header.cells[0]) ||
			allDigits(t.header.cells[0]) {
			continue
		}
		if n := len(t.header.cells); n > 2 && len(cellsOf(above, split)) == n && startsWithDigit(t.header.cells[n-1]) {
			continue
		}
		for _, line := range lines[1:] {
			cells := cellsOf(line.cells[0], split)
			if len(t.rows) == 0 && t.takeUnits(cells) {
				t.unitsLine = line.line
				continue
			}
			if len(t.rows) == 0 && len(cells) == len(t.header.cells)+1 {
				t.header.cells = append([]string{""}, t.header.cells...) // its corner was left out
			}
			if !t.accepts(cells) {
				break
			}
			t.rows = append(t.rows, tableRow{line.line, cells})
		}
		if len(t.rows) > 0 {
			return t, true
		}
	}
	return table{}, false
}

func startsWithDigit(text string) bool { return strings.IndexFunc(text, unicode.IsDigit) == 0 }

// takeUnits adds a row of units to the heads, and reports whether it was one.
func (t table) takeUnits(cells []string) bool {
	isUnit := func(cell string) bool { return !startsWithDigit(cell) && figure.BaseUnit(cell) != cell || cell == "s" }
	if t.unitsLine > 0 || len(cells) != len(t.header.cells) || !isUnit(strings.Trim(cells[len(cells)-1], "()[]")) {
		return false
	}
	for i := 1; i < len(cells); i++ {
		t.header.cells[i] += " (" + strings.Trim(cells[i], "()[]") + ")"
	}
	return true
}

// accepts allows later rows to have gaps.
func (t table) accepts(cells []string) bool {
	if len(cells) < 2 {
		return false
	}
	figures := 0
	for _, cell := range cells[1:] {
		if looksNumeric(cell) {
			figures++
		}
	}
	if len(t.rows) > 0 {
		return len(cells) <= len(t.header.cells) && (figures > 0 || len(cells) == len(t.header.cells))
	}
	// Numbers are labels only under a head that says what they count.
	isLabel := cells[0] != "" && (!allDigits(cells[0]) || t.header.cells[0] != "" && !looksNumeric(t.header.cells[0]))
	isWhole := len(cells) == len(t.header.cells) && len(cells) > 2
	return (figures >= 2 || figures == 1 && isWhole) && len(cells) <= len(t.header.cells) && isLabel
}
