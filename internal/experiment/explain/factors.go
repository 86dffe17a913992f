package explain

import (
	"slices"

	"github.com/osdelta/osdelta/internal/facts/kconfig"
	"github.com/osdelta/osdelta/internal/plan"
)

// A factor is one difference between the sides. It has one of setting, kernelDefault and option.
type factor struct {
	name          string
	setting       *plan.Factor
	kernelDefault *plan.Default
	option        *kconfig.Option
}

// listFactors also returns the config to which options are applied, if the sides are built.
// Records name mixtures by their factors' places in the list, so its order is a contract.
func listFactors(a, b plan.Side, defaults []plan.Default) (factors []factor, config kconfig.Config) {
	for _, setting := range plan.Factors(*a.Target, *b.Target) {
		factors = append(factors, factor{name: setting.Name, setting: &setting})
	}
	for _, d := range defaults {
		factors = append(factors, factor{name: d.Name, kernelDefault: &d})
	}
	if a.Recipe == nil {
		return factors, nil
	}
	// The search adds options in this order, which mostly brings an option's dependencies before it.
	first, second := kconfig.Parse(a.Recipe.Built), kconfig.Parse(b.Recipe.Built)
	for _, option := range first.Changes(second) {
		factors = append(factors, factor{name: option.String(), option: &option})
	}
	return factors, first.Covering(second)
}

// side returns the side that boots a mixture.
func (s *Scheduler) side(m mixture) plan.Side {
	if side, ok := s.sides[m]; ok {
		return side
	}
	var settings []plan.Factor
	var options kconfig.Config
	for i, f := range s.factors {
		if m.has(i) && f.setting != nil {
			settings = append(settings, *f.setting)
		} else if m.has(i) && f.option != nil {
			options = append(options, *f.option)
		}
	}
	target := plan.Mix(*s.first.Target, settings)
	// A kernel brings its own defaults, so only the other kernel's need forcing.
	hasSecondKernel := target.Kernel == s.second.Target.Kernel
	for i, f := range s.factors {
		switch d := f.kernelDefault; {
		case d == nil || m.has(i) == hasSecondKernel:
		case hasSecondKernel:
			target = d.First.Applied(target)
		default:
			target = d.Second.Applied(target)
		}
	}
	side := plan.Side{Name: m.sideName(), Target: &target}
	if s.first.Recipe != nil {
		side.Recipe = &plan.Recipe{Config: s.config.With(options).String()}
	}
	s.sides[m] = side
	return side
}

// factorNames returns the public names of a mixture's factors. It is never nil.
func (s *Scheduler) factorNames(m mixture) []string {
	names := []string{}
	for i, f := range s.factors {
		if m.has(i) {
			names = append(names, s.public.Text(f.name))
		}
	}
	return names
}

// broughtAlong lists the options that the kernel's dependencies changed too, when some factors
// were added to the first side. The experiment cannot tell those from the factors themselves.
func (r *replay) broughtAlong(m mixture) []string {
	if !r.isMixed(m) {
		return nil // the factors are all that differs
	}
	built, _ := r.rec.Build(r.side(m).Name)
	return slices.Clone(built.Unasked)
}
