package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

// recording names the series, once the whole file is read, and returns them as a recording.
func (r *results) recording() (*record.Recording, error) {
	hasGoodRun := func(s *series) bool { return s.goodRuns > 0 && !s.dropped }
	if !slices.ContainsFunc(r.series, hasGoodRun) {
		return nil, r.emptyError()
	}
	commands := settleCommands(r)
	sides := r.assignSides()
	applyPerfVersion(r)
	nameCommands(r, commands)
	nameGoBenchmarks(r, sides)
	r.warnOfGroups()
	slices.Sort(r.instruments)
	benches, ids := r.benches()
	rec := &record.Recording{
		Header:   record.Header{Version: record.Version, Instrument: strings.Join(r.instruments, ", ")},
		Benches:  benches,
		Samples:  r.samples(ids),
		Warnings: r.warnings,
		End:      &record.End{},
	}
	for _, s := range sides {
		rec.Sides = append(rec.Sides, record.Side{Name: s.name})
		if len(s.facts) > 0 {
			rec.Apply(record.Event{Facts: &record.Facts{Side: s.name, Facts: s.facts}})
		}
	}
	for _, s := range r.skips {
		rec.Warnings = append(rec.Warnings, s.warning())
	}
	return rec, nil
}

// benches returns a benchmark for each series that is kept, and the ID of each.
func (r *results) benches() (benches []record.Bench, ids map[*series]string) {
	ids = map[*series]string{}
	names := uniqueNames{}
	for _, s := range r.series {
		if s.mergedInto != nil || s.dropped {
			continue
		}
		spec := s.spec
		if s.key.kind == catalogueSeries {
			ids[s] = names.claim(bench.Label(spec))
		} else {
			spec.Name = names.claim(spec.Name)
			ids[s] = spec.Name
		}
		benches = append(benches, record.Bench{ID: ids[s], Spec: spec, Metrics: s.metrics})
	}
	return benches, ids
}

// samples returns the runs that are kept, numbered as rounds of their benchmark.
func (r *results) samples(ids map[*series]string) []*record.Sample {
	var samples []*record.Sample
	type cell struct{ side, bench string }
	rounds := map[cell]int{}
	for _, run := range r.runs {
		if run.home().dropped {
			continue
		}
		c := cell{run.side.name, ids[run.home()]}
		rounds[c]++
		run.sample.Side, run.sample.Bench, run.sample.Round = c.side, c.bench, rounds[c]
		samples = append(samples, run.sample)
	}
	return samples
}

func (s *skipped) warning() record.Warning {
	where := fmt.Sprintf("line %d", s.firstLine)
	if s.count > 1 {
		where += fmt.Sprintf(" and %d more", s.count-1)
	}
	return record.Warning{Code: s.code, Message: fmt.Sprintf("Left out (%s): %s.", where, s.reason)}
}

// emptyError says why the file has no good run.
func (r *results) emptyError() error {
	switch {
	case r.firstFailure != "":
		return fmt.Errorf("%s. The file holds only failed runs, and a failed run is not a sample: "+
			"measure again once it succeeds", r.firstFailure)
	case len(r.skips) > 0:
		var reasons []string
		for _, s := range r.skips[:min(len(r.skips), 3)] {
			reasons = append(reasons, fmt.Sprintf("line %d: %s", s.firstLine, s.reason))
		}
		return errors.New(strings.Join(reasons, "; "))
	}
	return ErrNoResults
}

// uniqueNames holds, for each name that is taken, the last number given to a repeat of it.
type uniqueNames map[string]int

// claim takes name and returns it, or "name #2" and so on if it is taken.
func (u uniqueNames) claim(name string) string {
	free := name
	for u[free] > 0 {
		u[name]++
		free = fmt.Sprintf("%s #%d", name, u[name])
	}
	u[free] = 1
	return free
}
