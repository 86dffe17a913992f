package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/osdelta/osdelta/internal/experiment"
	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/facts/kconfig"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/target/build"
)

// A buildingLab builds the sides that have a recipe before another lab visits them.
// Nothing is measured while a build runs.
type buildingLab struct {
	lab
	job *job
	log experiment.Log
	// builder is nil until Ready.
	builder *build.Builder
}

func (r *Runner) openBuilder(how plan.Build, workDir string) (*build.Builder, error) {
	root, err := r.State.Builds()
	if err != nil {
		return nil, err
	}
	return build.Open(how, root, workDir)
}

// discardBuilds empties the job's cache.
func (j *job) discardBuilds() error {
	builder, err := j.openBuilder(*j.Build, j.WorkDir)
	if err != nil {
		return err
	}
	return errors.Join(builder.Discard(), builder.Close())
}

// forget removes what only resuming needs. That includes kernels built from configs, whose source may change unseen.
func (j *job) forget(keepPlan bool) {
	if j.Build != nil && j.Build.Repository == "" {
		if err := j.discardBuilds(); err != nil {
			j.User.Say("osdelta: %v", err)
		}
	}
	if keepPlan {
		_ = j.savePlan()
	} else {
		j.State.Forget(j.rec.Header.ID)
	}
}

func (l *buildingLab) Ready(ctx context.Context, sides []plan.Side) error {
	builder, err := l.job.openBuilder(*l.job.Build, l.job.WorkDir)
	if err != nil {
		return err
	}
	l.builder = builder
	sides = slices.Clone(sides)
	for i := range sides {
		if err := l.make(ctx, &sides[i]); err != nil {
			return fmt.Errorf("side %s: %w", sides[i].Name, err)
		}
	}
	return l.lab.Ready(ctx, sides)
}

// Visit makes no visit if an expendable side will not build. The scheduler then goes on without that one.
func (l *buildingLab) Visit(ctx context.Context, step schedule.Step) error {
	visits := append([]schedule.Visit{*step.Visit}, step.Visit.Then...)
	for i := range visits {
		v := &visits[i]
		err := l.make(ctx, &v.Side)
		if _, failed := errors.AsType[build.FailedError](err); failed && v.Expendable {
			l.job.User.Say("Skipping %s: %v", brief(v.Side.Name), err)
			fault := record.Fault{
				Side:    v.Side.Name,
				Round:   v.Round,
				Message: l.job.privacy().text(err.Error()),
				Final:   true,
			}
			return l.log.Append(record.Event{Fault: &fault})
		} else if err != nil {
			return fmt.Errorf("side %s: %w", v.Side.Name, err)
		}
	}
	step.Visit = schedule.Together(visits)
	return l.lab.Visit(ctx, step)
}

// make builds a side if need be, logs that, and points the side at the results.
func (l *buildingLab) make(ctx context.Context, side *plan.Side) error {
	recipe := *side.Recipe
	side.Target = new(side.Target.WithOut(l.builder.Dir(recipe)))
	_, logged := l.log.Build(side.Name)
	made := record.Build{Side: side.Name}
	switch has := l.builder.Has(recipe); {
	case has && logged:
		return nil
	case !has:
		l.job.User.Say("Building %s", brief(side.Name))
	case recipe.Commit != "":
		made.Cached = true
		l.job.User.Say("Using the build of %s from an earlier run; --rebuild makes it afresh.", side.Name)
	}
	began := time.Now()
	err := l.builder.Make(ctx, recipe)
	made.Cost = time.Since(began).Round(time.Millisecond).Seconds()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err == nil && recipe.Config != "" {
		made.Unasked, err = l.unasked(recipe)
	}
	if err != nil {
		made.Error = l.job.privacy().text(err.Error())
	}
	return errors.Join(err, l.log.Append(record.Event{Build: &made}))
}

// brief cuts short the name of a mixture of hundreds of options.
func brief(name string) string {
	const most = 40
	if len(name) > most {
		return name[:most] + "..."
	}
	return name
}

// unasked reads a kernel's config back, and lists what its dependencies made of the one asked for.
func (l *buildingLab) unasked(recipe plan.Recipe) (options []string, err error) {
	built, err := l.builder.BuiltConfig(recipe)
	for _, option := range kconfig.Parse(recipe.Config).Changes(built) {
		options = append(options, l.job.privacy().text(option.String()))
	}
	return options, err
}

func (l *buildingLab) Close() error {
	err := l.lab.Close()
	if l.builder != nil {
		err = errors.Join(err, l.builder.Close())
		l.builder = nil
	}
	return err
}
