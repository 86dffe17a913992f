package render

import (
	"fmt"
	"slices"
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

// settleCommands merges the advice's commands that differ only in --bench.
func settleCommands(advice []analysis.Advice) []string {
	type frame struct{ before, after string }
	var merged groups[frame]
	for _, a := range advice {
		if a.Settle == "" {
			continue
		}
		args, err := shellquote.Split(a.Settle)
		at := slices.Index(args, "--bench") + 1
		// Only a single command survives being split and quoted again.
		simple := err == nil && !slices.ContainsFunc(args, func(arg string) bool { return slices.Contains([]string{"&&", ";", "|", "#"}, arg) })
		if !simple || len(a.SettleBench) == 0 || at == 0 || at == len(args) {
			merged.add(frame{before: oneLine(a.Settle)})
			continue
		}
		merged.add(frame{shellLine(args[:at]), shellLine(args[at+1:])}, a.SettleBench...)
	}
	var commands []string
	for _, f := range merged.keys {
		command := f.before
		if list := merged.members[f]; len(list) > 0 {
			command = strings.TrimSpace(command + " " + shellWord(strings.Join(list, ",")) + " " + f.after)
		}
		commands = append(commands, command)
	}
	return commands
}
