package job

import (
	"context"

	"github.com/osdelta/osdelta/internal/experiment/explain"
	"github.com/osdelta/osdelta/internal/input"
	"github.com/osdelta/osdelta/internal/record"
)

// DefaultMaxBoots is the budget of Explain.
const DefaultMaxBoots = explain.DefaultBudget

// Explain finds by experiment which of two sides' differences moves one
// benchmark. Sides that cannot be mixed are only compared.
func (r *Runner) Explain(ctx context.Context, req Request, maxBoots int) (Result, error) {
	if len(req.Sides) != 2 || req.Sides[0].Of != "" || len(req.Sweeps) > 0 || len(req.Bench)+len(req.Commands) == 0 {
		return Result{}, Usagef("explain takes two sides and one benchmark: osdelta explain SIDE SIDE --bench NAME")
	}
	if why := explain.Untestable(req.Sides[0], req.Sides[1]); why != "" {
		return r.compare(ctx, req, []record.Warning{{
			Code: record.WarnUntestable,
			Message: "No cause was tested, because " + why + ". The differing facts are only candidates. " +
				"To test them, boot both sides as qemu: or as wsl: targets.",
		}})
	}
	p := req.Plan()
	p.Rounds, p.Time = 0, 0 // a plan file's length is for compare
	var err error
	if p.Benches, err = selectWithCommands(req.Request); err != nil {
		return Result{}, err
	}
	if len(p.Benches) != 1 {
		return Result{}, Usagef("explain takes one benchmark or command, and %d are selected: choose one that changed",
			len(p.Benches))
	}
	if err := readyToMix(p.Sides[0].Target, p.Sides[1].Target); err != nil {
		return Result{}, err
	}
	j, err := r.newJob(p, input.Set{}, req.Access)
	if err != nil {
		return Result{}, err
	}
	j.rec.Header.Explain = true
	j.MaxBoots = maxBoots
	search, err := j.explainer()
	if err != nil {
		return Result{}, UsageError{err}
	}
	r.User.Say("%s", search.Forecast())
	return j.startIn(ctx, req.Output)
}

func (j *job) explainer() (*explain.Scheduler, error) {
	privacy := j.privacy()
	public := explain.Public{Target: privacy.target, Text: privacy.text}
	return explain.New(j.Plan.Sides[0], j.Plan.Sides[1], j.MaxBoots, public)
}
