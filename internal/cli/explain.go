package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/osdelta/osdelta/internal/job"
)

func newExplainCommand(a *app) *cobra.Command {
	var f compareFlags
	var req job.ExplainRequest
	cmd := &cobra.Command{
		Use:   "explain SIDE SIDE --bench NAME",
		Short: "Find by experiment which setting causes a difference",
		Long: `Explain first confirms that one benchmark differs between two sides. It then
boots mixtures of them, halving their differences, and confirms each cause on
fresh boots, both added to the first side and removed from the second.

It needs two qemu: or two wsl: sides. For others it compares them, and lists
the candidates that it cannot test.

Defaults in which two kernels differ are factors too. With --build, so is each
config option: the command builds the config in $OSDELTA_CONFIG, and copies the
image and the resulting .config to $OSDELTA_OUT.`,
		Example: `  osdelta explain qemu:vmlinuz 'qemu:vmlinuz,append=pti=on nosmt quiet' \
      --bench syscall/basic
  osdelta explain wsl: wsl:vcpus=4,memory=8GB --cmd 'tests=make test'`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.explain(cmd.Context(), args, f, req) },
	}
	f.register(cmd)
	cmd.Flags().IntVar(&req.MaxBoots, "max-boots", job.DefaultMaxBoots, "the most boots to spend")
	cmd.Flags().StringVar(&req.Build, "build", "", "`shell` command that builds a kernel from a config")
	cmd.Flags().StringArrayVar(&req.Configs, "kconfig", nil, "each side's config `file`, if its kernel has none")
	f.registerOneAtATime(cmd)
	f.registerPlan(cmd)
	f.report.register(cmd)
	return cmd
}

func (a *app) explain(ctx context.Context, args []string, f compareFlags, req job.ExplainRequest) (err error) {
	if req.Request, err = f.request(args); err != nil {
		return err
	}
	return a.runJob(ctx, f.report, func(ctx context.Context) (job.Result, error) {
		return a.jobs.Explain(ctx, req)
	})
}
