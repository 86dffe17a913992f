package advice

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
)

// timedCommand is an imported result of time(1), whose command is not known.
const timedCommand = record.CommandPrefix + "timed"

// A subject is what one line of advice is about: a kind of work, or a command.
type subject struct {
	name string
	// examples are the benchmarks that would measure it.
	examples []record.Spec
	// workloads are results of the work itself, and indirect ones only suggest how it fares.
	workloads, indirect findings
}

func subjects(found findings) (all []subject) {
	for _, work := range bench.Works() {
		s := subject{name: string(work), examples: work.Workloads()}
		s.workloads = found.where(func(f finding) bool { return f.traits.Is == work })
		s.indirect = found.where(func(f finding) bool { return f.compared() && f.suggests(work) })
		all = append(all, s)
	}
	commands := found.where(finding.isCommand)
	for _, f := range commands {
		all = append(all, subject{name: f.row.Label, examples: []record.Spec{f.row.Spec()}, workloads: findings{f}})
	}
	if len(commands) == 0 {
		all = append(all, subject{name: string(bench.OwnWork)})
	}
	return all
}

// suggests also lets an unknown command that is compute-bound stand in for a build.
func (f finding) suggests(work bench.Work) bool {
	if f.row.Bench == timedCommand {
		return work == bench.ComputeBuilds && computeBound(f)
	}
	return slices.Contains(f.traits.Suggests, work)
}

// advise gives one side's line for each kind of work and each of the user's commands.
func advise(r *report.Report, side int, found findings) (advice []report.Advice) {
	control := found.where(finding.isControl).where(finding.showsMachineSpeed)
	for _, s := range subjects(found) {
		a := adviseOn(r, s)
		a.Side = r.Sides[side].Name
		if len(control) > 0 && a.Outcome == outcomeOf(control[0].signal) {
			a.Detail += "; " + control[0].String() + " too"
		}
		advice = append(advice, a)
	}
	return advice
}

func adviseOn(r *report.Report, s subject) report.Advice {
	a := report.Advice{Work: s.name, Outcome: report.Unknown, Rows: []string{}}
	notes := weigh(&a, s, r.Margin)
	for _, f := range s.workloads.where(finding.hasSideEffects) {
		notes = append(notes, "but "+f.row.Label+" has "+describeSideEffects(f))
		if a.Outcome == report.NoChange {
			a.Outcome = report.Unknown
		}
	}
	for _, f := range s.workloads {
		if caveat := f.rareCostCaveat(); caveat != "" {
			notes = append(notes, caveat)
		}
	}
	for _, f := range s.workloads.showing(uncompared) {
		notes = append(notes, f.row.Label+" "+whyUncompared(f))
	}
	// Work that does not run has gained nothing, whatever else did.
	if failed := s.workloads.where(finding.failed); len(failed) > 0 {
		a.Rows = append(a.Rows, failed.labels()...)
		if a.Outcome != report.Loses {
			a.Outcome = report.Unknown
		}
		if a.Leaning != report.Loses {
			a.Leaning = ""
		}
	}
	if len(notes) == 0 {
		notes = append(notes, report.NoResults)
	}
	if a.Outcome == report.Unknown {
		var obstacles []string
		a.Rerun, obstacles = rerunFor(r, s)
		notes = append(notes, obstacles...)
	}
	a.Detail = strings.Join(notes, "; ")
	return a
}

// weigh sets what the results say, and returns notes on them. Only a workload with
// a verdict gives an outcome. Microbenchmarks and single runs give a leaning.
func weigh(a *report.Advice, s subject, margin float64) (notes []string) {
	measured := s.workloads.where(finding.compared)
	judged := measured.where(func(f finding) bool { return !f.single })
	switch {
	case len(judged) > 0:
		a.Outcome = measuredOutcome(judged, margin)
		notes = append(notes, restOn(a, judged, report.Measured))
		if micro := leaningOf(s.indirect); micro != "" && micro != a.Outcome {
			verb := "disagree"
			if a.Outcome == report.Unknown {
				verb = "cannot settle it"
			}
			notes = append(notes, fmt.Sprintf("microbenchmarks %s (%s)", verb, listChanges(s.indirect, 1)))
		}
	case len(measured) > 0:
		a.Leaning = leaningOf(measured)
		notes = append(notes, restOn(a, measured, report.SingleRun))
	case len(s.indirect) > 0:
		a.Leaning = leaningOf(s.indirect)
		notes = append(notes, restOn(a, s.indirect, report.Suggested))
		if s.name == string(bench.ComputeBuilds) {
			notes = append(notes, "it is compute-bound, as builds are")
		}
	}
	return notes
}

// restOn sets the advice's evidence, and returns its changes in a few words.
func restOn(a *report.Advice, found findings, grade report.Evidence) string {
	a.Rows = found.labels()
	a.Evidence = grade
	deciding := found
	if moved := found.where(finding.moved); len(moved) > 0 {
		deciding = moved
	}
	if deciding.any(finding.isSingle) {
		a.Evidence = report.SingleRun
	}
	if conflicts(found) {
		gain, loss := listChanges(found.showing(improved), 1), listChanges(found.showing(regressed), 1)
		return "mixed: " + gain + ", but " + loss
	}
	return listChanges(found, 2)
}

func conflicts(found findings) bool {
	return len(found.showing(improved)) > 0 && len(found.showing(regressed)) > 0
}

func outcomeOf(s signal) report.Outcome {
	switch s {
	case improved:
		return report.Gains
	case regressed:
		return report.Loses
	case unmoved:
		return report.NoChange
	}
	return report.Unknown
}

// measuredOutcome needs the workloads to agree. One that is inconclusive agrees
// only if its interval rules out a real move the other way.
func measuredOutcome(found findings, margin float64) report.Outcome {
	moved, open := found.where(finding.moved), found.showing(unsettled)
	if len(moved) == 0 && len(open) == 0 {
		return report.NoChange
	}
	if len(moved) == 0 || conflicts(moved) {
		return report.Unknown
	}
	for _, f := range open {
		if f.cell.Low == nil || f.cell.High == nil {
			return report.Unknown
		}
		low, high := f.gain(*f.cell.Low), f.gain(*f.cell.High)
		mayLose, mayGain := min(low, high) < -margin, max(low, high) > margin
		if moved[0].signal == improved && mayLose || moved[0].signal == regressed && mayGain {
			return report.Unknown
		}
	}
	return outcomeOf(moved[0].signal)
}

// leaningOf is the way that weak evidence points, or "". Each result shows only a
// part of the work, so a third of them must move one way, or one by a quarter.
func leaningOf(found findings) report.Outcome {
	moved := found.where(finding.moved).largestFirst()
	if len(moved) == 0 || conflicts(moved) {
		return ""
	}
	if 3*len(moved) >= len(found) || moved[0].size() >= math.Log(1.25) {
		return outcomeOf(moved[0].signal)
	}
	return ""
}

// listChanges names the most telling findings, and counts the rest.
func listChanges(found findings, most int) string {
	telling := slices.Concat(found.where(finding.moved).largestFirst(), found.showing(unsettled),
		found.showing(unmoved))
	var items []string
	for _, f := range telling[:min(most, len(telling))] {
		switch {
		case f.moved(), f.single:
			items = append(items, f.String())
		default:
			items = append(items, f.row.Label+" "+string(f.cell.Verdict))
		}
	}
	text := strings.Join(items, ", ")
	if len(telling) > most {
		text += fmt.Sprintf(" and %d more", len(telling)-most)
	}
	return text
}

func whyUncompared(f finding) string {
	switch {
	case f.base.Error != "" && f.cell.Error != "":
		return "failed on both sides"
	case f.base.Error != "":
		return "failed on " + f.base.Name
	case f.cell.Error != "":
		return "failed on " + f.cell.Name
	case f.base.Value == nil && f.cell.Value == nil:
		return "did not run"
	case f.base.Value == nil:
		return "did not run on " + f.base.Name
	case f.cell.Value == nil:
		return "did not run on " + f.cell.Name
	}
	return "could not be compared"
}
