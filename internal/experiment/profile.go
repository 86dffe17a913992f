package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
)

// Periods of sampling. Neither keeps step with a timer tick.
const (
	samplePeriod = 251300 * time.Nanosecond
	// emulatedPeriod allows for a sample costing many times more under emulation.
	emulatedPeriod = 4 * samplePeriod
)

// mostProfileRuns bounds the runs of a short benchmark that make one profile.
const mostProfileRuns = 32

// profile logs the profiles that the members owe. They come after all of a visit's
// scored samples, one side at a time, and what goes wrong costs only the profile.
func (l *Lab) profile(ctx context.Context, t team) error {
	for _, m := range t {
		for _, id := range m.Profiles {
			if err := l.bringAllUp(ctx, t); err != nil {
				return err
			}
			if m.givenUp {
				break
			}
			profile, err := l.takeProfile(ctx, m, id)
			if err == nil {
				err = l.append(record.Event{Profile: profile})
			}
			if err != nil {
				return err
			}
			if profile.Denied != "" {
				break
			}
		}
	}
	return nil
}

// takeProfile runs a benchmark under the sampler until the profile is long enough.
// It returns only an error that ends the run.
func (l *Lab) takeProfile(ctx context.Context, m *member, id string) (*record.Profile, error) {
	task, length := l.profileTask(id)
	profile := &record.Profile{Side: m.Side.Name, Bench: id, Round: m.Round}
	l.announce(m, "profile of "+id)
	outcome, fault := m.side.conn.prepare(ctx, task.Spec)
	ready := outcome == wire.Outcome{}
	for began := time.Now(); fault == nil && ready; {
		var reply wire.Reply
		reply, fault = m.side.conn.call(ctx, wire.Request{Sample: &task})
		if outcome = reply.Outcome; outcome.Profile == nil {
			break
		}
		if fault = profile.Add(outcome.Profile); time.Since(began) >= length || profile.Runs >= mostProfileRuns {
			break
		}
	}
	profile.Cost = l.lap().Seconds()
	if fault == nil && outcome.Profile != nil {
		return profile, nil
	}

	failed := &record.Profile{Side: profile.Side, Bench: id, Round: profile.Round, Cost: profile.Cost}
	switch {
	case fault != nil:
		failed.Error = m.side.redact.Text(fault.Error())
		return failed, l.lose(ctx, m, fmt.Errorf("during the profile of %s: %w", id, fault))
	case outcome.Result != nil:
		failed.Denied = "its agent is too old to sample: use the one built with this controller"
	case outcome.Denied != "":
		failed.Denied = outcome.Denied
	default:
		failed.Error = m.side.redact.Text(cmp.Or(outcome.Error, outcome.Skipped))
	}
	return failed, nil
}

// profileTask returns what to run, and for how long in all.
func (l *Lab) profileTask(id string) (wire.Task, time.Duration) {
	task := wire.Task{Spec: l.Specs[id], Timeout: l.Timeout, NoReference: true, Profile: samplePeriod}
	length := schedule.ProfileLength(l.Log.Header.Profile)
	if slices.ContainsFunc(l.sides, func(s *side) bool { return l.Log.Facts[s.Name][facts.Accel] == "tcg" }) {
		task.Profile = emulatedPeriod
		length *= 2
	}
	if b, _ := bench.Of(task.Spec); b.Slice > 0 {
		task.Slice = max(b.Slice, length)
		if l.Timeout > 0 { // the user's limit was chosen for the usual slice
			task.Timeout += 2 * task.Slice
		}
	}
	// A slice is a little shorter than asked for at times, which must not double it.
	return task, length * 3 / 4
}
