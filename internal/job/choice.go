package job

import (
	"errors"
	"slices"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/input"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

var errNothingToMeasure = errors.New("nothing to measure: add --cmd 'NAME=SHELL', or choose benchmarks with --bench")

// A choice is the benchmarks that a comparison covers.
type choice struct {
	// specs come from the catalogue and from --cmd.
	specs []record.Spec
	// fromFiles names those to take as the files have them.
	fromFiles map[string]bool
}

func (c choice) empty() bool { return len(c.specs)+len(c.fromFiles) == 0 }

// choose reads a request's benchmarks. The files keep only what is chosen.
func choose(req plan.Request, saved input.Set) (c choice, err error) {
	held := saved.Names()
	c.fromFiles = map[string]bool{}
	if len(req.Bench) == 0 && len(req.Commands) == 0 {
		for _, name := range held {
			c.fromFiles[name] = true
		}
		if len(saved.Recordings) == 0 {
			c.specs, err = bench.Select(bench.QuickSuite)
		}
		return c, err
	}
	var notHeld []string
	for _, list := range req.Bench {
		for _, item := range bench.SplitList(list) {
			matches := slices.DeleteFunc(slices.Clone(held), func(name string) bool { return !bench.Match(item, name) })
			if len(matches) == 0 {
				notHeld = append(notHeld, item)
			}
			for _, name := range matches {
				c.fromFiles[name] = true
			}
		}
	}
	if c.specs, err = bench.Select(notHeld...); err != nil {
		return c, err
	}
	c.specs = withSweptAndCommands(c.specs, req)
	if c.empty() {
		return c, errNothingToMeasure
	}
	saved.Keep(func(s record.Spec) bool { return c.fromFiles[s.Name] || c.answersTo(s, saved) })
	return c, nil
}

// answersTo reports whether a saved benchmark stands for a chosen one. Where none
// matches in its parameters, those of the same name stay, so that the report can
// say why they are not compared.
func (c choice) answersTo(s record.Spec, saved input.Set) bool {
	return slices.ContainsFunc(c.specs, func(chosen record.Spec) bool {
		identity := bench.Identity(chosen)
		return chosen.Name == s.Name && (identity == bench.Identity(s) || !saved.Holds(identity))
	})
}

// wantsRepeated reports whether a saved benchmark is to be measured again as the file has it.
func (c choice) wantsRepeated(s record.Spec) bool {
	replaces := func(chosen record.Spec) bool { return bench.Identity(chosen) == bench.Identity(s) }
	return c.fromFiles[s.Name] && !slices.ContainsFunc(c.specs, replaces)
}

// selectWithCommands is for jobs that have no files to choose from.
func selectWithCommands(req plan.Request) ([]record.Spec, error) {
	specs, err := bench.Select(req.Bench...)
	if err != nil {
		return nil, UsageError{err}
	}
	return withSweptAndCommands(specs, req), nil
}

func withSweptAndCommands(specs []record.Spec, req plan.Request) []record.Spec {
	for _, swept := range req.Swept {
		specs = bench.Merge(specs, swept)
	}
	return append(specs, req.Commands...)
}
