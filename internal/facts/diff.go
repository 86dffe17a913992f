package facts

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Difference is a fact that is not equal on all sides.
type Difference struct {
	// Key is a fact's key, or cmdline.NAME for one boot parameter.
	Key string `json:"key"`
	// Values has one entry per side; "" where the side lacks the fact.
	Values []string `json:"values"`
	// NoEffect, if set, says why the difference changes nothing, such as a new
	// boot parameter whose effective value is equal on all sides.
	NoEffect string `json:"no_effect,omitempty"`
}

// CmdlinePrefix starts the Key of a Difference in one boot parameter.
const CmdlinePrefix = "cmdline."

// Diff returns how the sides differ, most telling first and the kernel config
// last. What a side could not read is unknown there and differs from nothing.
func Diff(sides ...Set) []Difference {
	views := comparableViews(sides)
	keys := map[string]bool{}
	for _, v := range views {
		for key := range v.facts {
			keys[key] = true
		}
	}
	var diffs []Difference
	for key := range keys {
		if !differs(key, views) || implied(key, views) {
			continue
		}
		d := Difference{Key: key, NoEffect: noEffect(key, sides)}
		for _, v := range views {
			d.Values = append(d.Values, v.facts[key])
		}
		diffs = append(diffs, d)
	}
	slices.SortFunc(diffs, func(a, b Difference) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Key, b.Key))
	})
	return diffs
}

// A view is a side's facts in the form in which they are compared.
type view struct {
	facts Set
	// complete holds the prefixes under which an absent key means "not set".
	complete []string
}

func comparableViews(sides []Set) []view {
	views := make([]view, len(sides))
	spellings := map[string]string{}
	for i, side := range sides {
		v := view{facts: Set{}, complete: completeGroups(side)}
		maps.Copy(v.facts, side)
		params := parseCmdline(side[KernelCmdline])
		for _, p := range params {
			name := cmp.Or(spellings[foldName(p.name)], p.name)
			spellings[foldName(name)] = name
			v.facts[CmdlinePrefix+name] = strings.TrimSpace(v.facts[CmdlinePrefix+name] + " " + p.value)
		}
		for key, value := range side {
			if value == "" && strings.HasPrefix(key, EnvPrefix) {
				v.facts[key] = `""`
			}
		}
		for _, trivial := range []string{KernelCmdline, BootID, CmdlinePrefix + "BOOT_IMAGE", ConfigPrefix + "CONFIG_BUILD_SALT"} {
			delete(v.facts, trivial)
		}
		views[i] = v
	}
	renameOptions(views)
	return views
}

func completeGroups(s Set) []string {
	var groups []string
	if s[KernelCmdline] != "" {
		groups = append(groups, CmdlinePrefix)
	}
	// Only osdelta's own capture has these; other tools' files do not.
	captured := s[KernelCmdline] != "" || s[BootID] != "" || s[AgentHash] != ""
	for prefix, known := range map[string]bool{
		ConfigPrefix: false, MitigationPrefix: false, WSLConfigPrefix: s.hasPrefix(HostPrefix) && captured,
		EnvPrefix: captured, SetPrefix: captured, WSLGeneration: captured,
	} {
		if known || s.hasPrefix(prefix) {
			groups = append(groups, prefix)
		}
	}
	return groups
}

func differs(key string, views []view) bool {
	var known []string
	for _, v := range views {
		value := v.facts[key]
		if value == "" && !slices.ContainsFunc(v.complete, func(p string) bool { return strings.HasPrefix(key, p) }) {
			continue
		}
		// A newer kernel knows of more flaws that this CPU does not have.
		if value == "Not affected" && strings.HasPrefix(key, MitigationPrefix) {
			value = ""
		}
		known = append(known, value)
	}
	if len(slices.Compact(known)) < 2 {
		return false
	}
	return key != MemoryTotal || !sameMemory(known)
}

// sameMemory allows for what kernels reserve before they count the total.
func sameMemory(totals []string) bool {
	var sizes []float64
	for _, total := range totals {
		if size, err := strconv.ParseFloat(total, 64); err == nil {
			sizes = append(sizes, size)
		}
	}
	if len(sizes) < 2 {
		return false
	}
	most := slices.Max(sizes)
	return most-slices.Min(sizes) <= max(0.05*most, 32<<20)
}

// implied reports whether another difference already says as much.
func implied(key string, views []view) bool {
	switch key {
	case KernelBuild:
		builds := map[string]string{}
		for _, v := range views {
			release, build := v.facts[KernelRelease], v.facts[KernelBuild]
			if build != "" && cmp.Or(builds[release], build) != build {
				return false
			}
			builds[release] = cmp.Or(build, builds[release])
		}
		return true
	case CPUOnline:
		return !slices.ContainsFunc(views, func(v view) bool { return v.facts[CPUOnline] != v.facts[CPUCount] })
	}
	return false
}

// telling lists keys and prefixes, the most telling first.
var telling = []string{
	WSLGeneration, WSLVersion, KernelRelease, KernelBuild, Arch, CPUModel, CPUCount, CPUOnline, MemoryTotal, "virt.",
	EnvPrefix, SetPrefix, WSLConfigPrefix, Filesystem, PTI, "cgroup.", CPUGovernor, KernelPreempt, "memory.", Clocksource,
	Seccomp, WSLNetworking, CmdlinePrefix, "os.", GoVersion, MitigationPrefix, HostPrefix,
}

func rank(d Difference) int {
	switch {
	case strings.HasPrefix(d.Key, ConfigPrefix):
		return len(telling) + 2
	case d.NoEffect != "":
		return len(telling) + 1
	}
	if i := slices.IndexFunc(telling, func(p string) bool { return strings.HasPrefix(d.Key, p) }); i >= 0 {
		return i
	}
	return len(telling)
}
