package job

import (
	"context"

	"github.com/osdelta/osdelta/internal/experiment/explain"
	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/input"
	"github.com/osdelta/osdelta/internal/record"
)

// DefaultMaxBoots is the budget of Explain.
const DefaultMaxBoots = explain.DefaultBudget

// An ExplainRequest has two sides.
type ExplainRequest struct {
	Request
	MaxBoots int
	// Build, if set, builds a kernel from a config. Configs is empty, or has a file for each side.
	Build   string
	Configs []string
}

// Explain finds by experiment which of two sides' differences moves one
// benchmark. Sides that cannot be mixed are only compared.
func (r *Runner) Explain(ctx context.Context, req ExplainRequest) (Result, error) {
	if len(req.Sides) != 2 || req.Sides[0].Of != "" || len(req.Sweeps) > 0 || len(req.Bench)+len(req.Commands) == 0 {
		return Result{}, Usagef("explain takes two sides and one benchmark: osdelta explain SIDE SIDE --bench NAME")
	}
	if n := len(req.Configs); n > 0 && (n != 2 || req.Build == "") {
		return Result{}, Usagef("--kconfig goes with --build, once for each side")
	}
	if why := explain.Untestable(req.Sides[0], req.Sides[1]); why != "" && req.Build != "" {
		return Result{}, Usagef("--build needs two qemu: or two wsl: sides, and %s", why)
	} else if why != "" {
		return r.compare(ctx, req.Request, []record.Warning{{
			Code: record.WarnUntestable,
			Message: "No cause was tested, because " + why + ". The differing facts are only candidates. " +
				"To test them, boot both sides as qemu: or as wsl: targets.",
		}})
	}
	p := req.Plan()
	p.Rounds, p.Time, p.Profile = 0, 0, "" // a plan file's are for compare
	var err error
	if p.Benches, err = selectOne("explain", req.Request); err != nil {
		return Result{}, err
	}
	if err := readyToMix(p.Sides[0].Target, p.Sides[1].Target); err != nil {
		return Result{}, err
	}
	j, err := r.newJob(p, input.Set{}, req.Access)
	if err != nil {
		return Result{}, err
	}
	j.rec.Header.Explain = true
	j.MaxBoots = req.MaxBoots
	// The record comes first, so that no boot or build is lost to a file that is in the way.
	file, err := j.createRecord(req.Output, j.rec.Header.ID, nil)
	if err != nil {
		return Result{}, err
	}
	if err := j.findFactors(ctx, req); err != nil {
		j.forget(false)
		return Result{}, file.abandon(err)
	}
	return j.start(ctx, file)
}

// findFactors looks inside kernels that differ, and says what will be tested.
func (j *job) findFactors(ctx context.Context, req ExplainRequest) error {
	if err := explain.CheckBudget(j.MaxBoots); err != nil {
		return UsageError{err}
	}
	var err error
	if req.Build != "" {
		err = j.buildEnds(ctx, req)
	} else if j.Plan.Sides[0].Target.Kernel != j.Plan.Sides[1].Target.Kernel {
		err = j.findDefaults(ctx)
	}
	if err != nil {
		return err
	}
	search, err := j.explainer()
	if err != nil {
		return UsageError{err}
	}
	j.User.Say("%s", search.Forecast())
	return nil
}

// selectOne is for the commands that follow a single benchmark.
func selectOne(command string, req Request) ([]record.Spec, error) {
	specs, err := selectWithCommands(req.Request)
	if err == nil && len(specs) != 1 {
		err = Usagef("%s takes one benchmark or command, and %d are selected: choose one that changed",
			command, len(specs))
	}
	return specs, err
}

func (j *job) public() schedule.Public {
	privacy := j.privacy()
	return schedule.Public{Target: privacy.target, Text: privacy.text}
}

func (j *job) explainer() (*explain.Scheduler, error) {
	o := explain.Options{Budget: j.MaxBoots, Spent: j.ProbeBoots, Defaults: j.Defaults, Public: j.public()}
	return explain.New(j.Plan.Sides[0], j.Plan.Sides[1], o)
}
