package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/osdelta/osdelta/internal/job"
)

func newBisectCommand(a *app) *cobra.Command {
	var f compareFlags
	var req job.BisectRequest
	cmd := &cobra.Command{
		Use:   "bisect SIDE... --bench NAME",
		Short: "Find the commit or the version at which a change comes in",
		Long: `Bisect finds where one benchmark changes: in an ordered list of sides, or in a
range of commits. It measures each candidate in turns with both ends, skips what
will not build or boot, and confirms each step on fresh rounds.

--build runs in a private checkout of $OSDELTA_COMMIT, and puts what it makes in
$OSDELTA_OUT. In the side, {out} stands for that directory. Status 125 says that
a commit cannot be built. Your own work tree is left alone.`,
		Example: `  osdelta bisect qemu:vmlinuz-6.1 qemu:vmlinuz-6.6 qemu:vmlinuz-6.12 \
      --bench fs/stat
  osdelta bisect local --git . --good v1.4 --bad main \
      --build 'go build -o "$OSDELTA_OUT/app"' --cmd 'app={out}/app input.txt'`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if req.Request, err = f.request(args); err != nil {
				return err
			}
			return a.runJob(cmd.Context(), f.report, func(ctx context.Context) (job.Result, error) {
				return a.jobs.Bisect(ctx, req)
			})
		},
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&req.Git, "git", "", "the repository's `directory`")
	flags.StringVar(&req.Good, "good", "", "the older `commit`")
	flags.StringVar(&req.Bad, "bad", "", "the newer `commit`, whether slower or faster")
	flags.StringVar(&req.Build, "build", "", "`shell` command that builds a commit")
	flags.BoolVar(&req.Rebuild, "rebuild", false, "drop the builds of earlier runs")
	flags.IntVar(&req.MaxBuilds, "max-builds", job.DefaultBisectBuilds, "the most commits to try")
	flags.IntVar(&req.MaxBoots, "max-boots", job.DefaultBisectBoots, "the most boots or samples to spend")
	flags.Var(durationFlag(&f.Time), "time", "start nothing more after this long, as 2h")
	f.registerOneAtATime(cmd)
	f.registerPlan(cmd)
	f.report.register(cmd)
	return cmd
}
