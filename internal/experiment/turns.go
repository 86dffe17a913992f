package experiment

import (
	"context"
	"fmt"
	"time"

	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

func hasTurns(spec record.Spec) bool {
	b, _ := bench.Of(spec)
	return b.Turns > 0
}

// takeTurns adds one run of a benchmark to each member's runs. Only one member works
// at a time: for a batch where the benchmark has turns, and otherwise for its whole
// run. A member that is lost gets no run, and the others go on.
func (l *Lab) takeTurns(ctx context.Context, t team, id string) error {
	task := wire.Task{Spec: l.Specs[id], Timeout: l.Timeout}
	task.Unscored = len(t) > 0 && t[0].Round == 0
	if len(t) > 1 && hasTurns(task.Spec) {
		task.Sides = len(t)
	}
	costs := map[*member]time.Duration{}
	request := wire.Request{Sample: &task}
	for working := t; len(working) > 0; request = (wire.Request{Resume: true}) {
		var unfinished team
		for _, m := range working {
			// Nothing is drawn between short turns.
			if task.Sides == 0 || (m == t[0] && !request.Resume) {
				l.announce(m, id)
			}
			reply, fault := m.side.conn.call(ctx, request)
			costs[m] += l.lap()
			switch {
			case fault != nil:
				if err := l.lose(ctx, m, fmt.Errorf("during %s: %w", id, fault)); err != nil {
					return err
				}
			case reply.Paused:
				unfinished = append(unfinished, m)
			default:
				run := m.side.sampleOf(id, reply.Outcome, costs[m])
				run.InTurns = task.Sides > 1
				run.Together = m.Alone && len(t) > 1
				undoSharing(run, task.Sides)
				m.runs = append(m.runs, run)
			}
		}
		working = unfinished
	}
	return nil
}

// undoSharing restores a guest's steal time. Its agent shares that out among the
// sides that take turns, but a guest that is paused for the others' sees only its own.
func undoSharing(run *record.Sample, sides int) {
	if run.InTurns && run.Together && run.Counters != nil {
		run.Counters.Steal *= float64(sides)
	}
}
