package importer

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// maxLine bounds the work spent on a line of some program's output.
const maxLine = 64 << 10

// visible returns what a terminal showed of a line: no colour codes, titles,
// stray bytes or erased characters, and single spaces between its words.
func visible(raw string) string {
	line := strings.TrimSpace(raw)
	if len(line) > maxLine {
		line = line[len(line)-maxLine:] // time's figures can only be at the end
	}
	if !isPlainASCII(line) {
		line = replay(line)
	}
	if strings.Contains(line, "\t") || strings.Contains(line, "  ") {
		line = strings.Join(strings.Fields(line), " ")
	}
	return withoutTimestamp(strings.TrimSpace(line))
}

// isPlainASCII reports whether a line has only tabs and printable ASCII.
func isPlainASCII(line string) bool {
	for _, c := range []byte(line) {
		if c != '\t' && (c < ' ' || c > '~') {
			return false
		}
	}
	return true
}

// replay returns what remains on a terminal's row after raw is written to it.
// That undoes the line editing in a capture by script(1).
func replay(raw string) string {
	// Editing takes quadratic time, and nobody types a longer line.
	editable := len(raw) <= maxPrompt
	var row screenRow
	for raw != "" {
		if raw[0] == ansi.ESC {
			sequence, _, size, _ := ansi.DecodeSequence(raw, ansi.NormalState, nil)
			if editable {
				row.apply(sequence)
			}
			raw = raw[max(size, 1):]
			continue
		}
		r, size := utf8.DecodeRuneInString(raw)
		raw = raw[size:]
		switch {
		case r == '\b':
			row.moveLeft(1)
		case r == utf8.RuneError && size == 1:
			// A byte that is not UTF-8 leaves a blank. Closing the gap could join two figures into one.
			row.put(' ')
		case unicode.IsSpace(r):
			row.put(' ')
		case !unicode.In(r, unicode.Cc, unicode.Cf): // control and formatting characters show nothing
			row.put(r)
		}
	}
	return string(row.cells)
}

// A screenRow is one row of a terminal.
type screenRow struct {
	cells  []rune
	cursor int
}

func (s *screenRow) put(r rune) {
	if s.cursor == len(s.cells) {
		s.cells = append(s.cells, r)
	}
	s.cells[s.cursor] = r
	s.cursor++
}

func (s *screenRow) moveLeft(n int) { s.cursor = max(s.cursor-n, 0) }

// apply obeys an escape sequence that moves along the row or changes it, and ignores any other.
func (s *screenRow) apply(sequence string) {
	control, ok := strings.CutPrefix(sequence, "\x1b[")
	if !ok || control == "" {
		return
	}
	action := control[len(control)-1]
	n, _ := strconv.Atoi(control[:len(control)-1])
	n = min(max(n, 1), 256)
	switch action {
	case 'D': // cursor left
		s.moveLeft(n)
	case 'C': // cursor right
		s.cursor += n
		for len(s.cells) < s.cursor {
			s.cells = append(s.cells, ' ')
		}
	case 'G': // cursor to a column
		s.cursor = min(n-1, len(s.cells))
	case 'K', 'J': // erase to the end
		s.cells = s.cells[:s.cursor]
	case 'P': // delete characters
		s.cells = slices.Delete(s.cells, s.cursor, min(s.cursor+n, len(s.cells)))
	case '@': // insert blanks
		s.cells = slices.Insert(s.cells, s.cursor, slices.Repeat([]rune{' '}, n)...)
	}
}

// withoutTimestamp removes what CI logs and `docker logs -t` put before each line.
func withoutTimestamp(line string) string {
	startsLikeDate := len(line) > 10 && line[4] == '-' && line[10] == 'T'
	if !startsLikeDate {
		return line
	}
	stamp, rest, _ := strings.Cut(line, " ")
	if _, err := time.Parse(time.RFC3339Nano, stamp); err != nil {
		return line
	}
	return rest
}
