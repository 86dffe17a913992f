package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/target"
)

// attempts is how often a visit is tried before its fault ends the run.
const attempts = 3

// lose puts a member's side away after a fault, and logs the fault. The member is then
// to be brought up again, unless it is given up. lose returns only what ends the run.
func (l *Lab) lose(ctx context.Context, m *member, cause error) error {
	if m.isUp() {
		cause = l.abort(m.side, cause)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.As(cause, new(saveError)) {
		return cause
	}
	m.faults++
	name := m.Side.Name
	permanent := target.IsPermanent(cause)
	final := permanent || m.faults == attempts
	fault := record.Fault{Side: name, Round: m.Round, Message: l.redactor(name).Text(cause.Error()), Final: final}
	if final && !permanent {
		cause = fmt.Errorf("tried %d times: %w", attempts, cause)
	}
	cause = fmt.Errorf("side %s, round %d: %w", name, max(m.Round, 1), cause)
	if final && !m.Expendable && l.mayDoWithout(m.Side) && !errors.Is(cause, target.ErrRefused) {
		m.givenUp = true
		l.lost = append(l.lost, lostSide{fault, cause})
		return nil
	}
	if err := l.append(record.Event{Fault: &fault}); err != nil {
		return err
	}
	switch {
	case !final:
		l.Observer.Retrying(cause)
	case m.Expendable:
		m.givenUp = true
	default:
		return cause
	}
	return nil
}

// A lostSide has met its last fault, which is not logged yet.
type lostSide struct {
	fault record.Fault
	cause error
}

// compared counts the sides of the comparison, the saved ones too.
func (l *Lab) compared() int { return max(len(l.Log.Header.Order), len(plan.Groups(l.live))) }

// mayDoWithout reports whether a report could be of use without a side.
func (l *Lab) mayDoWithout(s plan.Side) bool {
	return !l.Log.Header.IsSearch() && (s.Of != "" || l.compared() > 2)
}

// dropLost ends a step, whose error it is given. The run goes on without the sides that were lost
// in it, if enough remain. Otherwise none is dropped, so that all are tried again on resuming.
func (l *Lab) dropLost(stepErr error) error {
	lost := l.lost
	l.lost = nil
	if len(lost) == 0 {
		return stepErr
	}
	remaining := plan.Groups(slices.DeleteFunc(slices.Clone(l.live), func(s plan.Side) bool {
		_, dropped := l.Log.Dropped(s.Name)
		return dropped || slices.ContainsFunc(lost, func(l lostSide) bool { return l.fault.Side == s.Name })
	}))
	dead := len(plan.Groups(l.live)) - len(remaining)
	goOn := stepErr == nil && len(remaining) > 0 && l.compared()-dead >= min(l.compared(), 2)
	for _, s := range lost {
		s.fault.Dropped = goOn
		if err := l.append(record.Event{Fault: &s.fault}); err != nil {
			return err
		}
		if goOn {
			l.Observer.Dropping(s.cause)
		}
	}
	switch {
	case goOn || stepErr != nil:
		return stepErr
	case len(lost) > 1:
		return fmt.Errorf("%d hosts or sides failed, which leaves too few. The first was %w", len(lost), lost[0].cause)
	}
	return lost[0].cause
}
