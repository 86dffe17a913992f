package sampler

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/record"
)

// An eventLog holds the events of all rings. They are in order only within each CPU.
type eventLog struct {
	samples []sample
	forks   []fork
	// dropped counts the events for which a ring had no room, and the times that the kernel held a clock back.
	dropped int
	// weight is how many periods the next sample stands for.
	weight int64
	// chains makes equal call chains share their memory.
	chains  map[string]string
	returns returnFinder
}

func newEventLog() eventLog { return eventLog{weight: 1, chains: map[string]string{}} }

type sample struct {
	time   int64
	pid    uint32
	weight int64
	// chain is the kernel's call chain as it came, innermost first. It is empty in user space.
	chain    string
	isReturn bool
}

// A fork made a process, not a thread.
type fork struct {
	time          int64
	child, parent uint32
}

// A cursor reads an event's fields. Past the end they are zero.
type cursor []byte

func (c *cursor) bytes(n uint64) []byte {
	n = min(n, uint64(len(*c)))
	taken := (*c)[:n]
	*c = (*c)[n:]
	return taken
}

func (c *cursor) word() uint64 {
	var word [8]byte
	copy(word[:], c.bytes(8))
	return binary.LittleEndian.Uint64(word[:])
}

// read adds events, in the layout that perf_event_open(2) gives for openRing's settings.
func (l *eventLog) read(events cursor) {
	const headerSize = 8
	for len(events) >= headerSize {
		header := events.word()
		body := cursor(events.bytes(max(header>>48, headerSize) - headerSize))
		switch uint32(header) {
		case unix.PERF_RECORD_SAMPLE:
			l.readSample(body)
		case unix.PERF_RECORD_FORK:
			pids, _, time := body.word(), body.word(), body.word()
			if child, parent := uint32(pids), uint32(pids>>32); child != parent {
				l.forks = append(l.forks, fork{int64(time), child, parent})
			}
		case unix.PERF_RECORD_LOST:
			_, count := body.word(), body.word()
			l.dropped += int(min(count, math.MaxInt32))
		case unix.PERF_RECORD_THROTTLE:
			l.dropped++
		}
	}
}

func (l *eventLog) readSample(body cursor) {
	s := sample{pid: uint32(body.word()), time: int64(body.word()), weight: l.weight}
	if s.pid == 0 {
		return // it is idle, or outside this PID namespace
	}
	chain := body.bytes(8 * body.word())
	if len(chain) > 0 {
		var known bool
		if s.chain, known = l.chains[string(chain)]; !known {
			s.chain = string(chain)
			l.chains[s.chain] = s.chain
		}
	} else if body.word() == unix.PERF_SAMPLE_REGS_ABI_64 {
		var registers []uint64
		for len(body) > 0 {
			registers = append(registers, body.word())
		}
		s.isReturn = l.returns.isReturn(s.pid, registers)
	}
	l.samples = append(l.samples, s)
}

// stacksOf names the samples of a worker's descendants that fall in its timed spans, and counts them.
func (l *eventLog) stacksOf(worker int, timed measure.Timed, symbols Symbols) (stacks record.Stacks, samples int) {
	slices.SortFunc(l.samples, func(x, y sample) int { return cmp.Compare(x.time, y.time) })
	slices.SortFunc(l.forks, func(x, y fork) int { return cmp.Compare(x.time, y.time) })
	stacks = record.Stacks{}
	named := map[string]string{}
	ours := map[uint32]bool{uint32(worker): true}
	forks, spans := l.forks, timed.Spans
	for _, s := range l.samples {
		// Going by time gives a reused process ID to its owner of the moment.
		for ; len(forks) > 0 && forks[0].time <= s.time; forks = forks[1:] {
			ours[forks[0].child] = ours[forks[0].parent] || forks[0].child == uint32(worker)
		}
		for len(spans) > 0 && spans[0].End <= s.time {
			spans = spans[1:]
		}
		if len(spans) == 0 || s.time < spans[0].Start || !ours[s.pid] || s.pid == uint32(worker) && !timed.InWorker {
			continue
		}
		stack := record.ReturnFrame
		if !s.isReturn {
			if named[s.chain] == "" {
				named[s.chain] = nameChain(cursor(s.chain), symbols)
			}
			stack = named[s.chain]
		}
		stacks[stack] += s.weight
		samples++
	}
	return stacks, samples
}

// firstMarker is the lowest of the values in a chain that say whose addresses follow.
const firstMarker = math.MaxUint64 + unix.PERF_CONTEXT_MAX + 1

func nameChain(chain cursor, symbols Symbols) string {
	var names []string
	for len(chain) > 0 {
		address := chain.word()
		if address >= firstMarker {
			continue
		}
		if len(names) > 0 {
			address-- // a return address can lie just past the end of its function
		}
		names = append(names, symbols.name(address))
	}
	slices.Reverse(names)
	return cmp.Or(strings.Join(names, ";"), record.UserFrame)
}
