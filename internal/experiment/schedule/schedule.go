// Package schedule decides what to measure next from the record so far. It does
// no I/O and reads no clock, so a resumed run goes on as the first would have,
// and simulations drive the very code that real runs do.
package schedule

import (
	"hash/fnv"
	"math/rand/v2"
	"time"

	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

// A Scheduler is called with the same, growing recording until it is done.
type Scheduler interface {
	Next(*record.Recording) Step
}

// A Step is events to record and then, if set, a visit to make.
type Step struct {
	Events []record.Event
	Visit  *Visit
	// Done says that nothing follows the events.
	Done bool
	// Left is at most about how long the rest will take; 0 if not yet known.
	Left time.Duration
}

// A Visit asks for one sample of each benchmark, in order, on one side.
type Visit struct {
	Side    plan.Side
	Round   int
	Benches []string // record.Bench IDs
	// Profiles lists the benchmarks to profile after those.
	Profiles []string
	// Then lists the other sides' visits that the round still lacks, in order. A
	// visitor may make them along with this one. Their own Then is empty.
	Then []Visit
	// Alone says that the side is brought up for this visit and put away after it.
	Alone bool
	// Expendable lets the run go on if the side cannot be reached, with a
	// Final fault in the record.
	Expendable bool
}

// Together returns the first of a round's visits, with the others as its Then.
func Together(visits []Visit) *Visit {
	first := visits[0]
	first.Then = visits[1:]
	return &first
}

// Order returns the sequence in which n sides take a round. Each n rounds are
// the rows of a shuffled Latin square, so every side has every place once.
// Streams of different names are independent.
func Order(seed uint64, stream string, round, n int) []int {
	block, row := (round+n-1)/n, (round+n-1)%n
	random := Random(seed, stream, block)
	sides, shift := random.Perm(n), random.Perm(n)[row]
	return append(sides[shift:], sides[:shift]...)
}

// Random returns the generator for one draw of a named stream.
func Random(seed uint64, stream string, draw int) *rand.Rand {
	h := fnv.New64a()
	h.Write([]byte(stream))
	// Seeds that differ in a bit or two give PCG correlated first outputs.
	return rand.New(rand.NewPCG(mix(seed), mix(h.Sum64()+uint64(draw))))
}

// mix is a 64-bit finaliser: every input bit moves about half the output bits.
func mix(x uint64) uint64 {
	for range 2 {
		x = (x ^ x>>32) * 0xd6e8feb86659fd93
	}
	return x ^ x>>32
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// Public removes what is private from targets and text, for the schedulers that record them.
type Public struct {
	Target func(plan.Target) string
	Text   func(string) string
}
