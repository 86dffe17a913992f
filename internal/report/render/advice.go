package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/term"
)

// adviceSections has one for each side but the baseline.
func adviceSections(r *report.Report) document {
	var d document
	for _, side := range r.Sides {
		advice := slices.DeleteFunc(slices.Clone(r.Advice), func(a report.Advice) bool { return a.Side != side.Name })
		s := section{Title: "Is it worth it?", Class: "advice"}
		if len(r.Sides) > 2 {
			s.Title = "Is " + side.Name + " worth it?"
		}
		if t := adviceTable(advice); len(t.Rows) > 0 {
			s.add(block{Table: t.tidy()})
		}
		var works groups[string]
		for _, a := range advice {
			if nothingToSay(a) {
				works.add(a.Detail, a.Work)
			}
		}
		switch {
		case len(works.keys) == 0:
		case !onlyOwnWork(r):
			for _, why := range works.keys {
				s.say(quiet, "Unknown for %s: %s.", all(works.members[why]), why)
			}
		case r.Setup.Reach != report.Replaced && len(s.Blocks) > 0:
			s.say(quiet, "Other kinds of work were not measured. `--bench apps,build/go` adds them.")
		}
		d = append(d, s)
	}
	return d
}

// adviceTable starts with the user's commands, and gives those that are only undecided one row together.
func adviceTable(advice []report.Advice) *table {
	var own, others, undecided []row
	var names []string
	for _, a := range advice {
		switch isOwn := strings.HasPrefix(a.Work, record.CommandPrefix); {
		case nothingToSay(a):
		case !isOwn:
			others = append(others, adviceRow(a))
		case a.Detail == a.Work+" "+string(stats.Inconclusive):
			undecided, names = append(undecided, adviceRow(a)), append(names, a.Work)
		default:
			own = append(own, adviceRow(a))
		}
	}
	if len(undecided) > 1 {
		undecided = undecided[:1]
		undecided[0].Cells[0].Text = plural(len(names), "command")
		undecided[0].Notes = []string{term.OneLine("inconclusive: " + series(names, 8))}
	}
	return &table{
		Columns:  []column{{Head: "work"}, {Head: "outcome"}, {Head: "evidence", Wrap: true}},
		NoteHead: "rests on",
		Rows:     slices.Concat(own, undecided, others),
	}
}

func nothingToSay(a report.Advice) bool {
	return unmeasured(a) && strings.HasPrefix(a.Detail, report.NoResults)
}

// onlyOwnWork is for a user who times only their own commands, and so has not asked about other kinds of work.
func onlyOwnWork(r *report.Report) bool {
	return !slices.ContainsFunc(r.Rows, func(row report.Row) bool { return row.Primary && !row.Spec().IsCommand() })
}

func shownAdvice(r *report.Report) []report.Advice {
	if onlyOwnWork(r) {
		return slices.DeleteFunc(slices.Clone(r.Advice), unmeasured)
	}
	return r.Advice
}

func unmeasured(a report.Advice) bool { return a.Evidence == "" && len(a.Rows) == 0 }

func adviceRow(a report.Advice) row {
	outcome := cell{Text: string(a.Outcome)}
	switch a.Outcome {
	case report.Gains:
		outcome.Tone = good
	case report.Loses:
		outcome.Tone = bad
	case report.Unknown:
		outcome.Tone = caution
	}
	if a.Leaning != "" {
		outcome.Text = "unknown, may " + strings.TrimSuffix(string(a.Leaning), "s")
	}
	r := row{Cells: []cell{{Text: a.Work}, outcome, {Text: string(a.Evidence)}}}
	switch detail := cmp.Or(a.Detail, series(a.Rows, 4)); {
	case unmeasured(a):
		r.Cells[2] = cell{Text: detail, Tone: quiet}
	case detail != "":
		r.Notes = []string{term.OneLine(detail)}
	}
	return r
}

// shownReruns leaves out those with a blank in them, which cannot be pasted, where there are others.
func shownReruns(r *report.Report) (shown []report.Rerun, leftOut bool) {
	var all []report.Rerun
	for _, a := range shownAdvice(r) {
		if a.Rerun != nil {
			all = append(all, *a.Rerun)
		}
	}
	shown = slices.DeleteFunc(slices.Clone(all), func(rerun report.Rerun) bool { return hasBlank(r, rerun) })
	if len(shown) == 0 {
		return all, false
	}
	return shown, len(shown) < len(all)
}

// RerunCommands returns the commands that a report gives to settle what is unknown.
func RerunCommands(r *report.Report, o Options) (commands []string) {
	shown, _ := shownReruns(r)
	for _, args := range rerunLines(r, report.MergeReruns(shown)) {
		commands = append(commands, o.Shell.Line(args...))
	}
	return commands
}

func rerunSection(r *report.Report, o Options) section {
	s := section{Title: "To settle what is unknown"}
	commands := RerunCommands(r, o)
	isUnknown := func(a report.Advice) bool { return a.Outcome == report.Unknown }
	switch {
	case r.Setup.Reach == report.Replaced && slices.ContainsFunc(shownAdvice(r), isUnknown):
		s.say(quiet, "Only what %s holds can be compared, and only as sharply as it was measured. "+
			"If you can bring that environment back, record more of it, or compare the two live.", r.Sides[0].Name)
	case len(commands) == 0, r.Setup.Live():
	default:
		s.say(normal, "Run this on each side, if they still exist, and compare the files:")
	}
	for _, command := range commands {
		s.add(block{Command: command})
	}
	if _, leftOut := shownReruns(r); leftOut {
		s.say(quiet, "Add `--cmd 'NAME=COMMAND'` to measure your own work too.")
	}
	return s
}
