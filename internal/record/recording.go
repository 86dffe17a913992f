package record

import (
	"cmp"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/facts"
)

// A Recording is a header and the events after it: one run, comparison or
// imported file. A record holds one or more.
type Recording struct {
	Header    Header
	Sides     []Side
	Benches   []Bench
	Figures   []Figure
	Facts     map[string]facts.Set // by side
	Schedules []Schedule
	// Samples is in the order of measurement.
	Samples     []*Sample
	Profiles    []*Profile
	Visits      []Visit
	Faults      []Fault
	Warnings    []Warning
	Stops       []Stop
	Explanation *Explanation
	Builds      []Build
	Bisection   *Bisection
	// End is nil while the recording is running or interrupted.
	End     *End
	Unknown Unknown
}

// Apply adds an event.
func (r *Recording) Apply(e Event) {
	switch {
	case e.Sample != nil:
		r.Samples = append(r.Samples, e.Sample)
	case e.Header != nil:
		r.Header = *e.Header
	case e.Side != nil:
		r.Sides = append(r.Sides, *e.Side)
	case e.Bench != nil:
		r.Benches = append(r.Benches, *e.Bench)
	case e.Figure != nil:
		r.Figures = append(r.Figures, *e.Figure)
	case e.Facts != nil:
		if r.Facts == nil {
			r.Facts = map[string]facts.Set{}
		}
		r.Facts[e.Facts.Side] = e.Facts.Facts
	case e.Schedule != nil:
		r.Schedules = append(r.Schedules, *e.Schedule)
	case e.Profile != nil:
		r.Profiles = append(r.Profiles, e.Profile)
	case e.Visit != nil:
		r.Visits = append(r.Visits, *e.Visit)
	case e.Fault != nil:
		r.Faults = append(r.Faults, *e.Fault)
	case e.Warning != nil:
		r.Warnings = append(r.Warnings, *e.Warning)
	case e.Stop != nil:
		r.Stops = append(r.Stops, *e.Stop)
	case e.Explanation != nil:
		r.Explanation = e.Explanation
	case e.Build != nil:
		r.Builds = append(r.Builds, *e.Build)
	case e.Bisection != nil:
		r.Bisection = e.Bisection
	case e.End != nil:
		r.End = e.End
	}
}

// Events returns events from which Apply rebuilds r, less what is Unknown.
func (r *Recording) Events() []Event {
	events := []Event{{Header: &r.Header}}
	for i, s := range r.Sides {
		events = append(events, Event{Side: &r.Sides[i]})
		if f, ok := r.Facts[s.Name]; ok {
			events = append(events, Event{Facts: &Facts{Side: s.Name, Facts: f}})
		}
	}
	events = appendEach(events, r.Benches, func(b *Bench) Event { return Event{Bench: b} })
	events = appendEach(events, r.Figures, func(f *Figure) Event { return Event{Figure: f} })
	events = appendEach(events, r.Schedules, func(s *Schedule) Event { return Event{Schedule: s} })
	for _, sample := range r.Samples {
		events = append(events, Event{Sample: sample})
	}
	for _, profile := range r.Profiles {
		events = append(events, Event{Profile: profile})
	}
	events = appendEach(events, r.Visits, func(v *Visit) Event { return Event{Visit: v} })
	events = appendEach(events, r.Faults, func(f *Fault) Event { return Event{Fault: f} })
	events = appendEach(events, r.Warnings, func(w *Warning) Event { return Event{Warning: w} })
	events = appendEach(events, r.Stops, func(s *Stop) Event { return Event{Stop: s} })
	if r.Explanation != nil {
		events = append(events, Event{Explanation: r.Explanation})
	}
	events = appendEach(events, r.Builds, func(b *Build) Event { return Event{Build: b} })
	if r.Bisection != nil {
		events = append(events, Event{Bisection: r.Bisection})
	}
	if r.End != nil {
		events = append(events, Event{End: r.End})
	}
	return events
}

// appendEach appends an event that points to each item.
func appendEach[T any](events []Event, items []T, wrap func(*T) Event) []Event {
	for i := range items {
		events = append(events, wrap(&items[i]))
	}
	return events
}

// Side returns the named side.
func (r *Recording) Side(name string) (Side, bool) {
	return find(r.Sides, func(s Side) bool { return s.Name == name })
}

// Schedule returns the benchmark's schedule, once it is fixed. It searches all
// schedules, so a caller that wants every benchmark's should index them itself.
func (r *Recording) Schedule(bench string) (Schedule, bool) {
	return find(r.Schedules, func(s Schedule) bool { return s.Bench == bench })
}

// Stop returns the decision that ended the benchmark, once it is made.
// Like Schedule, it searches them all.
func (r *Recording) Stop(bench string) (Stop, bool) {
	return find(r.Stops, func(s Stop) bool { return s.Bench == bench })
}

func find[T any](items []T, match func(T) bool) (item T, ok bool) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i], true
	}
	return item, false
}

// RenameSides gives every side of the comparison the name that rename returns for it.
// It clears the header's Order, which holds the old names.
func (r *Recording) RenameSides(rename func(string) string) {
	newNames := map[string]string{}
	factsByNewName := map[string]facts.Set{}
	for i, s := range r.Sides {
		name := rename(s.Group())
		if s.Of != "" {
			r.Sides[i].Of = name
			name += strings.TrimPrefix(s.Name, s.Of)
		}
		newNames[s.Name] = name
		r.Sides[i].Name = name
		if f, ok := r.Facts[s.Name]; ok {
			factsByNewName[name] = f
		}
	}
	r.Facts = factsByNewName
	r.Header.Order = nil
	for _, s := range r.Samples {
		s.Side = newNames[s.Side]
	}
	for _, p := range r.Profiles {
		p.Side = newNames[p.Side]
	}
	for i := range r.Visits {
		r.Visits[i].Side = newNames[r.Visits[i].Side]
	}
	for i := range r.Faults {
		r.Faults[i].Side = newNames[r.Faults[i].Side]
	}
	for i := range r.Builds {
		r.Builds[i].Side = newNames[r.Builds[i].Side]
	}
	r.Unknown.rename(newNames, sideMembers)
}

// RenameBenches gives new IDs to the benchmarks whose IDs are keys of newIDs.
func (r *Recording) RenameBenches(newIDs map[string]string) {
	rename := func(id *string) { *id = cmp.Or(newIDs[*id], *id) }
	for i := range r.Benches {
		rename(&r.Benches[i].ID)
	}
	for i := range r.Figures {
		rename(&r.Figures[i].Bench)
	}
	for i := range r.Schedules {
		rename(&r.Schedules[i].Bench)
	}
	for _, s := range r.Samples {
		rename(&s.Bench)
	}
	for _, p := range r.Profiles {
		rename(&p.Bench)
	}
	for i := range r.Stops {
		rename(&r.Stops[i].Bench)
	}
	if r.Explanation != nil {
		rename(&r.Explanation.Bench)
	}
	if r.Bisection != nil {
		rename(&r.Bisection.Bench)
	}
	r.Unknown.rename(newIDs, benchMembers)
}

// KeepBenches drops every benchmark that is not wanted, with its events.
func (r *Recording) KeepBenches(wanted func(Spec) bool) {
	dropped := map[string]bool{}
	for _, b := range r.Benches {
		dropped[b.ID] = !wanted(b.Spec)
	}
	r.Benches = dropEvents(&r.Unknown, "Bench", r.Benches, func(b Bench) bool { return dropped[b.ID] })
	r.Figures = dropEvents(&r.Unknown, "Figure", r.Figures, func(f Figure) bool { return dropped[f.Bench] })
	r.Schedules = dropEvents(&r.Unknown, "Schedule", r.Schedules, func(s Schedule) bool { return dropped[s.Bench] })
	r.Samples = dropEvents(&r.Unknown, "Sample", r.Samples, func(s *Sample) bool { return dropped[s.Bench] })
	r.Profiles = dropEvents(&r.Unknown, "Profile", r.Profiles, func(p *Profile) bool { return dropped[p.Bench] })
	r.Stops = dropEvents(&r.Unknown, "Stop", r.Stops, func(s Stop) bool { return dropped[s.Bench] })
	r.Unknown.dropEventsOf(dropped)
}

// SideNames lists the sides of a record: in the order that its last header
// gives, and otherwise as they appear.
func SideNames(recordings []*Recording) []string {
	var appearing []string
	unlisted := map[string]bool{}
	for _, rec := range recordings {
		for _, side := range rec.Sides {
			appearing = append(appearing, side.Group())
			unlisted[side.Group()] = true
		}
	}
	order := recordings[len(recordings)-1].Header.Order
	var names []string
	for _, name := range slices.Concat(order, appearing) {
		if unlisted[name] {
			names = append(names, name)
			delete(unlisted, name)
		}
	}
	return names
}
