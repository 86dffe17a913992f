package render

import (
	"bufio"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/osdelta/osdelta/internal/text/term"
)

// writeMarkdown writes GitHub Flavored Markdown. Lines are not wrapped, because
// GitHub shows every line break in an issue.
func writeMarkdown(w *bufio.Writer, d document) {
	var parts []string
	for _, s := range d {
		if s.Title != "" && len(s.Blocks) > 0 {
			parts = append(parts, "### "+mdText(s.Title))
		}
		for _, b := range s.Blocks {
			text := mdBlock(b)
			if b.Fold != "" {
				text = fmt.Sprintf("<details><summary>%s</summary>\n\n%s\n\n</details>", b.Fold, text)
			}
			parts = append(parts, text)
		}
	}
	fmt.Fprintln(w, strings.Join(parts, "\n\n"))
}

func mdBlock(b block) string {
	switch {
	case b.Table != nil:
		return mdTable(b.Table.notesAsColumn())
	case b.Lines != nil:
		return mdFence("", "text", b.Lines.asText(defaultWidth))
	case b.Command != "":
		return mdFence("", "sh", []string{b.Command})
	case b.Items != nil:
		return mdList(b.Items)
	case b.Tone == strong:
		return "**" + mdProse(b.Text) + "**"
	default:
		return mdProse(b.Text)
	}
}

func mdList(items []string) string {
	var out []string
	for _, item := range items {
		lines := term.PlainLines(item)
		out = append(out, "- "+mdProse(lines[0]))
		if len(lines) > 1 {
			out = append(out, mdFence("  ", "text", lines[1:]))
		}
	}
	return strings.Join(out, "\n")
}

// mdFence returns a code block with a fence longer than any inside it.
func mdFence(indent, language string, lines []string) string {
	body := strings.Join(lines, "\n"+indent)
	backtickRuns := strings.FieldsFunc(body, func(r rune) bool { return r != '`' })
	length := len("```")
	for _, run := range backtickRuns {
		length = max(length, len(run)+1)
	}
	fence := indent + strings.Repeat("`", length)
	return fence + language + "\n" + indent + body + "\n" + fence
}

// mdTable returns a table, followed by a list of its rows' notes.
func mdTable(t *table) string {
	var heads, alignments []string
	for _, c := range t.Columns {
		alignment := ":--"
		if c.Right {
			alignment = "--:"
		}
		heads = append(heads, mdText(c.Head))
		alignments = append(alignments, alignment)
	}
	lines := []string{mdTableLine(heads), mdTableLine(alignments)}
	for _, r := range t.Rows {
		var texts []string
		for _, c := range r.Cells {
			texts = append(texts, mdCell(c))
		}
		if r.Sub {
			texts[0] = "&emsp;" + texts[0]
		} else if r.Heading != "" {
			texts[0] = "**" + mdText(r.Heading) + "**"
		}
		lines = append(lines, mdTableLine(texts))
	}
	if notes := labelledNotes(t); len(notes) > 0 {
		lines = append(lines, "", mdList(notes))
	}
	return strings.Join(lines, "\n")
}

func mdTableLine(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }

func mdCell(c cell) string {
	text := mdText(strings.TrimSpace(c.String()))
	bold := c.Tone == good || c.Tone == bad
	if bold && text != "" {
		return "**" + text + "**"
	}
	return text
}

// labelledNotes returns a table's notes, each after the label of its row. A
// subordinate row goes by the label of the row that it belongs to.
func labelledNotes(t *table) []string {
	var notes []string
	label := ""
	for _, r := range t.Rows {
		if !r.Sub {
			label = term.OneLine(r.Cells[0].Text)
		}
		for _, note := range r.Notes {
			notes = append(notes, label+": "+note)
		}
	}
	return notes
}

// mdProse escapes text that starts a line, keeping its commands as code.
func mdProse(s string) string {
	var b strings.Builder
	for _, span := range term.Spans(strings.TrimSpace(term.OneLine(s))) {
		text := "`" + span.Text + "`"
		if !span.Code {
			text = mdText(span.Text)
		}
		// Without a space, two code spans that touch would merge their backticks.
		if strings.HasSuffix(b.String(), "`") && strings.HasPrefix(text, "`") {
			b.WriteString(" ")
		}
		b.WriteString(text)
	}
	return mdEscapeListMarker(b.String())
}

// listMarker matches a start of a line that Markdown could read as a list item
// or a rule. Its group is the punctuation.
var listMarker = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\d*([-+.)])(?:[ -]|$)`)
})

// mdEscapeListMarker keeps a line such as "1. item" from starting a list.
func mdEscapeListMarker(line string) string {
	match := listMarker().FindStringSubmatchIndex(line)
	if match == nil {
		return line
	}
	punctuation := match[2]
	return line[:punctuation] + `\` + line[punctuation:]
}

// githubReference matches what GitHub turns into a mention, an issue link or an
// emoji even when it is escaped. Only a code span prevents that.
var githubReference = sync.OnceValue(func() *regexp.Regexp {
	const (
		mention = `[\w.+-]*@[\w/-]+(?:\.[\w-]+)*`
		issue   = `#\d+`
		emoji   = `:[a-z_+-][a-z0-9_+-]*:`
	)
	return regexp.MustCompile(`(?:` + mention + `|` + issue + `|` + emoji + `)+`)
})

// mdText escapes text so that it is shown as it is, in a table cell too.
func mdText(s string) string {
	s = term.OneLine(s)
	var b strings.Builder
	written := 0
	for _, match := range githubReference().FindAllStringIndex(s, -1) {
		start, end := match[0], match[1]
		b.WriteString(mdEscape(s[written:start]))
		b.WriteString("`" + s[start:end] + "`")
		written = end
	}
	b.WriteString(mdEscape(s[written:]))
	return b.String()
}

// mdEscape escapes the characters that have a meaning in Markdown or HTML. An
// underscore inside a word has none.
func mdEscape(s string) string {
	var b strings.Builder
	runes := []rune(s)
	inWord := func(i int) bool {
		if i < 0 || i >= len(runes) {
			return false
		}
		return unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i])
	}
	for i, r := range runes {
		switch {
		case r == '<':
			b.WriteString("&lt;")
		case r == '>':
			b.WriteString("&gt;")
		case r == '&':
			b.WriteString("&amp;")
		case r == '`':
			b.WriteString("&#96;")
		case r == '_' && inWord(i-1) && inWord(i+1):
			b.WriteRune(r)
		case strings.ContainsRune(`\*_[]|~$#`, r):
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
