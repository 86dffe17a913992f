package analysis

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

// A history is one row through the recordings.
type history struct {
	// row is the latest, with the history's label.
	row    report.Row
	spec   record.Spec
	points []historyPoint
	// withoutRatio are the points of zero or less, which take no part in the search for steps.
	withoutRatio []historyPoint
	// last is its cell in the newest recording, with or without a value, or nil.
	last *report.Cell
	// hostsChanged says that followHosts has replaced the values of points.
	hostsChanged bool
}

type historyPoint struct {
	index int
	date  time.Time
	cell  report.Cell
	runs  series
	facts facts.Set
}

func (p historyPoint) lacksRatio() bool { return *p.cell.Value <= 0 }

func (h *history) add(p historyPoint) {
	switch {
	case p.cell.Value == nil:
	case p.lacksRatio():
		h.withoutRatio = append(h.withoutRatio, p)
	default:
		h.points = append(h.points, p)
	}
}

func (h *history) metric() record.Metric {
	return record.Metric{Name: h.row.Metric, Unit: h.row.Unit, Better: h.row.Better}
}

// gatherHistories lines up the judged rows of each recording's own report. A
// recording of several sides feeds a history for each.
func gatherHistories(each []*analyzer) (all []*history) {
	type key struct{ label, metric string }
	byKey := map[key]*history{}
	for index, a := range each {
		for _, row := range a.Rows {
			for side, cell := range row.Sides {
				runs := a.groupOf[row.Label]
				if !row.Primary && !row.Judged || len(runs[side]) == 0 {
					continue
				}
				own := row
				if len(row.Sides) > 1 {
					own.Label += " on " + cell.Name
				}
				k := key{own.Label, row.Metric}
				if byKey[k] == nil {
					byKey[k] = &history{}
					all = append(all, byKey[k])
				}
				h := byKey[k]
				h.row, h.spec = own, runs[side].spec()
				if index == len(each)-1 {
					h.last = &cell
				}
				h.add(historyPoint{index, a.Sides[side].Measured, cell, runs[side], a.Sides[side].AllFacts})
			}
		}
	}
	// A benchmark's further metrics follow its primary one, even if a later recording was the first to have them.
	first := func(h *history) int {
		return slices.IndexFunc(all, func(o *history) bool { return o.row.Label == h.row.Label })
	}
	return slices.SortedStableFunc(
		slices.Values(all),
		func(x, y *history) int { return cmp.Compare(first(x), first(y)) },
	)
}

// dropUnlike keeps the points that measured what the latest did, and says how the others differed.
func (h *history) dropUnlike() (why string) {
	isUnlike := func(p historyPoint) bool {
		differs := mismatch(p.runs.spec(), h.spec)
		why = cmp.Or(differs, why)
		return differs != ""
	}
	h.points, h.withoutRatio = slices.DeleteFunc(h.points, isUnlike), slices.DeleteFunc(h.withoutRatio, isUnlike)
	return why
}

// followHosts keeps a host that joins or leaves a fleet from passing for a step. Going back from the
// latest point, each differs from the next as the hosts that they share do, if those are at least half.
func (h *history) followHosts() {
	byHost := func(p historyPoint) map[string]float64 {
		logs := map[string]float64{}
		for _, host := range p.runs.hosts(record.LogOf(h.row.Metric), bench.AverageOf(h.spec, h.metric())) {
			logs[host.runs[0].rec.HostOf(host.runs[0].member)] = host.Mean
		}
		return logs
	}
	measured := h.measuredLogs()
	for i := len(h.points) - 2; i >= 0 && h.points[len(h.points)-1].runs.isFleet(); i-- {
		earlier, later := byHost(h.points[i]), byHost(h.points[i+1])
		var moves []float64
		for _, host := range slices.Sorted(maps.Keys(earlier)) {
			if level, shared := later[host]; shared {
				moves = append(moves, level-earlier[host])
			}
		}
		move := measured[i+1] - measured[i]
		if len(moves) < max(len(earlier), len(later)) {
			h.hostsChanged = true
			if len(moves) > 0 && 2*len(moves) >= min(len(earlier), len(later)) {
				move, _ = stats.MeanSD(moves)
			}
		}
		h.points[i].cell.Value = new(*h.points[i+1].cell.Value / math.Exp(move))
	}
}

func (h *history) measuredLogs() (logs []float64) {
	for _, p := range h.points {
		logs = append(logs, math.Log(*p.cell.Value))
	}
	return logs
}

// logsAtEqualSpeed is nil unless every recording can be brought to one machine speed.
func (h *history) logsAtEqualSpeed() (logs []float64) {
	var runs series
	for _, p := range h.points {
		runs = append(runs, p.runs...)
	}
	c := comparison{
		base: runs, other: runs, metric: h.metric(),
		traits: bench.TraitsOf(h.spec), average: bench.AverageOf(h.spec, h.metric()), fleet: runs.isFleet(),
	}
	if h.spec.IsCommand() {
		c.traits.Drift = bench.ProgramDrift(runs.sprawl())
	}
	if !c.adjustable() || h.hostsChanged {
		return nil
	}
	read := c.atEqualSpeed(c.fitSlopes(runs))
	for _, p := range h.points {
		adjusted := read.Each(p.runs.samples())
		if len(adjusted) == 0 {
			return nil
		}
		logs = append(logs, c.average.Of(adjusted))
	}
	return logs
}

// noiseOf is the deviation of one value, judged by the typical move to the next, which a step hardly affects.
func noiseOf(logs []float64) float64 {
	const medianMoveOfNormal = 0.954
	var moves []float64
	for i := 1; i < len(logs); i++ {
		moves = append(moves, math.Abs(logs[i]-logs[i-1]))
	}
	if len(moves) == 0 {
		return 0
	}
	return stats.Median(moves) / medianMoveOfNormal
}

// changedFacts lists what differs between two of the points, and has an effect.
func (h *history) changedFacts(before, after int) []facts.Difference {
	changed := append([]facts.Difference{}, facts.Diff(h.points[before].facts, h.points[after].facts)...)
	return slices.DeleteFunc(changed, func(d facts.Difference) bool { return d.NoEffect != "" })
}

// eventful marks the points before which a fact changed.
func (h *history) eventful(cache map[[2]*record.Recording]bool) []bool {
	marks := make([]bool, len(h.points))
	for i := 1; i < len(marks); i++ {
		pair := [2]*record.Recording{h.points[i-1].runs[0].rec, h.points[i].runs[0].rec}
		if _, known := cache[pair]; !known {
			cache[pair] = len(h.changedFacts(i-1, i)) > 0
		}
		marks[i] = cache[pair]
	}
	return marks
}

// public describes the history. odd holds indexes into its points.
func (h *history) public(noise float64, adjusted bool, odd []stats.Odd) report.History {
	out := report.History{
		Bench: h.row.Label, Metric: h.row.Metric, Unit: h.row.Unit, AtEqualSpeed: adjusted, Noise: noise,
		Points: []report.HistoryPoint{},
	}
	if !h.row.DirectionUnknown {
		out.Better = h.row.Better
	}
	for _, p := range h.points {
		level := report.Level{Value: *p.cell.Value, Low: *p.cell.Value, High: *p.cell.Value}
		if own := levelOf(p.runs.level(h.metric())); own != nil && !h.hostsChanged {
			level = *own
		}
		out.Points = append(out.Points, report.HistoryPoint{Index: p.index, Date: p.date, Level: level})
	}
	for _, o := range odd {
		out.Points[o.Index].Odd = true
	}
	return out
}
