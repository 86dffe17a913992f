package render

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"

	"github.com/osdelta/osdelta/internal/text/term"
)

// Widths, in terminal columns.
const (
	defaultWidth = 80
	minWidth     = 40
	// maxProseWidth keeps paragraphs readable on a wide terminal.
	maxProseWidth = 100
)

// A textWriter lays a document out for a terminal.
type textWriter struct {
	*bufio.Writer
	width int
	color bool
}

func writeText(w *bufio.Writer, d document, o Options) {
	width := cmp.Or(o.Width, defaultWidth)
	t := textWriter{Writer: w, width: max(width, minWidth), color: o.Color}
	started := false
	for _, s := range d {
		if len(s.Blocks) == 0 {
			continue
		}
		if started {
			t.line("")
		}
		started = true
		t.section(s)
	}
}

func (t textWriter) section(s section) {
	if s.Title != "" {
		t.heading(term.OneLine(s.Title))
	}
	var previous block
	for i, b := range s.Blocks {
		if b.Fold != "" {
			continue
		}
		if i > 0 && needsBlankLine(previous, b) {
			t.line("")
		}
		t.block(b)
		previous = b
	}
}

// needsBlankLine reports whether two blocks are set apart. A paragraph stays with
// the command or list that it introduces, and quiet paragraphs stay together.
func needsBlankLine(above, below block) bool {
	if above.Text == "" {
		return true
	}
	introduces := below.Command != "" || below.Items != nil
	bothQuiet := above.Tone == quiet && below.Tone == quiet
	return !introduces && !bothQuiet
}

func (t textWriter) block(b block) {
	switch {
	case b.Table != nil:
		t.table(b.Table.mapCells(term.OneLine, term.Plain))
	case b.Lines != nil:
		for _, line := range b.Lines.asText(t.width) {
			t.line(line)
		}
	case b.Command != "":
		t.line("  " + b.Command)
	case b.Items != nil:
		for _, item := range b.Items {
			t.hanging("- ", item, normal)
		}
	default:
		t.hanging("", term.OneLine(b.Text), b.Tone)
	}
}

// heading writes a title, with a rule after its last line if there is room.
func (t textWriter) heading(title string) {
	const shortestRule = 3
	lines := term.Wrap(title, t.proseWidth())
	for i, line := range lines {
		text := t.paint(line, strong)
		ruleWidth := t.proseWidth() - term.Width(line) - 1
		if i == len(lines)-1 && ruleWidth >= shortestRule {
			text += " " + t.paint(strings.Repeat("─", ruleWidth), quiet)
		}
		t.line(text)
	}
}

// hanging writes text after prefix, and indents its later lines to match. Only
// the first line of text is wrapped: the others are output or commands.
func (t textWriter) hanging(prefix, text string, tone tone) {
	indent := term.Width(prefix)
	lines := term.PlainLines(text)
	wrapped := term.Wrap(lines[0], t.proseWidth()-indent)
	for _, line := range append(wrapped, lines[1:]...) {
		t.line(prefix + t.paint(line, tone))
		prefix = spaces(indent)
	}
}

func (t textWriter) proseWidth() int { return min(t.width, maxProseWidth) }

func (t textWriter) line(s string) {
	fmt.Fprintln(t, strings.TrimRight(s, " "))
}

// paint colours text by its tone, if colour is allowed. It uses only the
// terminal's own palette, so that any theme stays legible.
func (t textWriter) paint(s string, tone tone) string {
	if !t.color || s == "" {
		return s
	}
	var code string
	switch tone {
	case strong:
		code = "1" // bold
	case quiet:
		code = "2" // faint
	case good:
		code = "1;32" // bold green
	case bad:
		code = "1;31" // bold red
	case caution:
		code = "33" // yellow
	default:
		return s
	}
	return "\x1b[" + code + "m" + s + "\x1b[0m"
}
