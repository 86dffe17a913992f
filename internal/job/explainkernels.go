package job

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/osdelta/osdelta/internal/experiment"
	"github.com/osdelta/osdelta/internal/experiment/explain"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/facts/kconfig"
	"github.com/osdelta/osdelta/internal/facts/kernelimage"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/target/build"
	"github.com/osdelta/osdelta/internal/text/textfile"
)

// probe boots a target for its facts, and counts that against the budget.
func (j *job) probe(ctx context.Context, t plan.Target) (seen facts.Set, err error) {
	j.ProbeBoots++
	err = j.visit(ctx, t, Access{Agent: j.Agent, Yes: j.yes}, func(c *experiment.Connection) error {
		seen, err = c.Facts(ctx, true)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t, err)
	}
	return seen, nil
}

// findDefaults makes factors of the defaults in which two kernels differ.
func (j *job) findDefaults(ctx context.Context) error {
	j.User.Say("Booting each kernel, to find the defaults in which they differ.")
	probe := func(t plan.Target) (facts.Set, error) { return j.probe(ctx, t) }
	defaults, fixed, err := explain.ChangedDefaults(*j.Plan.Sides[0].Target, *j.Plan.Sides[1].Target, probe)
	if len(fixed) > 0 {
		j.User.Say("Neither kernel takes the other's value, so these stay part of the kernel: %s.",
			strings.Join(fixed, ", "))
	}
	j.Defaults = defaults
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// buildEnds replaces each side's kernel with one built from its config, so that both have one
// source and only options differ. What those configs become is what the factors are taken from.
func (j *job) buildEnds(ctx context.Context, req ExplainRequest) (err error) {
	for i := range j.Plan.Sides {
		side := &j.Plan.Sides[i]
		config, err := configOf(*side, req.Configs, i)
		if err != nil {
			return err
		}
		side.Recipe = &plan.Recipe{Config: config.String()}
		if !strings.Contains(side.Target.Kernel, plan.Out) {
			side.Target.Kernel = build.Kernel
		}
		if !strings.Contains(side.Target.Modules, plan.Out) {
			side.Target.Modules = "" // they are another kernel's
		}
	}
	j.rec.Sides = j.recordedSides()
	j.Build = &plan.Build{Shell: req.Build, Cache: strings.ToLower(rand.Text()[:12])}
	builder, err := j.openBuilder(*j.Build, j.WorkDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, builder.Close()) }()
	j.User.Say("Both sides are built first, from one source, to see what their configs become.")
	for _, side := range j.Plan.Sides {
		j.User.Say("Building %s", side.Name)
		if err := builder.Make(ctx, *side.Recipe); err != nil {
			return fmt.Errorf("side %s: %w", side.Name, err)
		}
		built, err := builder.BuiltConfig(*side.Recipe)
		if err != nil {
			return err
		}
		side.Recipe.Built = built.String()
	}
	if a, b := j.Plan.Sides[0].Recipe, j.Plan.Sides[1].Recipe; a.Built == b.Built {
		return Usagef("both sides were built with the same config, so there is no option to test: " +
			"check that their configs differ, and that --build uses $OSDELTA_CONFIG")
	}
	return nil
}

// configOf reads a side's kernel config: from its file, if files are given, and otherwise from its kernel.
func configOf(side plan.Side, files []string, i int) (kconfig.Config, error) {
	var text []byte
	var err error
	if len(files) > 0 {
		text, err = textfile.Read(files[i])
	} else if kernel := side.Target.Kernel; kernel != "" && !strings.Contains(kernel, plan.Out) {
		text, err = kernelimage.ReadConfig(kernel)
	}
	config := kconfig.Parse(string(text))
	switch {
	case err != nil:
		return nil, fmt.Errorf("the config of %s: %w", side.Name, err)
	case len(config) > 0:
		return config, nil
	case len(files) > 0:
		return nil, Usagef("%s has no line such as CONFIG_SMP=y: --kconfig takes a kernel's .config", files[i])
	}
	return nil, Usagef("no config can be read from the kernel of %s, and none lies beside it: "+
		"give each side's, as in --kconfig a.config --kconfig b.config", side.Name)
}
