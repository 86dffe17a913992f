package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/facts/redact"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/target"
)

// A Lab visits real sides.
type Lab struct {
	Log Log
	// Specs holds the unredacted benchmarks, by record.Bench ID.
	Specs map[string]record.Spec
	// Earlier holds, by side, the facts of recordings that this one will be pooled with.
	Earlier map[string]facts.Set
	// Saved holds the recordings that this one will be compared or pooled with.
	Saved []*record.Recording
	// OneAtATime keeps sides from taking a round together.
	OneAtATime bool
	// FreeMemory returns the bytes that guests may take on this machine, if that is
	// known. Nil means to ask the system.
	FreeMemory func() (bytes int64, known bool)
	// Open makes a side's target.
	Open func(plan.Target) (target.Target, error)
	// Redactor hides private details, given the names that a side reports.
	Redactor func(hosts, users []string) *redact.Redactor
	// Pseudonym, if set, stands in for the name that a side reports of its node.
	Pseudonym func(side, node string) string
	// Timeout limits one sample, and Silence a wait for any word from an
	// agent. Zero means the default.
	Timeout, Silence time.Duration
	// Observer is called only between samples.
	Observer Observer

	// live holds the sides that Ready was given, and sides those that have a target.
	live  []plan.Side
	sides []*side
	// lost holds the sides that the current step has given up, and that the run may do without.
	lost []lostSide
	// exclusive guards the log and the observer while lanes are at work.
	exclusive sync.Mutex
	// isLane marks a Lab that serves one machine of a fleet, for one step.
	isLane bool
	// mark is when the last cost was booked.
	mark time.Time
	// ends is the latest that the run is expected to end.
	ends time.Time
	// repeats holds each benchmark's number of repeats in a boot, once that is decided.
	repeats map[string]int
	// crowdedRound is the last round whose guests did not fit in memory together.
	crowdedRound int
}

// An Observer follows a run.
type Observer interface {
	// Starting announces a sample, or bringing the side up if bench is "".
	Starting(side, bench string, round int, left time.Duration)
	// Retrying announces a passing fault.
	Retrying(err error)
	// Dropping announces that the run goes on without a side.
	Dropping(err error)
}

// Ready makes every side's target and, unless some side boots, brings them all
// up. So a mistake in any of them is found before anything is measured.
func (l *Lab) Ready(ctx context.Context, sides []plan.Side) error {
	l.live = sides
	var visits []schedule.Visit
	for _, s := range sides {
		if _, dropped := l.Log.Dropped(s.Name); dropped {
			continue
		}
		if _, err := l.side(s); err != nil {
			return fmt.Errorf("side %s: %w", s.Name, err)
		}
		visits = append(visits, schedule.Visit{Side: s})
	}
	if slices.ContainsFunc(sides, func(s plan.Side) bool { return s.Target.Boots() }) {
		return nil
	}
	return l.dropLost(l.inLanes(visits, mostStartsAtOnce, func(lane *Lab, visits []schedule.Visit) error {
		for _, v := range visits {
			if _, err := lane.visitTeam(ctx, v); err != nil {
				return err
			}
		}
		return nil
	}))
}

// Visit implements Visitor. Where it can, it makes the visits in Then along with
// the first. A passing fault is logged and retried.
func (l *Lab) Visit(ctx context.Context, step schedule.Step) error {
	l.ends = time.Now().Add(step.Left)
	if plan.IsFleet(l.live) {
		return l.dropLost(l.visitFleet(ctx, *step.Visit))
	}
	_, err := l.visitTeam(ctx, *step.Visit)
	return l.dropLost(err)
}

// visitTeam makes a visit, with those in its Then if they can join it, and returns how many it made.
func (l *Lab) visitTeam(ctx context.Context, first schedule.Visit) (made int, err error) {
	team, err := l.formTeam(ctx, first)
	if err != nil {
		return 0, err
	}
	return len(team), l.work(ctx, team)
}

func (l *Lab) work(ctx context.Context, team team) error {
	for {
		// A side that was lost comes up again while the others wait.
		if err := l.bringAllUp(ctx, team); err != nil {
			return err
		}
		id, owing := team.nextBenchmark()
		if len(owing) == 0 {
			break
		}
		if err := l.measure(ctx, owing, id); err != nil {
			return err
		}
	}
	if err := l.profile(ctx, team); err != nil {
		return err
	}
	for _, m := range team {
		if m.Alone && m.isUp() {
			if err := l.putAway(ctx, m.side); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// announce tells the observer what a side is about to do.
func (l *Lab) announce(m *member, bench string) {
	l.Observer.Starting(m.Side.Name, bench, m.Round, max(time.Until(l.ends), 0))
}

func (l *Lab) redactor(name string) *redact.Redactor {
	switch s := l.find(name); {
	case s == nil:
		return l.Redactor(nil, nil)
	case s.redact == nil:
		return l.Redactor(s.placedOn(), nil)
	default:
		return s.redact
	}
}

// A saveError is the record's failure, which is no fault of a side.
type saveError struct{ error }

func (e saveError) Unwrap() error { return e.error }

func (l *Lab) append(events ...record.Event) error {
	if err := l.Log.Append(events...); err != nil {
		return saveError{err}
	}
	return nil
}

// warn logs a warning, unless the recording has it already.
func (l *Lab) warn(code record.WarningCode, format string, args ...any) error {
	warning := record.Warning{Code: code, Message: fmt.Sprintf(format, args...)}
	if slices.Contains(l.Log.Warnings, warning) {
		return nil
	}
	return l.append(record.Event{Warning: &warning})
}

// lap returns the time since the last lap, so that every moment of a run is
// booked as some cost, and budgets hold in wall time.
func (l *Lab) lap() time.Duration {
	took := time.Since(l.mark)
	l.mark = l.mark.Add(took)
	return took.Round(time.Microsecond)
}

func (s *side) sampleOf(id string, out wire.Outcome, cost time.Duration) *record.Sample {
	sample := &record.Sample{
		Side: s.Name, Bench: id, Cost: cost.Seconds(),
		Error: s.redact.Text(out.Error), TimedOut: out.TimedOut, Skipped: s.redact.Text(out.Skipped),
	}
	if r := out.Result; r != nil {
		sample.Values, sample.Counters, sample.Tool = r.Values, &r.Counters, r.Tool
		sample.Machine = r.Machine
		sample.Resolution = r.Resolution
		s.addFigures(sample, r.Figures)
	}
	return sample
}

// closeLimit bounds the orderly end of a side that is still up.
const closeLimit = 2 * time.Minute

// Close implements Visitor. It may be called again.
func (l *Lab) Close() error {
	var up []schedule.Visit
	for _, s := range l.sides {
		if s.conn != nil {
			up = append(up, schedule.Visit{Side: s.Side})
		}
	}
	errs := []error{l.inLanes(up, mostStartsAtOnce, func(lane *Lab, up []schedule.Visit) (err error) {
		for _, v := range up {
			ctx, cancel := context.WithTimeout(context.Background(), closeLimit)
			err = errors.Join(err, lane.putAway(ctx, lane.find(v.Side.Name)))
			cancel()
		}
		return err
	})}
	for _, s := range l.sides {
		if err := s.target.Close(); err != nil {
			errs = append(errs, fmt.Errorf("side %s: %w", s.Name, err))
		}
	}
	l.sides = nil
	return errors.Join(errs...)
}
