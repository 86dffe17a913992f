package cli

import (
	"github.com/spf13/cobra"

	"github.com/osdelta/osdelta/internal/job"
	"github.com/osdelta/osdelta/internal/plan"
)

func newTrendCommand(a *app) *cobra.Command {
	var f reportFlags
	var metricArgs []string
	cmd := &cobra.Command{
		Use:   "trend FILE...",
		Short: "Find the recording at which a benchmark changed, and what changed with it",
		Long: `Trend shows each benchmark over time, with its steps and the facts that changed at
each. A FILE is a record of one or more recordings, or another tool's output.

--fail-on judges the newest recording against its past. A step keeps counting
for seven recordings, unless it is undone.`,
		Example: `  osdelta trend nightly/*.jsonl
  osdelta trend nightly/*.jsonl --fail-on worse --format html > trend.html`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			metrics, err := plan.ParseMetrics(metricArgs)
			if err != nil {
				return usage(err)
			}
			result, err := job.Trend(args, metrics...)
			if err != nil {
				return err
			}
			return a.report(result, f)
		},
	}
	f.register(cmd)
	_ = cmd.Flags().MarkHidden("drift") // the history shows it
	metricFlag(cmd, &metricArgs)
	return cmd
}
