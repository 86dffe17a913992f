package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/osdelta/osdelta/internal/doctor"
	"github.com/osdelta/osdelta/internal/job"
	"github.com/osdelta/osdelta/internal/text/term"
)

type upgradeFlags struct {
	compareFlags
	preRelease, stopsBeforeUpdate bool
}

func newUpgradeCommand(a *app) *cobra.Command {
	var f upgradeFlags
	cmd := &cobra.Command{
		Use:   "upgrade [wsl:DISTRO]",
		Short: "Update WSL, and measure what that changes",
		Long: `Upgrade, on Windows, makes the whole study around one WSL update. It runs doctor,
keeps WSL's kernel and records "before". If you agree, it runs wsl --update. It
records "after", and then boots the old kernel and the new in turns. The report
splits the change into the kernel's part and the rest.

It first asks GitHub for the newest release, as wsl --update does, and measures
nothing if you have that. It never installs an older WSL. After any interruption,
a restart of Windows included, osdelta resume goes on.

It runs the standard and windows suites. --cmd adds to them, and --bench replaces
them.`,
		Example: `  osdelta.exe upgrade
  osdelta.exe upgrade wsl:Ubuntu --cmd 'tests=cd app && make test' -o study.jsonl
  osdelta.exe upgrade --stop-before-update -o study.jsonl`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.upgrade(cmd.Context(), args, f) },
	}
	f.register(cmd)
	cmd.Flags().Var(roundsFlag(&f.Rounds), "boots", "boots of each side in each stage (default 10)")
	cmd.Flags().Var(durationFlag(&f.Time), "time", "plan the boots from this budget, as 1h")
	cmd.Flags().BoolVar(&f.preRelease, "pre-release", false, "update to the newest pre-release")
	cmd.Flags().BoolVar(&f.stopsBeforeUpdate, "stop-before-update", false, "leave the update to you")
	f.registerPlan(cmd)
	f.report.register(cmd)
	return cmd
}

func (a *app) upgrade(ctx context.Context, args []string, f upgradeFlags) error {
	if len(args) == 0 && f.plan == "" {
		args = []string{"wsl:"}
	}
	req, err := f.request(args)
	if err != nil {
		return err
	}
	return a.runJob(ctx, f.report, func(ctx context.Context) (job.Result, error) {
		return a.jobs.Upgrade(ctx, job.UpgradeRequest{
			Request: req, PreRelease: f.preRelease, StopsBeforeUpdate: f.stopsBeforeUpdate,
			Doctor: func(ctx context.Context) error { return a.doctorFirst(ctx, f.Yes) },
		})
	})
}

// doctorFirst shows doctor's report among the messages, and ends the command at a fail, unless yes.
func (a *app) doctorFirst(ctx context.Context, yes bool) error {
	system, err := doctor.Probe(ctx, "")
	if err != nil {
		return err
	}
	report := doctor.Examine(system)
	if err := report.WriteText(a.out, term.ScreenOf(a.out)); err != nil {
		return err
	}
	if report.Failed() && !yes {
		a.Say("Mend each fail first, or pass --yes to measure WSL as it is.")
		return exitStatus(exitMatched)
	}
	return nil
}
