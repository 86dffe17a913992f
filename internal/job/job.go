// Package job carries out what a command asks for: it turns a request into a
// plan and a record, has the experiment run, and returns the recordings.
package job

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/osdelta/osdelta/internal/experiment"
	"github.com/osdelta/osdelta/internal/job/state"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/report/advice"
	"github.com/osdelta/osdelta/internal/report/analysis"
)

// A Runner runs the jobs of one invocation.
type Runner struct {
	User User
	// State is empty if the user has no home directory.
	State state.Dir
	// Version is osdelta's.
	Version string
	// TypedArgs is the command line after the program's name. Args is the same
	// without what would make a repeat overwrite the record.
	TypedArgs, Args []string

	// Tests set these in place of the real ones.
	testDisk *record.Disk
	testLab  func(experiment.Log) lab
	testWSL  installation
}

// A User is told how a job goes, and asked for consent.
type User interface {
	experiment.Observer
	Say(format string, args ...any)
	// Confirm returns nil if the user agrees, and otherwise says how to go on.
	Confirm(ctx context.Context, question string) error
}

// Access says how sides are reached.
type Access struct {
	// Agent is the static binary to run in the sides, if not the one that osdelta finds.
	Agent string
	// Yes agrees to every question.
	Yes bool
	// NoRedact keeps private details in what is recorded and shown.
	NoRedact bool
}

// Output says where a record goes.
type Output struct {
	// Path is empty for a new file in the state directory.
	Path string
	// Force allows replacing a file.
	Force bool
}

// A Result is what a job leaves. One that ends early returns an error beside it.
type Result struct {
	// Recordings is empty where there is nothing to report.
	Recordings []*record.Recording
	// Order and Command, if set, replace what the last recording's header says.
	Order   []string
	Command []string
	// Margin and Margins are the plan's, where no recording was made to hold them.
	Margin  float64
	Margins []record.Margin
	// Path is the record's, if there is one. Saved says that the job wrote to it.
	Path  string
	Saved bool
	// Next tells the user what to do after reading the report.
	Next []string
	// isHistory says that the recordings follow each other in time, and are not sides.
	isHistory bool
	// private is the last recording's unredacted plan, if it was made just now.
	private *state.Private
}

// Report analyses the recordings.
func (r Result) Report(o analysis.Options) *report.Report {
	o.Order, o.Command, o.Margins = r.Order, r.Command, r.Margins
	if o.Margin == 0 {
		o.Margin = r.Margin
	}
	redactEvenly(r.Recordings)
	analyse := analysis.Analyze
	if r.isHistory {
		analyse = analysis.Trend
	}
	built := analyse(r.Recordings, o)
	advice.Add(built)
	return built
}

// Renamed gives sides other names, by their present ones. It changes the recordings, but not their file.
func (r Result) Renamed(names map[string]string) Result {
	rename := func(name string) string { return cmp.Or(names[name], name) }
	r.Order = slices.Clone(r.Order)
	for i, name := range r.Order {
		r.Order[i] = rename(name)
	}
	for _, rec := range r.Recordings {
		rec.RenameSides(rename)
	}
	return r
}

// A UsageError is a mistake in a request.
type UsageError struct{ Err error }

func (e UsageError) Error() string { return e.Err.Error() }
func (e UsageError) Unwrap() error { return e.Err }

// Usagef returns a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// An UnfinishedError reports a job that ended early, or whose record is not as it was asked for.
type UnfinishedError struct {
	// Path is where the record is.
	Path string
	// Interrupted says that the context ended the job.
	Interrupted bool
	// Err is the failure. It is nil for an interruption after which all was put back.
	Err    error
	Remedy Remedy
}

// A Remedy is what the user can do about an UnfinishedError.
type Remedy int

const (
	// GoOn says that Resume can finish the recording.
	GoOn Remedy = iota
	// ShowReport says that the record can be read, but not resumed.
	ShowReport
	// RunAgain says that nothing of the recording could be saved.
	RunAgain
)

func (e *UnfinishedError) Error() string {
	if e.Err == nil {
		return "interrupted"
	}
	return e.Err.Error()
}

func (e *UnfinishedError) Unwrap() error { return e.Err }

// now is a moment as records hold it.
func now() time.Time { return time.Now().UTC().Truncate(time.Second) }
