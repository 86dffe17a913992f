package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/osdelta/osdelta/internal/analysis"
	"github.com/osdelta/osdelta/internal/bench"
)

// adviceSections has one for each side but the baseline. The last ends with
// the commands that settle the unknowns of all.
func adviceSections(r *analysis.Report) document {
	var sides groups[string]
	for _, a := range r.Advice {
		sides.add(a.Side)
	}
	var d document
	for _, side := range sides.keys {
		t := &table{Columns: []column{{Head: "work"}, {Head: "outcome"}, {Head: "evidence", Wrap: true}}, NoteHead: "rests on"}
		for _, a := range r.Advice {
			if a.Side == side {
				t.Rows = append(t.Rows, adviceRow(a))
			}
		}
		s := section{Title: "Is it worth it?", Blocks: []block{{Table: t.tidy()}}}
		if len(r.Sides) > 2 {
			s.Title = "Is " + side + " worth it?"
		}
		d = append(d, s)
	}
	if len(d) > 0 {
		settle(&d[len(d)-1], r.Advice)
	}
	return d
}

func adviceRow(a analysis.Advice) row {
	outcome := cell{Text: string(a.Outcome)}
	switch a.Outcome {
	case analysis.Gains:
		outcome.Tone = good
	case analysis.Loses:
		outcome.Tone = bad
	case analysis.Unknown:
		outcome.Tone = caution
	}
	r := row{Cells: []cell{{Text: a.Work}, outcome, {Text: string(a.Evidence)}}}
	switch detail := cmp.Or(a.Detail, series(a.Rows, 4)); {
	case a.Evidence == "" && len(a.Rows) == 0:
		r.Cells[2] = cell{Text: detail, Tone: quiet}
	case detail != "":
		r.Notes = []string{oneLine(detail)}
	}
	return r
}

// blank ends a --cmd that the user must fill in.
const blank = "=YOUR COMMAND"

// settle adds the commands that would settle the unknowns. One with a blank in
// it cannot be pasted, so it becomes a hint where there are others.
func settle(s *section, advice []analysis.Advice) {
	ready := slices.DeleteFunc(slices.Clone(advice), func(a analysis.Advice) bool { return strings.Contains(a.Settle, blank) })
	commands := settleCommands(ready)
	hint := len(commands) > 0 && len(ready) < len(advice)
	if len(commands) == 0 {
		commands = settleCommands(advice)
	}
	switch {
	case len(commands) == 0:
	case strings.HasPrefix(commands[0], "osdelta run "):
		s.say(normal, "To settle what is unknown, run this on each side and compare the files:")
	default:
		s.say(normal, "To settle what is unknown:")
	}
	for _, command := range commands {
		s.add(block{Command: command})
	}
	if hint {
		s.say(quiet, "Add `--cmd 'NAME=COMMAND'` to measure your own work too.")
	}
}

// settleCommands merges commands on the same sides. Those that ask for more
// rounds stay apart from those that do not, or a slow benchmark would get the
// hundreds of rounds that a quick one needs.
func settleCommands(advice []analysis.Advice) []string {
	type kind struct {
		base                string
		selects, withRounds bool
	}
	var benches, flags groups[kind]
	rounds := map[kind]int{}
	for _, a := range advice {
		args, err := shellquote.Split(a.Settle)
		if err != nil || len(args) == 0 {
			continue
		}
		var base, list, extra []string
		n := 0
		for ; len(args) > 0; args = args[1:] {
			flag := args[0]
			if len(args) < 2 || !slices.Contains([]string{"--bench", "--cmd", "--prepare", "--rounds"}, flag) {
				base = append(base, flag)
				continue
			}
			switch args = args[1:]; {
			case flag == "--rounds":
				n, _ = strconv.Atoi(args[0])
			case flag != "--bench":
				extra = append(extra, flag+" "+shellWord(args[0]))
			case len(a.SettleBench) > 0:
				list = a.SettleBench
			default:
				list = args[:1]
			}
		}
		k := kind{shellLine(base), len(list)+len(extra) > 0, n > 0}
		benches.add(k, list...)
		flags.add(k, extra...)
		rounds[k] = max(rounds[k], n)
	}
	var commands []string
	for _, k := range benches.keys {
		words, list := []string{k.base}, benches.members[k]
		if len(list) > 1 {
			list = slices.DeleteFunc(list, func(name string) bool { return name == bench.None })
		}
		if len(list) > 0 {
			words = append(words, "--bench", shellWord(strings.Join(list, ",")))
		}
		if words = append(words, flags.members[k]...); k.withRounds {
			words = append(words, "--rounds", strconv.Itoa(rounds[k]))
		}
		commands = append(commands, strings.Join(words, " "))
	}
	return commands
}
