// Package record is the file that a run leaves: JSON Lines, a header and then
// events, appended as they happen. docs/record.md describes the format.
package record

import (
	"time"

	"github.com/osdelta/osdelta/internal/facts"
)

// Version is the format that this build writes.
const Version = 1

// An Event is one line of a record. Exactly one field is set.
type Event struct {
	Header      *Header      `json:"header,omitempty"`
	Side        *Side        `json:"side,omitempty"`
	Bench       *Bench       `json:"bench,omitempty"`
	Figure      *Figure      `json:"figure,omitempty"`
	Facts       *Facts       `json:"facts,omitempty"`
	Schedule    *Schedule    `json:"schedule,omitempty"`
	Sample      *Sample      `json:"sample,omitempty"`
	Profile     *Profile     `json:"profile,omitempty"`
	Visit       *Visit       `json:"visit,omitempty"`
	Fault       *Fault       `json:"fault,omitempty"`
	Warning     *Warning     `json:"warning,omitempty"`
	Stop        *Stop        `json:"stop,omitempty"`
	Explanation *Explanation `json:"explanation,omitempty"`
	Build       *Build       `json:"build,omitempty"`
	Bisection   *Bisection   `json:"bisection,omitempty"`
	End         *End         `json:"end,omitempty"`
}

// A Header starts a recording.
type Header struct {
	// Version is the record format's.
	Version int `json:"osdelta"`
	// ID is random. It ties the recording to its private resume file.
	ID      string    `json:"id,omitempty"`
	Tool    string    `json:"tool,omitempty"` // osdelta's version
	Started time.Time `json:"started,omitzero"`
	// Instrument names the other tools that measured an imported recording, as
	// "perf bench, time". It is empty for osdelta's own.
	Instrument string `json:"instrument,omitempty"`
	// Command is the command line that repeats the run. It is redacted.
	Command []string `json:"command,omitempty"`
	// Order lists the comparison's sides, baseline first, where some of them
	// are in earlier recordings of the file.
	Order []string `json:"order,omitempty"`
	// Interleaved says that the sides took turns, so that equal rounds pair up.
	Interleaved bool `json:"interleaved,omitempty"`
	// Explain says that the sides beyond the first two are mixtures of them.
	Explain bool   `json:"explain,omitempty"`
	Seed    uint64 `json:"seed,omitempty"`
	// Upgrade is set in the recordings of `osdelta upgrade`.
	Upgrade *Upgrade `json:"upgrade,omitempty"`
	// Bisect says that the sides beyond the first two lie between them.
	Bisect bool `json:"bisect,omitempty"`
	// Margin is the relative change that still counts as the same, as 0.02.
	Margin float64 `json:"margin,omitempty"`
	// Margins replace it for some benchmarks.
	Margins []Margin `json:"margins,omitempty"`
	// Judged names the metrics that get verdicts besides the primary ones.
	Judged []string `json:"judged,omitempty"`
	// Sweeps holds the --sweep arguments that the sides' templates refer to.
	Sweeps []string `json:"sweeps,omitempty"`
	// Rounds, if set, is the exact number of rounds asked for.
	Rounds int `json:"rounds,omitempty"`
	// Budget is the time asked for, in seconds.
	Budget float64 `json:"budget,omitempty"`
	// Timeout is the limit asked for on one sample, in seconds.
	Timeout float64 `json:"timeout,omitempty"`
	// OneAtATime says that the sides were asked not to take rounds together.
	OneAtATime bool `json:"one_at_a_time,omitempty"`
	// Profile says whether profiles are taken besides the scored rounds.
	Profile Profiling `json:"profile,omitempty"`
	// PlanFile and Agent are the paths given for them, redacted.
	PlanFile string `json:"plan_file,omitempty"`
	Agent    string `json:"agent,omitempty"`
}

// A Margin is the relative change that counts as the same, in the benchmarks that a glob matches.
type Margin struct {
	Match  string  `json:"match"`
	Margin float64 `json:"margin"`
}

// A Bench is one benchmark of a recording.
type Bench struct {
	// ID is what samples refer to: unique in the recording, usually bench.Label(Spec).
	ID   string `json:"id"`
	Spec Spec   `json:"spec"`
	// Metrics starts with the primary one.
	Metrics []Metric `json:"metrics"`
}

// Facts are what a side's first visit found.
type Facts struct {
	Side  string    `json:"side"`
	Facts facts.Set `json:"facts"`
}

// A Schedule fixes, before any comparison is seen, the most rounds that a
// benchmark gets and the rounds after which it may stop early.
type Schedule struct {
	Bench  string `json:"bench"`
	Rounds int    `json:"rounds"`
	Looks  []int  `json:"looks,omitempty"`
	// Time is its share of the budget in seconds, or 0 where only rounds count.
	Time float64 `json:"time,omitempty"`
}

// A Sample is one benchmark's outcome on one side in one round. It has Values,
// an Error or a reason for being Skipped.
type Sample struct {
	Side  string `json:"side"`
	Bench string `json:"bench"`
	// Round counts from 1. Round 0 is a warm-up, which only measures the cost.
	Round  int    `json:"round"`
	Values Values `json:"values,omitempty"`
	// Resolution is, for each value that was read from text, the size of its last printed digit.
	Resolution Values    `json:"resolution,omitempty"`
	Counters   *Counters `json:"counters,omitempty"`
	Machine    Machine   `json:"machine,omitzero"`
	Tool       string    `json:"tool,omitempty"`
	Error      string    `json:"error,omitempty"`
	TimedOut   bool      `json:"timed_out,omitempty"`
	Skipped    string    `json:"skipped,omitempty"`
	// InTurns says that the round's samples were taken together, in short turns.
	InTurns bool `json:"in_turns,omitempty"`
	// Together says that other sides' guests were up at the same time, and alternated with this one.
	Together bool `json:"together,omitempty"`
	// Repeats, if set, is how many runs in one boot the sample is the mean of. They came
	// after a warm-up in that boot. Otherwise it is a single run.
	Repeats int `json:"repeats,omitempty"`
	// Cost is the seconds that the controller waited for the sample.
	Cost float64 `json:"cost,omitempty"`
}

// A Visit closes one connection to a side: one boot, where the side boots.
type Visit struct {
	Side string `json:"side"`
	// Round is set where the visit served just one round.
	Round int    `json:"round,omitempty"`
	Boot  string `json:"boot,omitempty"` // facts.BootID
	// Cost is the seconds spent on all but samples: booting, set-up, shutdown.
	Cost float64 `json:"cost,omitempty"`
	// Skew is how fast the side's clock ran against the controller's, 0.01 for
	// 1% fast, and SkewError bounds the error of that figure. Both are zero
	// where it was not measured.
	Skew      float64 `json:"skew,omitempty"`
	SkewError float64 `json:"skew_error,omitempty"`
	// Host is the reference routines' speed on Windows, at the end of a visit to WSL.
	Host Machine `json:"host,omitzero"`
}

// A Fault is a failure to reach or keep a side. It was retried, unless Final.
type Fault struct {
	Side    string `json:"side"`
	Round   int    `json:"round"`
	Message string `json:"message"`
	Final   bool   `json:"final,omitempty"`
	// Dropped says that the run went on without the side.
	Dropped bool `json:"dropped,omitempty"`
}

// A Stop is the decision that a benchmark has had its last round.
type Stop struct {
	Bench  string     `json:"bench"`
	Rounds int        `json:"rounds"`
	Reason StopReason `json:"reason"`
}

// StopReason says why a benchmark stopped.
type StopReason string

const (
	Settled    StopReason = "settled"    // at an early look
	Complete   StopReason = "complete"   // at its most rounds
	OutOfTime  StopReason = "budget"     // when the time was spent
	Unrunnable StopReason = "unrunnable" // skipped or failing on every side
)

// End closes a recording that ran to its planned end.
type End struct {
	Finished time.Time `json:"finished,omitzero"`
}

// An Explanation is what `osdelta explain` concluded.
type Explanation struct {
	Bench string `json:"bench"`
	// Outcome is causes, no-difference, unexplained, out-of-budget or unmeasured, and
	// Summary says it in a sentence or two.
	Outcome string `json:"outcome"`
	Summary string `json:"summary"`
	// Gap is the change from the first side to the second.
	Gap Effect `json:"gap"`
	// Causes has the largest share first.
	Causes []Cause `json:"causes"`
	// RuledOut, Untested and Unbootable list the other factors.
	RuledOut   []string `json:"ruled_out"`
	Untested   []string `json:"untested,omitempty"`
	Unbootable []string `json:"unbootable,omitempty"`
	// Unexplained is what remains of the gap once every cause is applied.
	Unexplained *Effect `json:"unexplained,omitempty"`
	Boots       int     `json:"boots"`
	Budget      int     `json:"budget"`
}

// An Effect is a relative change, new/old - 1, with its 95% interval.
type Effect struct {
	Change float64 `json:"change"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
	// Share is the part of the whole gap that it makes up, as a quotient of log ratios.
	Share float64 `json:"share"`
}

// A Cause is a factor, or factors that act only together, shown by experiment
// to move the benchmark.
type Cause struct {
	// Factor names it; several are joined by " + " and listed in Together.
	Factor   string   `json:"factor"`
	Together []string `json:"together,omitempty"`
	Verdict  string   `json:"verdict"` // better or worse
	// Brings lists the kernel options that its dependencies change with it.
	Brings []string `json:"brings,omitempty"`
	Effect
	// Added and Removed are the two confirmations: the effect of having the
	// factor, seen by adding it to the first side and removing it from the second.
	Added   Effect `json:"added"`
	Removed Effect `json:"removed"`
}
