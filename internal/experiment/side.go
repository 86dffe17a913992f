package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/facts/redact"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/target"
)

// A side is a target, and the visit to it that is under way.
type side struct {
	plan.Side
	target target.Target
	conn   *Connection
	redact *redact.Redactor
	visit  record.Visit
	start  clockReading
	// bootTime is how long it took to come up.
	bootTime time.Duration
	// figures holds those that its samples have had.
	figures []record.Figure
	// clocksource is the one that the side had when it came up.
	clocksource string
}

// placedOn returns the names of hosts that the target chose, for redaction.
func (s *side) placedOn() []string {
	if placed, ok := s.target.(target.Placed); ok {
		return placed.Hosts()
	}
	return nil
}

// find returns nil for a side that has no target yet.
func (l *Lab) find(name string) *side {
	if i := slices.IndexFunc(l.sides, func(s *side) bool { return s.Name == name }); i >= 0 {
		return l.sides[i]
	}
	return nil
}

func (l *Lab) side(s plan.Side) (*side, error) {
	if have := l.find(s.Name); have != nil {
		return have, nil
	}
	t, err := l.Open(*s.Target)
	if err != nil {
		return nil, target.Permanent(err)
	}
	l.sides = append(l.sides, &side{Side: s, target: t})
	return l.sides[len(l.sides)-1], nil
}

// bringUp starts a member's agent and checks its side. After an error, the side may still be connected.
func (l *Lab) bringUp(ctx context.Context, m *member, paused bool) error {
	s, err := l.side(m.Side)
	if err != nil {
		return err
	}
	m.side = s
	l.mark = time.Now()
	l.announce(m, "")
	token := fmt.Sprintf("%s-%08x", l.Log.Header.ID, crc32.ChecksumIEEE([]byte(s.Name)))
	if s.conn, err = Connect(ctx, s.target, *s.Target, token, cmp.Or(l.Silence, wire.DefaultSilence)); err != nil {
		return err
	}
	s.redact = l.Redactor(append(s.placedOn(), s.conn.Hello.Hosts...), s.conn.Hello.Users)
	s.visit = record.Visit{Side: s.Name}
	if m.Alone {
		s.visit.Round = m.Round
	}
	if err := l.verify(ctx, s, !m.Expendable); err != nil {
		return err
	}
	if s.start, err = s.conn.readClock(ctx); err != nil {
		return err
	}
	if paused {
		err = s.conn.pauseBetweenCalls(ctx)
	}
	s.bootTime = l.lap()
	s.visit.Cost += s.bootTime.Seconds()
	return err
}

// verify logs a side's facts at its first visit, and holds it to them later.
// Only a side that the report shows needs them in full.
func (l *Lab) verify(ctx context.Context, s *side, full bool) error {
	known, seen := l.Log.Facts[s.Name]
	now, err := s.conn.Facts(ctx, full && !seen)
	if err != nil {
		return err
	}
	// A config is large, and one host's stands for a side's.
	if !full || s.Host > 1 {
		maps.DeleteFunc(now, func(key, _ string) bool { return strings.HasPrefix(key, facts.ConfigPrefix) })
	}
	if node := now[facts.K8sNode]; node != "" && l.Pseudonym != nil {
		now[facts.K8sNode] = l.Pseudonym(s.Name, node)
	}
	now = s.redact.Facts(now)
	s.visit.Boot = now[facts.BootID]
	s.clocksource = now[facts.Clocksource]
	sameBoot := func(v record.Visit) bool { return v.Boot == s.visit.Boot }
	if s.Target.Boots() && s.visit.Boot != "" && slices.ContainsFunc(l.Log.Visits, sameBoot) {
		return target.Permanent(errors.New("it did not reboot: its boot id is that of an earlier visit"))
	}
	if seen {
		return unchanged(known, now, "it changed in mid-run: %s. Put it back and resume, or start a new run")
	}
	const another = "it is not the environment that the record holds: %s. Save this run in a file of its own"
	earlier := maps.Clone(l.Earlier[s.Name])
	delete(earlier, facts.K8sNode) // a later recording may be on other nodes of the pool
	if err := unchanged(earlier, now, another); err != nil {
		return err
	}
	return l.append(record.Event{Facts: &record.Facts{Side: s.Name, Facts: now}})
}

func (l *Lab) abort(s *side, cause error) error {
	cause = s.conn.Abort(cause)
	s.conn = nil
	return cause
}

// putAway ends a visit whose samples are all logged, so a side that fails now
// loses only its clock check.
func (l *Lab) putAway(ctx context.Context, s *side) error {
	clocksource, err := s.checkClock(ctx)
	if hosted, ok := s.conn.session.(target.Hosted); ok && err == nil {
		s.visit.Host = hosted.TimeHost()
	}
	if err == nil {
		_ = s.conn.Close(ctx)
	} else {
		_ = s.conn.Abort(err)
	}
	s.conn = nil
	s.visit.Cost += l.lap().Seconds()
	if err := l.append(record.Event{Visit: new(s.visit)}); err != nil {
		return err
	}
	if !clocksourceChanged(s.clocksource, clocksource) {
		return nil
	}
	return l.warn(record.WarnClocksourceChanged, "The kernel of %s changed its clocksource from %s to %s while it was "+
		"measured, so its timings may be off, and reading the clock may cost more. "+
		"Measure on a quieter machine, or boot with clocksource=%[3]s.", s.Name, s.clocksource, clocksource)
}
