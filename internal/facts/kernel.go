package facts

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// ParseConfig reads a kernel's .config into facts under ConfigPrefix.
func ParseConfig(data []byte) Set {
	set := Set{}
	for line := range strings.Lines(string(data)) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok && strings.HasPrefix(name, "CONFIG_") && value != "n" {
			set.put(ConfigPrefix+name, strings.TrimSuffix(strings.TrimPrefix(value, `"`), `"`))
		}
	}
	return set
}

// kernel adds the config, and what follows from it and the command line.
func (src Source) kernel(s Set) {
	maps.Copy(s, src.config(s[KernelRelease]))
	s.put(KernelPreempt, chosen(src.text("sys/kernel/debug/sched/preempt"), "(", ")"))
	Derive(s)
}

func (src Source) config(release string) Set {
	const most = 16 << 20
	if packed, err := fs.ReadFile(src.Root, "proc/config.gz"); err == nil {
		if r, err := gzip.NewReader(bytes.NewReader(packed)); err == nil {
			if data, err := io.ReadAll(io.LimitReader(r, most)); err == nil {
				return ParseConfig(data)
			}
		}
	}
	for _, name := range []string{"boot/config-" + release, "lib/modules/" + release + "/config"} {
		if data, err := fs.ReadFile(src.Root, name); err == nil {
			return ParseConfig(data)
		}
	}
	return nil
}

// Derive fills in the effective values that the kernel does not show, from its
// build string, command line and config. Capture does this itself; call it
// again after adding a config that was found outside the environment.
func Derive(s Set) {
	params := parseCmdline(s[KernelCmdline])
	s.put(KernelPreempt, cmp.Or(s[KernelPreempt], preemption(s, params)))
	for key, name := range map[string]string{InitOnAlloc: "init_on_alloc", InitOnFree: "init_on_free"} {
		value := params.boolean(name)
		if value == "" && s.hasPrefix(ConfigPrefix) {
			value = onOff(s.built(strings.ToUpper(name) + "_DEFAULT_ON"))
		}
		s.put(key, value)
	}
}

func (s Set) built(option string) bool { return s[ConfigPrefix+"CONFIG_"+option] == "y" }

func preemption(s Set, params cmdline) string {
	build := strings.Fields(s[KernelBuild])
	if slices.Contains(build, "PREEMPT_RT") || s.built("PREEMPT_RT") {
		return "rt"
	}
	// Other kernels ignore the parameter.
	if slices.Contains(build, "PREEMPT_DYNAMIC") || s.built("PREEMPT_DYNAMIC") {
		for _, mode := range slices.Backward(params.values("preempt")) {
			if mode == "none" || mode == "voluntary" || mode == "full" || mode == "lazy" && s.built("ARCH_HAS_PREEMPT_LAZY") {
				return mode
			}
		}
	}
	switch {
	case s.built("PREEMPT_NONE"):
		return "none"
	case s.built("PREEMPT_VOLUNTARY"):
		return "voluntary"
	case s.built("PREEMPT_LAZY"):
		return "lazy"
	case s.built("PREEMPT"), slices.Contains(build, "PREEMPT"):
		return "full"
	}
	return ""
}
