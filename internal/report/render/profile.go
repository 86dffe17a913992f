package render

import (
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/text/term"
	"github.com/osdelta/osdelta/internal/text/units"
)

// What a profile's table shows. JSON has the rest.
const (
	shownParts     = 6
	shownFunctions = 3
	// shownShare is how much of the largest change a function, or an unclear part, needs to be listed.
	shownShare = 0.05
)

func profileSection(r *report.Report, m medium) section {
	s := section{Title: "Where the change is"}
	alone := len(r.Sides) == 1
	if alone {
		s.Title = "Where the time is"
	}
	var unchanged []string
	for _, p := range r.Profiles {
		title := onSide(r, p.Bench, p.Side)
		if !alone && !p.Changed && !slices.ContainsFunc(p.Parts, func(part report.Part) bool { return part.Clear }) {
			unchanged = append(unchanged, title)
			continue
		}
		per := map[string]string{"run": "a run", "operation": "an operation"}[p.Per]
		if alone {
			s.say(strong, "%s: %s %s", title, units.Format(p.New, "s"), per)
		} else {
			s.say(strong, "%s: %s %s, from %s to %s", title, units.Signed(p.New-p.Base, "s"), per,
				units.Format(p.Base, "s"), units.Format(p.New, "s"))
		}
		s.add(block{Table: partsTable(p, r.Sides[0].Name, alone)})
		if m == onPage {
			s.add(block{Flame: newFlamePlot(p, r.Sides[0].Name, alone)})
		}
	}
	if len(s.Blocks) > 0 {
		s.say(quiet, "The parts share out the measured time by samples from extra rounds. Beneath a part is each "+
			"function's own time. `--format pprof` has every call stack.")
	}
	if len(unchanged) > 0 {
		s.say(quiet, "No part changed beyond noise in %s.", series(unchanged, 6))
	}
	return s
}

func partsTable(p report.Profile, baseline string, alone bool) *table {
	t := &table{Columns: []column{
		{Head: "part"}, {Head: baseline, Alias: "base", Right: true}, {Head: p.Side, Alias: "new", Right: true},
		{Head: "change", Right: true}, {Head: "interval", Right: true}, {Head: "verdict"},
	}}
	line := func(part report.Part) []cell {
		if alone {
			interval := units.Format(part.Low, "s") + " to " + units.Format(part.High, "s")
			return cells(part.Name, "", units.Format(part.New, "s"), "", interval)
		}
		out := cells(part.Name, units.Format(part.Base, "s"), units.Format(part.New, "s"),
			units.Signed(part.Difference, "s"), units.Signed(part.Low, "s")+" to "+units.Signed(part.High, "s"))
		return append(out, partVerdict(part))
	}
	least := shownShare * math.Abs(p.Parts[0].Difference)
	rest, hidden := report.Part{Name: "all other parts"}, 0
	for i, part := range p.Parts {
		if i >= shownParts || math.Abs(part.Difference) < least && !part.Clear {
			rest.Base += part.Base
			rest.New += part.New
			rest.Difference += part.Difference
			hidden++
			continue
		}
		t.Rows = append(t.Rows, row{Cells: line(part)})
		for _, f := range part.Functions[:min(len(part.Functions), shownFunctions)] {
			if f.Clear && math.Abs(f.Difference) >= least {
				t.Rows = append(t.Rows, row{Cells: line(f)[:5], Sub: true, Notes: includesNote(f)})
			}
		}
	}
	if hidden > 0 {
		t.Rows = append(t.Rows, row{Cells: line(rest)[:4]})
	}
	return t.tidy()
}

func includesNote(function report.Part) []string {
	if len(function.Includes) == 0 {
		return nil
	}
	return []string{term.OneLine("with " + series(function.Includes, 3) + ", seen in only one of the kernels")}
}

func partVerdict(part report.Part) cell {
	switch {
	case !part.Clear:
		return cell{Text: "unclear", Tone: quiet}
	case part.Name == report.InParallel:
		return cell{} // it follows from the others
	case part.Difference > 0:
		return cell{Text: "slower", Tone: bad}
	}
	return cell{Text: "faster", Tone: good}
}
