package analysis

import (
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

// A stepSearch looks for one history's steps.
type stepSearch struct {
	*history
	margin float64
	// adjusted says that breaks were found with the machine's own speed taken out.
	adjusted bool
	noise    float64
	breaks   stats.Breaks
	// steps are those that count, in order, and machineSteps those that the machine's speed explains.
	steps, machineSteps []stats.Step
}

// run uses the reference routines only where they make the history steadier.
func (s *stepSearch) run(finder *stats.StepFinder, eventful []bool, alpha float64) {
	measured := s.measuredLogs()
	s.noise = noiseOf(measured)
	if len(measured) < stats.MinHistory {
		return
	}
	s.breaks = finder.Find(stats.History{Logs: measured, Eventful: eventful}, alpha)
	s.steps = s.proven(s.breaks)
	atEqualSpeed := s.logsAtEqualSpeed()
	if atEqualSpeed == nil {
		return
	}
	asMeasured := s.steps
	if noiseOf(atEqualSpeed) < s.noise {
		s.adjusted, s.noise = true, noiseOf(atEqualSpeed)
		s.breaks = finder.Find(stats.History{Logs: atEqualSpeed, Eventful: eventful}, alpha)
		// A step that only adjusting shows is one in the reference, and not in the work.
		s.steps = slices.DeleteFunc(s.proven(s.breaks), func(step stats.Step) bool { return !s.shows(measured, step) })
	}
	for _, step := range asMeasured {
		isKept := func(kept stats.Step) bool { return kept.Earliest <= step.Latest && step.Earliest <= kept.Latest }
		// Another CPU or governor is a real change, and not the machine's luck.
		newMachine := len(speedFacts(s.points[step.Earliest-1].facts, s.points[step.Latest].facts)) > 0
		switch isReal := newMachine || s.shows(atEqualSpeed, step); {
		case isReal && !slices.ContainsFunc(s.steps, isKept):
			s.steps = append(s.steps, step)
		case !isReal && (!s.adjusted || !slices.ContainsFunc(s.steps, isKept)):
			s.steps = slices.DeleteFunc(slices.Clone(s.steps), isKept)
			s.machineSteps = append(s.machineSteps, step)
		}
	}
	slices.SortFunc(s.steps, func(x, y stats.Step) int { return x.Index - y.Index })
}

// proven returns the steps beyond the margin, with the newest value if it is one.
func (s *stepSearch) proven(found stats.Breaks) []stats.Step {
	steps := slices.Clone(found.Steps)
	if found.NewestIsStep {
		steps = append(steps, found.Newest)
	}
	return slices.DeleteFunc(steps, func(step stats.Step) bool { return math.Abs(step.Mean) <= math.Log1p(s.margin) })
}

// shows reports whether other logs of the same history have at least a third of a step, around its place.
func (s *stepSearch) shows(logs []float64, step stats.Step) bool {
	const reach = 3
	before, after := logs[max(step.Index-reach, 0):step.Index], logs[step.Latest:min(step.Latest+reach, len(logs))]
	return (stats.Median(after)-stats.Median(before))/step.Mean > 1.0/3
}

func (s *stepSearch) verdictOn(logRatio float64) stats.Verdict {
	switch {
	case s.row.DirectionUnknown:
		return ""
	case logRatio > 0 == (s.row.Better == record.Higher):
		return stats.Better
	}
	return stats.Worse
}

func (s *stepSearch) describe(step stats.Step) report.Step {
	low, high := step.Interval(stats.Alpha)
	at := s.points[step.Index]
	changed := s.changedFacts(step.Index-1, step.Index)
	if len(changed) == 0 {
		changed = s.changedFacts(step.Earliest-1, step.Latest)
	}
	return report.Step{
		Bench: s.row.Label, Metric: s.row.Metric, Date: at.date,
		Index: at.index, Earliest: s.points[step.Earliest].index, Latest: s.points[step.Latest].index,
		Estimate: report.Estimate{Change: share(step.Mean), Low: share(low), High: share(high)},
		Verdict:  s.verdictOn(step.Mean), Provisional: step.Index == len(s.points)-1, Facts: changed,
	}
}

// judgeNewest sets the newest value against the level before any recent steps, so that a
// regression keeps failing a gate for some days, until it is undone or has become the norm.
func (s *stepSearch) judgeNewest(cell *report.Cell) {
	var mean, low, high float64
	var recent []stats.Step
	for _, step := range s.steps {
		if step.Index >= len(s.points)-stats.RecentValues {
			from, to := step.Interval(stats.Alpha)
			mean, low, high = mean+step.Mean, low+from, high+to
			recent = append(recent, step)
		}
	}
	delta := math.Log1p(s.margin)
	moved := math.Abs(mean) > delta && (low > 0 || high < 0)
	if len(recent) == 0 {
		mean = s.breaks.Newest.Mean
		low, high = s.breaks.Newest.Interval(stats.Alpha)
	}
	cell.Change, cell.Low, cell.High = new(share(mean)), new(share(low)), new(share(high))
	switch {
	case s.row.DirectionUnknown:
		cell.Note = "it is not known which way is better"
	case moved:
		first := s.points[recent[0].Index]
		cell.Verdict, cell.Note = s.verdictOn(mean), "since "+report.When(first.index, first.date)
	case -delta < low && high < delta:
		cell.Verdict = stats.Same
	default:
		cell.Verdict = stats.Inconclusive
	}
}

// gradualChange is how far the history has come apart from its steps, if that is well beyond its noise and the margin.
func (s *stepSearch) gradualChange() (float64, bool) {
	const atEachEnd, noises, margins = 3, 5, 3
	logs := s.measuredLogs()
	if len(logs) < 2*atEachEnd {
		return 0, false
	}
	for _, step := range slices.Concat(s.steps, s.machineSteps) {
		for i := step.Index; i < len(logs); i++ {
			if i < step.Latest { // it may not have come yet, or only in part
				logs[i] = logs[step.Index-1]
			} else {
				logs[i] -= step.Mean
			}
		}
	}
	moved := stats.Median(logs[len(logs)-atEachEnd:]) - stats.Median(logs[:atEachEnd])
	return share(moved), math.Abs(moved) > max(noises*noiseOf(logs), margins*math.Log1p(s.margin))
}
