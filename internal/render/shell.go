package render

import (
	"fmt"
	"strings"
	"unicode"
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
