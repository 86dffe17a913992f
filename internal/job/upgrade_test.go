package job

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/osdelta/osdelta/internal/experiment"
	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/job/state"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report/analysis"
	"github.com/osdelta/osdelta/internal/target"
	"github.com/osdelta/osdelta/internal/target/wsl"
)

const oldWSL, newWSL = "2.6.3.0", "3.0.2.0"

// A madeUpWSL is an installation and its lab. The new kernel takes 20% off the time, and the new WSL adds 50%.
type madeUpWSL struct {
	*testing.T
	root            string
	version, newest string
	updates, boots  int
	// stopAt interrupts the job before that boot.
	stopAt                               int
	sameKernel, needsRestart, cannotWork bool
	awaitsRestart                        bool
	updateErr                            error
	user                                 *scriptedUser
}

func newMadeUpWSL(t *testing.T) *madeUpWSL {
	return &madeUpWSL{T: t, root: t.TempDir(), version: oldWSL, newest: newWSL}
}

func (w *madeUpWSL) Version(context.Context) (string, error)         { return w.version, nil }
func (w *madeUpWSL) Newest(context.Context, bool) (string, error)    { return w.newest, nil }
func (w *madeUpWSL) BootsOwnKernel(context.Context) bool             { return false }
func (w *madeUpWSL) AskToRestart(context.Context, target.Host) error { return nil }
func (w *madeUpWSL) AwaitsRestart() bool                             { return w.awaitsRestart }

func (w *madeUpWSL) KeepKernel(context.Context) (wsl.KeptKernel, error) {
	return wsl.KeptKernel{Kernel: "kept-" + w.version}, nil
}

func (w *madeUpWSL) Update(context.Context, bool) (string, error) {
	w.updates++
	if w.updateErr == nil {
		w.version, w.awaitsRestart = w.newest, w.needsRestart
	}
	return w.version, w.updateErr
}

type wslLab struct {
	madeUpLab
	wsl *madeUpWSL
}

func (l wslLab) Visit(ctx context.Context, step schedule.Step) error {
	w, visit := l.wsl, step.Visit
	if w.boots+1 == w.stopAt {
		w.stopAt = 0
		l.stop()
		return ctx.Err()
	}
	w.boots++
	kernel, cost := "6.6", 1+0.001*float64(visit.Round)
	if w.version == newWSL {
		cost *= 1.5
		if visit.Side.Target.Kernel != "kept-"+oldWSL && !w.sameKernel {
			kernel, cost = "6.18", cost*0.8
		}
	}
	seen := &record.Facts{Side: visit.Side.Name, Facts: facts.Set{facts.KernelRelease: kernel}}
	events := []record.Event{{Facts: seen}}
	for _, id := range visit.Benches {
		sample := &record.Sample{Side: visit.Side.Name, Bench: id, Round: visit.Round}
		if sample.Error = "no such command"; !w.cannotWork || id != "cmd/x" {
			sample.Error, sample.Values = "", record.Values{{Metric: "wall", Number: cost}}
		}
		events = append(events, record.Event{Sample: sample})
	}
	return l.log.Append(events...)
}

func (w *madeUpWSL) path() string { return filepath.Join(w.root, "study.jsonl") }

func (w *madeUpWSL) run(c command) (Result, error) {
	ctx, cancel := context.WithCancel(w.Context())
	defer cancel()
	w.user = &scriptedUser{}
	return c(ctx, &Runner{
		User: w.user, State: state.Dir(filepath.Join(w.root, "state")), testWSL: w,
		testLab: func(log experiment.Log) lab { return wslLab{madeUpLab{log: log, stop: cancel}, w} },
	})
}

func (w *madeUpWSL) upgrade(change func(*UpgradeRequest)) (Result, error) {
	req := UpgradeRequest{Request: request(w.T, w.path(), "true", "wsl:")}
	req.Yes, req.Doctor = true, func(context.Context) error { return nil }
	if change != nil {
		change(&req)
	}
	return w.run(func(ctx context.Context, r *Runner) (Result, error) { return r.Upgrade(ctx, req) })
}

func (w *madeUpWSL) resume() (Result, error) {
	return w.run(func(ctx context.Context, r *Runner) (Result, error) {
		return r.Resume(ctx, w.path(), Access{Yes: true})
	})
}

func (w *madeUpWSL) wantSplit(result Result, err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
	row := result.Report(analysis.Options{}).Upgrade.Rows[0]
	if row.Kernel == nil || math.Abs(row.Kernel.Change+0.2) > 0.002 || math.Abs(row.Rest.Change-0.5) > 0.002 {
		w.Errorf("got %+v, with the kernel %+v and the rest %+v", row, row.Kernel, row.Rest)
	}
}

func (w *madeUpWSL) wantPause(result Result, err error, words string) {
	w.Helper()
	next := fmt.Sprint(result.Next)
	if err != nil || !strings.Contains(next, words) || !strings.Contains(next, "resume") {
		w.Fatalf("got %q, %v; want %q", next, err, words)
	}
}

func TestAnUpgradeResumesBeforeEveryBoot(t *testing.T) {
	const boots = 12
	for stopAt := 1; stopAt <= boots; stopAt++ {
		w := newMadeUpWSL(t)
		w.stopAt = stopAt
		_, err := w.upgrade(nil)
		if e, ok := errors.AsType[*UnfinishedError](err); !ok || !e.Interrupted || e.Err != nil || e.Remedy != GoOn {
			t.Fatalf("before boot %d: %v", stopAt, err)
		}
		t.Chdir(t.TempDir())
		w.wantSplit(w.resume())
		w.wantSplit(w.resume()) // this only shows it again
		if w.updates != 1 || w.boots != boots {
			t.Errorf("before boot %d: %d updates, %d boots", stopAt, w.updates, w.boots)
		}
	}
}

func TestNoUpdateMeasuresNothing(t *testing.T) {
	for _, newest := range []string{"2.6.3", "2.5.10"} {
		w := newMadeUpWSL(t)
		w.newest = newest
		_, err := w.upgrade(nil)
		left, _ := os.ReadDir(w.root)
		if err != nil || w.boots+w.updates+len(left) > 0 || !strings.Contains(fmt.Sprint(w.user.said), "no update") {
			t.Errorf("%v; %+v; left %v", err, w, left)
		}
	}
}

func TestTheUserUpdates(t *testing.T) {
	for _, change := range []func(*UpgradeRequest){
		func(req *UpgradeRequest) { req.Yes = false },
		func(req *UpgradeRequest) { req.StopsBeforeUpdate = true },
	} {
		w := newMadeUpWSL(t)
		result, err := w.upgrade(change)
		w.wantPause(result, err, "wsl --update")
		w.version = newWSL
		if w.wantSplit(w.resume()); w.updates > 0 {
			t.Error("osdelta updated WSL")
		}
	}
}

func TestAnUpdateThatNeedsARestart(t *testing.T) {
	w := newMadeUpWSL(t)
	w.needsRestart = true
	result, err := w.upgrade(nil)
	w.wantPause(result, err, "Restart")
	w.awaitsRestart = false
	w.wantSplit(w.resume())
}

func TestAnUpdateThatFails(t *testing.T) {
	w := newMadeUpWSL(t)
	w.updateErr = errors.New("no network")
	_, err := w.upgrade(nil)
	if e, ok := errors.AsType[*UnfinishedError](err); !ok || !errors.Is(err, w.updateErr) || e.Remedy != GoOn {
		t.Fatalf("got %v", err)
	}
	w.updateErr = nil
	w.wantSplit(w.resume())
}

func TestAnUpdateThatComesUnasked(t *testing.T) {
	w := newMadeUpWSL(t)
	w.stopAt = 5
	_, _ = w.upgrade(func(req *UpgradeRequest) { req.Rounds = 6 })
	w.version = newWSL
	result, err := w.resume()
	w.wantSplit(result, err)
	if r := result.Report(analysis.Options{}); r.Rows[0].Sides[0].N != 4 || !r.Warns(record.WarnInterrupted) {
		t.Errorf("got %+v, %v", r.Rows[0], r.Warnings)
	}
}

func TestAFailingCommandHoldsTheUpdateBack(t *testing.T) {
	w := newMadeUpWSL(t)
	w.cannotWork = true
	result, err := w.upgrade(func(req *UpgradeRequest) { req.Bench = []string{"build/go"} })
	if w.wantPause(result, err, "cmd/x failed"); w.updates > 0 {
		t.Error("WSL was updated")
	}
}

func TestAnUpdateWithTheSameKernel(t *testing.T) {
	w := newMadeUpWSL(t)
	w.sameKernel = true
	result, err := w.upgrade(nil)
	if err != nil || w.boots != 6 || !result.Report(analysis.Options{}).Upgrade.SameKernel {
		t.Errorf("%v, after %d boots", err, w.boots)
	}
}

func TestUpgradeRefusesOtherSides(t *testing.T) {
	for _, sides := range [][]string{{"local"}, {"wsl:a", "wsl:b"}, {"wsl:kernel=k"}} {
		_, err := newMadeUpWSL(t).upgrade(func(req *UpgradeRequest) {
			req.Sides, _ = plan.ParseSides(sides, req.Reveals)
		})
		if !errors.As(err, new(UsageError)) {
			t.Errorf("%v: got %v", sides, err)
		}
	}
}
