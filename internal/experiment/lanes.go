package experiment

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

const (
	// mostStartsAtOnce spares a jump host or an API server, and the controller's uplink.
	mostStartsAtOnce = 16
	// largestTeam bounds the workers that one machine holds at once.
	largestTeam = 8
)

// visitFleet makes all of a round's visits: those on one machine in order, and the machines at the same time.
func (l *Lab) visitFleet(ctx context.Context, first schedule.Visit) error {
	visits := append([]schedule.Visit{first}, first.Then...)
	return l.inLanes(visits, len(visits), func(lane *Lab, visits []schedule.Visit) error {
		mayJoin := len(visits) <= largestTeam
		for len(visits) > 0 {
			next := visits[0]
			next.Then = nil
			if mayJoin {
				next.Then = visits[1:]
			}
			made, err := lane.visitTeam(ctx, next)
			if err != nil {
				return err
			}
			visits = visits[made:]
			mayJoin = false // turns among only the rest would treat them differently
		}
		return nil
	})
}

// inLanes sorts visits by machine, and calls work for each machine with a Lab of its own.
// Without a fleet there is just one lane, which is l.
func (l *Lab) inLanes(visits []schedule.Visit, most int, work func(*Lab, []schedule.Visit) error) error {
	if !plan.IsFleet(l.live) {
		return work(l, visits)
	}
	if l.OneAtATime {
		most = 1
	}
	laneOf := schedule.Lanes(l.Log.Recording, l.live)
	var order []string
	visitsIn := map[string][]schedule.Visit{}
	for _, v := range visits {
		name := laneOf[v.Side.Name]
		if visitsIn[name] == nil {
			order = append(order, name)
		}
		visitsIn[name] = append(visitsIn[name], v)
	}
	lanes := make([]*Lab, len(order))
	for i, name := range order {
		lanes[i] = l.newLane(visitsIn[name])
	}

	errs := make([]error, len(lanes))
	places := make(chan struct{}, most)
	var running sync.WaitGroup
	for i, lane := range lanes {
		places <- struct{}{}
		running.Go(func() {
			lane.mark = time.Now()
			errs[i] = work(lane, visitsIn[order[i]])
			<-places
		})
	}
	running.Wait()
	for _, lane := range lanes {
		l.lost = append(l.lost, lane.lost...)
	}
	return errors.Join(errs...)
}

// newLane returns a Lab for some of l's sides. It reads a copy of what it needs of the log, and writes through to l's.
func (l *Lab) newLane(visits []schedule.Visit) *Lab {
	view := &record.Recording{Header: l.Log.Header, Visits: slices.Clip(l.Log.Visits), Facts: map[string]facts.Set{}}
	lane := &Lab{
		Log:   Log{Recording: view, Save: l.appendFromLane},
		Specs: l.Specs, Earlier: l.Earlier, OneAtATime: l.OneAtATime, FreeMemory: l.FreeMemory,
		Open: l.Open, Redactor: l.Redactor, Pseudonym: l.Pseudonym, Timeout: l.Timeout, Silence: l.Silence,
		Observer: laneObserver{l}, live: l.live, ends: l.ends, isLane: true,
	}
	for _, v := range visits {
		lane.sides = append(lane.sides, l.find(v.Side.Name))
		if known, ok := l.Log.Facts[v.Side.Name]; ok {
			view.Facts[v.Side.Name] = known
		}
	}
	return lane
}

// appendFromLane leaves out what another lane has said already.
func (l *Lab) appendFromLane(events ...record.Event) (err error) {
	l.Exclusively(func() {
		err = l.Log.Append(slices.DeleteFunc(slices.Clone(events), func(e record.Event) bool {
			return e.Warning != nil && slices.Contains(l.Log.Warnings, *e.Warning) ||
				e.Figure != nil && slices.Contains(l.Log.Figures, *e.Figure)
		})...)
	})
	return err
}

// Exclusively calls f while nothing else uses the log or the observer. Targets must reach those through it.
func (l *Lab) Exclusively(f func()) {
	l.exclusive.Lock()
	defer l.exclusive.Unlock()
	f()
}

type laneObserver struct{ lab *Lab }

func (o laneObserver) Starting(side, bench string, round int, left time.Duration) {
	o.lab.Exclusively(func() { o.lab.Observer.Starting(side, bench, round, left) })
}

func (o laneObserver) Retrying(err error) { o.lab.Exclusively(func() { o.lab.Observer.Retrying(err) }) }
func (o laneObserver) Dropping(err error) { o.lab.Exclusively(func() { o.lab.Observer.Dropping(err) }) }
