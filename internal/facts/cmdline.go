package facts

import (
	"slices"
	"strings"
	"unicode"
)

// A cmdline is a kernel command line's parameters, in order.
type cmdline []parameter

type parameter struct{ name, value string }

// bare stands for the value of a parameter that has none, such as nosmt.
const bare = "present"

// parseCmdline splits as the kernel does: double quotes protect spaces, and
// what follows "--" is init's. That becomes one parameter, named "--".
func parseCmdline(line string) cmdline {
	var words []string
	var word strings.Builder
	quoted := false
	for _, c := range line + " " {
		switch {
		case c == '"':
			quoted = !quoted
		case quoted || !unicode.IsSpace(c):
			word.WriteRune(c)
		case word.Len() > 0:
			words = append(words, word.String())
			word.Reset()
		}
	}
	if unclosed := strings.TrimSpace(word.String()); unclosed != "" {
		words = append(words, unclosed)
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
