package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/kballard/go-shellquote"

	"github.com/osdelta/osdelta/internal/analysis"
)

// shellLine writes a command as one line that a shell reads back as args.
func shellLine(args []string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = shellWord(arg)
	}
	return strings.Join(quoted, " ")
}

func shellWord(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:=,+@%", r)
	}
	switch {
	case oneLine(s) != s:
		// $'...' is the one form of quoting that can spell hidden bytes out.
		var b strings.Builder
		for _, c := range []byte(s) {
			if c < ' ' || c > '~' || strings.IndexByte(`'\!`, c) >= 0 {
				fmt.Fprintf(&b, `\%03o`, c)
			} else {
				b.WriteByte(c)
			}
		}
		return "$'" + b.String() + "'"
	case s == "" || s[0] == '=' || strings.ContainsFunc(s, special):
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	default:
		return s
	}
}

// settleCommands merges the advice's commands that differ only in --bench and
// --rounds, into one with all the benchmarks and the most rounds.
func settleCommands(advice []analysis.Advice) []string {
	type frame struct{ before, after string }
	var benches groups[frame]
	rounds := map[frame]int{}
	for _, a := range advice {
		if a.Settle == "" {
			continue
		}
		args, err := shellquote.Split(a.Settle)
		if err != nil {
			benches.add(frame{before: oneLine(a.Settle)})
			continue
		}
		n := 0
		if at := valueOf(args, "--rounds"); at > 0 {
			n, _ = strconv.Atoi(args[at])
			args = slices.Delete(args, at-1, at+1)
		}
		f := frame{before: shellLine(args)}
		if at := valueOf(args, "--bench"); at > 0 && len(a.SettleBench) > 0 {
			f = frame{shellLine(args[:at]), shellLine(args[at+1:])}
			benches.add(f, a.SettleBench...)
		}
		benches.add(f)
		rounds[f] = max(rounds[f], n)
	}
	var commands []string
	for _, f := range benches.keys {
		command := f.before
		if list := benches.members[f]; len(list) > 0 {
			command = strings.TrimSpace(command + " " + shellWord(strings.Join(list, ",")) + " " + f.after)
		}
		if rounds[f] > 0 {
			command += " --rounds " + strconv.Itoa(rounds[f])
		}
		commands = append(commands, command)
	}
	return commands
}

// valueOf returns the index of a flag's value, or 0.
func valueOf(args []string, flag string) int {
	if at := slices.Index(args, flag) + 1; at < len(args) {
		return at
	}
	return 0
}
