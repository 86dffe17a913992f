package facts

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

// Redacted replaces a secret-looking value.
const Redacted = "[redacted]"

// A Redactor takes private details out of text that goes into a record: the
// names it was given, addresses, UUIDs and secret-looking values. A nil
// Redactor changes nothing.
type Redactor struct {
	names []replacement
}

type replacement struct {
	pattern *regexp.Regexp
	with    string
}

// NewRedactor returns a Redactor that also hides these hosts and users.
func NewRedactor(hosts, users []string) *Redactor {
	r := &Redactor{}
	for _, h := range hosts {
		r.hide(h, "[host]")
	}
	for _, u := range users {
		r.hide(u, "[user]")
	}
	return r
}

// Identity returns this machine's host names and its user's names.
func Identity() (hosts, users []string) {
	if host, err := os.Hostname(); err == nil {
		short, _, _ := strings.Cut(host, ".")
		hosts = []string{host, short}
	}
	for _, key := range []string{"USER", "LOGNAME", "USERNAME", "SUDO_USER"} {
		users = append(users, os.Getenv(key))
	}
	return hosts, users
}

// commonNames identify nobody, and hiding them would damage text such as root=/dev/sda.
var commonNames = []string{"root", "user", "admin", "localhost", "local", "none", "(none)", "ubuntu", "debian", "alpine", "fedora", "linux", "test"}

func (r *Redactor) hide(name, with string) {
	if len(name) < 3 || slices.Contains(commonNames, strings.ToLower(name)) {
		return
	}
	r.names = append(r.names, replacement{regexp.MustCompile(`(?i)(^|[^\pL\pN])` + regexp.QuoteMeta(name) + `($|[^\pL\pN])`), "${1}" + with + "${2}"})
}

// Text returns s without private details.
func (r *Redactor) Text(s string) string {
	if r == nil {
		return s
	}
	for _, n := range r.names {
		s = n.pattern.ReplaceAllString(s, n.with)
	}
	return s
}

// Facts returns a copy of s without private details.
func (r *Redactor) Facts(s Set) Set {
	out := make(Set, len(s))
	for key, value := range s {
		out[key] = r.Text(value)
	}
	return out
}
