package native

import (
	"time"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// A trimming says which batches are left out of a sample's mean.
type trimming int

const (
	// trimEighths leaves out the slowest and the fastest eighth, so that a
	// preemption does not spoil the sample. It suits operations that all cost about
	// the same. A median would jump where the machine has two speeds.
	trimEighths trimming = iota
	// trimExtremes leaves out only the slowest batch and the fastest, so that one
	// pause of a virtual machine does not spoil the sample. It suits unpinned pairs,
	// whose changing place among the CPUs is part of their cost.
	trimExtremes
	// trimNothing suits operations whose rare slow cases are part of their cost.
	trimNothing
)

// timedBatches collects the batches that count towards a sample.
type timedBatches struct {
	// opSeconds holds the time of one operation in each batch.
	opSeconds []float64
	// total, ops and counters are sums over all batches.
	total    time.Duration
	ops      int64
	counters record.Counters
	spans    []measure.Span
}

func (b *timedBatches) add(p pass, opsPerBatch int64) {
	for _, took := range p.batches {
		b.opSeconds = append(b.opSeconds, took.Seconds()/float64(opsPerBatch))
		b.total += took
		b.ops += opsPerBatch
	}
	b.counters.Add(p.counters)
	b.spans = append(b.spans, p.span)
}

func (b *timedBatches) count() int { return len(b.opSeconds) }

func (b *timedBatches) mean(trim trimming) timing {
	result := timing{counters: b.counters, timed: measure.Timed{Spans: b.spans}}
	switch trim {
	case trimEighths:
		result.opSeconds = stats.TrimmedMean(b.opSeconds)
	case trimExtremes:
		result.opSeconds = stats.MeanWithout(1, b.opSeconds)
	case trimNothing:
		result.opSeconds = b.total.Seconds() / float64(b.ops)
	}
	return result
}
