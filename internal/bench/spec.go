package bench

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/suggest"
)

// A Spec is a benchmark with its parameters: what is asked for, and what a
// result is a result of.
type Spec struct {
	Name string `json:"name"`
	// Version is 0 for another tool's result, which then matches any version.
	Version int `json:"version,omitempty"`
	// Params holds canonical values, defaults included.
	Params map[string]string `json:"params,omitempty"`
	// Command and Prepare are the shell text of a cmd/NAME.
	Command string `json:"command,omitempty"`
	Prepare string `json:"prepare,omitempty"`
}

// IsCommand reports whether s is a user's own workload.
func (s Spec) IsCommand() bool { return strings.HasPrefix(s.Name, CommandPrefix) }

// Benchmark returns the catalogue's entry for s.
func (s Spec) Benchmark() (Benchmark, bool) {
	if s.IsCommand() {
		b := userCommand
		b.Name = s.Name
		return b, true
	}
	return Lookup(s.Name)
}

// With returns a copy of s with one parameter set, unchecked.
func (s Spec) With(name, value string) Spec {
	params := map[string]string{}
	maps.Copy(params, s.Params)
	params[name] = value
	s.Params = params
	return s
}

// Set returns a copy of s with one parameter checked and set.
func (s Spec) Set(name, text string) (Spec, error) {
	b, _ := s.Benchmark()
	p, ok := b.param(name)
	if !ok {
		if len(b.Params) == 0 {
			return s, fmt.Errorf("%s takes no parameters", s.Name)
		}
		var names []string
		for _, p := range b.Params {
			names = append(names, p.Name)
		}
		return s, fmt.Errorf("%s has no parameter %q: %s It takes %s", s.Name, name, suggest.Hint(name, names), strings.Join(names, ", "))
	}
	value, err := p.canonical(text)
	if err != nil {
		return s, fmt.Errorf("%s: %w", s.Name, err)
	}
	return s.With(name, value), nil
}

// Label is the shortest text that --bench reads as s: the name, and the
// parameters that are not at their default.
func (s Spec) Label() string {
	return s.spell(func(p Param, value string) bool { return value != p.Default })
}

// Identity is equal for two specs of one version exactly when their
// parameters ask for the same measurement.
func (s Spec) Identity() string {
	return s.spell(func(p Param, _ string) bool { return !p.Tuning })
}

func (s Spec) spell(keep func(Param, string) bool) string {
	if len(s.Params) == 0 {
		return s.Name
	}
	b, _ := s.Benchmark()
	text := s.Name
	for _, name := range slices.Sorted(maps.Keys(s.Params)) {
		if p, known := b.param(name); !known || keep(p, s.Params[name]) {
			text += ":" + name + "=" + s.Params[name]
		}
	}
	return text
}

// TextParams returns the names of the set parameters of kind Text.
func (s Spec) TextParams() []string {
	b, _ := s.Benchmark()
	var names []string
	for _, p := range b.Params {
		if p.Kind == Text && s.Params[p.Name] != "" {
			names = append(names, p.Name)
		}
	}
	return names
}

// Count returns a Count parameter, or 0 if it is unset.
func (s Spec) Count(name string) int {
	n, _ := strconv.Atoi(s.Params[name])
	return n
}

// Size returns a Size parameter in bytes, or 0 if it is unset.
func (s Spec) Size(name string) int64 {
	n, _ := ParseSize(s.Params[name])
	return n
}

// Period returns a Period parameter, or 0 if it is unset.
func (s Spec) Period(name string) time.Duration {
	d, _ := time.ParseDuration(s.Params[name])
	return d
}
