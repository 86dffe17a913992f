package analysis

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/osdelta/osdelta/internal/bench"
)

// live reports whether one command can measure all the sides again. A saved
// side has a target too, but what that reaches may since have changed.
func (r *Report) live() bool {
	return r.Interleaved && !slices.ContainsFunc(r.Sides, func(s Side) bool { return s.Target == "" || s.Instrument != "" })
}

// settle returns the command that would decide a kind of work, and its --bench list.
func settle(r *Report, kind workKind, workloads findings) (command string, list []string) {
	args := []string{"osdelta", "run"}
	if r.live() {
		args = append([]string{"osdelta", "compare"}, sideArguments(r)...)
	}
	open := workloads.showing(unsettled)
	// Where workloads disagree, only the user's own can tell.
	if kind.workloads == nil || conflicts(workloads) {
		args = append(args, commandArguments(r, kind.name)...)
	} else {
		list = kind.workloads
		if len(workloads) > 0 && len(workloads.where(finding.compared)) == len(workloads) {
			list = open.labels()
		} else if failed := workloads.where(finding.failed); len(failed) > 0 {
			list = slices.Concat(failed, open).labels()
		}
		args = append(args, "--bench", strings.Join(list, ","))
	}
	switch {
	case !r.live():
		args = append(args, "-o", "SIDE.jsonl")
	case len(open) > 0 && !conflicts(workloads):
		args = append(args, "--rounds", strconv.Itoa(roundsToSettle(open)))
	}
	return shellLine(args), list
}

// shellLine quotes words whole, which reads better than a backslash at each sign.
func shellLine(args []string) string {
	words := slices.Clone(args)
	for i, word := range words {
		if shellquote.Join(word) != word || strings.ContainsAny(word, "#^") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

func sideArguments(r *Report) []string {
	var args []string
	for _, flag := range []string{"--plan", "--agent", "--margin", "--timeout"} {
		for _, value := range flagValues(r.Command, flag) {
			args = append(args, flag, value)
		}
	}
	if len(flagValues(r.Command, "--plan")) > 0 {
		return args
	}
	var sides []string
	for _, s := range r.Sides {
		const nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
		if s.Name == s.Target || strings.Trim(s.Name, nameBytes) != "" || strings.HasPrefix(s.Name, "-") {
			sides = append(sides, s.Target)
		} else {
			sides = append(sides, s.Name+"="+s.Target)
		}
	}
	return append(sides, args...)
}

// commandArguments repeats cmd/NAME, or leaves a blank for the user to fill in.
func commandArguments(r *Report, work string) []string {
	name, named := strings.CutPrefix(work, bench.CommandPrefix)
	if !named {
		name = "mine"
	}
	args := []string{"--cmd", name + "=YOUR COMMAND"}
	given := flagValues(r.Command, "--cmd")
	if i := slices.IndexFunc(given, func(c string) bool { return strings.HasPrefix(c, name+"=") }); named && i >= 0 {
		args[1] = given[i]
		for _, prepare := range flagValues(r.Command, "--prepare") {
			args = append(args, "--prepare", prepare)
		}
	} else if named && r.live() && len(flagValues(r.Command, "--plan")) > 0 {
		return nil // the plan holds it
	}
	if !r.live() {
		args = append(args, "--bench", bench.None)
	}
	return args
}

// flagValues finds both --flag VALUE and --flag=VALUE.
func flagValues(args []string, flag string) []string {
	var values []string
	for i, arg := range args {
		if value, ok := strings.CutPrefix(arg, flag+"="); ok {
			values = append(values, value)
		} else if arg == flag && i+1 < len(args) {
			values = append(values, args[i+1])
		}
	}
	return values
}

// roundsToSettle at least doubles the rounds, since the guess leans on a noisy estimate.
func roundsToSettle(open findings) int {
	rounds := 0
	for _, f := range open {
		rounds = max(rounds, f.cell.RoundsNeeded, 2*f.cell.N)
	}
	return rounds
}
