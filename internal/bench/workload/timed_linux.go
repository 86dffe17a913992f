package workload

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/osdelta/osdelta/internal/bench"
)

const shell = "/bin/sh"

func checkShell(bench.Job) error {
	if unix.Access(shell, unix.X_OK) != nil {
		return bench.Skipf("needs %s: install a shell, or give a guest a rootfs= that has one", shell)
	}
	return nil
}

// A timing is one successful run of a program, from exec until it was reaped.
type timing struct {
	wall time.Duration
	used bench.Counters
	// rss is the peak of the largest process in KiB, or 0 if it is not known.
	rss int64
}

// result reports the run as bench.ProcessMetrics.
func (t timing) result() bench.Result {
	r := bench.Result{Counters: t.used}
	r.Counters.Ops = 1
	r.Values = bench.Values{bench.Wall.Is(t.wall.Seconds()), bench.User.Is(r.Counters.User), bench.Sys.Is(r.Counters.Sys)}
	if t.rss > 0 {
		r.Values = append(r.Values, bench.RSS.Is(float64(t.rss)*1024))
	}
	return r
}

// appResult reports the run as bench.AppMetrics, for a program that did ops operations.
func (t timing) appResult(ops int) bench.Result {
	t.rss = 0
	r := t.result()
	r.Counters.Ops = float64(ops)
	return r
}

// timeExpecting runs the program once, and checks what it prints.
func (p program) timeExpecting(temp, want string) (t timing, err error) {
	got, err := p.printed(temp, func(p program) error {
		t, err = p.time(temp)
		return err
	})
	if err == nil && got != want {
		err = fmt.Errorf("self-check failed: %s printed %.200q in place of %q", p.args[0], got, want)
	}
	return t, err
}

// time runs the program once.
func (p program) time(temp string) (timing, error) {
	stderr, err := newCapture(temp)
	if err != nil {
		return timing{}, err
	}
	defer stderr.close()
	run := p.timeFromGate
	if unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != nil {
		run = p.timeDirectly
	}
	t, err := run(stderr)
	if err != nil {
		return timing{}, stderr.explain(err)
	}
	return t, nil
}

// gateScript forks a subshell that announces itself on descriptor 3, waits
// there for a line, and becomes the program. The last command keeps shells from
// saving the fork.
const gateScript = `(echo >&3 && read -r osdelta_gate <&3 && exec "$@" 3>&-); exit 1`

// timeFromGate has a small shell fork the process, adopts it, and only then
// starts the clock and lets it exec. That keeps Go's spawning out of the time,
// and Go's memory out of the peak RSS, which Linux carries across an exec.
func (p program) timeFromGate(stderr *capture) (timing, error) {
	gate, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return timing{}, os.NewSyscallError("socketpair", err)
	}
	defer unix.Close(gate[0])
	if err := unix.SetsockoptInt(gate[0], unix.SOL_SOCKET, unix.SO_PASSCRED, 1); err != nil {
		_ = unix.Close(gate[1])
		return p.timeDirectly(stderr)
	}
	p.args = slices.Concat([]string{shell, "-c", gateScript, "sh"}, p.args)
	parent, err := p.start(stderr, uintptr(gate[1]))
	_ = unix.Close(gate[1])
	if err != nil {
		return timing{}, err
	}
	pid, err := sender(gate[0])
	_ = syscall.Kill(parent, syscall.SIGKILL)
	_, _ = await(parent)
	if err != nil {
		return timing{}, err
	}
	before, err := usageSoFar(pid)
	if err != nil {
		return timing{}, err
	}

	line := []byte{'\n'}
	start := time.Now()
	if _, err := unix.Write(gate[0], line); err != nil {
		return timing{}, os.NewSyscallError("write", err)
	}
	usage, err := await(pid)
	wall := time.Since(start)
	return timing{wall, countersSince(countersOf(before), countersOf(usage)), usage.Maxrss}, err
}

// usageSoFar stops a child for a moment, which makes wait4 report on it.
func usageSoFar(pid int) (usage syscall.Rusage, err error) {
	_ = syscall.Kill(pid, syscall.SIGSTOP) // wait4 tells if it is gone
	_, err = syscall.Wait4(pid, nil, syscall.WUNTRACED, &usage)
	_ = syscall.Kill(pid, syscall.SIGCONT)
	return usage, os.NewSyscallError("wait4", err)
}

// sender reads a byte and returns the process that wrote it.
func sender(socket int) (pid int, err error) {
	control := make([]byte, unix.CmsgSpace(unix.SizeofUcred))
	if n, size, _, _, _ := unix.Recvmsg(socket, make([]byte, 1), control, 0); n == 1 {
		if messages, _ := unix.ParseSocketControlMessage(control[:size]); len(messages) == 1 {
			if who, err := unix.ParseUnixCredentials(&messages[0]); err == nil && who.Pid > 0 {
				return int(who.Pid), nil
			}
		}
	}
	return 0, errors.New(shell + " could not start a process")
}

// timeDirectly is for emulators that cannot adopt a process. The peak RSS may
// then be the worker's own, so it is left out.
func (p program) timeDirectly(stderr *capture) (timing, error) {
	start := time.Now()
	pid, err := p.start(stderr)
	if err != nil {
		return timing{}, err
	}
	usage, err := await(pid)
	return timing{time.Since(start), countersOf(usage), 0}, err
}
