package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/facts/redact"
	"github.com/osdelta/osdelta/internal/job"
	"github.com/osdelta/osdelta/internal/text/term"

	"github.com/spf13/cobra"

	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/report/analysis"
	"github.com/osdelta/osdelta/internal/report/render"
	"github.com/osdelta/osdelta/internal/text/shellword"
)

// reportFlags are for commands that print a report.
type reportFlags struct {
	format string
	gate   gate
	analysis.Options
	side  string
	title string
}

func (f *reportFlags) register(cmd *cobra.Command) {
	f.format = "text"
	choiceFlag(cmd, &f.format, "format", "text, md, json, html, csv, benchfmt or pprof",
		slices.Concat(render.Formats, []string{render.Pprof})...)
	cmd.Flags().StringVar(&f.title, "title", "", "the report's heading")
	f.gate.register(cmd)
	cmd.Flags().Var(checkedFlag{kind: "percent", set: func(text string) (err error) {
		f.Margin, err = plan.ParseMargin(text)
		return err
	}}, "margin", "what still counts as the same (default 2%)")
	cmd.Flags().Var(checkedFlag{kind: "percent", set: func(text string) error {
		drift, err := plan.ParsePercent(text)
		f.Drift = &drift
		return err
	}}, "drift", "allowance for sides measured at different times")
}

// runJob runs a job that Ctrl-C may end, reports on what it measured, and says where that is kept.
func (a *app) runJob(ctx context.Context, f reportFlags, run func(context.Context) (job.Result, error)) error {
	if err := a.checkDestination(f.format); err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	result, err := run(ctx)
	stop()
	a.clear()
	unfinished, isUnfinished := errors.AsType[*job.UnfinishedError](err)
	if err != nil && !isUnfinished {
		return err
	}
	var status error
	if len(result.Recordings) > 0 {
		status = a.report(result, f)
	}
	if isUnfinished {
		return a.pointToRemedy(unfinished)
	}
	if result.Saved {
		a.Say("Saved %s", result.Path)
	} else if result.Path != "" {
		a.Say("Nothing could be measured, so %s is left as it was.", result.Path)
	}
	for _, line := range result.Next {
		a.Say("%s", line)
	}
	return status
}

func (a *app) pointToRemedy(e *job.UnfinishedError) error {
	if !e.Interrupted {
		return fmt.Errorf("%w\n%s", e, describeRemedy(e))
	}
	if e.Err != nil {
		a.Say("%s", describeError(e.Err))
	}
	a.Say("Interrupted. %s", describeRemedy(e))
	return exitStatus(exitInterrupted)
}

func describeRemedy(e *job.UnfinishedError) string {
	command := func(name string) string { return "\n  " + shellword.Users().Line("osdelta", name, e.Path) }
	switch {
	case e.Remedy == job.RunAgain:
		return "Nothing of this run could be saved. Once that is mended, run the command again."
	case e.Remedy == job.ShowReport:
		return "The record keeps what was saved. To show it:" + command("report")
	case e.Err != nil:
		return "The record keeps what was saved. Once that is mended, go on with:" + command("resume")
	}
	return "The record keeps all that was measured. To go on:" + command("resume")
}

// report prints the report on a result, and returns the status that it calls for.
func (a *app) report(result job.Result, f reportFlags) error {
	if err := a.checkDestination(f.format); err != nil {
		return err
	}
	f.Judged = f.gate.metrics()
	r := result.Report(f.Options)
	if err := render.CheckSide(f.format, r, f.side); err != nil {
		return usage(err)
	}
	setup := a.jobs.PrivateSetup(result, r.Setup)
	if names := r.TellingNames(); len(names) > 0 && render.IsForPeople(f.format) {
		// Commands to paste keep the names that the user knows.
		asGiven := r.Setup
		r = result.Renamed(names).Report(f.Options)
		r.Setup = asGiven
	}
	r.Title = f.title
	options := renderOptions(a.stdout)
	options.Side = f.side
	options.OwnCommand = a.jobs.Vouches(r.Command)
	options.Shell = shellword.Users()
	// A report that goes to a file or a pipe may be shared, so it stays redacted.
	private := *r
	private.Setup = setup
	shown := r
	if f.format == "text" && term.ScreenOf(a.stdout).Width > 0 {
		shown = &private
	}
	if err := render.Write(a.stdout, f.format, shown, options); err != nil {
		return err
	}
	a.sayPrivateReruns(render.RerunCommands(shown, options), render.RerunCommands(&private, options))
	return f.gate.status(r, a.Say)
}

// sayPrivateReruns gives, outside the report, the commands that redaction has kept
// from working. One that holds a secret is left out, since this may go to a log.
func (a *app) sayPrivateReruns(shown, private []string) {
	for i, command := range private {
		if command != shown[i] && !strings.Contains(shown[i], redact.Redacted) {
			a.Say("To settle what is unknown, with your own paths and hosts:\n  %s", command)
		}
	}
}

func renderOptions(w io.Writer) render.Options {
	screen := term.ScreenOf(w)
	return render.Options{Width: screen.Width, Color: screen.Color}
}
