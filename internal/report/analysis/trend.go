package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/units"
)

// The sides of a report on a history.
const (
	pastSide = iota
	newestSide
)

// Trend builds the report on recordings that are in order of time: each benchmark's
// history and steps, and rows that set the newest recording against its past.
func Trend(recordings []*record.Recording, o Options) *report.Report {
	o.Order = nil
	var each []*analyzer
	for _, rec := range recordings {
		each = append(each, analyze([]*record.Recording{rec}, o))
	}
	newest := each[len(each)-1]
	t := &analyzer{
		Report: &report.Report{
			Schema:      report.Schema,
			Margin:      newest.Margin,
			Command:     o.Command,
			Sides:       sidesOfHistory(each),
			Differences: []facts.Difference{},
			Rows:        []report.Row{},
			Steps:       []report.Step{},
			Warnings:    []record.Warning{},
		},
		warned: map[record.Warning]bool{},
	}
	if len(each) > 1 {
		t.Differences = append(t.Differences, facts.Diff(t.Sides[pastSide].AllFacts, t.Sides[newestSide].AllFacts)...)
	}
	histories := gatherHistories(each)
	for _, h := range histories {
		t.families.Add(h.spec.IsCommand(), 1)
	}
	var finder stats.StepFinder
	events := map[[2]*record.Recording]bool{}
	for _, h := range histories {
		if why := h.dropUnlike(); why != "" {
			t.warnf(
				record.WarnIdentityDiffers,
				"Earlier recordings measured %s with %s, and are left out of its history.",
				h.row.Label,
				why,
			)
		}
		if h.followHosts(); h.hostsChanged {
			t.warnf(
				record.WarnHostsChanged,
				"The hosts are not the same in every recording. The history goes by those that "+
					"neighbouring recordings share, where they share half.",
			)
		}
		s := &stepSearch{history: h, margin: cmp.Or(h.row.Margin, t.Margin)}
		s.run(&finder, h.eventful(events), stats.Alpha/float64(t.families.Size(h.spec.IsCommand())))
		t.addHistory(s, len(each)-1)
	}
	slices.SortStableFunc(t.Steps, func(x, y report.Step) int { return x.Index - y.Index })
	if len(each) < stats.MinHistory {
		t.warnf(record.WarnShortHistory, "A step can show only in %d recordings or more. Until then, "+
			"`osdelta compare` can set one against another.", stats.MinHistory)
	}
	for _, w := range newest.Warnings {
		t.warnf(w.Code, "In the newest recording: %s", w.Message)
	}
	return t.Report
}

// sidesOfHistory describes the past by its latest recording.
func sidesOfHistory(each []*analyzer) []report.Side {
	last := len(each) - 1
	past, newest := each[max(last-1, 0)].Sides[0], each[last].Sides[0]
	past.Name, past.Recordings = "past", last
	newest.Name = "newest"
	origins := map[*record.Sample]report.Origin{}
	for index, a := range each {
		for _, side := range a.Sides {
			for sample, origin := range side.Origins {
				origin.Side, origin.Recording = side.Name, index
				origins[sample] = origin
			}
		}
	}
	past.Origins, newest.Origins = origins, origins
	return []report.Side{past, newest}
}

func (a *analyzer) addHistory(s *stepSearch, newestIndex int) {
	a.Histories = append(a.Histories, s.public(s.noise, s.adjusted, s.breaks.Odd))
	for _, step := range s.steps {
		a.Steps = append(a.Steps, s.describe(step))
	}
	var machine []string
	for _, step := range s.machineSteps {
		at := s.points[step.Index]
		machine = append(machine, units.Rounded(share(step.Mean), 1)+" at "+report.When(at.index, at.date))
	}
	if len(machine) > 0 {
		a.warnf(
			record.WarnMachineSpeedDiffers,
			"%s moved by %s, and so did the machine's own speed. That counts as no "+
				"step: check power settings, heat and the host's other load.",
			s.row.Label,
			strings.Join(machine, " and "),
		)
	}
	if drift, ok := s.gradualChange(); ok {
		a.warnf(
			record.WarnGradualChange,
			"%s has moved by %s since %s without a step. That may be the machine's drift "+
				"or many small changes, and it gets no verdict.",
			s.row.Label,
			units.Rounded(drift, 0),
			report.When(s.points[0].index, s.points[0].date),
		)
	}
	if len(s.withoutRatio) > 0 && len(s.points) > 0 {
		a.warnf(record.WarnNoRatio, "The %s of %s is zero or negative in %d of its recordings. Steps are ratios, "+
			"so those are left out of its steps and its plot.", s.row.Metric, s.row.Label, len(s.withoutRatio))
	}
	a.Rows = append(a.Rows, s.newestAgainstPast(newestIndex))
}

func (s *stepSearch) newestAgainstPast(newestIndex int) report.Row {
	past := report.Cell{Name: "past"}
	var earlier []float64
	for _, p := range s.points {
		if p.index < newestIndex {
			past.Samples, past.N = append(past.Samples, p.cell.Samples...), past.N+p.cell.N
			earlier = append(earlier, *p.cell.Value)
		}
	}
	newest := report.Cell{Name: "newest", Skipped: report.NotMeasured}
	if c := s.last; c != nil {
		newest = report.Cell{
			Name: "newest", Value: c.Value, N: c.N, Spread: c.Spread, Hosts: c.Hosts, Samples: c.Samples,
			Error: c.Error, Skipped: c.Skipped, Failures: c.Failures, TimedOut: c.TimedOut,
		}
	}
	switch {
	case len(earlier) == 0:
		past.Skipped = report.NotMeasured
	case len(earlier) == len(s.points):
		past.Value = new(earlier[len(earlier)-1])
	case len(s.points) < stats.MinHistory:
		past.Value = new(stats.Median(earlier))
		newest.Change = new(*newest.Value / *past.Value - 1)
		newest.Note = fmt.Sprintf("a verdict needs %d recordings", stats.MinHistory)
	default:
		s.judgeNewest(&newest)
		past.Value = new(*newest.Value / (1 + *newest.Change))
	}
	s.judgeAcrossZero(&past, &newest)
	row := s.row
	row.Sides = []report.Cell{past, newest}
	return row
}
