// Package cli is the command line: the only place for flags and exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/osdelta/osdelta/internal/job"
	"github.com/osdelta/osdelta/internal/job/state"
)

// The exit statuses are a contract.
const (
	exitDone        = 0
	exitFailure     = 1
	exitUsage       = 2
	exitBenchFailed = 3
	exitMatched     = 4
	exitInterrupted = 130
)

// An exitStatus ends the program with nothing more to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// usage marks an error, if there is one, as a mistake in the command line or a plan.
func usage(err error) error {
	if err == nil {
		return nil
	}
	return job.UsageError{Err: err}
}

// An app is one invocation's view of the outside.
type app struct {
	*console
	stdout io.Writer
	jobs   *job.Runner
	// parsed says that cobra accepted the command line.
	parsed bool
}

// Main runs the command line and returns the exit status.
func Main() int {
	args := os.Args[1:]
	a := &app{console: newConsole(os.Stdin, os.Stderr), stdout: os.Stdout}
	stateDir, _ := state.Locate() // a command that needs it says so
	a.jobs = &job.Runner{
		User: a.console, State: stateDir, Version: version(), TypedArgs: args, Args: withoutOutput(args),
	}
	root := newRootCommand(a)
	root.SetArgs(args)
	root.SetOut(os.Stdout)
	root.SetErr(os.Stderr)
	refuseUnknownTopics(root)
	return a.exit(root.ExecuteC())
}

func (a *app) exit(cmd *cobra.Command, err error) int {
	var status exitStatus
	switch {
	case err == nil:
		return exitDone
	case errors.As(err, &status):
		return int(status)
	case errors.Is(err, context.Canceled):
		a.Say("osdelta: interrupted")
		return exitInterrupted
	case !a.parsed:
		a.Say("osdelta: %v\nSee `%s --help`.", err, cmd.CommandPath())
		return exitUsage
	}
	a.Say("%s", describeError(err))
	a.jobs.PointToSpares()
	if errors.As(err, new(job.UsageError)) {
		return exitUsage
	}
	return exitFailure
}

// describeError says a failure once, though one that also spoils putting things back comes twice.
func describeError(err error) string {
	return "osdelta: " + strings.Join(slices.Compact(strings.Split(err.Error(), "\n")), "\n")
}

// interruptible is for commands with something to put back: Ctrl-C, a kill or a
// closed terminal cancel the context instead of ending the process.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // catching it would undo nohup
		signals = append(signals, syscall.SIGHUP)
	}
	signalled, stop := signal.NotifyContext(ctx, signals...)
	// Dropping the signal's own cause leaves the one error that callers test for.
	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(signalled, cancel)
	return ctx, func() { cancel(); stop() }
}

func newRootCommand(a *app) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "osdelta",
		Short: "Measure what a change to a Linux environment did to its speed",
		Long: `osdelta tells you what a change to a Linux environment did to its speed, why,
and whether it is worth it for your work.

Exit status: 0 done; 1 failure; 2 wrong usage; 3 done, but a benchmark failed;
4 --fail-on matched, or doctor found a fail; 130 interrupted.`,
		Example: `  osdelta run -o before.jsonl          # then upgrade WSL or the kernel
  osdelta compare before.jsonl local
  osdelta compare old=qemu:vmlinuz-6.1 new=qemu:vmlinuz-6.12`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRun: func(cmd *cobra.Command, _ []string) {
			a.parsed = true
			a.jobs.Recover(cmd.Context())
		},
	}
	root.SetVersionTemplate(versionLine())
	root.SetFlagErrorFunc(suggestFlag)
	root.AddCommand(
		newRunCommand(a),
		newCompareCommand(a),
		newUpgradeCommand(a),
		newReportCommand(a),
		newResumeCommand(a),
		newExplainCommand(a),
		newBisectCommand(a),
		newTrendCommand(a),
		newEnvCommand(a),
		newDoctorCommand(a),
		newListCommand(a),
		newVersionCommand(a),
	)
	return root
}
