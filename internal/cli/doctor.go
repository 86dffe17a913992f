package cli

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/osdelta/osdelta/internal/text/term"

	"github.com/spf13/cobra"

	"github.com/osdelta/osdelta/internal/doctor"
)

func newDoctorCommand(a *app) *cobra.Command {
	config, format := "", "text"
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check WSL, .wslconfig and this machine's fitness for benchmarking",
		Long: `Doctor goes through the WSL upgrade checklist, says what WSL really does with
each mistake in .wslconfig, and looks for what would disturb a measurement:
load, steal time, battery, CPU governor, clocksource, a Windows drive.
It does not start WSL. Like every command, it first undoes what a killed run
left: a swapped .wslconfig, or a scratch distro. It changes nothing else.

Each check is ok, warn or fail. A fail is a setting that is lost or damaged, or
that keeps WSL from starting; with one, the exit status is 4.`,
		Example: `  osdelta doctor
  osdelta doctor --wslconfig team.wslconfig     # works on any system
  osdelta doctor --format json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.doctor(cmd.Context(), config, format) },
	}
	cmd.Flags().StringVar(&config, "wslconfig", "", "check this `file` instead of your own .wslconfig")
	choiceFlag(cmd, &format, "format", "text or json", "text", "json")
	return cmd
}

func (a *app) doctor(ctx context.Context, config, format string) error {
	system, err := doctor.Probe(ctx, config)
	if err != nil {
		return fmt.Errorf("--wslconfig: %w", err)
	}
	report := doctor.Examine(system)
	if format == "json" {
		out := json.NewEncoder(a.stdout)
		out.SetIndent("", "  ")
		out.SetEscapeHTML(false)
		err = out.Encode(report)
	} else {
		err = report.WriteText(a.stdout, term.ScreenOf(a.stdout))
	}
	if err == nil && report.Failed() {
		return exitStatus(exitMatched)
	}
	return err
}
