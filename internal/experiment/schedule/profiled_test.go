package schedule

import (
	"testing"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

func TestProfiled(t *testing.T) {
	const rounds = 10
	for _, test := range []struct {
		name      string
		kind      plan.Kind
		profiling record.Profiling
		outcome   record.Profile
		// profiles is how many each side gets.
		profiles int
	}{
		{"unasked", plan.Local, "", record.Profile{}, 0},
		{"asked", plan.Local, record.ProfileOn, record.Profile{}, mostProfiles},
		{"brief", plan.Local, record.ProfileBrief, record.Profile{}, briefProfiles},
		{"guests", plan.QEMU, record.ProfileOn, record.Profile{}, mostProfiles},
		{"denied", plan.Local, record.ProfileOn, record.Profile{Denied: "no"}, 1},
		{"failing", plan.QEMU, record.ProfileOn, record.Profile{Error: "no"}, mostProfileFailures},
	} {
		sides := []plan.Side{
			{Name: "a", Target: &plan.Target{Kind: test.kind}},
			{Name: "b", Target: &plan.Target{Kind: test.kind}},
		}
		specs, _ := bench.Select("syscall/basic")
		rec := &record.Recording{
			Header:  record.Header{Rounds: rounds, Profile: test.profiling},
			Benches: []record.Bench{{ID: "syscall/basic", Spec: specs[0], Metrics: bench.OpMetrics}},
		}
		visits := 0
		for done := false; !done; {
			// A new scheduler at every step is a run that is resumed there.
			step := NewProfiled(NewRounds(sides), sides).Next(rec)
			for _, e := range step.Events {
				rec.Apply(e)
			}
			if done = step.Done; step.Visit == nil {
				continue
			}
			v := step.Visit
			visits++
			for _, id := range v.Benches {
				if len(rec.Profiles) > 0 && !v.Alone {
					t.Errorf("%s: a scored sample follows a profile", test.name)
				}
				values := record.Values{bench.Latency.Is(1)}
				rec.Apply(
					record.Event{
						Sample: &record.Sample{Side: v.Side.Name, Bench: id, Round: v.Round, Values: values, Cost: 0.1},
					},
				)
			}
			for _, id := range v.Profiles {
				p := test.outcome
				p.Side, p.Bench, p.Round = v.Side.Name, id, v.Round
				rec.Apply(record.Event{Profile: &p})
			}
		}
		if len(rec.Profiles) != 2*test.profiles || test.kind == plan.QEMU && visits != 2*rounds {
			t.Errorf("%s: %d profiles in %d visits", test.name, len(rec.Profiles), visits)
		}
	}
}
