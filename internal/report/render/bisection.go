package render

import (
	"fmt"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/term"
	"github.com/osdelta/osdelta/internal/text/units"
)

func bisectionSection(r *report.Report) section {
	s := section{Title: "Where the change comes in"}
	b := r.Bisection
	if b == nil {
		return s
	}
	if len(b.Culprits) > 0 {
		s.add(block{Table: culpritsTable(b)})
	}
	var items []string
	if u := b.Unexplained; u != nil {
		items = append(items, "Left unexplained: "+effect(*u)+".")
	}
	for _, u := range b.Unfinished {
		items = append(items, term.OneLine(fmt.Sprintf("Suspected, not confirmed: a step from %s to %s.",
			triedName(b, u.Before), triedName(b, u.After))))
	}
	cost := plural(b.Boots, "sample")
	if b.Builds > 0 {
		cost = plural(b.Builds, "build") + " and " + cost
	}
	s.add(block{Items: append(items, "It took "+cost+", in a list of "+units.Count(b.Candidates)+".")})
	if len(b.Tried) > 2 {
		s.add(block{Table: triedTable(b.Tried)})
	}
	return s
}

// triedName shortens a commit's hash to the name of its side.
func triedName(b *record.Bisection, name string) string {
	for _, t := range b.Tried {
		if b.Builds > 0 && strings.HasPrefix(name, t.Name) {
			return t.Name
		}
	}
	return name
}

func culpritsTable(b *record.Bisection) *table {
	t := &table{Columns: []column{
		{Head: "culprit"}, {Head: "against"}, {Head: "change", Right: true},
		{Head: "interval", Right: true}, {Head: "verdict"},
	}}
	for _, c := range b.Culprits {
		name := triedName(b, c.After)
		if c.Between > 0 {
			name += " or " + units.Count(c.Between) + " before it"
		}
		line := row{Cells: cells(name, triedName(b, c.Before), units.Change(c.Change), units.Interval(c.Low, c.High))}
		line.Cells = append(line.Cells, cell{Text: c.Verdict, Tone: verdictTone(stats.Verdict(c.Verdict))})
		if c.Subject != "" {
			line.Notes = []string{term.OneLine(c.Subject)}
		}
		line.Notes = append(line.Notes, c.Notes...)
		t.Rows = append(t.Rows, line)
	}
	return t
}

func triedTable(tried []record.Tried) *table {
	t := &table{Narrow: true, Columns: []column{
		{Head: "tried"}, {Head: "place", Right: true},
		{Head: "from the first", Right: true}, {Head: "rounds", Right: true},
	}}
	for _, c := range tried {
		line := row{Cells: cells(c.Name, units.Count(c.Index), "skipped", "")}
		if c.Change == nil {
			reason, _, _ := strings.Cut(c.Skipped, "\n")
			line.Notes = []string{strings.TrimSuffix(reason, ":")}
		} else {
			line.Cells[2].Text, line.Cells[3].Text = units.Change(*c.Change), units.Count(c.Rounds)
		}
		t.Rows = append(t.Rows, line)
	}
	return t
}
