package explain

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/experiment"
	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

// A commandLine is the parameters of one boot.
type commandLine []string

func (c commandLine) has(parameter string) bool { return slices.Contains(c, parameter) }

// A fakeTarget has a speed that follows from its boot parameters.
type fakeTarget struct {
	// noise is the standard deviation of one boot's log value.
	noise float64
	// slowdown gives the log effect of the parameters, or NaN if they will not boot.
	slowdown func(commandLine) float64
	// interruptAt, if set, interrupts the run at that boot.
	interruptAt int
	// together has it boot the whole round in one visit.
	together bool

	log   experiment.Log
	boots int
	// mostTogether is the most boots of one visit.
	mostTogether int
}

var errInterrupted = errors.New("interrupted")

func (f *fakeTarget) Visit(_ context.Context, step schedule.Step) error {
	visits := []schedule.Visit{*step.Visit}
	if f.together {
		visits = append(visits, step.Visit.Then...)
	}
	f.mostTogether = max(f.mostTogether, len(visits))
	// The last goes first, so that an interruption leaves a hole in the round.
	for _, visit := range slices.Backward(visits) {
		if err := f.boot(visit); err != nil {
			return err
		}
	}
	return nil
}

func (f *fakeTarget) boot(visit schedule.Visit) error {
	if _, recorded := f.log.Side(visit.Side.Name); !recorded {
		return fmt.Errorf("%s is not a side of the record", visit.Side.Name)
	}
	f.boots++
	if f.boots == f.interruptAt {
		return errInterrupted
	}
	effect := f.slowdown(strings.Fields(visit.Side.Target.Append))
	if math.IsNaN(effect) {
		fault := &record.Fault{Side: visit.Side.Name, Round: visit.Round, Message: "panic", Final: true}
		return f.log.Append(record.Event{Fault: fault})
	}
	random := schedule.Random(f.log.Header.Seed, "noise "+visit.Side.Name, visit.Round)
	effect += f.noise * random.NormFloat64()
	return f.log.Append(record.Event{Sample: &record.Sample{
		Side:   visit.Side.Name,
		Bench:  visit.Benches[0],
		Round:  visit.Round,
		Values: record.Values{bench.Latency.Is(1e-6 * math.Exp(effect))},
	}})
}

func (*fakeTarget) Close() error { return nil }

// parameters returns n boot parameters: p00=on, p01=on and so on.
func parameters(n int) []string {
	var names []string
	for i := range n {
		names = append(names, fmt.Sprintf("p%02d=on", i))
	}
	return names
}

// explain runs the scheduler to the end on two sides that differ in the factors.
// After an interruption it resumes with a new scheduler.
func (f *fakeTarget) explain(t *testing.T, seed uint64, factors []string, budget int) *record.Explanation {
	t.Helper()
	a := plan.Side{Name: "a", Target: &plan.Target{Kind: plan.QEMU, Kernel: "k"}}
	b := plan.Side{Name: "b", Target: &plan.Target{Kind: plan.QEMU, Kernel: "k", Append: strings.Join(factors, " ")}}
	public := schedule.Public{Target: plan.Target.String, Text: func(text string) string { return text }}
	f.log.Recording = &record.Recording{
		Header:  record.Header{Seed: seed, Margin: 0.02, Explain: true, Interleaved: true},
		Sides:   []record.Side{{Name: "a"}, {Name: "b"}},
		Benches: []record.Bench{{ID: "syscall/basic", Metrics: bench.OpMetrics}},
	}
	for {
		scheduler, err := New(a, b, Options{Budget: budget, Public: public})
		if err != nil {
			t.Fatal(err)
		}
		err = experiment.Run(t.Context(), scheduler, f, f.log)
		if err == nil {
			return f.log.Explanation
		}
		if !errors.Is(err, errInterrupted) {
			t.Fatal(err)
		}
	}
}

// effectIf returns the effect if the condition holds, and otherwise 0.
func effectIf(condition bool, effect float64) float64 {
	if condition {
		return effect
	}
	return 0
}

// causeNames returns the names of the causes, sorted.
func causeNames(e *record.Explanation) []string {
	var names []string
	for _, cause := range e.Causes {
		names = append(names, cause.Factor)
	}
	slices.Sort(names)
	return names
}

// blamesInnocent reports whether a factor is part of a reported cause, but of no true one.
func blamesInnocent(factors, reported, truth []string) bool {
	return slices.ContainsFunc(factors, func(factor string) bool {
		blamed := strings.Contains(strings.Join(reported, " "), factor)
		guilty := strings.Contains(strings.Join(truth, " "), factor)
		return blamed && !guilty
	})
}

// TestFindsTheTrueSet plants effects of 20% among 16 factors, under 3% boot noise.
func TestFindsTheTrueSet(t *testing.T) {
	const (
		runs   = 200
		budget = 150
	)
	effect := math.Log(1.2)
	together := func(x, y string) []string { return []string{min(x, y) + " + " + max(x, y)} }
	// Each run picks two of the factors, x and y, at random.
	tests := []struct {
		name     string
		slowdown func(hasX, hasY bool) float64
		want     func(x, y string) []string
	}{
		{
			name:     "one cause",
			slowdown: func(hasX, _ bool) float64 { return effectIf(hasX, effect) },
			want:     func(x, _ string) []string { return []string{x} },
		},
		{
			name:     "two causes",
			slowdown: func(hasX, hasY bool) float64 { return effectIf(hasX, effect) + effectIf(hasY, effect) },
			want:     func(x, y string) []string { return []string{min(x, y), max(x, y)} },
		},
		{
			name:     "interaction",
			slowdown: func(hasX, hasY bool) float64 { return effectIf(hasX && hasY, effect) },
			want:     together,
		},
		{
			name:     "either suffices",
			slowdown: func(hasX, hasY bool) float64 { return effectIf(hasX || hasY, -effect) },
			want:     together,
		},
		{
			name:     "none",
			slowdown: func(_, _ bool) float64 { return 0 },
			want:     func(_, _ string) []string { return nil },
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			factors := parameters(16)
			var found, blamed, boots int
			for seed := range uint64(runs) {
				shuffled := schedule.Random(seed, "planted", 0).Perm(len(factors))
				x, y := factors[shuffled[0]], factors[shuffled[1]]
				slowdown := func(c commandLine) float64 { return test.slowdown(c.has(x), c.has(y)) }
				target := &fakeTarget{noise: 0.03, slowdown: slowdown}

				got := causeNames(target.explain(t, seed, factors, budget))
				want := test.want(x, y)
				if target.boots > budget {
					t.Fatalf("seed %d took %d boots, over the budget", seed, target.boots)
				}
				boots += target.boots
				if slices.Equal(got, want) {
					found++
				}
				if blamesInnocent(factors, got, want) {
					blamed++
				}
			}
			t.Logf("true set in %d of %d runs, an innocent factor in %d, %d boots on average",
				found, runs, blamed, boots/runs)
			if found < runs*90/100 || blamed > runs*5/100 {
				t.Error("want the true set in 90% or more, and an innocent factor in 5% or fewer")
			}
		})
	}
}

func TestLargeEffectTakesFewBoots(t *testing.T) {
	const (
		ratio  = 18
		change = ratio - 1
	)
	slowdown := func(c commandLine) float64 { return effectIf(c.has("p05=on"), math.Log(ratio)) }
	target := &fakeTarget{noise: 0.1, slowdown: slowdown}
	e := target.explain(t, 1, parameters(8), DefaultBudget)
	if e.Boots != target.boots || e.Boots > 35 {
		t.Errorf("reported %d boots and took %d, want the same number and at most 35", e.Boots, target.boots)
	}
	if len(e.Causes) != 1 || len(e.RuledOut) != 7 {
		t.Fatalf("want one cause and the other 7 factors ruled out, got %+v", e)
	}
	cause := e.Causes[0]
	if cause.Factor != "p05=on" || cause.Verdict != "worse" || cause.Share < 0.9 {
		t.Errorf("want p05=on, worse, with 90%% of the gap or more, got %+v", cause)
	}
	if change < cause.Low || change > cause.High {
		t.Errorf("the interval %g to %g misses the true change, %d", cause.Low, cause.High, change)
	}
}

func TestSurvivesMixturesThatWillNotBoot(t *testing.T) {
	slowdown := func(c commandLine) float64 {
		if c.has("p03=on") != c.has("p04=on") {
			return math.NaN()
		}
		return effectIf(c.has("p06=on"), 0.3)
	}
	target := &fakeTarget{noise: 0.01, slowdown: slowdown}
	e := target.explain(t, 1, parameters(8), DefaultBudget)
	if !slices.Equal(causeNames(e), []string{"p06=on"}) || len(e.Unbootable) == 0 {
		t.Errorf("want the cause p06=on and an unbootable mixture, got %+v", e)
	}
}

func TestCauseThatBootsOnlyWithAnother(t *testing.T) {
	slowdown := func(c commandLine) float64 {
		if c.has("p06=on") && !c.has("p01=on") {
			return math.NaN()
		}
		return effectIf(c.has("p06=on"), 0.3)
	}
	target := &fakeTarget{noise: 0.01, slowdown: slowdown}
	e := target.explain(t, 1, parameters(8), DefaultBudget)
	if !slices.Equal(causeNames(e), []string{"p01=on + p06=on"}) {
		t.Errorf("want p01=on and p06=on as one cause, got %+v", e)
	}
}

func TestSmallBudgetNamesNothingUnconfirmed(t *testing.T) {
	slowdown := func(c commandLine) float64 { return effectIf(c.has("p09=on"), 0.2) }
	target := &fakeTarget{noise: 0.03, slowdown: slowdown}
	e := target.explain(t, 1, parameters(16), LeastBudget)
	if target.boots > LeastBudget {
		t.Errorf("took %d boots, over the budget of %d", target.boots, LeastBudget)
	}
	if e.Outcome != outcomeOutOfBudget {
		t.Errorf("outcome is %q, want %q", e.Outcome, outcomeOutOfBudget)
	}
	if len(e.Causes) > 0 || len(e.RuledOut) > 0 || len(e.Untested) != 16 {
		t.Errorf("want all 16 factors untested, got %+v", e)
	}
}

func TestResumeChangesNothing(t *testing.T) {
	const (
		seed   = 7
		budget = 150
	)
	slowdown := func(c commandLine) float64 { return effectIf(c.has("p02=on") && c.has("p11=on"), 0.2) }
	uninterrupted := &fakeTarget{noise: 0.03, slowdown: slowdown}
	want := uninterrupted.explain(t, seed, parameters(16), budget)
	for boot := 1; boot < uninterrupted.boots; boot += 7 {
		interrupted := &fakeTarget{noise: 0.03, slowdown: slowdown, interruptAt: boot}
		got := interrupted.explain(t, seed, parameters(16), budget)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("interrupted at boot %d:\n%s", boot, diff)
		}
	}
}

func TestBootingTogetherChangesNothing(t *testing.T) {
	const seed = 7
	slowdown := func(c commandLine) float64 {
		if c.has("p07=on") != c.has("p08=on") {
			return math.NaN()
		}
		return effectIf(c.has("p02=on") && c.has("p11=on"), 0.2)
	}
	var mostTogether int
	for budget := LeastBudget; budget <= 120; budget++ {
		alone := &fakeTarget{noise: 0.03, slowdown: slowdown}
		want := alone.explain(t, seed, parameters(16), budget)
		together := &fakeTarget{noise: 0.03, slowdown: slowdown, together: true, interruptAt: alone.boots - 1}
		got := together.explain(t, seed, parameters(16), budget)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("with a budget of %d:\n%s", budget, diff)
		}
		if completed := together.boots - 1; completed != alone.boots {
			t.Fatalf("with a budget of %d: %d boots together, and %d alone", budget, completed, alone.boots)
		}
		mostTogether = max(mostTogether, together.mostTogether)
	}
	if mostTogether < 4 {
		t.Errorf("at most %d mixtures booted together, want those of a trial", mostTogether)
	}
}
