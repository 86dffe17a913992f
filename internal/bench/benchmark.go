// Package bench is the catalogue of benchmarks: names, versions, parameters,
// metrics and suites. It is portable, so that any controller can plan and
// report. The measurements are in agent/native and agent/workload.
package bench

import (
	"slices"
	"sync"
	"time"

	"github.com/osdelta/osdelta/internal/record"
)

// A Benchmark is one entry of the catalogue.
type Benchmark struct {
	Name string
	// Version rises whenever what is measured changes.
	Version int
	// Summary is one short line, for `osdelta list`.
	Summary string
	// Timed and Matters are prose for docs/benchmarks.md: what is inside the
	// timed region and how it is checked, and what work it speaks for.
	Timed, Matters string
	Traits         Traits
	Params         []Param
	// Metrics starts with the primary one, which alone drives verdicts.
	Metrics []record.Metric
	// Arch limits the benchmark to one GOARCH. Empty means all.
	Arch string
	// FromWindows marks one that osdelta.exe times itself, with a wsl: side as its other end.
	FromWindows bool
	// Slice is how long a benchmark that calibrates its loop count aims to
	// spend timing in one sample.
	Slice time.Duration
	// Turns, if set, cuts the slice into that many parts, between which another
	// side may work. It suits only work that leaves nothing for the kernel to
	// finish later, or one side would pay for the other's.
	Turns int
	// Timeout limits one sample, and its preparation. Zero means DefaultTimeout.
	Timeout time.Duration
	// NoWarmUp spares a benchmark that takes minutes its untimed first round.
	NoWarmUp bool
	// Notice, if set, returns what the user should hear before the run, such
	// as the size of a download, or "".
	Notice func(record.Spec) string
}

// DefaultTimeout is generous enough for an emulated guest.
const DefaultTimeout = 3 * time.Minute

// All returns the catalogue in the order of reports.
func All() []Benchmark { return slices.Clone(catalogue()) }

var catalogue = sync.OnceValue(func() []Benchmark {
	return slices.Concat(nativeCatalogue(), workloadCatalogue(), windowsCatalogue())
})

// Lookup finds a benchmark by its exact name.
func Lookup(name string) (Benchmark, bool) {
	all := catalogue()
	for i := range all {
		if all[i].Name == name {
			return all[i], true
		}
	}
	return Benchmark{}, false
}

// Default returns the benchmark with every parameter at its default.
func (b Benchmark) Default() record.Spec {
	s := record.Spec{Name: b.Name, Version: b.Version}
	for _, p := range b.Params {
		if p.Default != "" {
			s = s.With(p.Name, p.Default)
		}
	}
	return s
}

func (b Benchmark) param(name string) (Param, bool) {
	i := slices.IndexFunc(b.Params, func(p Param) bool { return p.Name == name })
	if i < 0 {
		return Param{}, false
	}
	return b.Params[i], true
}

// userCommand describes every cmd/NAME.
var userCommand = Benchmark{
	Version: 1, Metrics: ProcessMetrics, Timeout: time.Hour,
	Traits: Traits{LeansOn: wholeProgram | Files | Network | InstalledPrograms, Is: OwnWork, Drift: sprawling},
}

// Command returns the spec of the user's own workload, cmd/NAME.
func Command(name, shell, prepare string) record.Spec {
	return record.Spec{
		Name: record.CommandPrefix + name, Version: userCommand.Version, Command: shell, Prepare: prepare,
	}
}
