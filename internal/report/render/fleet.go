package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/text/term"
	"github.com/osdelta/osdelta/internal/text/units"
)

func rankingSection(r *report.Report) section {
	s := section{Title: "Ranking"}
	if len(r.Ranking) == 0 {
		return s
	}
	t := &table{Columns: []column{
		{Head: "side"}, {Head: "place", Right: true}, {Head: "speed", Right: true}, {Head: "interval", Right: true},
		{Head: "better", Right: true}, {Head: "worse", Right: true},
	}}
	for _, rank := range r.Ranking {
		line := cells(rank.Side, noValue, "no verdicts")
		switch {
		case rank.Side == r.Sides[0].Name:
			line = cells(rank.Side, strconv.Itoa(rank.Place), "baseline")
		case rank.Speed != nil:
			line = cells(rank.Side, strconv.Itoa(rank.Place), units.Rounded(rank.Speed.Change, 1),
				units.Interval(rank.Speed.Low, rank.Speed.High), strconv.Itoa(rank.Better), strconv.Itoa(rank.Worse))
		}
		t.Rows = append(t.Rows, row{Cells: line})
	}
	s.add(block{Table: t.tidy()})
	s.say(quiet, "Speed is the geometric mean over the %s that all these sides have, against %s. "+
		"A side's place counts only the sides that are clearly faster.",
		plural(r.Ranking[0].Benchmarks, "benchmark"), r.Sides[0].Name)
	return s
}

// hostNotes says what a fleet's verdicts rest on.
func hostNotes(r *report.Report, benches []benchmark) []string {
	if !r.HasFleet() {
		return nil
	}
	var counts []string
	for side, s := range r.Sides {
		counted := 1
		for _, b := range benches {
			counted = max(counted, b[0].Sides[side].Hosts)
		}
		counts = append(counts, units.Count(counted)+" on "+s.Name)
	}
	note := "Each host counts once (" + all(counts) + "), and a value is the geometric mean of the hosts."
	isPaired := func(c report.Cell) bool { return c.PairedHosts }
	if slices.ContainsFunc(benches, func(b benchmark) bool { return slices.ContainsFunc(b[0].Sides, isPaired) }) {
		note += " Sides that were on the same hosts are compared within each."
	}
	return []string{note}
}

func hostsSection(r *report.Report, m medium) section {
	s := section{Title: "Hosts"}
	if !r.HasFleet() {
		return s
	}
	var odd []string
	for _, h := range r.OddHosts {
		odd = append(odd, term.OneLine(describeOddHost(h)))
	}
	if len(odd) > 0 {
		s.say(normal, "These stand apart from the other hosts of their side, and still count in it:")
		s.add(block{Items: odd})
	}
	t := &table{Columns: []column{
		{Head: "benchmark and side"}, {Head: "hosts", Right: true}, {Head: "spread", Right: true},
		{Head: "best", Right: true}, {Head: "worst", Right: true},
	}}
	var plots []block
	for _, b := range benchmarks(r) {
		if rows := hostRows(b[0]); len(rows) > 0 {
			t.Rows = append(append(t.Rows, row{Cells: cells(heading(b[0]))}), rows...)
			plots = append(plots, block{Lines: hostPlot(b[0])})
		}
	}
	if len(t.Rows) > 0 {
		s.add(block{Table: t.tidy()})
		s.say(quiet, "Spread is the standard deviation between hosts.")
	}
	if m == onPage {
		s.Blocks = append(s.Blocks, plots...)
	}
	return s
}

func describeOddHost(h report.OddHost) string {
	var results, differences []string
	for _, result := range h.Results {
		results = append(results, result.Bench+" "+result.Metric+" "+units.Rounded(result.Change, 0))
	}
	for _, d := range h.Facts {
		values := readable(d)
		differences = append(differences,
			d.Key+" is "+cmp.Or(values[1], "absent")+" (usually "+cmp.Or(values[0], "absent")+")")
	}
	if len(differences) == 0 {
		return h.Host + ": " + series(results, 3) + ". No recorded fact sets it apart."
	}
	return h.Host + ": " + series(results, 3) + ". Its " + series(differences, 4) + "."
}

// bestFirst orders a cell's hosts.
func bestFirst(metric report.Row, c report.Cell) []report.HostValue {
	hosts := slices.SortedFunc(
		slices.Values(c.ByHost),
		func(x, y report.HostValue) int { return cmp.Compare(x.Value, y.Value) },
	)
	if metric.Better == record.Higher {
		slices.Reverse(hosts)
	}
	return hosts
}

func hostRows(metric report.Row) (rows []row) {
	scale := units.ScaleFor(metric.Unit, rowValues(metric)...)
	value := func(h report.HostValue) cell {
		number, unit := scale.Parts(h.Value)
		return cell{Text: number, Unit: unit}
	}
	for _, c := range metric.Sides {
		if hosts := bestFirst(metric, c); c.HostSpread != nil {
			spread := "±" + strings.TrimPrefix(units.Rounded(*c.HostSpread, 1), "+")
			line := append(cells(c.Name, units.Count(c.Hosts), spread), value(hosts[0]), value(hosts[len(hosts)-1]))
			rows = append(rows, row{Sub: true, Cells: line})
		}
	}
	return rows
}

func hostPlot(metric report.Row) *linePlot {
	p := &linePlot{Title: metric.Label, Metric: metric.Metric, Unit: metric.Unit, XName: "host, best first"}
	if !metric.DirectionUnknown {
		p.Better = metric.Better
	}
	for _, c := range metric.Sides {
		line := plotSeries{Name: c.Name}
		for i, h := range bestFirst(metric, c) {
			line.Points = append(line.Points, &plotPoint{Value: h.Value, Low: h.Value, High: h.Value})
			if i == len(p.X) {
				p.X = append(p.X, strconv.Itoa(i+1))
			}
		}
		p.Series = append(p.Series, line)
	}
	return p
}
