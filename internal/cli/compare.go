package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/osdelta/osdelta/internal/job"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/text/textfile"
)

func targetHelp() string {
	return `Targets:
  local[:OPTIONS]
  ssh:[USER@]HOST[,OPTIONS]
  exec:COMMAND...          a prefix, such as 'exec:docker exec -i web'
  qemu:KERNEL[,OPTIONS]
  wsl:[DISTRO][,OPTIONS]
  k8s:[OPTIONS]            pods on the nodes of a cluster, through your kubectl

Their options, separated by commas:
` + plan.OptionsHelp()
}

type compareFlags struct {
	measureFlags
	report reportFlags
	plan   string
	sweeps []string
}

func newCompareCommand(a *app) *cobra.Command {
	var f compareFlags
	cmd := &cobra.Command{
		Use:   "compare SIDE SIDE...",
		Short: "Compare environments: live, saved or both",
		Long: `Compare says how each side differs from the first. A SIDE is [NAME=] and then a
target or a file: a record, or the output of perf bench, time, hyperfine or a Go
benchmark. Files given one NAME are pooled, and targets given one NAME are the
hosts of one side.

Live sides take turns, in balanced random order. They run the quick suite, or
what the files hold; --bench and --cmd replace that.

` + targetHelp(),
		Example: `  osdelta compare before.jsonl local
  osdelta compare one=local:cpus=0 two=local
  osdelta compare a=local:env=MODE=a b=local:env=MODE=b --cmd 'tests=make test'
  osdelta compare old.log new.log --metric 'rate:higher=([0-9.]+) ops/s'
  osdelta compare qemu:vmlinuz 'qemu:vmlinuz,append=mitigations=off'
  osdelta compare --sweep n=1,2,4 'qemu:old,vcpus={n}' 'qemu:new,vcpus={n}'
  osdelta compare old=ssh:a old=ssh:b old=ssh:c new=ssh:d new=ssh:e new=ssh:f
  osdelta compare --plan plan.toml --fail-on worse`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.compare(cmd.Context(), args, f) },
	}
	f.register(cmd)
	f.registerLength(cmd)
	f.registerSweep(cmd)
	f.registerProfile(cmd)
	f.registerOneAtATime(cmd)
	f.registerPlan(cmd)
	f.report.register(cmd)
	return cmd
}

func (f *compareFlags) registerOneAtATime(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.OneAtATime, "one-at-a-time", false, "one guest or host at a time, and no short turns")
}

func (f *compareFlags) registerPlan(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.plan, "plan", "", "read sides and settings from a TOML `file`")
}

func (f *compareFlags) registerSweep(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.sweeps, "sweep", nil, "`KEY=V1,V2`: measure with {KEY} at each value")
}

// request gathers what the arguments and the plan file ask for.
func (f compareFlags) request(args []string) (job.Request, error) {
	sweeps, err := plan.ParseSweeps(f.sweeps)
	if err != nil {
		return job.Request{}, usage(err)
	}
	req, err := f.requestOver(args, sweeps)
	if tooMany, ok := errors.AsType[plan.TooManyPointsError](err); ok {
		if req, err = f.requestOver(args, tooMany.Sweeps.First()); err == nil {
			err = job.RefuseSweep(tooMany, req.Request)
		}
	}
	return req, err
}

// requestOver lets flags win over the plan file.
func (f compareFlags) requestOver(args []string, sweeps plan.Sweeps) (job.Request, error) {
	req := job.Request{Access: f.Access, Output: f.Output}
	var err error
	if req.Request, err = f.readSides(args, sweeps); err != nil {
		return req, err
	}
	if len(f.bench) > 0 {
		req.Bench = f.bench
	}
	if len(f.commands)+len(f.prepares) > 0 {
		if req.Commands, err = plan.ParseCommands(f.commands, f.prepares); err != nil {
			return req, usage(err)
		}
	}
	if len(f.metrics) > 0 {
		metrics, err := plan.ParseMetrics(f.metrics)
		if err != nil {
			return req, usage(err)
		}
		req.SetMetrics(metrics)
	}
	if f.Rounds != 0 || f.Time != 0 {
		req.Rounds, req.Time = f.Rounds, f.Time
	}
	req.Timeout = cmp.Or(f.Timeout, req.Timeout)
	req.Margin = cmp.Or(f.report.Margin, req.Margin)
	req.Profile = cmp.Or(f.Profile, req.Profile)
	req.Seed = cmp.Or(f.Seed, req.Seed)
	req.OneAtATime = f.OneAtATime || req.OneAtATime
	req.Judged = f.report.gate.metrics()
	if err := req.Sweep(f.Reveals); err != nil {
		return req, usage(err)
	}
	return req, usage(req.Check())
}

func (f compareFlags) readSides(args []string, sweeps plan.Sweeps) (plan.Request, error) {
	if f.plan == "" {
		sides, err := plan.ParseSides(args, f.Reveals, sweeps...)
		return plan.Request{Sides: sides, Settings: plan.Settings{Sweeps: sweeps}}, usage(err)
	}
	if len(args) > 0 {
		return plan.Request{}, job.Usagef("give the sides either as arguments or in the plan, not both")
	}
	data, err := textfile.Read(f.plan)
	if err != nil {
		return plan.Request{}, err
	}
	req, err := plan.ParseFile(data, filepath.Dir(f.plan), f.Reveals, sweeps...)
	if err != nil {
		return req, job.Usagef("%s: %w", f.plan, err)
	}
	req.File = f.plan
	return req, nil
}

func (a *app) compare(ctx context.Context, args []string, f compareFlags) error {
	req, err := f.request(args)
	if err != nil {
		return err
	}
	return a.runJob(ctx, f.report, func(ctx context.Context) (job.Result, error) { return a.jobs.Compare(ctx, req) })
}
