package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/text/units"
)

// A document is what text, Markdown and HTML all say. Fields are exported for
// the HTML template.
type document []section

// A section with no blocks is left out.
type section struct {
	Title string
	// Class is its CSS class, if it has a style of its own.
	Class  string
	Blocks []block
}

// A block has one of Text, Items, Command, Table and the plots.
type block struct {
	// Text is a paragraph. Here and in Items, `backticks` mark a command.
	Text string
	Tone tone
	// Items is a list. An item's lines after the first are kept as they are.
	Items []string
	// Command is one line of shell, safe to print.
	Command string
	Table   *table
	Lines   *linePlot
	// The other plots are for a page only.
	Changes *changePlot
	Split   *splitPlot
	Rounds  *roundsGallery
	Flame   *flamePlot
	// Fold marks detail that text leaves out, and is the title under which
	// other formats hide it.
	Fold string
}

func (s *section) add(b block) { s.Blocks = append(s.Blocks, b) }

func (s *section) say(t tone, format string, args ...any) {
	s.add(block{Text: fmt.Sprintf(format, args...), Tone: t})
}

// A tone is emphasis, and never carries meaning that the words lack. Its value
// is its CSS class.
type tone string

const (
	normal  tone = ""
	strong  tone = "strong"
	quiet   tone = "quiet"
	good    tone = "good"
	bad     tone = "bad"
	caution tone = "caution"
)

type table struct {
	Columns []column
	Rows    []row
	// NoteHead heads the rows' notes in formats that have room to make them a
	// column. Without it they go under their row, or under the table.
	NoteHead string
	// Narrow says that the columns fit a phone as they are.
	Narrow bool
}

type column struct {
	Head string
	// Alias stands in for a Head that is too wide for the terminal.
	Alias string
	Right bool
	// Wrap lets cells take several lines.
	Wrap bool
}

type row struct {
	// Cells may be fewer than the columns.
	Cells []cell
	Notes []string
	// Sub marks a row that belongs to the one above.
	Sub bool
	// Heading makes the row a title of those below it, with empty cells.
	Heading string
}

type cell struct {
	Text string
	// Unit follows a number.
	Unit string
	Tone tone
}

func (c cell) String() string {
	if c.Unit == "" {
		return c.Text
	}
	return c.Text + " " + c.Unit
}

func cells(texts ...string) []cell {
	out := make([]cell, len(texts))
	for i, text := range texts {
		out[i].Text = text
	}
	return out
}

// tidy gives every row a cell for each column, drops the columns that are
// empty throughout, and returns t.
func (t *table) tidy() *table {
	for i := range t.Rows {
		r := &t.Rows[i]
		r.Cells = append(r.Cells, make([]cell, len(t.Columns)-len(r.Cells))...)
	}
	for i := len(t.Columns) - 1; i > 0; i-- {
		if slices.ContainsFunc(t.Rows, func(r row) bool { return r.Cells[i].Text != "" }) {
			continue
		}
		t.Columns = slices.Delete(t.Columns, i, i+1)
		for j := range t.Rows {
			t.Rows[j].Cells = slices.Delete(t.Rows[j].Cells, i, i+1)
		}
	}
	return t
}

// mapCells returns a copy of t with every cell, head and note changed.
func (t *table) mapCells(text, note func(string) string) *table {
	out := &table{Columns: slices.Clone(t.Columns), NoteHead: t.NoteHead}
	for i, c := range t.Columns {
		out.Columns[i].Head = text(c.Head)
	}
	for _, r := range t.Rows {
		changed := row{Sub: r.Sub, Heading: text(r.Heading)}
		for _, c := range r.Cells {
			changed.Cells = append(changed.Cells, cell{text(c.Text), text(c.Unit), c.Tone})
		}
		for _, n := range r.Notes {
			changed.Notes = append(changed.Notes, note(n))
		}
		out.Rows = append(out.Rows, changed)
	}
	return out
}

// notesAsColumn applies NoteHead.
func (t *table) notesAsColumn() *table {
	if t.NoteHead == "" {
		return t
	}
	out := &table{Columns: append(slices.Clip(t.Columns), column{Head: t.NoteHead, Wrap: true})}
	for _, r := range t.Rows {
		out.Rows = append(out.Rows, row{
			Sub: r.Sub, Cells: append(slices.Clone(r.Cells), cell{Text: strings.Join(r.Notes, " "), Tone: quiet}),
		})
	}
	return out.tidy()
}

// series joins words as a sentence does, naming at most that many.
func series(words []string, most int) string {
	if len(words)-1 > most {
		words = append(slices.Clone(words[:most]), units.Count(len(words)-most)+" more")
	}
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// all is series without a limit.
func all(words []string) string { return series(words, len(words)) }

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return units.Count(n) + " " + noun + "s"
}

// groups collects distinct members under keys, both in order of first appearance.
type groups[K comparable] struct {
	keys    []K
	members map[K][]string
	seen    map[membership[K]]bool
}

type membership[K comparable] struct {
	key    K
	member string
}

func (g *groups[K]) add(key K, members ...string) {
	if g.members == nil {
		g.members, g.seen = map[K][]string{}, map[membership[K]]bool{}
	}
	if _, ok := g.members[key]; !ok {
		g.keys, g.members[key] = append(g.keys, key), nil
	}
	for _, member := range members {
		if m := (membership[K]{key, member}); !g.seen[m] {
			g.seen[m], g.members[key] = true, append(g.members[key], member)
		}
	}
}
