package analysis

import (
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

// A comparison is one side against the baseline, in one metric of one benchmark.
type comparison struct {
	base, other series
	metric      record.Metric
	traits      bench.Traits
	average     stats.Average
	// paired says that the sides took turns.
	paired bool
	// fleet says that the host is the unit, and not the round.
	fleet  bool
	margin float64
	// rebooted says that other stands for a run on a later boot.
	rebooted bool
}

func (a *analyzer) newComparison(g group, side int, m record.Metric) comparison {
	spec := g[0].spec()
	c := comparison{
		base: g[0], other: g[side], metric: m,
		traits: bench.TraitsOf(spec), average: bench.AverageOf(spec, m),
		paired: a.pairedWithBaseline(side), margin: bench.MarginOf(spec, a.margins, a.Margin),
	}
	c.fleet = c.isFleet()
	if spec.IsCommand() && !c.paired {
		c.traits.Drift = bench.ProgramDrift(max(c.base.sprawl(), c.other.sprawl()))
	}
	return c
}

func (c comparison) measured() record.Reading { return record.LogOf(c.metric.Name) }

// costSign turns the log of the metric into that of a cost.
func (c comparison) costSign() float64 {
	if c.metric.Better == record.Higher {
		return -1
	}
	return 1
}

// rounds counts hosts or pairs, or else the independent values of the side that has fewer.
func (c comparison) rounds() int {
	if c.fleet {
		base, other, _ := c.hostsCompared(c.measured())
		return min(len(base), len(other))
	}
	if c.paired {
		base, _ := c.pairedLogs(c.measured())
		return len(base)
	}
	count := func(s series) int {
		if sittings := s.sittings(c.measured()); len(sittings) >= stats.MinRounds {
			return len(sittings)
		}
		return len(c.measured().Each(s.samples()))
	}
	return min(count(c.base), count(c.other))
}

func (c comparison) pairedLogs(read record.Reading) (base, other []float64) {
	for _, b := range c.base {
		if i := slices.IndexFunc(c.other, func(r *run) bool { return r.rec == b.rec && len(r.good) > 0 }); i >= 0 {
			x, y := read.Paired(b.good, c.other[i].good)
			base = append(base, x...)
			other = append(other, y...)
		}
	}
	return base, other
}

// test estimates the change in a figure. It needs stats.MinRounds rounds. allow
// gives a side's allowance for what it did not repeat, where the sides are not paired.
func (c comparison) test(read record.Reading, allow func(series) stats.Allowance) stats.Test {
	t := stats.Test{
		Alpha:          stats.Alpha,
		Own:            c.base.spec().IsCommand(),
		HigherIsBetter: c.metric.Better == record.Higher,
		Margin:         c.margin,
	}
	switch {
	case c.fleet:
		t.Estimate = c.overHosts(read)
		if !c.paired {
			t.Estimate = t.Widened(math.Hypot(allow(c.base).Lasting, allow(c.other).Lasting))
		}
	case c.paired:
		t.Estimate = c.average.Paired(c.pairedLogs(read))
		for _, r := range c.base {
			t.Alpha = min(t.Alpha, r.level)
		}
	default:
		base := c.average.Level(c.base.sittings(read), allow(c.base))
		t.Estimate = c.average.Level(c.other.sittings(read), allow(c.other)).Over(base)
	}
	t.Estimate = t.Rounded(c.resolution(c.base), c.resolution(c.other))
	return t
}

// sittings has an entry for each recording that has the figure.
func (s series) sittings(read record.Reading) (sittings []stats.Sitting) {
	for _, r := range s {
		if logs := read.Each(r.good); len(logs) > 0 {
			sittings = append(sittings, stats.Sitting{Logs: logs, Boot: r.boot(), FreshBoots: r.member.Boots})
		}
	}
	return sittings
}

func (r *run) boot() string { return r.rec.Facts[r.side][facts.BootID] }

// resolution is the coarsest printed step of a side's values, relative to their average.
func (c comparison) resolution(s series) float64 {
	coarsest := 0.0
	for _, sample := range s.samples() {
		step, _ := sample.Resolution.Get(c.metric.Name)
		coarsest = max(coarsest, step)
	}
	if coarsest == 0 {
		return 0
	}
	return coarsest / math.Exp(c.average.Of(c.measured().Each(s.samples())))
}

// estimateOf gives a test's change and interval as shares.
func estimateOf(t stats.Test) *report.Estimate {
	low, high := t.Interval(t.Alpha)
	return &report.Estimate{Change: share(t.Mean), Low: share(low), High: share(high)}
}

// share turns a log ratio into a relative change that JSON can hold, however absurd.
func share(logRatio float64) float64 { return min(math.Expm1(logRatio), math.MaxFloat64) }
