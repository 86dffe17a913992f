package native

import (
	"time"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

// A timing is the outcome of a sample's timed region.
type timing struct {
	// opSeconds is what one operation took, as one task sees it.
	opSeconds float64
	// tasks is how many did operations side by side.
	tasks    int
	counters record.Counters
	timed    measure.Timed
}

// latencyResult gives each task's latency, and the rate of all together.
func (t timing) latencyResult() measure.Result {
	rate := float64(t.tasks) / t.opSeconds
	values := record.Values{bench.Latency.Is(t.opSeconds), bench.Rate.Is(rate)}
	return measure.Result{Values: values, Counters: t.counters, Timed: t.timed}
}

// bandwidthResult gives the bandwidth of all tasks together.
func (t timing) bandwidthResult(bytesPerOp int) measure.Result {
	t.timed.Bytes = float64(t.tasks * bytesPerOp)
	bandwidth := t.timed.Bytes / t.opSeconds
	return measure.Result{Values: record.Values{bench.Bandwidth.Is(bandwidth)}, Counters: t.counters, Timed: t.timed}
}

// pairWarmUpTime is how long an unpinned pair runs untimed. A scheduler may move
// the tasks once it has seen their load.
const pairWarmUpTime = 100 * time.Millisecond

// measure starts the tasks, warms them up, and times them for the job's slice,
// or for the job's loops.
func (g *taskGroup) measure(trim trimming) (timing, error) {
	if err := g.startTasks(); err != nil {
		return timing{}, err
	}
	tasks := len(g.timedLogs())
	switch {
	case tasks > 1:
		trim = trimNothing // tasks drift apart, so only the whole span says what they did together
	case g.unpinnedPair:
		trim = trimExtremes
	}
	// No side's set-up or clean-up may come between the timed parts of a round.
	g.job.EndTurn()
	defer g.job.EndTurn()
	if g.unpinnedPair {
		if _, err := timeSlice(g.runPass, trimNothing, pairWarmUpTime); err != nil {
			return timing{}, err
		}
		g.job.EndTurn()
	}

	b, _ := bench.Of(g.job.Spec)
	loops := int64(g.job.Spec.Count("loops"))
	var t timing
	var err error
	switch {
	case loops > 0:
		t, err = timeLoops(g.runPass, loops)
	case b.Turns > 0 && tasks == 1:
		t, err = timeInTurns(g.runPassWithLeadIn, trim, g.job.Slice, b.Turns, g.job.EndTurn)
	default:
		t, err = timeSlice(g.runPass, trim, g.job.Slice)
	}
	t.tasks = tasks
	return t, err
}

// measurePasses times some passes of started tasks, each with one batch of ops
// operations, and gives their trimmed mean. afterPass may be nil.
func (g *taskGroup) measurePasses(passes int, ops int64, afterPass func() error) (timing, error) {
	var timed timedBatches
	for range passes {
		p, err := g.runPass(1, ops)
		if err != nil {
			return timing{}, err
		}
		if afterPass != nil {
			if err := afterPass(); err != nil {
				return timing{}, err
			}
		}
		timed.add(p, ops)
	}
	t := timed.mean(trimEighths)
	t.tasks = len(g.timedLogs())
	return t, nil
}
