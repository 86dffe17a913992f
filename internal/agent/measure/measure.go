// Package measure says what the Linux half of a benchmark is given, and what it
// returns. Packages native and workload implement it.
package measure

import (
	"fmt"
	"time"

	"github.com/osdelta/osdelta/internal/record"
)

// A Job is what a worker process is asked to measure.
type Job struct {
	Spec record.Spec `json:"spec"`
	// Slice is how long to spend timing, where the loop count is calibrated.
	Slice time.Duration `json:"slice,omitempty"`
	// Dir is where users' commands run: the side's dir=, or the agent's own.
	Dir string `json:"dir"`
	// Scratch is a private directory on the filesystem under test, and Temp one
	// with a short path on a native filesystem, fit for sockets. Both last as
	// long as the agent, which removes them. Each benchmark has its own.
	Scratch string `json:"scratch"`
	Temp    string `json:"temp"`
	// Env is the whole environment for workloads. The worker's own holds Go
	// runtime settings that must not be passed on.
	Env []string `json:"env"`
	// Unscored says that the sample is a warm-up.
	Unscored bool `json:"unscored,omitempty"`
	// Pause, if set, returns once the other sides have had their turns.
	Pause func() `json:"-"`
	// Meter, if set, follows the machine's own speed.
	Meter Meter `json:"-"`
}

// A Meter times the reference routines beside a sample. Package reference has the one.
type Meter interface {
	Read(work time.Duration, cpus ...int)
	Follow()
}

// ReadMachine times the reference routines just before or after work of about the
// given length, on the CPUs to which it is pinned, if any. The work must be at rest.
func (j Job) ReadMachine(work time.Duration, cpus ...int) {
	if j.Meter != nil {
		j.Meter.Read(work, cpus...)
	}
}

// Around reads the machine just before and just after work that may use any CPU.
func (j Job) Around(work func()) {
	const usualLength = 100 * time.Millisecond
	j.ReadMachine(usualLength)
	work()
	j.ReadMachine(usualLength)
}

// EndTurn lets other sides work, if the sample is taken in turns with them.
// All of the sample's tasks must be asleep.
func (j Job) EndTurn() {
	if j.Pause != nil {
		j.Pause()
	}
}

// A Measurement is the Linux half of a benchmark. Each call runs in a fresh
// worker process, on a locked thread, with the garbage collector and
// preemption signals off. Afterwards the agent kills every descendant.
type Measurement struct {
	// Check, if set, returns a *SkipError when the job cannot run here. It is
	// quick and changes nothing. It runs before Prepare and for `osdelta list`.
	Check func(Job) error
	// Prepare, if set, does untimed set-up under Scratch, once per agent.
	Prepare func(Job) error
	// Sample takes one self-checked sample. A failed check is an error.
	Sample func(Job) (Result, error)
}

// A Result is one sample.
type Result struct {
	Values   record.Values   `json:"values"`
	Counters record.Counters `json:"counters,omitzero"`
	Machine  record.Machine  `json:"machine,omitzero"`
	// Resolution is, for each value that the program printed, the size of its last digit.
	Resolution record.Values `json:"resolution,omitempty"`
	// Figures are those that a well-known program printed.
	Figures []Figure `json:"figures,omitempty"`
	// Tool is the measured program and its version, as "redis 7.0.15".
	Tool string `json:"tool,omitempty"`
	// Timed goes no further than the agent.
	Timed Timed `json:"timed,omitzero"`
}

// A Figure is a number that a well-known program printed, with the size of its last digit.
type Figure struct {
	Part   string        `json:"part,omitempty"`
	Metric record.Metric `json:"metric"`
	Value  float64       `json:"value"`
	Step   float64       `json:"step,omitempty"`
}

// A SkipError says why a benchmark cannot run here, and how to change that.
// A skipped benchmark does not count as failed.
type SkipError struct{ Reason string }

func (e *SkipError) Error() string { return e.Reason }

// Skipf returns a *SkipError.
func Skipf(format string, args ...any) error { return &SkipError{fmt.Sprintf(format, args...)} }
