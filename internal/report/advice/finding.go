package advice

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/units"
)

// singleRunNoise is the change that counts as nothing where there is no interval.
const singleRunNoise = 0.04

// A signal is what one benchmark shows of one side.
type signal int

const (
	uncompared signal = iota
	improved
	regressed
	unmoved
	unsettled
)

// A finding is a benchmark's primary result on one side, against the baseline.
type finding struct {
	row *report.Row
	// cell has the change that its verdict rests on.
	base, cell *report.Cell
	// metrics holds all of the benchmark's rows, and side is the index of cell in each.
	metrics []report.Row
	side    int
	traits  bench.Traits
	signal  signal
	// sideEffects are set by addSideEffects.
	sideEffects []sideEffect
	// single marks a change from too few rounds for a verdict.
	single bool
}

type findings []finding

func findingsOf(r *report.Report, side int) findings {
	var found findings
	for _, metrics := range r.Benchmarks() {
		row := &metrics[0]
		if row.Reference {
			continue
		}
		f := finding{
			row: row, base: &row.Sides[0], cell: new(row.Sides[side].Judged()),
			metrics: metrics, side: side, traits: bench.TraitsOf(row.Spec()),
		}
		if f.cell.Change != nil && !row.DirectionUnknown {
			f.single = f.cell.Verdict == ""
			f.signal = f.readSignal(singleRunMargin(r))
		}
		found = append(found, f)
	}
	return found
}

// readSignal follows the verdict. Without one, a change under noise counts as none.
func (f finding) readSignal(noise float64) signal {
	switch f.cell.Verdict {
	case stats.Better:
		return improved
	case stats.Worse:
		return regressed
	case stats.Same:
		return unmoved
	case stats.Inconclusive:
		return unsettled
	}
	switch change := *f.cell.Change; {
	case math.Abs(change) < noise:
		return unmoved
	case f.gain(change) > 0:
		return improved
	}
	return regressed
}

// gain gives a change the sign that makes an improvement positive.
func (f finding) gain(change float64) float64 {
	if f.row.Better == record.Higher {
		return change
	}
	return -change
}

func singleRunMargin(r *report.Report) float64 { return max(singleRunNoise, r.Margin) }

func (f finding) moved() bool     { return f.signal == improved || f.signal == regressed }
func (f finding) compared() bool  { return f.signal != uncompared }
func (f finding) failed() bool    { return f.base.Error != "" || f.cell.Error != "" }
func (f finding) isSingle() bool  { return f.single }
func (f finding) isCommand() bool { return f.row.Spec().IsCommand() }
func (f finding) isControl() bool { return f.row.Bench == bench.Control }

// isProven is for a move that has a verdict.
func (f finding) isProven() bool { return f.moved() && !f.single }

// isProvisional is for a verdict other than inconclusive that rests on few rounds or hosts.
func (f finding) isProvisional() bool {
	return f.compared() && f.cell.Provisional && f.signal != unsettled
}

// measured is the cell as measured.
func (f finding) measured() *report.Cell { return &f.row.Sides[f.side] }

// adjustment is how far the adjusted change is from the measured one, in log units.
func (f finding) adjustment() float64 {
	return math.Abs(math.Log1p(f.cell.Adjusted.Change) - math.Log1p(*f.measured().Change))
}

// showsMachineSpeed is for a control that moved, and not because of a quota.
func (f finding) showsMachineSpeed() bool { return f.moved() && f.cell.RestsOn != report.Sustained }

// dependsOnRareRounds reports whether a typical round tells another story than the mean.
func (f finding) dependsOnRareRounds() bool {
	const apart = 0.1
	median := f.cell.MedianChange
	return median != nil && math.Abs(math.Log1p(*median)-math.Log1p(*f.measured().Change)) > apart
}

// rareCostCaveat is for a command of the user's that was not run often enough to show a rare cost.
func (f finding) rareCostCaveat() string {
	if !f.isCommand() || !f.cell.MayMissRareCost() {
		return ""
	}
	return "so few rounds could miss a cost that comes in " + units.Percent(f.cell.CouldMiss, 0) + " of runs"
}

// size is the change in log units, so that a halving weighs as much as a doubling.
func (f finding) size() float64 { return math.Abs(math.Log1p(*f.cell.Change)) }

// String gives the change as the table does, as "sched/pipe latency -11.2%".
func (f finding) String() string {
	metric := f.row.Metric
	if metric == bench.Wall.Name {
		metric = "time"
	}
	if f.cell.RestsOn == report.Sustained {
		metric = "sustained " + metric
	}
	return f.row.Label + " " + metric + " " + units.Rounded(*f.cell.Change, 1)
}

func (fs findings) where(keep func(finding) bool) findings {
	var kept findings
	for _, f := range fs {
		if keep(f) {
			kept = append(kept, f)
		}
	}
	return kept
}

func (fs findings) any(match func(finding) bool) bool { return slices.ContainsFunc(fs, match) }

func (fs findings) all(match func(finding) bool) bool {
	return !fs.any(func(f finding) bool { return !match(f) })
}

func (fs findings) showing(s signal) findings {
	return fs.where(func(f finding) bool { return f.signal == s })
}

// largestFirst orders compared findings.
func (fs findings) largestFirst() findings {
	return slices.SortedStableFunc(slices.Values(fs), func(a, b finding) int { return cmp.Compare(b.size(), a.size()) })
}

func (fs findings) labels() []string {
	labels := make([]string, len(fs))
	for i, f := range fs {
		labels[i] = f.row.Label
	}
	return labels
}

// inWords joins items as "a, b and c".
func inWords(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}
