package record

import (
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/text/units"
)

// CommandPrefix starts the name of every user's own workload.
const CommandPrefix = "cmd/"

// A Spec is a benchmark with its parameters. It says both what to measure and
// what was measured. Package bench knows which specs are valid.
type Spec struct {
	Name string `json:"name"`
	// Version is 0 for another tool's result, which then matches any version.
	Version int `json:"version,omitempty"`
	// Params holds canonical values, defaults included.
	Params map[string]string `json:"params,omitempty"`
	// Command and Prepare are the shell text of a cmd/NAME.
	Command string `json:"command,omitempty"`
	Prepare string `json:"prepare,omitempty"`
	// Metrics are the figures that are read from a cmd/NAME's output. The first is primary.
	Metrics []OutputMetric `json:"metrics,omitempty"`
	// At is the point of a sweep that gave its parameters or its command. It is no part of its identity.
	At Point `json:"at,omitempty"`
}

// IsCommand reports whether s is a user's own workload.
func (s Spec) IsCommand() bool { return strings.HasPrefix(s.Name, CommandPrefix) }

// With returns a copy of s with one parameter set, unchecked.
func (s Spec) With(name, value string) Spec {
	params := map[string]string{}
	maps.Copy(params, s.Params)
	params[name] = value
	s.Params = params
	return s
}

// Count returns a parameter that is a whole number, or 0 if it is unset.
func (s Spec) Count(name string) int {
	n, _ := strconv.Atoi(s.Params[name])
	return n
}

// Size returns a parameter in bytes, or 0 if it is unset.
func (s Spec) Size(name string) int64 {
	n, _ := units.ParseSize(s.Params[name])
	return n
}

// Period returns a parameter that is a duration, or 0 if it is unset.
func (s Spec) Period(name string) time.Duration {
	d, _ := time.ParseDuration(s.Params[name])
	return d
}
