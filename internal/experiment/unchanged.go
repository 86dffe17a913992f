package experiment

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/target"
)

// unchanged fails, with the difference put into format, if a side's kernel,
// CPUs or WSL settings are others than before.
func unchanged(before, now facts.Set, format string) error {
	keys := []string{
		facts.KernelRelease, facts.KernelBuild, facts.KernelCmdline, facts.CPUOnline, facts.CPUCount, facts.WSLVersion,
		facts.K8sNode,
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return before[key] == "" || now[key] == "" })
	// A setting that comes or goes counts too, provided that Windows answered both times.
	if len(under(before, facts.HostPrefix)) > 0 && len(under(now, facts.HostPrefix)) > 0 {
		keys = slices.Concat(keys, under(before, facts.WSLConfigPrefix), under(now, facts.WSLConfigPrefix))
	}
	for _, key := range keys {
		if before[key] != now[key] {
			return target.Permanent(fmt.Errorf(format, fmt.Sprintf("%s was %q and is now %q",
				key, before[key], now[key])))
		}
	}
	return nil
}

func under(set facts.Set, prefix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(set)), func(key string) bool {
		return !strings.HasPrefix(key, prefix)
	})
}
