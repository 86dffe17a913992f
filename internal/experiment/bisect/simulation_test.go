package bisect

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/experiment"
	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

// A history is commits, named by their numbers, whose speed follows from its steps.
type history struct {
	commits int
	// steps holds the log ratio that each guilty commit brings.
	steps  map[int]float64
	broken map[int]bool
	// noise is the deviation of one sample, and drift that of what a round's samples share.
	noise, drift        float64
	maxBoots, maxBuilds int
	seconds             float64
	// interruptAt, if set, interrupts the run at that sample.
	interruptAt int

	log     experiment.Log
	samples int
}

func newHistory(commits int, steps map[int]float64) *history {
	return &history{
		commits: commits, steps: steps, broken: map[int]bool{}, noise: 0.03, drift: 0.05,
		maxBoots: DefaultBoots, maxBuilds: DefaultBuilds,
	}
}

var errInterrupted = errors.New("interrupted")

func (h *history) Visit(_ context.Context, step schedule.Step) error {
	for _, visit := range append([]schedule.Visit{*step.Visit}, step.Visit.Then...) {
		name, seed := visit.Side.Name, h.log.Header.Seed
		if _, recorded := h.log.Side(name); !recorded {
			return fmt.Errorf("%s is not a side of the record", name)
		}
		commit, _ := strconv.Atoi(name)
		if h.broken[commit] {
			return h.log.Append(
				record.Event{Fault: &record.Fault{Side: name, Round: visit.Round, Message: "broken", Final: true}},
			)
		}
		if h.samples++; h.samples == h.interruptAt {
			return errInterrupted
		}
		level := h.noise*schedule.Random(seed, "noise "+name, visit.Round).NormFloat64() +
			h.drift*schedule.Random(seed, "drift", visit.Round).NormFloat64()
		for at := range commit + 1 {
			level += h.steps[at]
		}
		values := record.Values{bench.Latency.Is(1e-6 * math.Exp(level))}
		sample := record.Sample{Side: name, Bench: visit.Benches[0], Round: visit.Round, Values: values, Cost: 1}
		if err := h.log.Append(record.Event{Sample: &sample}); err != nil {
			return err
		}
	}
	return nil
}

func (*history) Close() error { return nil }

// bisect runs the scheduler to the end. After an interruption it resumes with a new one.
func (h *history) bisect(t *testing.T, seed uint64) *record.Bisection {
	t.Helper()
	series := &plan.Series{Target: &plan.Target{Kind: plan.QEMU}, MaxBuilds: h.maxBuilds}
	for i := range h.commits + 1 {
		series.Commits = append(series.Commits, plan.Commit{Hash: strconv.Itoa(i)})
	}
	h.log.Recording = &record.Recording{
		Header:  record.Header{Seed: seed, Margin: 0.02, Bisect: true, Interleaved: true, Budget: h.seconds},
		Benches: []record.Bench{{ID: "syscall/basic", Metrics: bench.OpMetrics}},
	}
	public := schedule.Public{Target: plan.Target.String, Text: func(text string) string { return text }}
	for {
		scheduler, err := New(series, h.maxBoots, public)
		if err == nil {
			err = experiment.Run(t.Context(), scheduler, h, h.log)
		}
		if err == nil {
			return h.log.Bisection
		} else if !errors.Is(err, errInterrupted) {
			t.Fatal(err)
		}
	}
}

// truth gives each step as sharply as the broken commits allow.
func (h *history) truth() (stretches []record.Stretch) {
	for before, commit := 0, 1; commit <= h.commits; commit++ {
		if h.broken[commit] {
			continue
		}
		for at := before + 1; at <= commit; at++ {
			if h.steps[at] != 0 {
				stretches = append(stretches, record.Stretch{
					Before: strconv.Itoa(before), After: strconv.Itoa(commit), Between: commit - before - 1,
				})
				break
			}
		}
		before = commit
	}
	return stretches
}

func stretchesOf(b *record.Bisection) (stretches []record.Stretch) {
	for _, c := range b.Culprits {
		stretches = append(stretches, c.Stretch)
	}
	return stretches
}

// TestFindsTheSteps plants steps among 1,000 commits under 3% noise. One commit in 20 will not build, nor will a run of
// 12.
func TestFindsTheSteps(t *testing.T) {
	const runs, commits = 200, 1000
	for name, sizes := range map[string][]float64{
		"one step": {1.1}, "two steps": {1.1, 1.1}, "a step down": {0.9},
		"up, and partly back": {1.3, 0.9}, "none": nil,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var right, blamed, boots, builds int
			for seed := range uint64(runs) {
				random := schedule.Random(seed, "planted", 0)
				h := newHistory(commits, map[int]float64{})
				for i, at := range random.Perm(commits)[:len(sizes)] {
					h.steps[at+1] = math.Log(sizes[i])
				}
				run := random.IntN(commits)
				for commit := 1; commit < commits; commit++ {
					h.broken[commit] = random.IntN(20) == 0 || commit >= run && commit < run+12
				}
				b := h.bisect(t, seed)
				got, want := stretchesOf(b), h.truth()
				if slices.Equal(got, want) {
					right++
				}
				if slices.ContainsFunc(got, func(s record.Stretch) bool { return !slices.Contains(want, s) }) {
					blamed++
				}
				boots, builds = boots+b.Boots, builds+b.Builds
			}
			t.Logf("right in %d of %d, an innocent commit in %d; %d samples and %d builds on average",
				right, runs, blamed, boots/runs, builds/runs)
			if right < runs*95/100 || blamed > runs*5/100 {
				t.Error("want it right in 95% or more, and an innocent commit in 5% or fewer")
			}
		})
	}
}

func TestIntervalsCoverTheStep(t *testing.T) {
	const runs = 200
	covered := 0
	for seed := range uint64(runs) {
		b := newHistory(16, map[int]float64{11: math.Log(1.1)}).bisect(t, seed)
		if len(b.Culprits) == 1 && b.Culprits[0].Low < 0.1 && 0.1 < b.Culprits[0].High &&
			b.Culprits[0].Verdict == "worse" {
			covered++
		}
	}
	if covered < runs*90/100 {
		t.Errorf("%d of %d intervals hold the true change", covered, runs)
	}
}

func TestResumeChangesNothing(t *testing.T) {
	plant := func() *history {
		h := newHistory(100, map[int]float64{20: 0.1, 77: 0.2})
		h.broken[50] = true
		return h
	}
	want := plant().bisect(t, 1)
	for at := 1; at < want.Boots; at += 5 {
		h := plant()
		h.interruptAt = at
		if diff := cmp.Diff(want, h.bisect(t, 1)); diff != "" {
			t.Fatalf("interrupted at sample %d:\n%s", at, diff)
		}
	}
}

func TestBudgetsHoldAndNameNothingUnconfirmed(t *testing.T) {
	for budget := LeastBoots; budget < 80; budget++ {
		h := newHistory(1000, map[int]float64{700: 0.3})
		h.maxBoots = budget
		b := h.bisect(t, 1)
		if h.samples > budget || b.Outcome != outcomeOutOfBudget || len(b.Culprits) > 0 || len(b.Unfinished) != 1 {
			t.Fatalf("a budget of %d took %d samples: %+v", budget, h.samples, b)
		}
	}

	h := newHistory(1000, map[int]float64{700: 0.3})
	h.seconds = 5
	if b := h.bisect(t, 1); h.samples != 6 || b.Outcome != outcomeOutOfBudget {
		t.Errorf("5 s took %d samples of a second each: %+v", h.samples, b)
	}

	h = newHistory(1000, map[int]float64{700: 0.3})
	h.maxBuilds = 4
	b := h.bisect(t, 1)
	want := []record.Stretch{{Before: "500", After: "750", Between: 249}}
	if b.Builds != 4 || !slices.Equal(stretchesOf(b), want) ||
		!strings.Contains(b.Culprits[0].Notes[0], "--good 500 --bad 750") {
		t.Errorf("4 builds gave %+v", b)
	}
}

func TestSlowCreepBlamesNoCommit(t *testing.T) {
	h := newHistory(200, map[int]float64{})
	for commit := 1; commit <= 200; commit++ {
		h.steps[commit] = 0.001
	}
	if b := h.bisect(t, 1); len(b.Culprits) > 0 {
		t.Errorf("got %+v", b)
	}
}
