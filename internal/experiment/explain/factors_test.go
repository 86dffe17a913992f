package explain

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/experiment"
	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/facts/kconfig"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

// A fakeLab has sides whose log cost is a function of the whole side, under 2% noise.
type fakeLab struct {
	log  experiment.Log
	cost func(plan.Side) float64
}

func (f *fakeLab) Visit(_ context.Context, step schedule.Step) error {
	v := step.Visit
	noise := 0.02 * schedule.Random(f.log.Header.Seed, v.Side.Name, v.Round).NormFloat64()
	values := record.Values{bench.Latency.Is(math.Exp(f.cost(v.Side) + noise))}
	return f.log.Append(
		record.Event{Sample: &record.Sample{Side: v.Side.Name, Bench: v.Benches[0], Round: v.Round, Values: values}},
	)
}

func (*fakeLab) Close() error { return nil }

func (f *fakeLab) explain(t *testing.T, seed uint64, a, b plan.Side, defaults []plan.Default) *record.Explanation {
	t.Helper()
	f.log.Recording = &record.Recording{
		Header:  record.Header{Seed: seed, Margin: 0.02, Explain: true},
		Benches: []record.Bench{{ID: "fs/stat", Metrics: bench.OpMetrics}},
	}
	public := schedule.Public{Target: plan.Target.String, Text: func(text string) string { return text }}
	scheduler, err := New(a, b, Options{Budget: 150, Defaults: defaults, Public: public})
	if err == nil {
		err = experiment.Run(t.Context(), scheduler, f, f.log)
	}
	if err != nil {
		t.Fatal(err)
	}
	return f.log.Explanation
}

// bootFake gives the facts of two kernels. The old one lacks the vmscape mitigation, and neither can change its
// preemption.
func bootFake(t plan.Target) (facts.Set, error) {
	seen := maps.Clone(map[string]facts.Set{
		"old": {facts.Clocksource: "hpet", facts.THP: "always", facts.KernelPreempt: "none"},
		"new": {
			facts.Clocksource: "tsc-early", facts.THP: "madvise", facts.KernelPreempt: "full",
			"mitigation.vmscape": "Mitigation: IBPB",
		},
	}[t.Kernel])
	for word := range strings.FieldsSeq(t.Append) {
		switch key, value, _ := strings.Cut(word, "="); {
		case key == "clocksource":
			seen[facts.Clocksource] = value
		case key == "transparent_hugepage":
			seen[facts.THP] = value
		case word == "vmscape=off" && t.Kernel == "new":
			seen["mitigation.vmscape"] = "Vulnerable"
		}
	}
	return seen, nil
}

func guest(kernel, parameters string) plan.Side {
	return plan.Side{Name: kernel, Target: &plan.Target{Kind: plan.QEMU, Kernel: kernel, Append: parameters}}
}

func TestChangedDefaults(t *testing.T) {
	got, fixed, err := ChangedDefaults(
		*guest("old", "").Target,
		*guest("new", "transparent_hugepage=never").Target,
		bootFake,
	)
	want := []plan.Default{{
		Name: "clocksource=tsc by default", Fact: facts.Clocksource,
		First:  plan.Forcing{Value: "hpet", Append: "clocksource=hpet"},
		Second: plan.Forcing{Value: "tsc", Append: "clocksource=tsc tsc=reliable"},
	}, {
		Name: "vmscape=ibpb by default", Fact: "mitigation.vmscape",
		First: plan.Forcing{Value: "off", Append: "vmscape=off"}, Second: plan.Forcing{Value: "on"},
	}}
	if diff := cmp.Diff(
		want,
		got,
	); diff != "" || err != nil ||
		!slices.Equal(fixed, []string{"preempt=full by default"}) {
		t.Errorf("fixed %q, error %v\n%s", fixed, err, diff)
	}
}

func TestSplitsAGapIntoDefaultsAndTheRest(t *testing.T) {
	a, b := guest("old", ""), guest("new", "")
	defaults, _, _ := ChangedDefaults(*a.Target, *b.Target, bootFake)
	for _, test := range []struct {
		kernel, clock, mitigation float64
		want                      []string
	}{
		{clock: 0.4, want: []string{"clocksource=tsc by default"}},
		{kernel: -0.4, want: []string{"kernel=new"}},
		{kernel: -0.3, clock: 0.4, want: []string{"clocksource=tsc by default", "kernel=new"}},
		{mitigation: 0.4, want: []string{"kernel=new + vmscape=ibpb by default"}},
	} {
		lab := &fakeLab{cost: func(s plan.Side) float64 {
			seen, _ := bootFake(*s.Target)
			return effectIf(
				s.Target.Kernel == "new",
				test.kernel,
			) + effectIf(
				seen[facts.Clocksource] == "hpet",
				test.clock,
			) +
				effectIf(
					valueOf(seen, "mitigation.vmscape") == "on",
					test.mitigation,
				)
		}}
		if got := causeNames(lab.explain(t, 1, a, b, defaults)); !slices.Equal(got, test.want) {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

// TestFindsAnOptionAmongHundreds has every tenth of 436 options head a menu, without which the next nine are off.
func TestFindsAnOptionAmongHundreds(t *testing.T) {
	const options, runs = 436, 30
	name := func(i int) string { return fmt.Sprintf("CONFIG_O%03d", i) }
	var all kconfig.Config
	for i := range options {
		all = append(all, kconfig.Option{Name: name(i), Value: "y"})
	}
	a, b := guest("k", ""), guest("k", "")
	b.Name = "b"
	a.Recipe, b.Recipe = &plan.Recipe{}, &plan.Recipe{Config: all.String(), Built: all.String()}
	found, boots := 0, 0
	for seed := range uint64(runs) {
		costly := schedule.Random(seed, "planted", 0).IntN(options)
		menu := costly / 10 * 10
		isOn := func(s plan.Side, i int) bool { return strings.Contains(s.Recipe.Config, name(i)+"=y") }
		lab := &fakeLab{cost: func(s plan.Side) float64 { return effectIf(isOn(s, menu) && isOn(s, costly), 0.2) }}
		want := strings.Join(slices.Compact([]string{name(menu) + "=y", name(costly) + "=y"}), " + ")
		e := lab.explain(t, seed, a, b, nil)
		if got := causeNames(e); slices.Equal(got, []string{want}) {
			found++
		} else if len(got) > 0 {
			t.Errorf("seed %d blames %q, not %s", seed, got, want)
		}
		boots += e.Boots
	}
	t.Logf("found in %d of %d, with %d boots on average", found, runs, boots/runs)
	if found < runs*90/100 {
		t.Error("want it found in 90% or more")
	}
}

func TestForecastSaysWhenThereIsNothingToSplit(t *testing.T) {
	for parameters, want := range map[string]bool{"pti=on": true, "pti=on quiet": false} {
		s, err := New(guest("k", ""), guest("k", parameters), Options{Budget: DefaultBudget})
		if err != nil || strings.Contains(s.Forecast(), "nothing to split") != want {
			t.Errorf("%s: %v\n%s", parameters, err, s.Forecast())
		}
	}
}

// Records that are resumed hold these names, and were made in this order.
func TestMixturesAreNumbers(t *testing.T) {
	low, high := only(0).with(only(7)), only(8)
	if low.sideName() != "mixture/81" || high.sideName() != "mixture/100" || inOrder(low, high) >= 0 {
		t.Errorf("got %s and %s, ordered %d", low.sideName(), high.sideName(), inOrder(low, high))
	}
	if both := low.with(only(400)); both.without(only(400)) != low || len(both.members()) != 3 {
		t.Errorf("got %s", both.sideName())
	}
}
