package importer

import (
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// visible returns what a terminal showed of a line: no colour codes, titles or
// erased characters, and single spaces between its words.
func visible(raw string) string {
	line := strings.TrimSpace(raw)
	for i := range len(line) {
		if c := line[i]; c < ' ' && c != '\t' || c > '~' {
			line = printed(line)
			break
		}
	}
	if strings.IndexByte(line, '\t') >= 0 || strings.Contains(line, "  ") {
		line = squeeze(line)
	}
	return withoutTimestamp(line)
}

func printed(line string) string {
	if strings.IndexByte(line, ansi.ESC) >= 0 {
		line = ansi.Strip(line)
	}
	out := make([]byte, 0, len(line))
	for _, r := range line {
		switch {
		case r == '\b':
			for len(out) > 0 && out[len(out)-1]&0xc0 == 0x80 {
				out = out[:len(out)-1]
			}
			out = out[:max(len(out)-1, 0)]
		case unicode.IsSpace(r):
			out = append(out, ' ')
		case !unicode.IsControl(r) && !unicode.Is(unicode.Cf, r):
			out = append(out, string(r)...)
		}
	}
	return strings.TrimSpace(string(out))
}

// squeeze makes each run of spaces and tabs in a trimmed line one space.
func squeeze(line string) string {
	var out strings.Builder
	out.Grow(len(line))
	blank := false
	for i := range len(line) {
		c := line[i]
		if c == ' ' || c == '\t' {
			blank = true
			continue
		}
		if blank {
			out.WriteByte(' ')
		}
		out.WriteByte(c)
		blank = false
	}
	return out.String()
}

// withoutTimestamp removes what CI logs and `docker logs -t` put before each line.
func withoutTimestamp(line string) string {
	if len(line) > 10 && line[4] == '-' && line[10] == 'T' {
		stamp, rest, _ := strings.Cut(line, " ")
		if _, err := time.Parse(time.RFC3339Nano, stamp); err == nil {
			return rest
		}
	}
	return line
}

// unquote removes the marks of a quotation in mail or Markdown.
func unquote(line string) string {
	for strings.HasPrefix(line, "> ") {
		line = line[2:]
	}
	return line
}
