package analysis

import (
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// These come from calibration, as the benchmarks' own drifts do. See docs/accuracy.md.
const (
	// bootLuck is what a boot adds to the drift that is left at equal machine speed.
	bootLuck = 0.02
	// adjustedTrust is how many recordings the calibrated drift is worth beside a side's own.
	adjustedTrust = 8
	// idleLoad is as much as the kernel's own threads and rough counting can seem to take.
	idleLoad = 0.05
	// leastDrift is for a command whose rounds are all alike because it only sleeps.
	leastDrift = 0.004
)

func expectedSlopes(t bench.Traits) stats.Expected {
	// Tasks that wait for each other can lose several times what is stolen from one.
	stolenDoubt := 0.15 + t.Drift.Slopes[stolenPart]/2
	expect := stats.Expected{
		Usual:     t.Drift.Slopes,
		Doubt:     stats.Covariates{0.3, 0.2, 0.25, 0.25, stolenDoubt},
		Steeper:   stats.Covariates{memoryPart: t.Drift.Cache},
		SlowDoubt: stats.Covariates{0.15, 0.04, 0.07, t.Drift.Cache, stolenDoubt / 2},
	}
	if t.IsWorkload() {
		// The routines run only around it, and miss a sibling thread that comes and goes meanwhile.
		expect.SlowDoubt[branchPart] = 0.15
	}
	return expect
}

// sprawl is how far a command's rounds show it to lean on shared caches and the
// kernel, as bench.ProgramDrift takes it. It is 1 where they do not say.
func (s series) sprawl() float64 {
	// Any one of these makes a command wholly sprawling.
	const (
		faultsPerSecond = 20_000
		systemShare     = 0.3
		peakMemory      = 32 << 20
	)
	var faults, system, cpu, peak float64
	for _, sample := range s.samples() {
		rss, known := sample.Values.Get(bench.RSS.Name)
		if !known || sample.Counters == nil {
			return 1
		}
		faults += float64(sample.Counters.MinorFaults)
		system += sample.Counters.Sys
		cpu += sample.Counters.User + sample.Counters.Sys
		peak = max(peak, rss)
	}
	if cpu == 0 {
		return 1
	}
	return max(faults/cpu/faultsPerSecond, system/cpu/systemShare, peak/peakMemory)
}

// testMeasured estimates the change in a figure, as measured.
func (a *analyzer) testMeasured(c comparison, read record.Reading) stats.Test {
	t := c.test(read, func(s series) stats.Allowance { return stats.Allowance{Lasting: a.measuredDrift(c, s)} })
	t.Estimate = t.Widened(c.loadDoubt())
	return t
}

// measuredDrift is how far a side's value may have drifted.
func (a *analyzer) measuredDrift(c comparison, s series) float64 {
	usual := c.traits.Drift.Measured
	switch {
	case bench.IsSize(c.metric):
		return 0
	case a.drift != nil:
		return *a.drift
	case c.fleet:
		return c.sharedDrift(s, usual)
	case s.spec().Version > 0 && s.cores() > 0 && c.mostlyWaits(s):
		// Only its time on a CPU follows the machine. What it waits for shows in its rounds' spread.
		spread := stats.Geometric.Spread(c.measured().Each(s.samples()))
		return min(max(usual*s.cores(), 2*spread, leastDrift), usual)
	}
	return usual
}

// testAdjusted estimates the change at equal machine speed. apart is how far the sides' speeds are.
func (a *analyzer) testAdjusted(c comparison, slopes stats.Slopes, apart stats.Covariates) stats.Test {
	t := c.test(c.atEqualSpeed(slopes), func(series) stats.Allowance { return a.adjustedDrift(c) })
	t.Estimate = t.Widened(math.Hypot(slopes.Error(apart), c.loadDoubt()))
	return t
}

// adjustedDrift is how far a side's value may have drifted at equal machine speed.
func (a *analyzer) adjustedDrift(c comparison) stats.Allowance {
	if a.drift != nil {
		return stats.Allowance{Lasting: *a.drift, Spells: true}
	}
	allow := stats.Allowance{Sitting: c.traits.Drift.Adjusted, Trust: adjustedTrust, Spells: true}
	if c.rebooted || !c.shareOneBoot() {
		allow.Boot = bootLuck
	}
	return allow
}

func (c comparison) shareOneBoot() bool {
	boot := c.base[0].boot()
	return boot != "" && !slices.ContainsFunc(slices.Concat(c.base, c.other), func(r *run) bool {
		return r.member.Boots || r.boot() != boot
	})
}

// load is the share of the side's CPUs' time that other processes took during some samples.
func load(samples []*record.Sample) float64 {
	var taken, elapsed float64
	for _, s := range samples {
		taken += s.Machine.Load * s.Cost
		elapsed += s.Cost
	}
	if elapsed == 0 {
		return 0
	}
	return taken / elapsed
}

// loadDoubt is the error that other work may have caused. The reference routines
// are too short to wait for a CPU, so they do not show it.
func (c comparison) loadDoubt() float64 {
	if c.paired || bench.IsSize(c.metric) {
		return 0
	}
	apart := math.Abs(load(c.other.samples()) - load(c.base.samples()))
	// Work that hardly needs a CPU hardly misses one. From a quarter of a CPU up, all of it counts.
	return c.traits.Drift.Load * max(apart-idleLoad, 0) * min(4*c.shareOnCPU(), 1)
}

// detectable is the smallest change that a later comparison with a run like this one would prove.
func (a *analyzer) detectable(c comparison) *float64 {
	c.paired = false
	if hasZero(c.base.samples(), c.metric.Name) || c.fleet || c.rounds() < stats.MinRounds {
		return nil
	}
	t := a.testMeasured(c, c.measured())
	if c.adjustable() {
		c.rebooted = true
		t = a.testAdjusted(c, c.fitSlopes(c.base), a.usualMove(c.base))
	}
	return new(share(t.Detectable(c.margin, a.families.Size(t.Own))))
}

// usualMove is how far a later recording's speed is likely to be from this one's.
func (a *analyzer) usualMove(s series) (move stats.Covariates) {
	for i := range move {
		move[i] = stats.Geometric.Spread(partOfSpeed(i).Each(s.samples())) / 2
	}
	return move
}
