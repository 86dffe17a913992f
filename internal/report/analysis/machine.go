package analysis

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/units"
)

// A routine is one of those that show the machine's own speed.
type routine struct {
	label   string
	seconds func(record.Machine) float64
}

func routines() []routine {
	return []routine{
		{"reference/clock", func(m record.Machine) float64 { return m.Clock }},
		{"reference/core", func(m record.Machine) float64 { return m.Core }},
		{"reference/branch", func(m record.Machine) float64 { return m.Branch }},
		{"reference/memory", func(m record.Machine) float64 { return m.Memory }},
	}
}

func (r routine) read(s *record.Sample) (float64, bool) {
	return math.Log(r.seconds(s.Machine)), s.Machine.HasSpeed()
}

// samplesOf yields all of a side's samples.
func (a *analyzer) samplesOf(side int) iter.Seq[*record.Sample] {
	return func(yield func(*record.Sample) bool) {
		for _, rec := range a.sources[side] {
			for _, s := range rec.Samples {
				if _, own := a.Sides[side].Origins[s]; own && !yield(s) {
					return
				}
			}
		}
	}
}

// A machineChange says why a side's machine may really run at another speed than the baseline's.
type machineChange struct {
	// facts lists the differences that can reach the reference routines.
	facts []string
	// moves lists the routines that moved by more than the recordings have seen them move.
	moves []string
	// steal says that stolen time is among the moves.
	steal bool
	// swings keeps the results of swing.
	swings map[stats.Covariates]float64
}

func (m machineChange) any() bool { return len(m.facts)+len(m.moves) > 0 }

func (a *analyzer) machineChanged() bool { return slices.ContainsFunc(a.machines, machineChange.any) }

// compareMachines works out each side's machineChange, and returns a row for each routine.
func (a *analyzer) compareMachines() (rows []report.Row) {
	a.machines = make([]machineChange, len(a.Sides))
	for side := range a.machines {
		a.machines[side].swings = map[stats.Covariates]float64{}
	}
	if a.Interleaved || len(a.Sides) < 2 || a.HasFleet() {
		return nil
	}
	for _, r := range routines() {
		if row, ok := a.referenceRow(r); ok {
			rows = append(rows, row)
		}
	}
	for side := 1; side < len(a.Sides) && len(rows) > 0; side++ {
		if a.pairedWithBaseline(side) || rows[0].Sides[side].Change == nil {
			continue
		}
		m := &a.machines[side]
		m.facts = speedFacts(a.Sides[0].Facts, a.Sides[side].Facts)
		for i, r := range routines() {
			change := *rows[i].Sides[side].Change
			if math.Abs(math.Log1p(change)) > max(a.seenToMove(r.read, 0), a.seenToMove(r.read, side)) {
				m.moves = append(m.moves, r.label+" "+units.Rounded(change, 1))
				if a.movedOnlyInWSL(r, side, math.Log1p(change)) {
					m.facts = append(m.facts, r.label+" did not move so on Windows")
				}
			}
		}
		a.compareSteal(side)
		a.Sides[side].MachineChanged = strings.Join(slices.Concat(m.moves, m.facts), ", ")
	}
	return rows
}

func (a *analyzer) referenceRow(r routine) (report.Row, bool) {
	row := report.Row{
		Bench: r.label, Label: r.label, Reference: true,
		Metric: bench.Latency.Name, Unit: bench.Latency.Unit, Better: record.Lower,
	}
	compared := false
	for side, s := range a.Sides {
		logs := record.Reading(r.read).Each(slices.Collect(a.samplesOf(side)))
		cell := report.Cell{Name: s.Name, N: len(logs)}
		if len(logs) == 0 {
			cell.Skipped = report.NotMeasured
		} else {
			cell.Value = new(math.Exp(stats.Geometric.Of(logs)))
		}
		if side > 0 && cell.Value != nil && row.Sides[0].Value != nil {
			cell.Change = new(share(math.Log(*cell.Value) - math.Log(*row.Sides[0].Value)))
			compared = true
		}
		row.Sides = append(row.Sides, cell)
	}
	return row, compared
}

// seenToMove is the range of a log figure of the machine's speed over a side's recordings.
// Each point is the median of a few samples in a row, so that no stray reading counts.
func (a *analyzer) seenToMove(read record.Reading, side int) float64 {
	const (
		window = 9
		// leastMove is within what any machine does from one minute to the next.
		leastMove = 0.03
	)
	least, most := math.Inf(1), math.Inf(-1)
	for logs := range slices.Chunk(read.Each(slices.Collect(a.samplesOf(side))), window) {
		if len(logs) == window {
			least = min(least, stats.Median(logs))
			most = max(most, stats.Median(logs))
		}
	}
	return max(most-least, leastMove)
}

// swing is how far the machine's speed alone has moved work with such slopes, within
// the recordings of the baseline or of another side.
func (a *analyzer) swing(side int, slopes stats.Covariates) float64 {
	slopes[stolenPart] = 0 // the stolen share differs more by benchmark than by time
	m := &a.machines[side]
	if _, known := m.swings[slopes]; !known {
		read := func(s *record.Sample) (float64, bool) { return slopes.Dot(speedOf(s)), s.Machine.HasSpeed() }
		m.swings[slopes] = max(a.seenToMove(read, 0), a.seenToMove(read, side))
	}
	return m.swings[slopes]
}

// speedFacts words the differences that can change the speed of code that never enters the kernel.
func speedFacts(base, other facts.Set) (differing []string) {
	for _, key := range []string{
		facts.CPUModel, facts.Arch, facts.CPUGovernor, facts.CgroupCPU,
		facts.StoreBypass, facts.Hypervisor, facts.Accel, facts.WSLGeneration,
	} {
		if base[key] != other[key] && base[key] != "" && other[key] != "" {
			differing = append(differing, fmt.Sprintf("%s differs", key))
		}
	}
	return differing
}
