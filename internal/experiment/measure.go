package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

// measure logs a sample of one benchmark for each member. If one is lost on the way,
// it still owes its sample afterwards. So do the others, where theirs are cheap to
// take again with it: a pair that was taken apart is valid, but far noisier.
func (l *Lab) measure(ctx context.Context, t team, id string) error {
	defer t.discardRuns()
	if err := l.prepare(ctx, t, id); err != nil || !t.allUp() {
		return err
	}
	err := l.takeTurns(ctx, t.working(), id)
	repeats := l.repeatsOf(t, id)
	if repeats == 1 {
		// A run that is complete is kept, even if the next side's was interrupted.
		return errors.Join(err, l.logSamples(t, id))
	}
	if err != nil || !t.allUp() {
		return err
	}

	t.working().discardRuns() // those were the warm-up
	order := slices.Clone(t)
	for range repeats {
		slices.Reverse(order) // so that a steady drift falls equally on all
		if err := l.takeTurns(ctx, order.working(), id); err != nil || !t.allUp() {
			return err
		}
	}
	return l.logSamples(t, id)
}

// working returns the members on which the current benchmark has not failed.
func (t team) working() team {
	return t.only(func(m *member) bool { return !m.hasFailed() })
}

// discardRuns drops the members' runs, and books their cost to the visits.
func (t team) discardRuns() {
	for _, m := range t {
		for _, run := range m.runs {
			m.side.visit.Cost += run.Cost
		}
		m.runs = nil
	}
}

// prepare sets a benchmark up on every member. One where it cannot run gets a run that says why.
func (l *Lab) prepare(ctx context.Context, t team, id string) error {
	spec := l.Specs[id]
	for _, m := range t {
		if m.side.conn.prepared[bench.Label(spec)] {
			continue
		}
		l.announce(m, id)
		outcome, err := m.side.conn.prepare(ctx, spec)
		m.side.visit.Cost += l.lap().Seconds()
		if err != nil {
			return l.lose(ctx, m, fmt.Errorf("during %s: %w", id, err))
		}
		if outcome != (wire.Outcome{}) {
			m.runs = append(m.runs, m.side.sampleOf(id, outcome, l.lap()))
		}
	}
	return nil
}

// logSamples turns each member's runs, if it has any, into its sample.
func (l *Lab) logSamples(t team, id string) error {
	b, _ := bench.Of(l.Specs[id])
	figures, err := l.declareFigures(t, id)
	if err != nil {
		return err
	}
	var events []record.Event
	for _, m := range t {
		if len(m.runs) == 0 {
			continue
		}
		sample := record.MergeRepeats(m.runs, slices.Concat(b.Metrics, figures))
		sample.Round = m.Round
		events = append(events, record.Event{Sample: sample})
		m.runs = nil
		m.Benches = slices.DeleteFunc(m.Benches, func(owed string) bool { return owed == id })
	}
	return l.append(events...)
}
