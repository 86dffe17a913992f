package experiment

import (
	"fmt"
	"net"
	"slices"
	"sync"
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

// A fleet is scripted hosts. A host's machine is the first letter of its name, and a sample takes a second.
type fleet struct {
	// dead says whether a host has stopped answering, given how many samples it has taken.
	dead func(host string, samples int) bool

	mu            sync.Mutex
	busy          map[byte]bool
	working, most int
	clashes       int
}

func (f *fleet) open(t plan.Target) (target.Target, error) {
	samples := 0
	return &guest{instant: true, tamper: func(_ int, req wire.Request, reply *wire.Reply, conn net.Conn) bool {
		reply.Facts[facts.BootID] = t.Host[:1]
		if f.dead(t.Host, samples) {
			return conn.Close() != nil
		}
		if req.Sample != nil {
			f.note(t.Host[0], true)
			time.Sleep(time.Second)
			f.note(t.Host[0], false)
			reply.Result = &measure.Result{Values: record.Values{bench.Wall.Is(1)}}
			samples++
		}
		return true
	}}, nil
}

func (f *fleet) note(machine byte, busy bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if busy && f.busy[machine] {
		f.clashes++
	}
	if f.busy[machine] = busy; busy {
		f.working++
	} else {
		f.working--
	}
	f.most = max(f.most, f.working)
}

func (f *fleet) run(t *testing.T, rec *record.Recording, args ...string) (err error) {
	t.Helper()
	sides, _ := plan.ParseSides(args, func(string) bool { return false })
	if len(rec.Sides) == 0 {
		rec.Header.Rounds, rec.Benches = 4, []record.Bench{{ID: "x"}}
		for _, s := range sides {
			rec.Sides = append(rec.Sides, record.Side{Name: s.Name, Member: s.Member, Address: s.Target.Address()})
		}
	}
	f.busy = map[byte]bool{}
	synctest.Test(t, func(t *testing.T) {
		lab := &Lab{
			Log: Log{
				Recording: rec,
			},
			Redactor:   redact.New,
			Observer:   quiet{},
			Open:       f.open,
			OneAtATime: rec.Header.OneAtATime,
		}
		if err = lab.Ready(t.Context(), sides); err == nil {
			err = Run(t.Context(), schedule.NewRounds(sides), lab, lab.Log)
		}
	})
	return err
}

// a1 and a2 are two names of one machine.
var sixHosts = []string{"old=ssh:a1", "old=ssh:b", "old=ssh:c", "new=ssh:a2", "new=ssh:b", "new=ssh:d"}

func TestOnlySeparateMachinesWorkAtOnce(t *testing.T) {
	for oneAtATime, want := range map[bool]int{false: 4, true: 1} {
		f := &fleet{dead: func(string, int) bool { return false }}
		rec := &record.Recording{Header: record.Header{OneAtATime: oneAtATime}}
		if err := f.run(t, rec, sixHosts...); err != nil || f.clashes > 0 || f.most != want || len(rec.Samples) != 6*5 {
			t.Errorf("%v: %d clashes, %d at once, %d samples", err, f.clashes, f.most, len(rec.Samples))
		}
	}
}

func dropped(rec *record.Recording) (names []string) {
	for _, s := range rec.Sides {
		if _, ok := rec.Dropped(s.Name); ok {
			names = append(names, s.Name)
		}
	}
	return names
}

func TestAFailedHostIsDroppedAndTheRestGoOn(t *testing.T) {
	f := &fleet{dead: func(host string, samples int) bool { return host == "d" || host == "c" && samples == 2 }}
	rec := &record.Recording{}
	if err := f.run(t, rec, sixHosts...); err != nil || fmt.Sprint(dropped(rec)) != "[old#3 new#3]" || rec.End == nil {
		t.Errorf("%v, dropping %v", err, dropped(rec))
	}
}

func TestAnOutageDropsNobody(t *testing.T) {
	f := &fleet{dead: func(_ string, samples int) bool { return samples == 2 }}
	rec := &record.Recording{}
	if err := f.run(t, rec, sixHosts...); err == nil || len(dropped(rec)) > 0 {
		t.Fatalf("%v, dropping %v", err, dropped(rec))
	}
	f.dead = func(string, int) bool { return false }
	err := f.run(t, rec, sixHosts...)
	if rounds := slices.DeleteFunc(
		rec.Samples,
		func(s *record.Sample) bool { return s.Round == 0 },
	); len(
		rounds,
	) != 6*4 {
		t.Errorf("%v, with %d samples after resuming", err, len(rounds))
	}
}
