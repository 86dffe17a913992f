package plan

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// A Plan is everything that a run needs, unredacted.
type Plan struct {
	// Sides starts with the baseline.
	Sides   []Side        `json:"sides"`
	Benches []record.Spec `json:"benches"`
	Settings
	File string `json:"file,omitempty"`
}

// A Request is what the command line or a plan file asks for. It becomes a Plan
// once its benchmarks are chosen.
type Request struct {
	Sides []Side
	// Bench holds --bench lists, which may name benchmarks of saved sides.
	Bench    []string
	Commands []record.Spec
	// Swept holds the benchmarks that Sweep has taken out of Bench.
	Swept []record.Spec
	// Metrics are those of --metric. Commands has them too.
	Metrics []record.OutputMetric
	Settings
	// File is the plan file's path, if there is one.
	File string
}

// ErrMetricUnused reports a --metric with no output to read.
var ErrMetricUnused = errors.New("--metric reads the output of a --cmd or another tool's file, and there is none " +
	"(a record keeps its own metrics, but no output): add --cmd 'NAME=SHELL', or leave --metric out")

// Check refuses a request that cannot be honoured, whatever its files hold.
func (r Request) Check() error {
	hasFiles := slices.ContainsFunc(r.Sides, func(s Side) bool { return len(s.Files) > 0 })
	if len(r.Metrics) > 0 && len(r.Commands) == 0 && !hasFiles {
		return ErrMetricUnused
	}
	return r.Settings.Check()
}

// Plan returns the request's plan, with no benchmarks yet.
func (r Request) Plan() Plan { return Plan{Sides: r.Sides, Settings: r.Settings, File: r.File} }

// Settings are a plan's budget and method. A zero field means the default.
type Settings struct {
	Rounds  int           `json:"rounds,omitempty"`
	Time    time.Duration `json:"time,omitempty"`
	Timeout time.Duration `json:"timeout,omitempty"`
	Margin  float64       `json:"margin,omitempty"`
	Seed    *uint64       `json:"seed,omitempty"`
	// OneAtATime keeps sides from taking a round together.
	OneAtATime bool `json:"one_at_a_time,omitempty"`

	Margins []record.Margin `json:"margins,omitempty"`
	// Judged names the metrics that get verdicts besides the primary ones.
	Judged []string `json:"judged,omitempty"`
	Sweeps Sweeps   `json:"sweeps,omitempty"`

	Profile record.Profiling `json:"profile,omitempty"`
}

// Check refuses settings that cannot be honoured.
func (s Settings) Check() error {
	switch {
	case s.Rounds != 0 && s.Time != 0:
		return errors.New("rounds and time are two ways to set the length: give only one")
	case s.Rounds != 0 && s.Rounds < stats.MinRounds:
		return TooFewRounds(s.Rounds)
	case s.Time < 0 || s.Timeout < 0:
		return errors.New("a time or timeout must be positive, as in 30s or 5m")
	}
	return nil
}

// TooFewRounds is the error for a count under the least.
func TooFewRounds(n int) error {
	return fmt.Errorf("%d rounds cannot show the noise: use %d or more", n, stats.MinRounds)
}

// Live returns the sides that are measured now.
func (p Plan) Live() []Side {
	return slices.DeleteFunc(slices.Clone(p.Sides), func(s Side) bool { return s.Target == nil })
}

// ParsePercent reads a share such as 2% or 0.5%. A bare number is refused,
// since 0.5 could mean either half or half a percent.
func ParsePercent(text string) (float64, error) {
	number, ok := strings.CutSuffix(strings.TrimSpace(text), "%")
	v, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(number), ",", ".", 1), 64)
	if !ok || err != nil || math.IsNaN(v) || v < 0 || v >= 100 {
		return 0, fmt.Errorf("%q is not a percentage from 0 to 100 with its sign: write it like 2%%", text)
	}
	return v / 100, nil
}

// ParseMargin is ParsePercent for the margin, which cannot be zero.
func ParseMargin(text string) (float64, error) {
	v, err := ParsePercent(text)
	if err == nil && v == 0 {
		err = errors.New("nothing can be shown to be the same within 0%: use a margin such as 0.5%")
	}
	return v, err
}

// ParseCommands reads --cmd arguments, NAME=SHELL. prepares holds one command
// for all of them, or one for each.
func ParseCommands(args, prepares []string) ([]record.Spec, error) {
	if len(prepares) > 0 && len(args) == 0 {
		return nil, errors.New(
			"--prepare runs before each sample of a --cmd, and there is none: add --cmd 'NAME=SHELL'")
	}
	if len(prepares) > 1 && len(prepares) != len(args) {
		return nil, fmt.Errorf("%d --prepare for %d --cmd: give one for all, or one for each", len(prepares), len(args))
	}
	var specs []record.Spec
	for i, arg := range args {
		name, shell, ok := cutName(arg)
		if !ok {
			return nil, fmt.Errorf("--cmd %q has no name: write --cmd 'NAME=SHELL', as in --cmd 'tests=make test'", arg)
		}
		prepare := ""
		if len(prepares) > 0 {
			prepare = prepares[i%len(prepares)]
		}
		specs = append(specs, bench.Command(name, shell, prepare))
	}
	return specs, CheckCommands(specs)
}

// CheckCommands refuses empty commands and repeated names.
func CheckCommands(specs []record.Spec) error {
	for i, s := range specs {
		if strings.TrimSpace(s.Command) == "" {
			return fmt.Errorf("%s has no shell command to run: give it one", s.Name)
		}
		if slices.ContainsFunc(specs[:i], func(earlier record.Spec) bool { return earlier.Name == s.Name }) {
			return fmt.Errorf("two commands are named %s: rename one", s.Name)
		}
	}
	return nil
}
