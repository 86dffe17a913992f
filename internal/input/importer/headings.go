package importer

import (
	"slices"
	"strings"
)

var (
	// headingShape is for lines that could as well be a program's output.
	headingShape = lazyRegexp(`(?i):$|^(?:#+|==+|--+) ?\w|^\[[\w .-]+\]$|<summary>|` +
		`^(?:before|after|old|new|with|without|baseline|vanilla|stock|(?:un)?patched|native|wsl ?[12]?)\b`)
	// namesBaseline matches what people call the first side.
	namesBaseline = lazyRegexp(`(?i)^(?:before|old|without|baseline|vanilla|stock|unpatched)\b`)
	// countsRepeats matches a heading that only numbers or dates a run.
	countsRepeats = lazyRegexp(`(?i)^(?:(?:run|try|iteration|attempt|pass|round|trial|test|sample|loop)\W*\d+\b.*|` +
		`(?:first|second|third|fourth|fifth|\d+(?:st|nd|rd|th)) (?:run|try|time).*|(?:and )?again|\d+)$|\d:\d\d:\d\d`)
	// notPartOfLabel matches markup, and the count in "Before, run 2 of 3".
	notPartOfLabel = lazyRegexp(`(?i)</?(?:details|summary|b|strong)>|` +
		`\(?\b(?:run|try|iteration|attempt|round|trial)\W*\d+(?: ?(?:/|of) ?\d+)?\)?`)
)

// labelOf is empty for a heading or remark that tells nothing apart.
func labelOf(text string) string {
	const decoration = " ,:#=-*[]_"
	if countsRepeats().MatchString(strings.Trim(text, decoration)) {
		return ""
	}
	return strings.Trim(notPartOfLabel().ReplaceAllString(text, ""), decoration)
}

// noteOutput takes a line that is no result and no prompt. outside says that no command can have printed it.
func (b *blocks) noteOutput(line int, text string, outside bool) {
	mostWords, longest := 12, 100
	if strings.HasSuffix(text, ":") { // a sentence that introduces a log
		mostWords, longest = 40, 250
	}
	if len(text) > longest || strings.Count(text, " ") >= mostWords || !outside && !headingShape().MatchString(text) {
		return
	}
	if heading := labelOf(text); heading != "" {
		b.headings = append(b.headings, mark{line, heading})
	}
}

// noteResult ends a run of headings.
func (b *blocks) noteResult(line int) {
	if n := len(b.headings); n == 0 || b.headings[n-1].value != "" {
		b.headings = append(b.headings, mark{line: line})
	}
}

// dropHeadingsIn takes back the headings that proved to be a program's own.
func (b *blocks) dropHeadingsIn(firstLine, lastLine int) {
	from := len(b.headings)
	for from > 0 && b.headings[from-1].line > firstLine {
		from--
	}
	kept := slices.DeleteFunc(b.headings[from:], func(m mark) bool { return m.value != "" && m.line <= lastLine })
	b.headings = b.headings[:from+len(kept)]
}

// markHeadings sets their clues, given the number of runs in the log. A line that comes
// with every run is a program's own. Of two headings in a row, the upper one lasts until the next two.
func (b *blocks) markHeadings(runs int) {
	times := map[string]int{}
	for _, m := range b.headings {
		times[m.value]++
	}
	headings := slices.DeleteFunc(b.headings, func(m mark) bool { return m.value != "" && times[m.value] >= runs })
	if standBelow(headings) {
		from := 0
		for _, m := range headings {
			if m.value != "" {
				b.set(headingClue, from, m.value)
				from = m.line
			}
		}
		return
	}
	for i, m := range headings {
		if m.value == "" {
			continue
		}
		if i > 0 && headings[i-1].value != "" {
			b.set(titleClue, m.line, headings[i-1].value)
		}
		b.set(headingClue, m.line, m.value)
	}
}

// standBelow reports whether labels follow their results: the first comes late and says "before", and one ends the log.
func standBelow(headings []mark) bool {
	first := slices.IndexFunc(headings, func(m mark) bool { return m.value != "" })
	last := len(headings) - 1
	return first > 0 && first < last && namesBaseline().MatchString(headings[first].value) && headings[last].value != ""
}

// noteRemark labels one line.
func (b *blocks) noteRemark(line int, remark string) {
	if remark == "" {
		return
	}
	if label := labelOf(remark); label != "" {
		b.set(remarkClue, line, label)
		b.set(remarkClue, line+1, "")
	}
}
