package advice

import (
	"maps"
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// A quantity is something that a sample may have, besides its metrics.
type quantity func(*record.Sample) (float64, bool)

func sumOf(metrics ...string) quantity {
	return func(s *record.Sample) (total float64, ok bool) {
		for _, metric := range metrics {
			v, ok := s.Values.Get(metric)
			if !ok {
				return 0, false
			}
			total += v
		}
		return total, true
	}
}

func (q quantity) each(samples []*record.Sample) (values []float64) {
	for _, s := range samples {
		if v, ok := q(s); ok {
			values = append(values, v)
		}
	}
	return values
}

// A noiseTest asks whether a quantity differs between a finding's sides.
type noiseTest struct {
	finding
	interleaved bool
	// drift is how far the quantity drifts between recordings, and shift is the
	// log ratio that the machine's speed explains. Neither counts for sides that took turns.
	drift, shift float64
	// offset keeps zeros in reach of the logarithm.
	offset float64
}

// chance is the p-value of no difference, or 1 with too few rounds.
func (t noiseTest) chance(q quantity) float64 {
	read := record.Reading(func(s *record.Sample) (float64, bool) {
		v, ok := q(s)
		return math.Log(v + t.offset), ok && v >= 0
	})
	base, other := read.Each(t.base.Samples), read.Each(t.cell.Samples)
	fleet := t.base.Hosts+t.cell.Hosts > 0
	if fleet {
		base, other = byHost(read, t.base.Samples), byHost(read, t.cell.Samples)
	}
	if min(len(base), len(other)) < stats.MinRounds {
		return 1
	}
	if !t.interleaved {
		e := stats.Unpaired(base, other, t.drift)
		e.Mean -= t.shift
		return e.P()
	}
	sameRound := func(a, b *record.Sample) bool { return a.Round == b.Round }
	complete := len(base) == len(t.base.Samples) && len(other) == len(base)
	if complete && !fleet && slices.EqualFunc(t.base.Samples, t.cell.Samples, sameRound) {
		return stats.Geometric.Paired(base, other).P()
	}
	return stats.Unpaired(base, other, 0).P()
}

// byHost returns the mean of each host's logs.
func byHost(read record.Reading, samples []*record.Sample) (means []float64) {
	hosts := map[string][]*record.Sample{}
	for _, s := range samples {
		hosts[s.Side] = append(hosts[s.Side], s)
	}
	for _, name := range slices.Sorted(maps.Keys(hosts)) {
		if logs := read.Each(hosts[name]); len(logs) > 0 {
			means = append(means, stats.Mean(logs))
		}
	}
	return means
}
