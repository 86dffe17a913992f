package reference

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/osdelta/osdelta/internal/agent/raw"
	"github.com/osdelta/osdelta/internal/record"
)

// These must never change: records compare the routines' times across releases.
const (
	// A probe first sleeps, and then runs untimed for about half a millisecond. By then
	// the worker's threads are asleep, and no longer take a share of its core.
	handOverTime = 50 * time.Microsecond
	leadInSteps  = 250_000

	mostRepeats = 6
)

// A probe is a process that runs the routines when it is asked. It has no Go
// runtime, whose threads would be at work beside them.
type probe struct {
	*raw.Group
	// asked counts up. Each rise has the probe move to cpu, and time that many repeats.
	asked, repeats raw.Cell
	cpu            *unix.CPUSet
	// moved is the result of its call to sched_setaffinity.
	moved  raw.Cell
	clocks *[mostRepeats]clockReadings
}

// clockReadings are taken around the routines of one repeat. The first two have
// nothing between them, and so show what a reading costs.
type clockReadings struct {
	spare, start, afterClock, afterCore, afterBranch, afterEvict, afterMemory unix.Timespec
}

func startProbe() (*probe, error) {
	g, err := raw.NewGroup()
	if err != nil {
		return nil, err
	}
	p := &probe{Group: g, asked: g.Cell(0), repeats: g.Cell(0), moved: g.Cell(0)}
	g.Process(p.write)
	if err := g.Start(); err != nil {
		g.Close()
		return nil, err
	}
	g.Withhold()
	return p, nil
}

func (p *probe) write(program *raw.Program) {
	var cpu, clocks raw.Int
	p.cpu, cpu = raw.New(p.Group, unix.CPUSet{})
	p.clocks, clocks = raw.New(p.Group, [mostRepeats]clockReadings{})
	_, handOver := raw.New(p.Group, unix.NsecToTimespec(handOverTime.Nanoseconds()))
	chain := newChain(p.Group)
	answered, cursor := p.Cell(0), p.Cell(0)
	readClock := func() {
		program.Call("clock_gettime", unix.SYS_CLOCK_GETTIME, raw.Int(unix.CLOCK_MONOTONIC), cursor)
		program.Add(cursor, raw.Int(unsafe.Sizeof(unix.Timespec{})))
	}
	timed := func(routine raw.Routine, args ...raw.Arg) {
		program.Run("reference", routine, args...)
		readClock()
	}
	program.Forever(func() {
		program.SleepWhile(p.asked, answered, raw.AllProcesses)
		program.Add(answered, raw.Int(1))
		program.Call("sched_setaffinity", unix.SYS_SCHED_SETAFFINITY,
			raw.Int(0), raw.Int(unsafe.Sizeof(unix.CPUSet{})), cpu).Unchecked().Into(p.moved)
		program.Call("nanosleep", unix.SYS_NANOSLEEP, handOver)
		program.Run("lead-in", raw.ReferenceMemory, raw.Int(linkCount), chain)
		program.Run("lead-in", raw.ReferenceClock, raw.Int(leadInSteps))
		program.Assign(cursor, clocks)
		program.Repeat(p.repeats, func() {
			readClock()
			readClock()
			timed(raw.ReferenceClock, raw.Int(clockSteps))
			timed(raw.ReferenceCore, raw.Int(coreSteps))
			timed(raw.ReferenceBranch, raw.Int(branchSteps))
			timed(raw.ReferenceEvict, raw.Int(linkCount), chain, raw.Int(linkSize))
			timed(raw.ReferenceMemory, raw.Int(linkCount), chain)
		})
		program.Report()
	})
}

// newChain links places in one cycle, in an order that prefetchers cannot follow.
// It returns the address of the first.
func newChain(g *raw.Group) raw.Int {
	memory := g.Shared(linkCount * linkSize)
	for i := range linkCount {
		memory.Cell(i * linkSize).Set(int64(memory.Addr()) + int64(nextLink(i)*linkSize))
	}
	return memory.Addr()
}

// time runs the routines on a CPU. It gives no timings if the probe may not go there.
func (p *probe) time(cpu, repeats int) (timings []record.Machine, err error) {
	p.cpu.Zero()
	p.cpu.Set(cpu)
	p.repeats.Set(int64(repeats))
	p.asked.Set(p.asked.Get() + 1)
	if err := p.asked.WakeAll(); err != nil {
		return nil, err
	}
	if err := p.Await(1); err != nil || p.moved.Get() != 0 {
		return nil, err
	}
	for _, readings := range p.clocks[:repeats] {
		timings = append(timings, readings.perStep())
	}
	return timings, nil
}

// perStep leaves out the cost of reading the clock, which differs between kernels.
func (c clockReadings) perStep() record.Machine {
	clockCost := c.start.Nano() - c.spare.Nano()
	seconds := func(from, to unix.Timespec, steps float64) float64 {
		return time.Duration(to.Nano()-from.Nano()-clockCost).Seconds() / steps
	}
	return record.Machine{
		Clock:  seconds(c.start, c.afterClock, clockSteps),
		Core:   seconds(c.afterClock, c.afterCore, coreSteps),
		Branch: seconds(c.afterCore, c.afterBranch, branchSteps),
		Memory: seconds(c.afterEvict, c.afterMemory, linkCount),
	}
}
