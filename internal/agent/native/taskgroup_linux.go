package native

import (
	"math"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/agent/raw"
	"github.com/osdelta/osdelta/internal/record"
)

// A taskGroup holds the tasks of one sample. They work in passes, and read the
// clock themselves. The worker sleeps meanwhile.
type taskGroup struct {
	*raw.Group
	job measure.Job
	// logs has an entry for each task.
	logs []*taskLog

	// phase counts up. Each rise lets all tasks run until they next report.
	phase raw.Cell
	// The next pass has this many batches, of batchOps operations each.
	batches, batchOps raw.Cell
	// leadInOps is how many untimed operations start the next pass. It may be 0.
	leadInOps raw.Cell

	// stages is how many stages of set-up each task has.
	stages int
	// hasBefore says that the tasks have a before, which is a phase of its own in each pass.
	hasBefore bool
	// unpinnedPair says that the tasks are a pair that the scheduler places.
	unpinnedPair bool
	// pinnedTo lists the CPUs of the tasks that are pinned.
	pinnedTo []int
	// opsDone counts an unpaired task's operations so far, untimed ones included.
	opsDone int64
}

// withTaskGroup makes a Sample function that gives sample an empty group, and
// closes that afterwards.
func withTaskGroup(sample func(*taskGroup) (measure.Result, error)) func(measure.Job) (measure.Result, error) {
	return func(job measure.Job) (measure.Result, error) {
		group, err := raw.NewGroup()
		if err != nil {
			return measure.Result{}, skipIfExhausted(err)
		}
		defer group.Close()
		result, err := sample(&taskGroup{
			Group:     group,
			job:       job,
			phase:     group.Cell(0),
			batches:   group.Cell(0),
			batchOps:  group.Cell(0),
			leadInOps: group.Cell(0),
		})
		if err != nil {
			return measure.Result{}, skipIfExhausted(err)
		}
		return result, nil
	}
}

// addProcesses adds a single-threaded process for each task.
func (g *taskGroup) addProcesses(builders ...taskBuilder) {
	for _, build := range builders {
		g.Process(func(p *raw.Program) { g.writeTask(p, build(p), unix.RUSAGE_SELF, unix.RUSAGE_CHILDREN) })
	}
}

// addThreads adds one process, with a thread for each task.
func (g *taskGroup) addThreads(builders ...taskBuilder) {
	if len(builders) == 1 {
		g.addProcesses(builders...)
		return
	}
	buildMain, others := builders[0], builders[1:]
	g.Process(func(p *raw.Program) {
		for _, build := range others {
			p.Thread(func() { g.writeTask(p, build(p), unix.RUSAGE_THREAD) })
		}
		g.writeTask(p, buildMain(p), unix.RUSAGE_THREAD)
	})
}

// startTasks returns once every task is set up.
func (g *taskGroup) startTasks() error {
	if err := g.Start(); err != nil {
		return err
	}
	if err := g.Await(len(g.logs)); err != nil {
		return err
	}
	for range g.stages {
		g.job.EndTurn()
		if err := g.runPhase(); err != nil {
			return err
		}
	}
	return nil
}

// runPhase wakes the tasks, and waits until each has reported again.
func (g *taskGroup) runPhase() error {
	g.phase.Set(g.phase.Get() + 1)
	if err := g.phase.WakeAll(); err != nil {
		return err
	}
	return g.Await(len(g.logs))
}

// maxBatches bounds one pass.
const maxBatches = 255

// A pass is the outcome of some batches of operations, which the tasks did without a pause.
type pass struct {
	// batches holds how long each took, from the first task's start to the last one's end.
	batches []time.Duration
	// clockCost is how long reading the clock took.
	clockCost time.Duration
	counters  record.Counters
	// span runs from the start of the first batch to the end of the last.
	span measure.Span
}

// runPass has every task do some batches of ops operations.
func (g *taskGroup) runPass(batches int, ops int64) (pass, error) {
	return g.runPassWithLeadIn(0, batches, ops)
}

// runPassWithLeadIn is runPass, with some untimed operations straight before.
func (g *taskGroup) runPassWithLeadIn(leadInOps int64, batches int, ops int64) (pass, error) {
	g.leadInOps.Set(leadInOps)
	g.batches.Set(int64(batches))
	g.batchOps.Set(ops)
	if g.hasBefore {
		if err := g.runPhase(); err != nil {
			return pass{}, err
		}
	}
	if err := g.runPhase(); err != nil {
		return pass{}, err
	}
	g.opsDone += leadInOps + int64(batches)*ops
	p := g.readPass(batches, ops)
	var took time.Duration
	for _, batch := range p.batches {
		took += batch
	}
	g.job.ReadMachine(took, g.pinnedTo...)
	return p, nil
}

// readPass collects the pass that has just ended from the tasks' logs.
func (g *taskGroup) readPass(batches int, ops int64) pass {
	timed := g.timedLogs()
	result := pass{clockCost: timed[0].clockCost()}
	for batch := range batches {
		span := batchSpan(timed, batch)
		result.batches = append(result.batches, time.Duration(span.End-span.Start))
	}
	result.span = measure.Span{Start: batchSpan(timed, 0).Start, End: batchSpan(timed, batches-1).End}
	result.counters.Ops = float64(batches) * float64(ops) * float64(len(timed))
	for _, log := range g.logs {
		for i := range log.usageBefore {
			used := usageBetween(&log.usageBefore[i], &log.usageAfter[i])
			result.counters.Add(measure.Usage(used))
		}
	}
	return result
}

// timedLogs returns the logs of the tasks that are not partners.
func (g *taskGroup) timedLogs() (logs []*taskLog) {
	for _, log := range g.logs {
		if !log.partner {
			logs = append(logs, log)
		}
	}
	return logs
}

func batchSpan(logs []*taskLog, batch int) measure.Span {
	firstStart := int64(math.MaxInt64)
	lastEnd := int64(0)
	for _, log := range logs {
		start, end := log.batchBounds(batch)
		firstStart = min(firstStart, start)
		lastEnd = max(lastEnd, end)
	}
	return measure.Span{Start: firstStart, End: lastEnd}
}

func usageBetween(before, after *syscall.Rusage) *syscall.Rusage {
	return &syscall.Rusage{
		Utime:  syscall.NsecToTimeval(after.Utime.Nano() - before.Utime.Nano()),
		Stime:  syscall.NsecToTimeval(after.Stime.Nano() - before.Stime.Nano()),
		Minflt: after.Minflt - before.Minflt,
		Majflt: after.Majflt - before.Majflt,
		Nvcsw:  after.Nvcsw - before.Nvcsw,
		Nivcsw: after.Nivcsw - before.Nivcsw,
	}
}
