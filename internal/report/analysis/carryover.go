package analysis

import (
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/units"
)

// A carryOver is a side's dependence on which side ran the benchmark just before it.
type carryOver struct {
	side, after string
	// logRatio is its cost after that side, over its cost after any other.
	logRatio float64
}

// checkCarryOver looks for sides that share a cache or other state. Whichever is
// unlike the others then pays for rebuilding it, and seems slower.
func (a *analyzer) checkCarryOver(t *trial) {
	if !t.paired || t.fleet || !t.traits.IsWorkload() {
		return
	}
	var worst carryOver
	for _, r := range slices.Concat(t.base, t.other) {
		if found := a.carryOverOn(r, t.comparison); math.Abs(found.logRatio) > math.Abs(worst.logRatio) {
			worst = found
		}
	}
	if worst.logRatio == 0 {
		return
	}
	a.warnf(record.WarnCarryOver, "%s depends on which side ran it last: on %s it costs %s after %s, against its "+
		"other rounds. The sides probably share a cache or a build directory. Give each its own with dir= or env=, "+
		"or reset it with --prepare.", t.label, worst.side, units.Rounded(share(worst.logRatio), 0), worst.after)
	// Otherwise the change is too large to be its doing, and keeps its sign.
	if math.Abs(t.Mean) < 2*math.Abs(worst.logRatio) {
		t.cell.CarriesOver = true
		t.bar("it depends on which side ran before", stats.Same, stats.Better, stats.Worse)
	}
}

// carryOverOn returns the largest carry-over that a run proves, if it proves any.
func (a *analyzer) carryOverOn(r *run, c comparison) (worst carryOver) {
	const (
		// alpha is the chance of a false warning in a whole report.
		alpha = 0.002
		// leastEffect passes over what a warm cache of the CPU can explain.
		leastEffect = 0.1
	)
	if r.member.Boots {
		return worst
	}
	tests := 2 * len(r.rec.Sides) * (a.families.Own + a.families.Others)
	for _, before := range r.rec.Sides {
		var after, otherwise []float64
		for i, s := range r.good {
			value, ok := c.measured()(s)
			switch {
			case !ok:
			case r.predecessors[i] == before.Name:
				after = append(after, c.costSign()*value)
			default:
				otherwise = append(otherwise, c.costSign()*value)
			}
		}
		if min(len(after), len(otherwise)) < 2 {
			continue
		}
		e := stats.Pooled(otherwise, after)
		if e.P() < alpha/float64(tests) && math.Abs(e.Mean) > max(leastEffect, math.Abs(worst.logRatio)) {
			worst = carryOver{side: r.side, after: before.Name, logRatio: e.Mean}
		}
	}
	return worst
}
