package raw

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Group is a set of processes, with the memory and the descriptors that they
// use. One goroutine makes it, uses it and closes it.
type Group struct {
	// Meanwhile, if set, is called each time that Await has waited for livenessInterval.
	Meanwhile func()

	programs []*Program
	// pids has an entry for each program that was started. It is 0 once that is reaped.
	pids     []int
	mappings []Buffer
	// unusedShared is the rest of the last shared mapping.
	unusedShared Buffer
	fds          []int
	// Tasks write a byte to reportFD for each Report, and Await reads it from reports.
	reports  *os.File
	reportFD Int
	// allocErr is a failure to get memory while programs were written. Start returns it.
	allocErr error
}

// NewGroup returns an empty group.
func NewGroup() (*Group, error) {
	var pipe [2]int
	if err := unix.Pipe2(pipe[:], unix.O_CLOEXEC|unix.O_NONBLOCK); err != nil {
		return nil, &StepError{"pipe", err}
	}
	// Children get their parent-death signal when the thread that forked them
	// ends, so that thread must last until Close.
	runtime.LockOSThread()
	readEnd, writeEnd := pipe[0], pipe[1]
	return &Group{
		reports:  os.NewFile(uintptr(readEnd), "reports"),
		reportFD: Int(writeEnd),
		fds:      []int{writeEnd},
	}, nil
}

// Own has Close close the descriptors.
func (g *Group) Own(fds ...int) { g.fds = append(g.fds, fds...) }

// Process adds a process that runs body and exits, once the group is started.
// It has all signals blocked, and dies with the caller.
func (g *Group) Process(body func(*Program)) {
	p := &Program{Group: g}
	p.DieWith(Int(os.Getpid()))
	body(p)
	p.exit()
	memory := g.Shared(len(p.steps) * int(unsafe.Sizeof(instruction{})))
	p.code = unsafe.Slice((*instruction)(unsafe.Pointer(&memory[0])), len(p.steps))
	for i, s := range p.steps {
		s.encode(p.code, i)
	}
	g.programs = append(g.programs, p)
}

// fork returns a process ID, or a negated errno. The child runs the instructions.
func fork(first *instruction, stack Int) int

// Start forks the processes. After an error, Close ends those that started.
func (g *Group) Start() error {
	if g.allocErr != nil {
		return g.allocErr
	}
	// With a stack of their own, children need none of the memory that Go writes to.
	stack, err := g.Private(stackSize, stackSize)
	if err != nil {
		return err
	}
	// Go's signal handlers must never run in a child.
	var all, old unix.Sigset_t
	all.Val[0] = ^all.Val[0] // a bit for each of the 64 signals
	if err := unix.PthreadSigmask(unix.SIG_SETMASK, &all, &old); err != nil {
		return &StepError{"sigprocmask", err}
	}
	defer func() { _ = unix.PthreadSigmask(unix.SIG_SETMASK, &old, nil) }() // it worked just above
	for _, p := range g.programs {
		pid := fork(&p.code[0], stack.Addr()+stack.Len())
		if pid < 0 {
			return &StepError{"fork", syscall.Errno(-pid)}
		}
		g.pids = append(g.pids, pid)
	}
	return nil
}

// Withhold keeps a started group's memory out of processes that are forked later,
// which would otherwise pay for copying its mappings.
func (g *Group) Withhold() {
	for _, b := range g.mappings {
		_ = unix.Madvise(b, unix.MADV_DONTFORK) // without it they only pay
	}
}

// PID returns the ID of the i-th process.
func (g *Group) PID(i int) int { return g.pids[i] }

// Report tells Await that the task has got this far.
func (p *Program) Report() { p.Call("write", unix.SYS_WRITE, p.reportFD, p.Cell(0).Addr(), Int(1)) }

// livenessInterval is how often Await looks for a process that has died.
const livenessInterval = 250 * time.Millisecond

// Await waits for n Reports, or fails because a process has failed or was
// killed. It waits in Go's poller: unlike a blocking call, that lets every
// thread of the runtime sleep.
func (g *Group) Await(n int) error {
	for buf := make([]byte, n); n > 0; {
		if err := g.reports.SetReadDeadline(time.Now().Add(livenessInterval)); err != nil {
			return err
		}
		got, err := g.reports.Read(buf[:n])
		n -= got
		if errors.Is(err, os.ErrDeadlineExceeded) {
			if g.Meanwhile != nil {
				g.Meanwhile()
			}
			err = g.reapEnded()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ErrKilled reports a process that got SIGKILL.
var ErrKilled = errors.New("a benchmark process was killed, perhaps for lack of memory")

// reapEnded reaps the processes that have ended. It fails if one of them ended
// badly, or if none is left to report and no report is waiting.
func (g *Group) reapEnded() error {
	running := 0
	for i, pid := range g.pids {
		if pid == 0 {
			continue
		}
		var status unix.WaitStatus
		if ended, _ := unix.Wait4(pid, &status, unix.WNOHANG, nil); ended != pid {
			running++
			continue
		}
		g.pids[i] = 0
		switch {
		case status.Signaled() && status.Signal() == unix.SIGKILL:
			return ErrKilled
		case status.Signaled():
			return fmt.Errorf("a benchmark process died: %v", status.Signal())
		case status != 0:
			return g.programs[i].failure()
		}
	}
	if running == 0 && !g.hasUnreadReports() {
		return errors.New("the benchmark processes ended early")
	}
	return nil
}

// hasUnreadReports is true where a process reported just after Await stopped waiting.
func (g *Group) hasUnreadReports() bool {
	unread, err := unix.IoctlGetInt(int(g.reportFD), unix.TIOCINQ)
	return err == nil && unread > 0
}

// failure describes the step that failed. One task's failure can cause others: a
// peer sees a closed stream, or a parent a bad status. So an error from the
// kernel is preferred, unless it is about a closed stream.
func (p *Program) failure() error {
	err := errors.New("a benchmark process failed")
	for i, s := range p.steps {
		if p.code[i].failed == 0 {
			continue
		}
		err = s.failure(p.code[i].result)
		errno, fromKernel := errors.AsType[syscall.Errno](err)
		if fromKernel && errno != unix.EPIPE && errno != unix.ECONNRESET {
			break
		}
	}
	return err
}

// Close kills and reaps the processes, and frees all that the group holds.
// Their own children die with them, for the nearest subreaper to collect.
func (g *Group) Close() {
	pids := slices.DeleteFunc(g.pids, func(pid int) bool { return pid == 0 })
	for _, pid := range pids {
		_ = unix.Kill(pid, unix.SIGKILL) // it is our unreaped child
	}
	for _, pid := range pids {
		for {
			if _, err := unix.Wait4(pid, nil, 0, nil); !errors.Is(err, unix.EINTR) {
				break
			}
		}
	}
	for _, b := range g.mappings {
		_ = unix.Munmap(b)
	}
	for _, fd := range g.fds {
		_ = unix.Close(fd)
	}
	_ = g.reports.Close()
	runtime.UnlockOSThread()
}
