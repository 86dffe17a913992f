package raw

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/osdelta/osdelta/internal/testrig"
)

func newGroup(t *testing.T) *Group {
	t.Helper()
	g, err := NewGroup()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.Close)
	return g
}

// run adds a process with the given body, starts the group, and waits for that process.
func run(g *Group, body func(*Program)) error {
	g.Process(func(p *Program) {
		body(p)
		p.Report()
	})
	if err := g.Start(); err != nil {
		return err
	}
	return g.Await(1)
}

func mustRun(t *testing.T, g *Group, body func(*Program)) {
	t.Helper()
	if err := run(g, body); err != nil {
		t.Fatal(err)
	}
}

func hang(p *Program) { p.SleepWhile(p.Cell(0), Int(0), AllProcesses) }

func TestArithmeticAndLoops(t *testing.T) {
	g := newGroup(t)
	count := g.Cell(0)
	cycled := g.Cell(10)
	loaded := g.Cell(0)
	_, ints := New(g, [2]int32{1, -5})
	mustRun(t, g, func(p *Program) {
		p.Repeat(Int(3), func() {
			p.Repeat(Int(4), func() { p.Add(count, Int(-2)) })
		})
		p.Repeat(Int(7), func() { p.Cycle(cycled, 10, 5, 25) })
		p.Load32(loaded, ints+4)
	})
	if count.Get() != -24 || cycled.Get() != 15 || loaded.Get() != -5 {
		t.Errorf("got %d, %d and %d; want -24, 15 and -5", count.Get(), cycled.Get(), loaded.Get())
	}
}

func TestShortReadsResume(t *testing.T) {
	g := newGroup(t)
	// Each read of this kind of socket gives one write's bytes.
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET, 0)
	if err != nil {
		t.Fatal(err)
	}
	g.Own(fds[:]...)
	for _, part := range []string{"a", "bcd", "ef", "next"} {
		if _, err := unix.Write(fds[1], []byte(part)); err != nil {
			t.Fatal(err)
		}
	}
	b := g.Shared(10)
	mustRun(t, g, func(p *Program) {
		p.Read(Int(fds[0]), b[:6])
		p.Read(Int(fds[0]), b[6:])
	})
	if string(b) != "abcdefnext" {
		t.Errorf("read %q", b)
	}
}

func TestForksAndThreadsRunTheirBodies(t *testing.T) {
	g := newGroup(t)
	forked := g.Cell(0)
	threaded := g.Cell(0)
	private, err := g.Private(8, 4096)
	if err != nil {
		t.Fatal(err)
	}
	mustRun(t, g, func(p *Program) {
		p.Repeat(Int(5), func() {
			p.Fork(func() {
				p.Add(forked, Int(1))
				p.Add(private.Cell(0), Int(100))
			})
			p.Reap(0)
		})
		p.Repeat(Int(5), func() {
			join := p.Thread(func() { p.Add(private.Cell(0), Int(1)) })
			join()
		})
		p.Assign(threaded, private.Cell(0))
	})
	if forked.Get() != 5 || threaded.Get() != 5 {
		t.Errorf("forks counted to %d and threads to %d, want 5 and 5", forked.Get(), threaded.Get())
	}
	if seen := private.Cell(0).Get(); seen != 0 {
		t.Errorf("the caller sees %d in private memory, want 0", seen)
	}
}

func TestFailuresAreNamedAndHangNobody(t *testing.T) {
	badClose := func(p *Program) { p.Close(Int(-1)) }
	kill := func(p *Program) {
		pid := p.Cell(0)
		p.Call("getpid", unix.SYS_GETPID).Into(pid)
		p.Call("kill", unix.SYS_KILL, pid, Int(unix.SIGKILL))
	}
	inThread := func(body func(*Program)) func(*Program) {
		return func(p *Program) {
			p.Thread(func() { body(p) })
			hang(p)
		}
	}
	inChild := func(body func(*Program)) func(*Program) {
		return func(p *Program) {
			p.Fork(func() { body(p) })
			p.Reap(0)
		}
	}
	tests := map[string]struct {
		body func(*Program)
		want string
	}{
		"errno":    {badClose, "close: bad file descriptor"},
		"too high": {func(p *Program) { p.Expect("x", Int(3)).Want(2) }, "x: got 3, want 2"},
		"too low":  {func(p *Program) { p.Expect("x", Int(-1)).Within(0, 9) }, "x: got -1, want 0 to 9"},
		"unequal":  {func(p *Program) { p.ExpectEqual("x", Int(3), Int(5)) }, "the error in x: got -2"},
		"killed":   {kill, "was killed"},
		"thread":   {inThread(badClose), "close: bad file descriptor"},
		"child":    {inChild(badClose), "close: bad file descriptor"},
		"status":   {inChild(kill), "wait status: got 9, want 0"},
	}
	for name, tc := range tests {
		t.Run(name, func(t *testing.T) {
			g := newGroup(t)
			g.Process(hang)
			if err := run(g, tc.body); err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v, want %q", err, tc.want)
			}
		})
		if _, err := unix.Wait4(-1, nil, unix.WNOHANG, nil); !errors.Is(err, unix.ECHILD) {
			t.Errorf("%s: a child is left (%v)", name, err)
		}
	}
}

// The process ends after Await has stopped waiting, and before it looks for the dead.
func TestEndingBetweenTwoWaits(t *testing.T) {
	for reports, want := range []string{"ended early", "ended early", "<nil>"} {
		t.Run(fmt.Sprint(reports, " of 2 reports"), func(t *testing.T) {
			g := newGroup(t)
			gate, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
			if err != nil {
				t.Fatal(err)
			}
			g.Own(gate[:]...)
			g.Process(func(p *Program) {
				p.Read(Int(gate[0]), g.Shared(1))
				for range reports {
					p.Report()
				}
			})
			g.Meanwhile = func() {
				_, _ = unix.Write(gate[1], []byte{0})
				_ = unix.Waitid(unix.P_PID, g.PID(0), new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil)
			}
			if err := g.Start(); err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprint(g.Await(2)); !strings.Contains(got, want) {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestChildrenDieWithTheirParent(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	g := newGroup(t)
	g.Process(func(p *Program) {
		pid := p.Cell(0)
		p.Call("getpid", unix.SYS_GETPID).Into(pid)
		p.Fork(func() {
			p.DieWith(pid)
			p.Report()
			hang(p)
		})
		hang(p)
	})
	if err := errors.Join(g.Start(), g.Await(1), w.Close(), unix.Kill(g.PID(0), unix.SIGKILL)); err != nil {
		t.Fatal(err)
	}
	// The pipe ends only when the last process that holds it has.
	if _, err := io.ReadAll(r); err != nil {
		t.Fatal(err)
	}
}

func TestArm64(t *testing.T) { testrig.OnArm64(t, ".") }
