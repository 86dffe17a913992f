package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/osdelta/osdelta/internal/job"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

type runFlags struct {
	compareFlags
	append, keepKernel bool
	boots              int
}

func newRunCommand(a *app) *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [TARGET...]",
		Short: "Measure one environment and save it",
		Long: `Run measures one environment (default: local) and saves the record, to compare
with after a change. It runs the standard suite, in under five minutes, because
after an upgrade nobody can measure "before" again. --cmd adds to that suite;
--bench none leaves it out. Several targets of one NAME= are that side's hosts.

` + targetHelp(),
		Example: `  osdelta run -o before.jsonl
  osdelta run -o before.jsonl --append            # again, after a reboot
  osdelta run -o before.jsonl --cmd 'tests=make test'
  osdelta run wsl:Ubuntu --boots 5 --keep-kernel -o before.jsonl`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.run(cmd.Context(), args, f) },
	}
	f.register(cmd)
	f.registerLength(cmd)
	f.registerSweep(cmd)
	f.registerOneAtATime(cmd)
	f.registerPlan(cmd)
	f.registerProfile(cmd)
	cmd.Flags().BoolVar(&f.append, "append", false, "add another recording to the record")
	cmd.Flags().Var(roundsFlag(&f.boots), "boots", "take this many rounds, each on a fresh boot")
	cmd.Flags().BoolVar(&f.keepKernel, "keep-kernel", false, "save WSL's kernel, to boot it after an update")
	f.report.register(cmd)
	return cmd
}

func (a *app) run(ctx context.Context, args []string, f runFlags) error {
	switch {
	case f.append && (f.Path == "" || f.Force):
		return job.Usagef("--append adds to the record named with -o, and does not go with --force")
	case f.boots != 0 && (f.Rounds != 0 || f.Time != 0):
		return job.Usagef("--boots sets the number of rounds: leave out --rounds and --time")
	case len(args) == 0 && f.plan == "":
		args = []string{string(plan.Local)}
	}
	req, err := f.request(args)
	if err != nil {
		return err
	}
	req.Profile = cmp.Or(req.Profile, record.ProfileBrief)
	return a.runJob(ctx, f.report, func(ctx context.Context) (job.Result, error) {
		return a.jobs.Run(ctx, job.RunRequest{Request: req, Append: f.append, Boots: f.boots, KeepKernel: f.keepKernel})
	})
}
