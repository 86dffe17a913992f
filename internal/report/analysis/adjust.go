package analysis

import (
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

// The parts of a speed.
const (
	clockPart = iota
	corePart
	branchPart
	memoryPart
	stolenPart
)

// speedOf returns the logs of the clock's period, the cycles that two of the routines
// take, and the memory's latency. Unlike the routines' times, these move apart.
// Last comes the log of what stolen time adds, which the routines are too short to see.
func speedOf(s *record.Sample) stats.Covariates {
	m := s.Machine
	return stats.Covariates{
		math.Log(m.Clock), math.Log(m.Core / m.Clock), math.Log(m.Branch / m.Clock), math.Log(m.Memory),
		-math.Log1p(-m.Steal),
	}
}

// partOfSpeed reads one of those.
func partOfSpeed(i int) record.Reading {
	return func(s *record.Sample) (float64, bool) { return speedOf(s)[i], s.Machine.HasSpeed() }
}

// hasSpeed reports whether nearly all of a side's rounds have the reference beside them.
func (s series) hasSpeed() bool {
	return !slices.ContainsFunc(s, func(r *run) bool {
		missing := 0
		for _, sample := range r.good {
			if !sample.Machine.HasSpeed() {
				missing++
			}
		}
		return 10*missing > len(r.good)
	})
}

// cores is how many CPUs a side kept busy on average, or 0 where that is not known.
func (s series) cores() float64 {
	var each []float64
	for _, sample := range s.samples() {
		// Some kernels leave stolen time out of a task's, but the task did not choose to wait.
		each = append(each, busyCores(s.spec(), sample)/(1-stolenShare(sample)))
	}
	return stats.Mean(each)
}

// cores is that of the busier side.
func (c comparison) cores() float64 { return max(c.base.cores(), c.other.cores()) }

// shareOnCPU is how much of the work's time the machine's speed can reach: all, unless a workload is seen to wait.
func (c comparison) shareOnCPU() float64 {
	if cores := c.cores(); cores > 0 && c.traits.IsWorkload() {
		return min(cores, 1)
	}
	return 1
}

// mostlyWaits reports whether a workload is off the CPU for most of its time.
func (c comparison) mostlyWaits(s series) bool { return c.traits.IsWorkload() && s.cores() < 0.5 }

// adjustable reports whether both sides can be brought to equal machine speed.
func (c comparison) adjustable() bool {
	followsSpeed := func(s series) bool {
		// A figure that a program prints may be a count, which is the same in every round.
		varies := stats.Geometric.Spread(c.measured().Each(s.samples())) > 1e-9
		return s.hasSpeed() && varies && !c.mostlyWaits(s)
	}
	return !c.paired && !c.fleet && !bench.IsSize(c.metric) && followsSpeed(c.base) && followsSpeed(c.other)
}

// fitSlopes finds how the cost follows the reference routines, from the rounds
// within each recording. Differences between recordings, which hold the change, take no part.
func (c comparison) fitSlopes(runs []*run) stats.Slopes {
	var groups [][]stats.Observation
	for _, r := range runs {
		var rounds []stats.Observation
		for _, s := range r.good {
			if value, ok := c.measured()(s); ok && s.Machine.HasSpeed() {
				rounds = append(rounds, stats.Observation{X: speedOf(s), Y: c.costSign() * value})
			}
		}
		groups = append(groups, rounds)
	}
	return stats.FitSlopes(groups, expectedSlopes(c.traits))
}

// atEqualSpeed reads what a sample would have given on a machine of one fixed speed.
func (c comparison) atEqualSpeed(slopes stats.Slopes) record.Reading {
	return func(s *record.Sample) (float64, bool) {
		value, ok := c.measured()(s)
		if !ok || !s.Machine.HasSpeed() {
			return 0, false
		}
		return value - c.costSign()*slopes.Predict(speedOf(s)), true
	}
}

// meanSpeed weighs a side's recordings alike, as its value does.
func (s series) meanSpeed() (speed stats.Covariates) {
	for i := range speed {
		speed[i] = stats.Geometric.Level(s.sittings(partOfSpeed(i)), stats.Allowance{}).Mean
	}
	return speed
}

// doubtTimeOnCPU widens the interval of a workload that mostly waits, and so is not
// adjusted, by what the machine's speed may have done to the rest of its time.
func (t *trial) doubtTimeOnCPU() {
	waits := t.mostlyWaits(t.base) || t.mostlyWaits(t.other)
	if t.paired || !waits || bench.IsSize(t.metric) || !t.base.hasSpeed() || !t.other.hasSpeed() {
		return
	}
	slowdown := t.traits.Drift.Slopes.Dot(t.other.meanSpeed().Less(t.base.meanSpeed()))
	t.Estimate = t.Widened(min(t.cores(), 1) * math.Abs(slowdown))
	e := estimateOf(t.Test)
	t.cell.Low, t.cell.High = &e.Low, &e.High
}

// barWithinSwing is for sides of which only one has the reference beside it. That one
// still shows how far this machine wanders, which can be much more than the allowance.
func (a *analyzer) barWithinSwing(t *trial, side int) {
	if t.paired || a.drift != nil || bench.IsSize(t.metric) || t.base.hasSpeed() == t.other.hasSpeed() {
		return
	}
	expect := expectedSlopes(t.traits)
	stolen := stats.Mean(partOfSpeed(stolenPart).Each(slices.Concat(t.base, t.other).samples()))
	mostLost := stolen * (expect.Usual[stolenPart] + expect.Doubt[stolenPart])
	if math.Abs(t.Mean) < (a.swing(side, expect.Usual)+mostLost)*t.shareOnCPU() {
		t.bar("the machine's own speed was seen to wander by more than this", stats.Better, stats.Worse)
	}
}

// adjust has a verdict rest on the change at equal machine speed, where it can.
func (a *analyzer) adjust(t *trial, side int) {
	if t.fleet {
		return // its hosts' speeds are part of their spread
	}
	machine := a.machines[side]
	if machine.any() {
		t.bar("the machine itself changed, so it may not be the same", stats.Same)
	}
	if !t.adjustable() {
		if len(machine.facts) == 0 {
			t.doubtTimeOnCPU()
			a.barWithinSwing(t, side)
		}
		return
	}
	measured := t.Test
	slopes := t.fitSlopes(slices.Concat(t.base, t.other))
	apart := t.other.meanSpeed().Less(t.base.meanSpeed())
	t.Test = a.testAdjusted(t.comparison, slopes, apart)
	t.doubtSteal(slopes, apart, machine)
	t.barSameForSteal(slopes, apart)
	t.cell.Adjusted = estimateOf(t.Test)
	t.cell.RestsOn = report.Adjusted
	if !machine.any() {
		return
	}
	// Another CPU or governor is part of the change, so what it is shown to do counts.
	if len(machine.facts) > 0 && measured.Settled(t.margin, a.families.Size(t.Own)) {
		t.Test = measured
		t.cell.RestsOn = report.AsMeasured
		delete(t.barred, stats.Same)
		return
	}
	t.barUnlessMeasuredToo(measured.Mean)
}

// barUnlessMeasuredToo allows only the verdict that the log ratio as measured points to.
func (t *trial) barUnlessMeasuredToo(measured float64) {
	const reason = "the machine itself changed, and as measured this did not move that way"
	cost, margin := t.costSign()*measured, math.Log1p(t.margin)
	if cost <= margin {
		t.bar(reason, stats.Worse)
	}
	if cost >= -margin {
		t.bar(reason, stats.Better)
	}
}
