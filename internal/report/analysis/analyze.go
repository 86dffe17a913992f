// Package analysis turns recordings into a report's sides, rows, verdicts and warnings.
package analysis

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

// Options override what the last recording's header says.
type Options struct {
	Margin  float64
	Margins []record.Margin
	// Judged names metrics that get verdicts besides the primary ones and the header's.
	Judged []string
	// Drift, if set, replaces the allowance for results that were not
	// interleaved: a relative deviation from one recording to the next.
	Drift *float64
	// Order, if set, names every side, baseline first.
	Order []string
	// Command repeats the comparison.
	Command []string
}

// Analyze builds the report on one or more recordings. Sides of equal name are
// pooled. They come in the order of the last header, or else of appearance.
func Analyze(recordings []*record.Recording, o Options) *report.Report {
	if study, ok := record.StudyOf(recordings); ok && study.After != nil {
		return analyzeUpgrade(study, o)
	}
	return analyze(recordings, o).Report
}

func analyze(recordings []*record.Recording, o Options) *analyzer {
	last := recordings[len(recordings)-1]
	a := &analyzer{
		Report: &report.Report{
			Schema:      report.Schema,
			Margin:      cmp.Or(o.Margin, last.Header.Margin, report.DefaultMargin),
			Command:     o.Command,
			Differences: []facts.Difference{},
			Rows:        []report.Row{},
			Warnings:    []record.Warning{},
		},
		recordings:   recordings,
		warned:       map[record.Warning]bool{},
		drift:        o.Drift,
		order:        o.Order,
		margins:      o.Margins,
		judged:       slices.Concat(o.Judged, last.Header.Judged),
		hostMachines: record.MachinesOf(recordings...),
	}
	if len(a.margins) == 0 {
		a.margins = last.Header.Margins
	}
	if a.Command == nil {
		a.Command = last.Header.Command
	}
	if e := last.Explanation; e != nil {
		a.Explanation, a.Causes = e, append([]record.Cause{}, e.Causes...)
	}
	if b := last.Bisection; b != nil {
		a.Bisection, a.Culprits = b, append([]record.Culprit{}, b.Culprits...)
	}
	a.gatherSides()
	a.describeSetup(last.Header)
	a.Setup.Built = len(last.Builds) > 0
	a.buildRows()
	a.drawCurves()
	a.buildProfiles()
	a.rankSides()
	a.describeTurns()
	a.warnOfFleets()
	a.warnOfUnpaired()
	a.warnOfOtherCommands()
	a.warnOfEnvironments()
	a.warnOfRun()
	a.warnOfRepeats()
	return a
}

// An analyzer is a Report in the making.
type analyzer struct {
	*report.Report
	recordings   []*record.Recording
	drift        *float64
	order        []string
	margins      []record.Margin
	judged       []string
	hostMachines record.Machines
	// groupOf holds what is behind the rows of each label.
	groupOf map[string]group
	warned  map[record.Warning]bool
	// trials holds the cells that have an interval and a verdict.
	trials []trial
	// families counts the verdicts that the report can hold.
	families stats.Families
	// sources and machines have an entry for each side.
	sources  [][]*record.Recording
	machines []machineChange
}

func (a *analyzer) gatherSides() {
	names := record.SideNames(a.recordings)
	if len(a.order) > 0 {
		names = a.order
	}
	if a.recordings[len(a.recordings)-1].Header.IsSearch() {
		names = names[:min(2, len(names))]
	}
	names = a.deadBaselineLast(names)
	var allFacts []facts.Set
	for _, name := range names {
		sources := a.recordingsOf(name)
		side := describeSide(name, sources)
		a.sources = append(a.sources, sources)
		a.Sides = append(a.Sides, side)
		allFacts = append(allFacts, side.AllFacts)
	}
	if len(a.Sides) > 1 {
		a.Differences = append(a.Differences, facts.Diff(allFacts...)...)
		// Each build has a directory of its own, which is osdelta's doing.
		isBuildDir := func(d facts.Difference) bool { return d.Key == facts.EnvPrefix+"OSDELTA_OUT" }
		a.Differences = slices.DeleteFunc(a.Differences, isBuildDir)
		a.Interleaved = true
		for side := 1; side < len(a.Sides); side++ {
			a.Interleaved = a.Interleaved && a.pairedWithBaseline(side)
		}
	}
}

func (a *analyzer) recordingsOf(side string) (sources []*record.Recording) {
	seen := map[string]bool{}
	for _, rec := range a.recordings {
		if len(rec.Members(side)) == 0 {
			continue
		}
		if id := rec.Header.ID; id != "" && seen[id] {
			a.warnf(record.WarnDuplicateRecording, "%s was given the same recording twice. It counts once.", side)
			continue
		}
		seen[rec.Header.ID] = true
		sources = append(sources, rec)
	}
	return sources
}

// describeSide lets a later recording speak over an earlier one.
func describeSide(name string, sources []*record.Recording) report.Side {
	side := report.Side{Name: name, Recordings: len(sources), FreshBoots: true, Facts: facts.Set{}}
	side.Origins = map[*record.Sample]report.Origin{}
	for i, rec := range sources {
		members := rec.Members(name)
		side.Target = cmp.Or(members[0].Template, members[0].Target)
		side.Measured = rec.Header.Started
		side.Instrument = cmp.Or(rec.Header.Instrument, side.Instrument)
		side.FreshBoots = side.FreshBoots && members[0].Boots
		side.Hosts, side.Dropped = countHosts(rec, members)
		if found := factsOf(rec, members); len(found) > 0 {
			side.AllFacts = found
		}
		origins := map[string]report.Origin{}
		for _, m := range members {
			origins[m.Name] = report.Origin{Recording: i, Host: hostName(m), Date: rec.Header.Started}
		}
		for _, s := range rec.Samples {
			if origin, ok := origins[s.Side]; ok {
				side.Origins[s] = origin
			}
		}
	}
	maps.Copy(side.Facts, side.AllFacts)
	maps.DeleteFunc(side.Facts, func(key, _ string) bool { return strings.HasPrefix(key, facts.ConfigPrefix) })
	return side
}

// pairedWithBaseline reports whether all of a side's rounds took turns with the baseline's.
func (a *analyzer) pairedWithBaseline(side int) bool {
	return slices.Equal(a.sources[0], a.sources[side]) &&
		!slices.ContainsFunc(a.sources[0], func(r *record.Recording) bool { return !r.Header.Interleaved })
}
