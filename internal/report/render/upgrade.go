package render

import (
	"strings"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/units"
)

// upgradeSection splits an update's change into the kernel's part and the rest.
func upgradeSection(r *report.Report) section {
	s := section{Title: "The kernel's part, and the rest"}
	u := r.Upgrade
	switch {
	case u == nil:
		return s
	case u.SameKernel:
		s.say(normal, "The kernel is the same on both sides, so any change comes from WSL itself and its settings.")
	case u.Unsplit != "":
		s.say(caution, "The change cannot be split, since %s.", u.Unsplit)
	default:
		addParts(&s, u.Rows)
	}
	var routines []string
	for _, c := range u.Windows {
		name := strings.TrimPrefix(c.Routine, "reference/")
		routines = append(routines, name+" "+units.Change(c.Change)+" ("+units.Interval(c.Low, c.High)+")")
	}
	if len(routines) > 0 {
		s.say(quiet, "On Windows, which the update cannot reach, the reference routines' times moved by: %s.",
			strings.Join(routines, ", "))
	}
	return s
}

// addParts folds away the benchmarks in which nothing is shown to have moved, unless they are few.
func addParts(s *section, rows []report.UpgradeRow) {
	const few = 5
	var shown, folded []report.UpgradeRow
	for _, row := range rows {
		moved := row.Whole.Moved() || row.Kernel.Moved() || row.Rest.Moved()
		if moved || len(rows) <= few || strings.HasPrefix(row.Bench, record.CommandPrefix) {
			shown = append(shown, row)
		} else {
			folded = append(folded, row)
		}
	}
	if len(shown) > 0 {
		s.add(block{Table: upgradeTable(shown)})
	}
	if len(folded) > 0 {
		s.say(normal, "In %s, no part is shown to be better or worse.", plural(len(folded), "result"))
		s.add(block{Table: upgradeTable(folded), Fold: "Their parts"})
	}
	s.say(quiet, "The kernel's part is from booting both kernels in turns under the new WSL. The rest is the whole "+
		"without that: WSL itself, its settings, and any drift that the interval does not cover.")
}

func upgradeTable(rows []report.UpgradeRow) *table {
	t := &table{Columns: []column{
		{Head: "benchmark"}, {Head: "part"}, {Head: "change", Right: true}, {Head: "interval"}, {Head: "verdict"},
	}}
	for _, r := range rows {
		t.Rows = append(t.Rows,
			partRow(r.Bench, "whole", &r.Whole), partRow("", "kernel", r.Kernel), partRow("", "rest", r.Rest))
		t.Rows[len(t.Rows)-2].Cells[0] = cell{Text: r.Metric, Tone: quiet}
	}
	return t.tidy()
}

// partRow belongs to the row above unless it has a label.
func partRow(label, name string, p *report.UpgradePart) row {
	r := row{Cells: cells(label, name), Sub: label == ""}
	if p == nil {
		r.Cells = append(r.Cells, cell{}, cell{}, cell{Text: "no result", Tone: quiet})
		return r
	}
	verdict := cell{Text: string(p.Verdict), Tone: verdictTone(p.Verdict)}
	if p.Provisional && p.Verdict != stats.Inconclusive {
		verdict.Text += "*"
	}
	r.Cells = append(r.Cells, cell{Text: units.Change(p.Change)}, cell{Text: units.Interval(p.Low, p.High)}, verdict)
	if p.Note != "" {
		r.Notes = []string{p.Note}
	}
	return r
}
