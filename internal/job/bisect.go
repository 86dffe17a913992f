package job

import (
	"context"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/experiment/bisect"
	"github.com/osdelta/osdelta/internal/input"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/target/build"
)

// The default budgets of Bisect.
const (
	DefaultBisectBoots  = bisect.DefaultBoots
	DefaultBisectBuilds = bisect.DefaultBuilds
)

// A BisectRequest has an ordered list of sides, or one side and a git range.
type BisectRequest struct {
	Request
	Git, Good, Bad, Build string
	// Rebuild drops what earlier runs have built.
	Rebuild             bool
	MaxBoots, MaxBuilds int
}

// Bisect finds where in a list of sides or of commits one benchmark changes.
func (r *Runner) Bisect(ctx context.Context, req BisectRequest) (Result, error) {
	if err := req.check(); err != nil {
		return Result{}, err
	}
	p := req.Plan()
	p.Rounds, p.Profile = 0, "" // a plan file's are for compare
	var err error
	if p.Benches, err = selectOne("bisect", req.Request); err != nil {
		return Result{}, err
	}
	series := &plan.Series{Sides: req.Sides}
	var how *plan.Build
	if req.Git != "" {
		if series, how, err = r.commitSeries(ctx, req, &p); err != nil {
			return Result{}, err
		}
	}
	p.Sides = []plan.Side{series.Side(0), series.Side(series.Len() - 1)}
	j, err := r.newJob(p, input.Set{}, req.Access)
	if err != nil {
		return Result{}, err
	}
	j.rec.Header.Bisect = true
	j.Series, j.Build, j.MaxBoots = series, how, req.MaxBoots
	search, err := j.bisector()
	if err != nil {
		return Result{}, UsageError{err}
	}
	if req.Rebuild {
		if err := j.discardBuilds(); err != nil {
			return Result{}, err
		}
	}
	r.User.Say("%s", search.Forecast())
	return j.startIn(ctx, req.Output)
}

func (req BisectRequest) check() error {
	given := []string{req.Git, req.Good, req.Bad, req.Build}
	switch isSaved := func(s plan.Side) bool { return s.Target == nil }; {
	case slices.ContainsFunc(req.Sides, isSaved):
		return Usagef("bisect measures its sides in turns, so none can be a file: " +
			"`osdelta trend` finds steps among records")
	case plan.IsFleet(req.Sides) || len(req.Sweeps) > 0:
		return Usagef("bisect takes one host a side and no sweep: give each side a name of its own")
	case strings.Join(given, "") == "" && !req.Rebuild:
		if len(req.Sides) < 3 {
			return Usagef("bisect takes three sides or more, in order, " +
				"or one side with --git, --good, --bad and --build")
		}
	case slices.Contains(given, ""):
		return Usagef("a git range needs all of --git DIR, --good REV, --bad REV and --build SHELL")
	case len(req.Sides) != 1:
		return Usagef("a git range takes one side, in which %s stands for what was built, "+
			"as in local:dir=%[1]s", plan.Out)
	}
	return nil
}

// commitSeries reads the range, and has a local side's command find what was built.
func (r *Runner) commitSeries(ctx context.Context, req BisectRequest, p *plan.Plan) (*plan.Series, *plan.Build, error) {
	target, spec := req.Sides[0].Target, &p.Benches[0]
	if target.Kind == plan.Local {
		for _, shell := range []*string{&spec.Command, &spec.Prepare} {
			*shell = strings.ReplaceAll(*shell, plan.Out, `"$`+plan.OutVariable+`"`)
		}
	}
	// A command may be a script that reads the variable.
	if !target.Mentions(plan.Out) && (target.Kind != plan.Local || !spec.IsCommand()) {
		return nil, nil, Usagef("nothing would use what is built: write %s in the side for the directory that --build "+
			"fills, as in qemu:%[1]s/bzImage or local:dir=%[1]s", plan.Out)
	}
	if !target.Mentions(plan.Out) && !strings.Contains(spec.Command+spec.Prepare, plan.OutVariable) {
		r.User.Say("Warning: neither the side nor the command has %s. Unless the command reads $%s, "+
			"every commit will measure the same program.", plan.Out, plan.OutVariable)
	}
	commits, err := build.ReadRange(ctx, req.Git, req.Good, req.Bad)
	if err != nil {
		return nil, nil, UsageError{err}
	}
	series := &plan.Series{Commits: commits.Commits, Forked: commits.Forked, Target: target, MaxBuilds: req.MaxBuilds}
	return series, &plan.Build{Shell: req.Build, Repository: commits.Repository, Cache: build.CacheName(req.Build)}, nil
}

func (j *job) bisector() (*bisect.Scheduler, error) {
	return bisect.New(j.Series, j.MaxBoots, j.public())
}
