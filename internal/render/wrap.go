package render

import (
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// width is the number of terminal columns that plain text takes.
func width(s string) int { return displaywidth.String(s) }

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// wrap breaks one line of plain text into lines of at most limit columns. A
// command in backticks or a URL stays whole even if it is too long, so that
// it can be copied.
func wrap(s string, limit int) []string {
	if width(s) <= limit {
		return []string{s}
	}
	var lines []string
	line := ""
	for _, word := range words(s) {
		if line != "" && width(line)+1+width(word) <= limit {
			line += " " + word
			continue
		}
		if line != "" {
			lines = append(lines, line)
		}
		if line = word; strings.Count(word, "`") < 2 && !strings.Contains(word, "://") {
			pieces := breakWord(word, limit)
			lines, line = append(lines, pieces[:len(pieces)-1]...), pieces[len(pieces)-1]
		}
	}
	return append(lines, line)
}

// words splits at spaces outside backticks.
func words(s string) []string {
	var out []string
	word := ""
	for _, sp := range spans(s) {
		if sp.Code {
			word += "`" + sp.Text + "`"
			continue
		}
		for i, part := range strings.Split(sp.Text, " ") {
			if i > 0 && word != "" {
				out, word = append(out, word), ""
			}
			word += part
		}
	}
	if word != "" {
		out = append(out, word)
	}
	return out
}

// breakWord cuts a word into pieces that fit, after punctuation where it can.
func breakWord(word string, limit int) []string {
	var pieces []string
	start, end, used := 0, 0, 0
	soft, usedAtSoft := 0, 0
	for g := displaywidth.StringGraphemes(word); g.Next(); {
		if used > 0 && used+g.Width() > limit {
			if soft <= start || usedAtSoft < limit/2 {
				soft, usedAtSoft = end, used
			}
			pieces = append(pieces, word[start:soft])
			start, used = soft, used-usedAtSoft
		}
		end, used = end+len(g.Value()), used+g.Width()
		if strings.ContainsAny(g.Value(), "-/:,;=_") {
			soft, usedAtSoft = end, used
		}
	}
	return append(pieces, word[start:])
}
