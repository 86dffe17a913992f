package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// Stolen time is taken out like the rest of the machine's speed. But a change can also cause it,
// as a cap on a VM does, or more virtual CPUs than the host has. These checks keep that in sight.

// These are stolen shares, or differences between two.
const (
	// leastSteal counts as a difference, and stealTolerance is worth a warning.
	leastSteal     = 0.03
	stealTolerance = 0.05
)

// stolenShare is zero where a sample's readings cannot be used.
func stolenShare(s *record.Sample) float64 {
	if !s.Machine.HasSpeed() {
		return 0
	}
	return s.Machine.Steal
}

// compareSteal adds to a side's machineChange if its stolen share differs from the
// baseline's by more than it has been seen to move, or for a reason that is not the host's luck.
func (a *analyzer) compareSteal(side int) {
	base := record.StolenShares(slices.Collect(a.samplesOf(0)))
	other := record.StolenShares(slices.Collect(a.samplesOf(side)))
	from, to := stats.Mean(base), stats.Mean(other)
	apart := math.Abs(to - from)
	if apart < leastSteal {
		return
	}
	otherCPUs := a.Sides[0].Facts[facts.CPUOnline] != a.Sides[side].Facts[facts.CPUOnline]
	unreported := from == 0 || to == 0
	lasting := math.Abs(floorOf(other)-floorOf(base)) >= leastSteal
	if otherCPUs || unreported || lasting || apart > max(rangeOfTenths(base), rangeOfTenths(other)) {
		m := &a.machines[side]
		m.steal = true
		m.moves = append(m.moves, fmt.Sprintf("steal time %.0f%% to %.0f%%", 100*from, 100*to))
	}
}

// rangeOfTenths is that of the means of ten stretches of values. Steal is counted in ticks, so only means say much.
func rangeOfTenths(values []float64) float64 {
	var means []float64
	for stretch := range slices.Chunk(values, (len(values)+9)/10) {
		means = append(means, stats.Mean(stretch))
	}
	return slices.Max(means) - slices.Min(means)
}

// barSameForSteal is for a row that may be the same only because stolen time was taken out.
func (t *trial) barSameForSteal(slopes stats.Slopes, apart stats.Covariates) {
	if math.Abs(slopes.Predict(stats.Covariates{stolenPart: apart[stolenPart]})) > math.Log1p(t.margin) {
		t.bar("the hypervisor took more of one side's time, which may be part of the change", stats.Same)
	}
}

// doubtSteal widens the interval for steal of another kind than the spells from which the
// slope was learned. The work may have felt all of that, or none.
func (t *trial) doubtSteal(slopes stats.Slopes, apart stats.Covariates, machine machineChange) {
	if t.traits.Drift.Slopes[stolenPart] == 0 {
		return
	}
	read := partOfSpeed(stolenPart)
	unlike := floorOf(read.Each(t.other.samples())) - floorOf(read.Each(t.base.samples()))
	if machine.steal {
		unlike = apart[stolenPart]
	}
	slope := slopes.Predict(stats.Covariates{stolenPart: 1})
	// The further of those two is this many deviations away, and so well inside the interval.
	const deviations = 1.5
	t.Estimate = t.Widened(math.Abs(unlike) * min(max(slope, 1-slope), 1) / deviations)
}

// floorOf is the value that nine in ten reach.
func floorOf(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/10] }

func (a *analyzer) warnOfSteal() {
	for side, s := range a.Sides {
		var stolen, elapsed float64
		cpus, _ := strconv.ParseFloat(s.Facts[facts.CPUOnline], 64)
		for sample := range a.samplesOf(side) {
			if sample.Counters != nil {
				// The first release recorded only the seconds.
				stolen += cmp.Or(stolenShare(sample)*sample.Cost, sample.Counters.Steal/max(cpus, 1))
				elapsed += sample.Cost
			}
		}
		if elapsed > 1 && stolen/elapsed > stealTolerance {
			a.warnf(record.WarnSteal, "The hypervisor withheld %.0f%% of the CPU time that %s asked for, which slows "+
				"it and widens intervals. Unless the VM is capped, measure when the host is quieter.",
				100*stolen/elapsed, s.Name)
		}
	}
}
