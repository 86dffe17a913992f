package workload

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/agent/raw"
	"github.com/osdelta/osdelta/internal/facts/proc"
)

// A launcher is the process that starts and times a program. It is a raw fork
// and not the worker, for two reasons. Go's threads would be at work in the
// timed region, which shows in a command of a millisecond. And Linux carries
// peak RSS across exec, so a small program would report the worker's.
type launcher struct {
	// start and end are clock readings.
	start, end shared[unix.Timespec]
	// usageAtExec and usageAtEnd are those of the program's process.
	usageAtExec, usageAtEnd shared[syscall.Rusage]
	status                  shared[syscall.WaitStatus]
	// execResult stays 0 unless the exec fails.
	execResult raw.Cell
}

// A shared value is written by raw processes, and read by the worker.
type shared[T any] struct {
	value *T
	addr  raw.Int
}

func newShared[T any](g *raw.Group) shared[T] {
	value, addr := raw.New(g, *new(T))
	return shared[T]{value, addr}
}

// launch runs the program once, from a launcher. meter may be nil.
func (p program) launch(stderr *capture, meter measure.Meter) (timing, error) {
	hasNUL := func(s string) bool { return strings.ContainsRune(s, 0) }
	if slices.ContainsFunc(p.args, hasNUL) || slices.ContainsFunc(p.env, hasNUL) {
		return timing{}, errors.New("a command and its environment cannot hold a NUL character")
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return timing{}, err
	}
	defer null.Close()
	g, err := raw.NewGroup()
	if err != nil {
		return timing{}, err
	}
	defer g.Close()
	if meter != nil {
		g.Meanwhile = meter.Follow
	}
	// Go raises its own limit on open files. An exec, even one that fails, is
	// the only way to get back the limit that programs should inherit.
	_ = syscall.Exec("", nil, nil)

	var l launcher
	g.Process(func(r *raw.Program) {
		dropWorkerMemory(r)
		r.Call("chdir "+p.dir, unix.SYS_CHDIR, r.Text(p.dir))
		for fd, from := range p.files(null, stderr) {
			r.Call("dup3", unix.SYS_DUP3, raw.Int(from), raw.Int(fd))
		}
		l = addTimedRun(r, p)
		r.Report()
	})
	err = g.Start()
	if err == nil {
		err = g.Await(1)
	}
	_, stepFailed := errors.AsType[*raw.StepError](err)
	switch {
	case errors.Is(err, unix.EAGAIN):
		return timing{}, errProcessLimit
	case stepFailed:
		return timing{}, err
	case err != nil:
		return timing{}, errors.New("killed")
	case l.execResult.Get() != 0:
		return timing{}, fmt.Errorf("starting %s: %w", p.args[0], syscall.Errno(-l.execResult.Get()))
	}
	return l.timing(), statusError(*l.status.value)
}

// dropWorkerMemory adds steps that drop the launcher's copy of the worker's
// memory. Without /proc that stays, and launcher.timing then reports no peak RSS
// for a program that is smaller.
func dropWorkerMemory(r *raw.Program) {
	mappings, _ := proc.System().Self().Mappings()
	for _, m := range mappings {
		if m.PrivateData() {
			r.DropPages(raw.Int(m.Start), raw.Int(m.End-m.Start))
		}
	}
	// One page fault can map 2 MiB of this executable, but never beyond the end of a
	// mapping. Giving advice, of any kind, about the code around package raw splits
	// that off as a small mapping of its own.
	const margin = 64 << 10
	rawCode := raw.Int(reflect.ValueOf(raw.NewGroup).Pointer()) &^ (margin - 1)
	r.Call("madvise", unix.SYS_MADVISE, rawCode-margin, raw.Int(4*margin), raw.Int(unix.MADV_RANDOM)).Unchecked()
}

// addTimedRun adds the steps that run the program and wait for it.
func addTimedRun(r *raw.Program, p program) launcher {
	g := r.Group
	l := launcher{
		start:       newShared[unix.Timespec](g),
		end:         newShared[unix.Timespec](g),
		usageAtExec: newShared[syscall.Rusage](g),
		usageAtEnd:  newShared[syscall.Rusage](g),
		status:      newShared[syscall.WaitStatus](g),
		execResult:  g.Cell(0),
	}
	programPID := g.Cell(0)
	reapedPID := g.Cell(0)
	readClock := func(into raw.Int) {
		r.Call("clock_gettime", unix.SYS_CLOCK_GETTIME, raw.Int(unix.CLOCK_MONOTONIC), into)
	}
	reapAny := func() {
		r.Call("wait4", unix.SYS_WAIT4, raw.Int(-1), l.status.addr, raw.Int(0), l.usageAtEnd.addr).Into(reapedPID)
	}

	// An empty command warms the CPU's caches, as the run before does in hyperfine.
	r.Fork(func() { execve(r, []string{shell, "-c", ":"}, nil).Unchecked() })
	reapAny()

	// Like init, the launcher reaps orphans, since a script may be waiting for
	// its daemon to disappear.
	r.Call("prctl", unix.SYS_PRCTL, raw.Int(unix.PR_SET_CHILD_SUBREAPER), raw.Int(1)).Unchecked()
	r.Fork(func() {
		r.Call("getpid", unix.SYS_GETPID).Into(programPID)
		unblockSignals(r)
		r.Call("getrusage", unix.SYS_GETRUSAGE, raw.Int(unix.RUSAGE_SELF), l.usageAtExec.addr)
		readClock(l.start.addr)
		execve(r, p.args, withoutOverridden(p.env)).Unchecked().Into(l.execResult)
	})
	// This reaps until reapedPID equals programPID. Loops can only test for "less",
	// so one goes on while it is lower, and the other while it is higher.
	r.DoWhileLess(programPID, reapedPID, func() { r.DoWhileLess(reapedPID, programPID, reapAny) })
	readClock(l.end.addr)
	return l
}

// unblockSignals adds the step that clears the signal mask, which an exec would keep.
func unblockSignals(r *raw.Program) {
	const maskSize = raw.Int(8)
	emptyMask := r.Cell(0).Addr()
	r.Call("sigprocmask", unix.SYS_RT_SIGPROCMASK, raw.Int(unix.SIG_SETMASK), emptyMask, raw.Int(0), maskSize)
}

func execve(r *raw.Program, args, env []string) *raw.Step {
	// cArray returns the address of a null-terminated array of C strings.
	cArray := func(texts []string) raw.Int {
		pointers := r.Shared(8 * (len(texts) + 1))
		for i, text := range texts {
			pointers.Cell(8 * i).Set(int64(r.Text(text)))
		}
		return pointers.Addr()
	}
	return r.Call("execve", unix.SYS_EXECVE, r.Text(args[0]), cArray(args), cArray(env))
}

// rssSlack, in KiB, allows for the pages of arguments that an exec reads in.
const rssSlack = 128

func (l launcher) timing() timing {
	atExec := l.usageAtExec.value
	atEnd := l.usageAtEnd.value
	t := timing{
		wall:     time.Duration(l.end.value.Nano() - l.start.value.Nano()),
		span:     measure.Span{Start: l.start.value.Nano(), End: l.end.value.Nano()},
		counters: countersBetween(measure.Usage(atExec), measure.Usage(atEnd)),
	}
	// A peak that is no higher than before the exec is the launcher's, not the program's.
	if atEnd.Maxrss > atExec.Maxrss+rssSlack {
		t.peakRSS = atEnd.Maxrss
	}
	return t
}
