package analysis

import (
	"fmt"
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// Stolen time is taken out like the rest of the machine's speed. But a change can also cause it,
// as a cap on a VM does, or more virtual CPUs than the host has. These checks keep that in sight.

// leastSteal is a share, or a difference between two, that is worth a word.
const leastSteal = 0.03

// stolenShares are those of a side's samples that have the machine's speed.
func (a *analyzer) stolenShares(side int) []float64 {
	read := record.Reading(func(s *record.Sample) (float64, bool) { return s.Machine.Steal, s.Machine.HasSpeed() })
	return read.Each(slices.Collect(a.samplesOf(side)))
}

// compareSteal adds to a side's machineChange if its stolen share differs from the
// baseline's by more than it has been seen to move, or for a reason that is not the host's luck.
func (a *analyzer) compareSteal(side int) {
	base, other := a.stolenShares(0), a.stolenShares(side)
	from, to := stats.Mean(base), stats.Mean(other)
	apart := math.Abs(to - from)
	if apart < leastSteal {
		return
	}
	otherCPUs := a.Sides[0].Facts[facts.CPUOnline] != a.Sides[side].Facts[facts.CPUOnline]
	unreported := from == 0 || to == 0
	if otherCPUs || unreported || apart > max(rangeOfTenths(base), rangeOfTenths(other)) {
		m := &a.machines[side]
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
