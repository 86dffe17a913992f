package facts

import (
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
)

// cgroups adds the tightest limits on this process's cgroups and the ancestors
// that it can see, in either version of the hierarchy.
func (src Source) cgroups(s Set, mounts []mount) {
	cpu, memory, pids := math.Inf(1), math.Inf(1), math.Inf(1)
	dirs := cgroupDirs(src.text("proc/self/cgroup"), mounts)
	for _, dir := range dirs {
		read := func(name string) string { return src.text(path.Join(dir, name)) }
		quota, period, _ := strings.Cut(read("cpu.max"), " ")
		cpu = min(cpu, cpuQuota(quota, period), cpuQuota(read("cpu.cfs_quota_us"), read("cpu.cfs_period_us")))
		memory = min(memory, limit(read("memory.max")), limit(read("memory.high")), limit(read("memory.limit_in_bytes")))
		pids = min(pids, limit(read("pids.max")))
	}
	if len(dirs) == 0 {
		return
	}
	for key, value := range map[string]float64{CgroupCPU: math.Round(cpu*1000) / 1000, CgroupMemory: memory, CgroupPids: pids} {
		s[key] = "max"
		if !math.IsInf(value, 1) {
			s[key] = strconv.FormatFloat(value, 'f', -1, 64)
		}
	}
}

// cgroupDirs lists each of the process's cgroups and its ancestors, as names in Root.
func cgroupDirs(membership string, mounts []mount) []string {
	var dirs []string
	for line := range strings.Lines(membership) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(parts) < 3 {
			continue
		}
		controller, _, _ := strings.Cut(parts[1], ",")
		for _, m := range mounts {
			v2 := controller == "" && m.kind == "cgroup2"
			v1 := controller != "" && m.kind == "cgroup" && slices.Contains(strings.Split(m.options, ","), controller)
			rest, visible := within(parts[2], m.root)
			if !v1 && !v2 || !visible || strings.HasPrefix(rest, "/..") {
				continue
			}
			for rest = path.Clean("/" + rest); ; rest = path.Dir(rest) {
				dirs = append(dirs, strings.TrimPrefix(path.Join(m.point, rest), "/"))
				if rest == "/" {
					break
				}
			}
		}
	}
	return dirs
}

// limit is infinite for every way of writing none: max, -1, or nearly 2^63.
func limit(text string) float64 {
	n, err := strconv.ParseUint(text, 10, 62)
	if err != nil {
		return math.Inf(1)
	}
	return float64(n)
}

func cpuQuota(quota, period string) float64 {
	if p := limit(period); p > 0 && !math.IsInf(p, 1) {
		return limit(quota) / p
	}
	return math.Inf(1)
}
