package native

import (
	"errors"
	"math"
	"time"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/stats"
)

// How a sample spends its slice. The slices themselves are in the catalogue.
const (
	// batchTime is the least that a batch aims to last. The warm-up takes about as long.
	batchTime = time.Millisecond
	// clockCostsPerBatch lengthens batches where the clock is slow: one lasts as
	// long as this many readings of it.
	clockCostsPerBatch = 500
	// minBatches is the fewest that a trimmed mean is taken of, however slow one operation is.
	minBatches = 3
	// maxGrowth bounds how many times more operations a batch has than the one before.
	maxGrowth = 200
	// maxShortPasses bounds how many passes may turn out too short to use.
	maxShortPasses = 16
	// passTime is the most that one pass aims to last. It bounds how far a
	// sample overruns when operations turn slower than they were.
	passTime = 25 * time.Millisecond
)

var errClock = errors.New("self-check failed: more operations took no more time; the clock may be broken")

// A passRunner runs some batches of operations, as taskGroup.runPass does.
type passRunner func(batches int, ops int64) (pass, error)

// timeLoops warms up, and then times exactly that many operations in one batch.
func timeLoops(run passRunner, loops int64) (timing, error) {
	if _, _, err := warmUp(run); err != nil {
		return timing{}, err
	}
	p, err := run(1, loops)
	if err != nil {
		return timing{}, err
	}
	opSeconds := p.batches[0].Seconds() / float64(loops)
	return timing{opSeconds: opSeconds, counters: p.counters, timed: measure.During(p.span)}, nil
}

// timeSlice warms up, and then runs passes until most of the slice is spent. One
// is enough unless the slice is long, or a stall misled the warm-up.
func timeSlice(run passRunner, trim trimming, slice time.Duration) (timing, error) {
	opSeconds, clockCost, err := warmUp(run)
	if err != nil {
		return timing{}, err
	}
	slice = max(slice, batchTime)
	var timed timedBatches
	shortPasses := 0
	for timed.total < slice*3/4 {
		batches, ops := planPass(min(slice-timed.total, passTime), trim, opSeconds, clockCost)
		p, err := run(batches, ops)
		if err != nil {
			return timing{}, err
		}
		typicalBatch := stats.TrimmedMean(p.batches)
		opSeconds = max(typicalBatch, batchTime/maxGrowth).Seconds() / float64(ops)
		if typicalBatch >= batchTime/4 { // a shorter one is mostly the clock's own cost
			timed.add(p, ops)
			continue
		}
		shortPasses++
		if shortPasses > maxShortPasses {
			return timing{}, errClock
		}
	}
	return timed.mean(trim), nil
}

// warmUp runs ever more operations until they last most of a batchTime. It
// returns the seconds that one took, and the cost of reading the clock.
func warmUp(run passRunner) (opSeconds float64, clockCost time.Duration, err error) {
	const maxOps = 1e12
	clockCost = math.MaxInt64
	for ops := 1.0; ops < maxOps; {
		p, err := run(1, int64(ops))
		if err != nil {
			return 0, 0, err
		}
		clockCost = min(clockCost, p.clockCost)
		took := p.batches[0]
		if took >= batchTime/2 {
			return took.Seconds() / ops, clockCost, nil
		}
		growth := min(maxGrowth, batchTime.Seconds()/took.Seconds())
		ops = math.Ceil(ops * growth)
	}
	return 0, 0, errClock
}

// planPass sizes a pass so that it lasts about d.
func planPass(d time.Duration, trim trimming, opSeconds float64, clockCost time.Duration) (batches int, ops int64) {
	// A clock that did not move between two readings is too coarse for short batches.
	if trim == trimNothing || clockCost == 0 {
		return 1, opsIn(max(d, batchTime), opSeconds)
	}
	ops = opsIn(shortestBatch(d, clockCost), opSeconds)
	batches = int(math.Round(d.Seconds() / (float64(ops) * opSeconds)))
	return min(max(batches, minBatches), maxBatches), ops
}

// shortestBatch is long enough for reading the clock to cost little of it.
func shortestBatch(slice, clockCost time.Duration) time.Duration {
	return max(batchTime, min(clockCostsPerBatch*clockCost, slice/minBatches))
}

// opsIn is how many operations fill d.
func opsIn(d time.Duration, opSeconds float64) int64 {
	return int64(math.Ceil(d.Seconds() / opSeconds))
}
