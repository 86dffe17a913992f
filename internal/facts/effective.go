package facts

import (
	"fmt"
	"slices"
	"strings"
)

// noEffect says why a difference in key changes nothing, or is "". It needs
// the effective value from every side: one that is unknown may differ.
func noEffect(key string, sides []Set) string {
	if effective := governs(key); effective != "" {
		if value := shared(effective, sides); value != "" {
			return fmt.Sprintf("%s is %s on %s", effective, value, everySide(sides))
		}
		key = effective
	}
	switch {
	case key == PageReportingOrder && shared(Balloon, sides) == NoBalloon:
		return "no driver reports free pages"
	case key == CmdlinePrefix+"mitigations" && sameMitigations(sides):
		return "the same mitigations are in effect on " + everySide(sides)
	}
	return ""
}

// governs returns the fact that shows all that a setting does, or "".
func governs(key string) string {
	if name, ok := strings.CutPrefix(key, SetPrefix); ok {
		name = strings.ReplaceAll(name, "/", ".")
		for ending, fact := range map[string]string{
			".page_reporting_order": PageReportingOrder, ".transparent_hugepage.enabled": THP,
			".transparent_hugepage.defrag": THPDefrag, ".current_clocksource": Clocksource,
		} {
			if strings.HasSuffix(name, ending) {
				return fact
			}
		}
	}
	switch foldName(strings.TrimPrefix(key, ConfigPrefix)) {
	case CmdlinePrefix + "page_reporting.page_reporting_order":
		return PageReportingOrder
	case CmdlinePrefix + "pti", CmdlinePrefix + "nopti", CmdlinePrefix + "kpti":
		return PTI
	case CmdlinePrefix + "transparent_hugepage", "CONFIG_TRANSPARENT_HUGEPAGE_ALWAYS", "CONFIG_TRANSPARENT_HUGEPAGE_MADVISE":
		return THP
	case CmdlinePrefix + "init_on_alloc", "CONFIG_INIT_ON_ALLOC_DEFAULT_ON":
		return InitOnAlloc
	case CmdlinePrefix + "init_on_free", "CONFIG_INIT_ON_FREE_DEFAULT_ON":
		return InitOnFree
	case CmdlinePrefix + "preempt":
		return KernelPreempt
	case CmdlinePrefix + "clocksource":
		return Clocksource
	case CmdlinePrefix + "maxcpus":
		return CPUOnline
	case CmdlinePrefix + "cpufreq.default_governor":
		return CPUGovernor
	}
	return ""
}

// shared returns the value that a fact has on every side, or "".
func shared(key string, sides []Set) string {
	if slices.ContainsFunc(sides, func(s Set) bool { return s[key] != sides[0][key] }) {
		return ""
	}
	return sides[0][key]
}

func sameMitigations(sides []Set) bool {
	for _, s := range sides {
		for key := range s {
			if strings.HasPrefix(key, MitigationPrefix) && shared(key, sides) == "" {
				return false
			}
		}
	}
	return sides[0].hasPrefix(MitigationPrefix) && shared(PTI, sides) != "" && shared(CPUOnline, sides) != ""
}

func everySide(sides []Set) string {
	if len(sides) == 2 {
		return "both sides"
	}
	return "all sides"
}

// renamed pairs the old and new names of config options, less CONFIG_.
var renamed = [][2]string{
	{"PAGE_TABLE_ISOLATION", "MITIGATION_PAGE_TABLE_ISOLATION"},
	{"RETPOLINE", "MITIGATION_RETPOLINE"},
	{"RETHUNK", "MITIGATION_RETHUNK"},
	{"CPU_UNRET_ENTRY", "MITIGATION_UNRET_ENTRY"},
	{"CPU_IBPB_ENTRY", "MITIGATION_IBPB_ENTRY"},
	{"CPU_IBRS_ENTRY", "MITIGATION_IBRS_ENTRY"},
	{"CPU_SRSO", "MITIGATION_SRSO"},
	{"CALL_DEPTH_TRACKING", "MITIGATION_CALL_DEPTH_TRACKING"},
	{"SLS", "MITIGATION_SLS"},
	{"SPECULATION_MITIGATIONS", "CPU_MITIGATIONS"},
	{"CC_STACKPROTECTOR_STRONG", "STACKPROTECTOR_STRONG"},
	{"GCC_PLUGIN_STACKLEAK", "KSTACK_ERASE"},
	{"CFI_CLANG", "CFI"},
}

// renameOptions gives an option its new name on all sides, if any side uses it.
func renameOptions(views []view) {
	for _, names := range renamed {
		old, current := ConfigPrefix+"CONFIG_"+names[0], ConfigPrefix+"CONFIG_"+names[1]
		if !slices.ContainsFunc(views, func(v view) bool { return v.facts[current] != "" }) {
			continue
		}
		for _, v := range views {
			if v.facts[current] == "" {
				v.facts.put(current, v.facts[old])
			}
			delete(v.facts, old)
		}
	}
}
