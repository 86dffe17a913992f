package experiment

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/facts/redact"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/target"
)

// A guest is a target whose agent is scripted. Each sample takes a second of fake time.
type guest struct {
	// tamper may change a reply, or return false to withhold it.
	tamper              func(boot int, req wire.Request, reply *wire.Reply, conn net.Conn) bool
	boots, open, closed int
	// instant leaves the time of a sample to tamper.
	instant bool
}

type guestSession struct {
	net.Conn
	guest *guest
}

func (g *guest) Start(context.Context) (target.Session, error) {
	g.boots++
	g.open++
	ours, theirs := net.Pipe()
	go g.serve(theirs, g.boots)
	return guestSession{ours, g}, nil
}

func (g *guest) serve(conn net.Conn, boot int) {
	started := time.Now()
	_ = wire.Write(conn, wire.Reply{Hello: &wire.Hello{Protocol: wire.Protocol, Hosts: []string{"buildbox7"}}})
	for requests := wire.NewReader[wire.Request](conn, io.Discard); ; {
		req, err := requests.Read()
		if err != nil {
			return
		}
		reply := wire.Reply{
			ID: req.ID, Clock: time.Since(started), Facts: facts.Set{
				facts.KernelRelease: "6.1", facts.BootID: fmt.Sprint(boot),
			},
		}
		if req.Sample != nil && !g.instant {
			time.Sleep(time.Second)
			reply.Result = &measure.Result{Values: record.Values{bench.Wall.Is(1)}}
		}
		if g.tamper(boot, req, &reply, conn) {
			_ = wire.Write(conn, reply)
		}
	}
}

func (g *guest) Close() error { g.closed++; return nil }

func (guestSession) Inspect(facts.Set) (facts.Set, error) { return nil, nil }
func (guestSession) Console() string                      { return "Kernel panic on buildbox7" }
func (s guestSession) Close() error                       { s.guest.open--; return s.Conn.Close() }

type quiet struct{}

func (quiet) Starting(string, string, int, time.Duration) {}
func (quiet) Dropping(error)                              {}

func (quiet) Retrying(error) {}

// run takes three boots of two benchmarks.
func (g *guest) run(t *testing.T, save func(...record.Event) error) (rec *record.Recording, err error) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		rec = &record.Recording{Header: record.Header{Rounds: 3}, Benches: []record.Bench{{ID: "x"}, {ID: "y"}}}
		log := Log{rec, save}
		lab := &Lab{Log: log, Redactor: redact.New, Observer: quiet{}, Open: func(plan.Target) (target.Target, error) {
			return g, nil
		}}
		err = Run(t.Context(), schedule.NewRounds([]plan.Side{{Name: "new", Target: &plan.Target{Kind: plan.QEMU}}}),
			lab, log)
	})
	if g.open != 0 || g.closed != 1 {
		t.Errorf("%d sessions left open, and the target closed %d times", g.open, g.closed)
	}
	return rec, err
}

func TestPassingFaultsAreRetriedAndCounted(t *testing.T) {
	for name, fault := range map[string]func(net.Conn){
		"hang":  func(net.Conn) {},
		"drop":  func(conn net.Conn) { _ = conn.Close() },
		"noise": func(conn net.Conn) { _, _ = io.WriteString(conn, "\n@osdelta 1234 {garbage\n") },
	} {
		samples := 0
		g := &guest{tamper: func(_ int, req wire.Request, _ *wire.Reply, conn net.Conn) bool {
			if req.Sample != nil {
				if samples++; samples == 4 {
					fault(conn)
					return false
				}
			}
			return true
		}}
		rec, err := g.run(t, nil)
		if err != nil || len(rec.Samples) != 6 || g.boots != 4 || len(rec.Faults) != 1 || rec.End == nil {
			t.Fatalf("%s: %v, %d samples, %d boots, faults %v", name, err, len(rec.Samples), g.boots, rec.Faults)
		}
		if f := rec.Faults[0]; f.Round != 2 || f.Final || !strings.Contains(f.Message, "Kernel panic on [host]") {
			t.Errorf("%s: %+v", name, f)
		}
	}
}

func TestFaultsThatEndTheRun(t *testing.T) {
	for name, c := range map[string]struct {
		tamper func(wire.Request, *wire.Reply) bool
		boots  int
		want   []string
	}{
		"hangs again": {func(req wire.Request, _ *wire.Reply) bool { return req.Sample == nil }, 4,
			[]string{"side new, round 2", "tried 3 times", "has hung", "Kernel panic"}},
		"new kernel": {func(_ wire.Request, r *wire.Reply) bool {
			r.Facts[facts.KernelRelease] = "6.12"
			return true
		}, 2,
			[]string{"side new, round 2", `kernel.release was "6.1" and is now "6.12"`}},
		"no reboot": {func(_ wire.Request, r *wire.Reply) bool {
			r.Facts[facts.BootID] = "1"
			return true
		}, 2, []string{"did not reboot"}},
		"refuses": {func(_ wire.Request, r *wire.Reply) bool {
			r.Error = "no such sysctl"
			return true
		}, 2, []string{"no such sysctl"}},
	} {
		g := &guest{tamper: func(boot int, req wire.Request, r *wire.Reply, _ net.Conn) bool {
			return boot == 1 || c.tamper(req, r)
		}}
		rec, err := g.run(t, nil)
		if err == nil || g.boots != c.boots || len(rec.Samples) != 2 || rec.End != nil {
			t.Fatalf("%s: %v after %d boots and %d samples", name, err, g.boots, len(rec.Samples))
		}
		for _, want := range c.want {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %q lacks %q", name, err, want)
			}
		}
	}
}

func TestClockCheck(t *testing.T) {
	g := &guest{tamper: func(_ int, _ wire.Request, r *wire.Reply, _ net.Conn) bool {
		r.Clock += r.Clock / 25
		return true
	}}
	rec, err := g.run(t, nil)
	if v := rec.Visits[0]; err != nil || fmt.Sprintf("%.4f %.4f", v.Skew, v.SkewError) != "0.0400 0.0010" {
		t.Errorf("%v, %+v", err, v)
	}
}

func TestAFullDiskIsNoFaultOfTheSide(t *testing.T) {
	full := errors.New("no space left on device")
	g := &guest{tamper: func(int, wire.Request, *wire.Reply, net.Conn) bool { return true }}
	rec, err := g.run(t, func(events ...record.Event) error {
		if events[0].Sample != nil {
			return full
		}
		return nil
	})
	if !errors.Is(err, full) || g.boots != 1 || len(rec.Faults)+len(rec.Samples) > 0 {
		t.Errorf("%v after %d boots, with faults %v", err, g.boots, rec.Faults)
	}
}

func TestChangedWSLSettingsAreNoticed(t *testing.T) {
	const host, swap = facts.HostPrefix + "build", facts.WSLConfigPrefix + "wsl2.swap"
	before := facts.Set{host: "26200", swap: "0"}
	for _, c := range []struct {
		now     facts.Set
		changed bool
	}{
		{before, false}, {facts.Set{host: "26200", swap: "1"}, true}, {facts.Set{host: "26200"}, true},
		{facts.Set{}, false},
	} {
		if err := unchanged(before, c.now, "%s"); (err != nil) != c.changed {
			t.Errorf("%v: %v", c.now, err)
		}
	}
}
