package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/text/units"
)

// blank stands for a command that the user must fill in.
const blank = "YOUR COMMAND"

// sideFile stands for the record of each side that is not live.
const sideFile = "SIDE.jsonl"

// rerunArgs spells a rerun as a command line. For sides that are not live, it
// is a run to make on each of them. Its commands must have the same metrics.
func rerunArgs(r *report.Report, rerun report.Rerun) []string {
	args := []string{"osdelta", "run"}
	if r.Setup.Live() {
		args = append([]string{"osdelta", "compare"}, setupArgs(r)...)
	}
	benches, commands := rerunWork(r, rerun)
	args = append(args, commandArgs(commands)...)
	if len(commands) > 0 {
		for _, m := range commands[0].Metrics {
			args = append(args, "--metric", m.String())
		}
	}
	// Without this, run would add its standard suite and a plan its own list.
	if len(benches) == 0 && (!r.Setup.Live() || r.Setup.PlanFile != "") {
		benches = []string{bench.None}
	}
	if len(benches) > 0 {
		args = append(args, "--bench", strings.Join(benches, ","))
	}
	if !r.Setup.Live() {
		args = append(args, "-o", sideFile)
	}
	if limit := rerunTimeout(r.Setup, rerun); limit > 0 {
		args = append(args, "--timeout", limit.String())
	}
	if rerun.Rounds > 0 {
		args = append(args, "--rounds", strconv.Itoa(rerun.Rounds))
	}
	return args
}

// rerunTimeout is 0 for the default limits.
func rerunTimeout(setup report.Setup, rerun report.Rerun) time.Duration {
	// This is longer than any default.
	const ample = 10 * time.Hour
	if rerun.MoreTime {
		return cmp.Or(10*setup.Timeout, ample)
	}
	return setup.Timeout
}

// rerunLines spells reruns as command lines. Since --metric serves every --cmd
// of a line, commands with different metrics get different lines.
func rerunLines(r *report.Report, reruns []report.Rerun) (lines [][]string) {
	for _, rerun := range reruns {
		for _, part := range splitByMetrics(r, rerun) {
			args := rerunArgs(r, part)
			if i := slices.Index(args, sideFile); i >= 0 && len(lines) > 0 {
				args[i] = fmt.Sprintf("SIDE-%d.jsonl", len(lines)+1)
			}
			lines = append(lines, args)
		}
	}
	return lines
}

func splitByMetrics(r *report.Report, rerun report.Rerun) (parts []report.Rerun) {
	// The first part has the benchmarks, and the commands without metrics.
	parts = []report.Rerun{{OwnWork: rerun.OwnWork, Rounds: rerun.Rounds, MoreTime: rerun.MoreTime}}
	metricsOfPart := [][]record.OutputMetric{nil}
	for _, label := range rerun.Benches {
		metrics := r.Setup.Specs[label].Metrics
		i := slices.IndexFunc(metricsOfPart, func(m []record.OutputMetric) bool { return slices.Equal(m, metrics) })
		if i < 0 {
			i = len(parts)
			parts = append(parts, report.Rerun{Rounds: rerun.Rounds, MoreTime: rerun.MoreTime})
			metricsOfPart = append(metricsOfPart, metrics)
		}
		parts[i].Benches = append(parts[i].Benches, label)
	}
	if len(parts) > 1 && len(parts[0].Benches) == 0 && !rerun.OwnWork {
		return parts[1:]
	}
	return parts
}

// rerunWork sorts a rerun into --bench entries and commands.
func rerunWork(r *report.Report, rerun report.Rerun) (benches []string, commands []record.Spec) {
	for _, label := range rerun.Benches {
		spec, measured := r.Setup.Specs[label]
		switch {
		case !measured:
			benches = append(benches, label)
		case !spec.IsCommand():
			benches = append(benches, bench.Label(spec))
		case spec.Command == "":
			spec.Command = blank // an imported result, which does not say what ran
			fallthrough
		default:
			commands = append(commands, spec)
		}
	}
	// The points of a sweep over sides, and the parts of a command, share what is measured.
	benches = slices.Compact(benches)
	commands = slices.CompactFunc(commands, func(x, y record.Spec) bool { return bench.Label(x) == bench.Label(y) })
	if rerun.OwnWork {
		commands = append(commands, bench.Command("mine", blank, ""))
	}
	return benches, commands
}

// hasBlank reports whether the user must fill in a command before pasting.
func hasBlank(r *report.Report, rerun report.Rerun) bool {
	_, commands := rerunWork(r, rerun)
	return slices.ContainsFunc(commands, func(c record.Spec) bool { return c.Command == blank })
}

// commandArgs gives every command its own --prepare, if any has one, since a
// lone --prepare would serve them all.
func commandArgs(commands []record.Spec) (args []string) {
	prepared := slices.ContainsFunc(commands, func(c record.Spec) bool { return c.Prepare != "" })
	for _, c := range commands {
		name := strings.TrimPrefix(c.Name, record.CommandPrefix)
		if c.At != "" {
			name += "-" + strings.Map(typableInName, string(c.At))
		}
		args = append(args, "--cmd", name+"="+c.Command)
		if prepared {
			args = append(args, "--prepare", c.Prepare)
		}
	}
	return args
}

func setupArgs(r *report.Report) (args []string) {
	setup := r.Setup
	if setup.PlanFile != "" {
		args = append(args, "--plan", setup.PlanFile)
	} else {
		for _, side := range setup.Sides {
			// One k8s: argument stands for all of its nodes.
			if arg := sideArg(side); !strings.HasPrefix(side.Target, "k8s:") || !slices.Contains(args, arg) {
				args = append(args, arg)
			}
		}
	}
	for _, sweep := range setup.Sweeps {
		args = append(args, "--sweep", sweep)
	}
	if setup.Agent != "" {
		args = append(args, "--agent", setup.Agent)
	}
	if r.Margin != report.DefaultMargin {
		args = append(args, "--margin", units.Percent(r.Margin, 4))
	}
	if setup.OneAtATime {
		args = append(args, "--one-at-a-time")
	}
	return args
}

// typableInName replaces what a name on the command line cannot hold.
func typableInName(r rune) rune {
	if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_.-", r)) {
		return r
	}
	return '-'
}

// sideArg leaves out a name that only a plan file could give.
func sideArg(side record.Side) string {
	name, target := side.Group(), cmp.Or(side.Template, side.Target)
	typable := strings.Map(typableInName, name) == name && !strings.HasPrefix(name, "-")
	if name == target && side.Host == 0 || !typable {
		return target
	}
	return name + "=" + target
}
