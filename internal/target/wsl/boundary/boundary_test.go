package boundary

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/bench"
)

// A world has a clock that moves only when it is told to, and a guest that returns memory after a while.
type world struct {
	now, freedAt time.Duration
	held         int64
	// returnsAfter is how long freed memory stays with the virtual machine.
	returnsAfter time.Duration
	place        string
	lost         error
}

func (w *world) visit() Visit {
	return Visit{
		Now:   func() time.Duration { return w.now },
		Sleep: func(d time.Duration) { w.now += d },
		Agent: func(_ context.Context, req wire.Request) (wire.Reply, error) {
			if req.Peer != nil {
				w.held = req.Peer.Hold
			} else if w.freedAt == 0 {
				w.now += time.Second
				w.freedAt = w.now
			}
			return wire.Reply{Place: w.place}, w.lost
		},
		Run: func(context.Context, ...string) (string, error) {
			w.now += 80 * time.Millisecond
			return "launched\n", nil
		},
		WorkingSet: func() (int64, error) {
			if w.freedAt > 0 && w.now-w.freedAt >= w.returnsAfter {
				return 500 << 20, nil
			}
			return 500<<20 + w.held, nil
		},
	}
}

func sample(t *testing.T, v Visit, item string, timeout time.Duration) (wire.Outcome, error) {
	specs, err := bench.Select(item)
	if err != nil {
		t.Fatal(err)
	}
	return v.Answer(t.Context(), wire.Request{Sample: &wire.Task{Spec: specs[0], Timeout: timeout}})
}

func TestEveryBenchmarkFromWindowsIsMeasured(t *testing.T) {
	for _, b := range bench.All() {
		if _, measured := measurements()[b.Name]; measured != b.FromWindows {
			t.Errorf("%s: measured here: %v", b.Name, measured)
		}
	}
}

func TestPlantedTimesAreMeasured(t *testing.T) {
	planted := map[string]float64{"win/launch": 0.08, "win/launch:vm=stopped": 2.5, "win/memory-return": 4}
	for item, want := range planted {
		v := (&world{returnsAfter: 3 * time.Second}).visit()
		v.BootTime = 2500 * time.Millisecond
		out, err := sample(t, v, item, 0)
		if err != nil || out.Result == nil || out.Result.Values[0].Number != want {
			t.Errorf("%s: got %+v, %v; want %v", item, out, err, want)
		}
	}
}

func TestWhatIsNoResult(t *testing.T) {
	closed, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = closed.Close()
	cases := []struct {
		item    string
		change  func(*Visit)
		timeout time.Duration
		want    string
	}{
		{item: "win/launch:vm=stopped", want: "skipped: needs a side that restarts"},
		{item: "win/tcp:via=address", want: "skipped: via=address", change: func(v *Visit) {
			v.Networking = "mirrored"
		}},
		{item: "win/tcp", want: "failed: a server in WSL cannot be reached"},
		{item: "win/files", want: "check dir="},
		{item: "win/memory-return", timeout: time.Nanosecond, want: "failed: timed out"},
		{item: "win/memory-return", want: "failed: self-check", change: func(v *Visit) {
			v.WorkingSet = func() (int64, error) { return 1 << 20, nil }
		}},
		{item: "win/launch", want: "failed: self-check", change: func(v *Visit) {
			v.Run = func(context.Context, ...string) (string, error) { return "", nil }
		}},
	}
	for _, c := range cases {
		v := (&world{place: closed.Addr().String(), returnsAfter: 1000 * time.Hour}).visit()
		if c.change != nil {
			c.change(&v)
		}
		out, err := sample(t, v, c.item, c.timeout)
		got := "skipped: " + out.Skipped + " failed: " + out.Error
		if err != nil || out.Result != nil || !strings.Contains(got, c.want) || out.TimedOut != (c.timeout > 0) {
			t.Errorf("%s: got %+v, %v; want %q", c.item, out, err, c.want)
		}
	}
}

func TestASideThatDiesIsNoFailedSample(t *testing.T) {
	for _, item := range []string{"win/launch", "win/tcp"} {
		if out, err := sample(t, (&world{lost: wire.ErrLost}).visit(), item, 0); !errors.Is(err, wire.ErrLost) {
			t.Errorf("%s: got %+v, %v", item, out, err)
		}
	}
}
