package facts

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A cmdline is a kernel command line's parameters, in order.
type cmdline []parameter

type parameter struct{ name, value string }

// bare stands for the value of a parameter that has none, such as nosmt.
const bare = "present"

// SplitCmdline splits boot parameters as the kernel does: double quotes, which
// it keeps, protect spaces.
func SplitCmdline(line string) (words []string) {
	start, quoted := 0, false
	for i, c := range line {
		if quoted = quoted != (c == '"'); !quoted && unicode.IsSpace(c) {
			words, start = append(words, line[start:i]), i+utf8.RuneLen(c)
		}
	}
	return slices.DeleteFunc(append(words, line[start:]), func(word string) bool { return word == "" })
}

// parseCmdline makes what follows "--", which is init's, one parameter named "--".
func parseCmdline(line string) cmdline {
	var words []string
	for _, quoted := range SplitCmdline(line) {
		if word := strings.TrimSpace(strings.ReplaceAll(quoted, `"`, "")); word != "" {
			words = append(words, word)
		}
	}
	var params cmdline
	for i, w := range words {
		if w == "--" {
			return append(params, parameter{w, strings.Join(words[i+1:], " ")})
		}
		name, value, assigned := strings.Cut(w, "=")
		if !assigned {
			value = bare
		} else if value == "" {
			value = `""`
		}
		params = append(params, parameter{name, value})
	}
	return params
}

// foldName makes one name of those that the kernel treats as equal.
func foldName(name string) string { return strings.ReplaceAll(name, "-", "_") }

// values returns each value given to a parameter, in order.
func (c cmdline) values(name string) []string {
	var values []string
	for _, p := range c {
		if foldName(p.name) == foldName(name) {
			values = append(values, p.value)
		}
	}
	return values
}

// boolean returns on or off for a parameter's last valid value, or "".
func (c cmdline) boolean(name string) string {
	for _, value := range slices.Backward(c.values(name)) {
		switch v := strings.ToLower(value); {
		case strings.HasPrefix(v, "on"), strings.IndexAny(v, "1yt") == 0:
			return "on"
		case strings.HasPrefix(v, "of"), strings.IndexAny(v, "0nf") == 0:
			return "off"
		}
	}
	return ""
}
