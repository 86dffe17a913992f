package render

import (
	"fmt"
	"strings"

	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/text/term"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/units"
)

func sideNames(r *report.Report) []string {
	names := make([]string, len(r.Sides))
	for i, s := range r.Sides {
		names[i] = s.Name
	}
	return names
}

func sideFacts(r *report.Report) []facts.Set {
	sets := make([]facts.Set, len(r.Sides))
	for i, s := range r.Sides {
		sets[i] = s.AllFacts
	}
	return sets
}

// onSide names the side only where a report has a choice of them.
func onSide(r *report.Report, what, side string) string {
	if len(r.Sides) > 2 {
		return what + " on " + side
	}
	return what
}

func causesSection(r *report.Report) section {
	s := section{Title: "Causes, by experiment"}
	e := r.Explanation
	if e == nil || len(r.Sides) < 2 {
		return s
	}
	if e.Summary != "" && !strings.Contains(r.Answer, e.Summary) {
		s.say(normal, "%s", e.Summary)
	}
	if len(e.Causes) > 0 {
		s.add(block{Table: causesTable(e.Causes, r.Sides[0].Name, r.Sides[1].Name)})
	}
	var items []string
	if e.Gap != (record.Effect{}) {
		items = append(items, "The whole gap on "+term.OneLine(e.Bench)+": "+effect(e.Gap)+".")
	}
	if u := e.Unexplained; u != nil {
		items = append(items, "Left unexplained: "+effect(*u)+", "+units.Percent(u.Share, 0)+" of the gap.")
	}
	list := func(title string, factors []string) {
		if len(factors) > 0 {
			items = append(items, title+": "+term.OneLine(listFactors(factors))+".")
		}
	}
	list("Ruled out", e.RuledOut)
	list("Not tested", e.Untested)
	list("Would not boot", e.Unbootable)
	s.add(block{Items: append(items, "It took "+plural(e.Boots, "boot")+" of a budget of "+units.Count(e.Budget)+".")})
	return s
}

// listFactors cuts short a list of hundreds of kernel options.
func listFactors(factors []string) string {
	const most = 24
	if len(factors) > most+1 {
		return series(factors, most)
	}
	return strings.Join(factors, ", ")
}

func causesTable(causes []record.Cause, first, second string) *table {
	t := &table{Columns: []column{
		{Head: "cause"}, {Head: "effect", Right: true}, {Head: "interval", Right: true},
		{Head: "share of gap", Right: true}, {Head: "verdict"},
	}}
	line := func(label string, e record.Effect, t tone) []cell {
		return []cell{
			{Text: label, Tone: t}, {Text: units.Change(e.Change), Tone: t},
			{Text: units.Interval(e.Low, e.High), Tone: t},
		}
	}
	for _, c := range causes {
		head := row{Cells: append(line(c.Factor, c.Effect, normal),
			cell{Text: units.Percent(c.Share, 0)}, cell{Text: c.Verdict, Tone: verdictTone(stats.Verdict(c.Verdict))})}
		if len(c.Together) > 1 {
			head.Notes = []string{"These act only together."}
		}
		if len(c.Brings) > 0 {
			head.Notes = append(head.Notes, term.OneLine("The build then also has "+series(c.Brings, 8)+"."))
		}
		t.Rows = append(t.Rows, head,
			row{Sub: true, Cells: line("seen by adding it to "+first, c.Added, quiet)},
			row{Sub: true, Cells: line("seen by removing it from "+second, c.Removed, quiet)})
	}
	return t.tidy()
}

func effect(e record.Effect) string {
	return units.Change(e.Change) + " (" + units.Interval(e.Low, e.High) + ")"
}

// splitSection tells each story, but gives several benchmarks whose time did not clearly change one table.
func splitSection(r *report.Report, m medium) section {
	s := section{Title: "Where the time went"}
	told := *r
	var untold []report.Split
	if told.Splits, untold = partitionSplits(r); len(untold) < 2 {
		told.Splits, untold = r.Splits, nil
	}
	if m == onPage {
		for _, plot := range splitPlots(&told) {
			s.add(block{Split: &plot})
		}
	} else {
		for _, split := range told.Splits {
			s.say(normal, "%s: %s", onSide(r, split.Bench, split.Side), split.Text)
		}
	}
	if len(untold) > 0 {
		s.add(block{Table: splitTable(r, untold)})
	}
	return s
}

func partitionSplits(r *report.Report) (decided, undecided []report.Split) {
	type result struct{ label, side string }
	open := map[result]bool{}
	for _, row := range r.Rows {
		for _, c := range row.Sides {
			if row.Primary && (c.Verdict == stats.Inconclusive || c.Verdict == stats.Same) {
				open[result{row.Label, c.Name}] = true
			}
		}
	}
	for _, split := range r.Splits {
		if open[result{split.Bench, split.Side}] && len(split.Moved) == 0 {
			undecided = append(undecided, split)
		} else {
			decided = append(decided, split)
		}
	}
	return decided, undecided
}

func splitTable(r *report.Report, splits []report.Split) *table {
	t := &table{Columns: []column{
		{Head: "no proven change in"}, {Head: "system time's share", Right: true}, {Head: "cores busy", Right: true},
	}}
	for _, split := range splits {
		t.Rows = append(t.Rows, row{Cells: cells(onSide(r, split.Bench, split.Side),
			units.Percent(split.Base.SysShare, 0)+" → "+units.Percent(split.New.SysShare, 0),
			fmt.Sprintf("%.2f → %.2f", split.Base.Cores, split.New.Cores))})
	}
	return t
}

// candidatesSection lists each candidate once, with the rows that it could touch.
func candidatesSection(r *report.Report) section {
	s := section{Title: "Candidates, not tested"}
	type key struct{ side, mechanism, change string }
	var rows groups[key]
	var reasons groups[string]
	for _, c := range r.Candidates {
		for _, f := range c.Facts {
			rows.add(key{c.Side, f.Mechanism, f.Change}, c.Bench)
			if f.Why != "" {
				reasons.add(f.Mechanism, strings.TrimSpace(f.Why+" "+source(f.Source)))
			}
		}
	}
	// An experiment that found causes has overtaken the guesses.
	if len(rows.keys) == 0 || len(r.Causes) > 0 {
		return s
	}
	if r.Explanation != nil {
		s.Title = "Candidates"
	}
	s.say(quiet, "These differences could bear on the results that changed. Only an experiment, "+
		"such as `osdelta explain`, can show that one does.")
	t := &table{
		Columns: []column{{Head: "mechanism"}, {Head: "difference", Wrap: true}, {Head: "could bear on", Wrap: true}},
	}
	for _, k := range rows.keys {
		change := k.change
		if len(r.Sides) > 2 {
			change += " (" + k.side + ")"
		}
		t.Rows = append(t.Rows, row{Cells: cells(k.mechanism, change, series(rows.members[k], 3))})
	}
	s.add(block{Table: t})
	var items []string
	for _, mechanism := range reasons.keys {
		items = append(items, term.OneLine(mechanism+": "+strings.Join(reasons.members[mechanism], " ")))
	}
	if len(items) > 0 {
		s.add(block{Items: items, Fold: "How each could act"})
	}
	return s
}

func source(s string) string {
	if s == "" {
		return ""
	}
	return "Source: " + s
}

func warningsSection(r *report.Report) section {
	s := section{Title: "Warnings", Class: "warnings"}
	var items []string
	for _, w := range r.Warnings {
		items = append(items, w.Message)
	}
	if len(items) > 0 {
		s.add(block{Items: items})
	}
	return s
}
