package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/plan"
)

// A lever is a fact that a boot parameter can force.
type lever struct {
	fact, parameter string
	// others are further parameters and set= keys that govern the fact.
	others []string
	// spell returns the parameter's value for one of the fact's, or "" if it has none.
	spell func(value string) string
}

func oneOf(values ...string) func(string) string {
	return func(value string) string {
		if slices.Contains(values, value) {
			return value
		}
		return ""
	}
}

// spelled is for a fact that is on or off.
func spelled(on, off string) func(string) string {
	return func(value string) string { return map[string]string{"on": on, "off": off}[value] }
}

func levers(arch string) []lever {
	isolation := "pti"
	if arch == "arm64" {
		isolation = "kpti"
	}
	all := []lever{
		{facts.Clocksource, "clocksource", []string{"tsc", "notsc", "hpet", "current_clocksource"},
			oneOf("tsc", "hpet", "acpi_pm", "kvm-clock", "hyperv_clocksource_tsc_page", "hyperv_clocksource_msr")},
		{facts.PTI, isolation, []string{"nopti", "mitigations"}, spelled("on", "off")},
		{facts.THP, "transparent_hugepage", []string{"enabled"}, oneOf("always", "madvise", "never")},
		{facts.KernelPreempt, "preempt", nil, oneOf("none", "voluntary", "full", "lazy")},
		{facts.InitOnAlloc, "init_on_alloc", nil, spelled("1", "0")},
		{facts.InitOnFree, "init_on_free", nil, spelled("1", "0")},
	}
	for _, m := range []struct{ flaw, parameter, on string }{
		{"spectre_v2", "spectre_v2", "auto"},
		{"spec_store_bypass", "spec_store_bypass_disable", "auto"},
		{"retbleed", "retbleed", "auto"},
		{"spec_rstack_overflow", "spec_rstack_overflow", "safe-ret"},
		{"mds", "mds", "full"},
		{"tsx_async_abort", "tsx_async_abort", "full"},
		{"mmio_stale_data", "mmio_stale_data", "full"},
		{"reg_file_data_sampling", "reg_file_data_sampling", "on"},
		{"indirect_target_selection", "indirect_target_selection", "on"},
		{"tsa", "tsa", "on"},
		{"vmscape", "vmscape", "ibpb"},
	} {
		others := []string{"mitigations", "no" + m.parameter}
		all = append(all, lever{facts.MitigationPrefix + m.flaw, m.parameter, others, spelled(m.on, "off")})
	}
	return all
}

// valueOf reads a fact in the terms of its lever.
func valueOf(set facts.Set, fact string) string {
	value := strings.TrimSuffix(set[fact], "-early") // the TSC has that name until it is calibrated
	switch {
	case !strings.HasPrefix(fact, facts.MitigationPrefix):
		return value
	case strings.HasPrefix(value, "Mitigation"):
		return "on"
	}
	return "off" // a kernel that does not list a flaw does nothing about it
}

// isNamed reports whether a target sets the fact itself, which makes that setting the factor.
func (l lever) isNamed(t plan.Target) bool {
	keys := facts.SplitCmdline(t.Append)
	for _, s := range t.Set {
		keys = append(keys, s.Key[strings.LastIndexAny(s.Key, "./")+1:])
	}
	return slices.ContainsFunc(keys, func(word string) bool {
		key, _, _ := strings.Cut(word, "=")
		return key == l.parameter || slices.Contains(l.others, key)
	})
}

func (l lever) forcing(value string) plan.Forcing {
	f := plan.Forcing{Value: value}
	if spelling := l.spell(value); spelling != "" {
		f.Append = l.parameter + "=" + spelling
	}
	if f.Append == "clocksource=tsc" {
		f.Append += " tsc=reliable" // a kernel that passed it over distrusts it
	}
	return f
}

// A Probe boots a target and returns its facts.
type Probe func(plan.Target) (facts.Set, error)

// ChangedDefaults finds the facts that differ between two kernels and can be forced, in up to four
// boots. It tries each kernel with the other's values, since a kernel ignores a parameter that it
// lacks. One that neither kernel takes is returned by name, as fixed.
func ChangedDefaults(a, b plan.Target, probe Probe) (defaults []plan.Default, fixed []string, err error) {
	first, err := probe(a)
	if err != nil {
		return nil, nil, err
	}
	second, err := probe(b)
	if err != nil {
		return nil, nil, err
	}
	var changed []plan.Default
	for _, l := range levers(first[facts.Arch]) {
		from, to := valueOf(first, l.fact), valueOf(second, l.fact)
		if from == to || from == "" || to == "" || l.isNamed(a) || l.isNamed(b) {
			continue
		}
		d := plan.Default{Fact: l.fact, First: l.forcing(from), Second: l.forcing(to)}
		d.Name = l.parameter + "=" + cmp.Or(l.spell(to), to) + " by default"
		changed = append(changed, d)
	}
	keepWhatWorks(changed, a, probe, func(d *plan.Default) *plan.Forcing { return &d.Second })
	keepWhatWorks(changed, b, probe, func(d *plan.Default) *plan.Forcing { return &d.First })
	for _, d := range changed {
		if d.First.Append+d.Second.Append == "" {
			fixed = append(fixed, d.Name)
		} else {
			defaults = append(defaults, d)
		}
	}
	return defaults, fixed, nil
}

// keepWhatWorks boots a target with one forcing of each default, and clears those that it does not take.
func keepWhatWorks(defaults []plan.Default, t plan.Target, probe Probe, forcing func(*plan.Default) *plan.Forcing) {
	forced := t
	for i := range defaults {
		forced = forcing(&defaults[i]).Applied(forced)
	}
	if forced.Append == t.Append {
		return
	}
	seen, err := probe(forced)
	for i, d := range defaults {
		if f := forcing(&defaults[i]); err != nil || valueOf(seen, d.Fact) != f.Value {
			f.Append = ""
		}
	}
}
