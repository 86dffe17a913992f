package main

import (
	"slices"
	"strconv"

	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

var verdicts = []stats.Verdict{stats.Worse, stats.Inconclusive, stats.Same, stats.Better}

// verdictTable starts a table of verdictRows.
func verdictTable(title string) {
	columns := []string{"benchmark"}
	for _, v := range verdicts {
		columns = append(columns, "`"+string(v)+"`")
	}
	table(title, append(columns, "median change", "target")...)
}

// verdictRow counts one benchmark's verdicts. The target is to have none of the wrong ones.
func verdictRow(label string, reports [][]report.Row, wrong ...stats.Verdict) {
	counts := map[stats.Verdict]int{}
	var changes []float64
	for _, r := range slices.Concat(reports...) {
		if r.Label == label {
			counts[r.Sides[1].Verdict]++
			changes = append(changes, *r.Sides[1].Judged().Change)
		}
	}
	cells := []string{label}
	for _, v := range verdicts {
		cells = append(cells, strconv.Itoa(counts[v]))
	}
	anyWrong := slices.ContainsFunc(wrong, func(v stats.Verdict) bool { return counts[v] > 0 })
	row(append(cells, change(stats.Median(changes)), met(!anyWrong))...)
}
