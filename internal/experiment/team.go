package experiment

import (
	"context"
	"slices"
	"time"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/record"
)

// A team is the visits that are made together, in the round's order. It may be just one.
type team []*member

// A member is a visit under way. Its Benches are those that it still owes.
type member struct {
	schedule.Visit
	// side is nil until its target is made.
	side *side
	// runs holds the runs of the current benchmark that may become its sample.
	runs    []*record.Sample
	faults  int
	givenUp bool
}

func (m *member) isUp() bool { return m.side != nil && m.side.conn != nil }

// hasFailed reports whether the last run of the current benchmark failed or was skipped.
func (m *member) hasFailed() bool { return len(m.runs) > 0 && !m.runs[len(m.runs)-1].Succeeded() }

// only returns the members that meet a condition.
func (t team) only(condition func(*member) bool) team {
	return slices.DeleteFunc(slices.Clone(t), func(m *member) bool { return !condition(m) })
}

func (t team) allUp() bool { return len(t.only((*member).isUp)) == len(t) }

// nextBenchmark returns the benchmark that the member furthest behind owes next,
// and all members that owe it. There are none once the team is done.
func (t team) nextBenchmark() (id string, owing team) {
	owing = t.only(func(m *member) bool { return !m.givenUp && len(m.Benches) > 0 })
	if len(owing) == 0 {
		return "", nil
	}
	behind := slices.MaxFunc(owing, func(x, y *member) int { return len(x.Benches) - len(y.Benches) })
	id = behind.Benches[0]
	return id, owing.only(func(m *member) bool { return slices.Contains(m.Benches, id) })
}

// formTeam returns the visit with those in its Then, if they can be made together, and otherwise alone.
func (l *Lab) formTeam(ctx context.Context, first schedule.Visit) (team, error) {
	var all team
	for _, visit := range append([]schedule.Visit{first}, first.Then...) {
		visit.Benches = slices.Clone(visit.Benches)
		isLost := slices.ContainsFunc(l.lost, func(s lostSide) bool { return s.fault.Side == visit.Side.Name })
		all = append(all, &member{Visit: visit, side: l.find(visit.Side.Name), givenUp: isLost})
	}
	if len(all) == 1 || l.OneAtATime {
		return all[:1], nil
	}
	canJoin := l.canTakeTurns
	if first.Alone {
		canJoin = l.canBootTogether
	}
	if ok, err := canJoin(ctx, all); !ok {
		return all[:1], err
	}
	return all, nil
}

// canTakeTurns reports whether sides that stay up can take their sample in short turns.
func (l *Lab) canTakeTurns(ctx context.Context, t team) (bool, error) {
	spec := l.Specs[t[0].Benches[0]]
	if !hasTurns(spec) || !t.allUp() || !l.oneSystem() {
		return false, nil
	}
	if slices.ContainsFunc(t, func(m *member) bool { return !m.side.conn.prepared[bench.Label(spec)] }) {
		return false, nil
	}
	for _, m := range t {
		room, err := m.side.conn.hasRoom(ctx, spec, len(t))
		if err != nil {
			return false, l.lose(ctx, m, err)
		}
		if !room {
			return false, nil
		}
	}
	return true, nil
}

// mostRoundTrip bounds the round trip to a side that stays up and takes turns. Each turn costs one.
const mostRoundTrip = 3 * time.Millisecond

// oneSystem reports whether all sides share a running kernel, and so its noise.
// Turns among only some would treat the others differently.
func (l *Lab) oneSystem() bool {
	sides := slices.DeleteFunc(slices.Clone(l.sides), func(s *side) bool {
		_, dropped := l.Log.Dropped(s.Name)
		return dropped
	})
	return !slices.ContainsFunc(sides, func(s *side) bool {
		return s.visit.Boot == "" || s.visit.Boot != sides[0].visit.Boot || s.start.roundTrip > mostRoundTrip
	})
}

// bringAllUp brings up each member that is down, until it is up or given up.
// Guests of a team boot one after another, while the others are paused.
func (l *Lab) bringAllUp(ctx context.Context, t team) error {
	for _, m := range t {
		paused := m.Alone && len(t) > 1
		for !m.isUp() && !m.givenUp {
			fault := l.bringUp(ctx, m, paused)
			if fault == nil {
				break
			}
			if err := l.lose(ctx, m, fault); err != nil {
				return err
			}
		}
	}
	return nil
}
