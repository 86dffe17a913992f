package figure

import (
	"fmt"
	"math"
	"strings"

	"github.com/osdelta/osdelta/internal/text/tail"
)

const (
	// maxLine is the most that is kept of a line. A longer one is searched in overlapping pieces.
	maxLine = 256 << 10
	// overlap is how much a piece has on either side of the numbers that it is searched for.
	overlap = 4 << 10
	// excerptMargin is how much a Match keeps on either side of its number.
	excerptMargin = 140
)

// A Scanner finds the matches of some rules in what is written to it.
type Scanner struct {
	patterns []*pattern
	found    func(Match)
	// sawLine, if set, is given each whole line.
	sawLine func(string)
	line    screenLine
	// searched is how much of the line an earlier piece has covered.
	searched int
	end      tail.Buffer
}

// NewScanner returns a Scanner that calls found with each match, from Write and Flush.
func NewScanner(rules []Rule, found func(Match)) (*Scanner, error) {
	s := &Scanner{found: found}
	for _, rule := range rules {
		p, err := compile(rule)
		if err != nil {
			return nil, fmt.Errorf("metric %s: %w", rule.Name, err)
		}
		s.patterns = append(s.patterns, p)
	}
	return s, nil
}

// Write searches the lines that data completes. It never fails.
func (s *Scanner) Write(data []byte) (int, error) {
	for _, c := range data {
		if c == '\n' {
			s.Flush()
			continue
		}
		s.line.put(c)
		if len(s.line.text) < s.searched {
			s.searched = 0 // the line is being drawn again
		}
		if len(s.line.text) >= maxLine {
			s.searchPiece()
		}
	}
	return len(data), nil
}

// Flush ends the line being written, as a newline does.
func (s *Scanner) Flush() {
	if len(s.line.text) > 0 {
		s.search(math.MaxInt)
		if s.sawLine != nil && len(s.line.text) <= maxKnownLine {
			s.sawLine(string(s.line.text))
		}
		_, _ = s.end.Write(append(s.line.text, '\n'))
	}
	s.line.clear()
	s.searched = 0
}

// LastLines returns the last n lines that are not blank, as patterns saw them.
func (s *Scanner) LastLines(n int) string { return s.end.Lines(n) }

// searchPiece makes room in a long line.
func (s *Scanner) searchPiece() {
	size := len(s.line.text)
	s.search(size - overlap)
	s.line.text = append(s.line.text[:0], s.line.text[size-2*overlap:]...)
	s.searched = overlap
}

// search reports the matches whose groups start from s.searched up to, but not at, limit.
func (s *Scanner) search(limit int) {
	for rule, p := range s.patterns {
		matches := p.regexp.FindAllSubmatchIndex(s.line.text, -1)
		if matches == nil {
			continue
		}
		line := string(s.line.text)
		from := s.searched
		for _, bounds := range matches {
			at := place{pattern: p, line: line, match: span{bounds[0], bounds[1]}, group: span{bounds[2], bounds[3]}}
			if at.group.start < from || at.group.start >= limit {
				continue
			}
			figure, end, err := at.read()
			from = end // a loose pattern can match one number twice
			s.found(Match{Rule: rule, Text: excerpt(line, at.group.start), Figure: figure, Err: err, source: s})
		}
	}
}

// excerpt returns the text around an offset. It drops the words that it would
// cut, since redaction could miss a part of a secret.
func excerpt(line string, offset int) string {
	if len(line) <= 2*excerptMargin {
		return strings.ToValidUTF8(strings.TrimSpace(line), "\uFFFD")
	}
	const wordEnds = " \t,"
	before, after := line[:offset], line[offset:]
	if len(before) > excerptMargin {
		before = before[len(before)-excerptMargin:]
		before = "…" + before[max(strings.IndexAny(before, wordEnds), 0):]
	}
	if len(after) > excerptMargin {
		after = after[:excerptMargin]
		if end := strings.LastIndexAny(after, wordEnds); end > 0 {
			after = after[:end]
		}
		after += "…"
	}
	return strings.ToValidUTF8(strings.TrimSpace(before+after), "\uFFFD")
}
