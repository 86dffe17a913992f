package plan

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/osdelta/osdelta/internal/facts/cpulist"
	"github.com/osdelta/osdelta/internal/text/units"
)

// An option is one KEY=VALUE of a target. The table of options drives the
// command line, plan files, help, sides' names and explain's factors.
type option struct {
	key   string
	kinds []Kind
	// example is a value's form, and help what it does.
	example, help string
	field
	// planOnly keeps it off the command line.
	planOnly bool
	// wslConfig says that a wsl: side applies it through .wslconfig.
	wslConfig bool
	// movesWith is the key of an option from which explain must not part it.
	movesWith string
	// standsAlone says that its value can name a side without the key.
	standsAlone bool
}

// options is in the order in which a target is spelled and its factors are listed.
func options() []option {
	guests, all := []Kind{QEMU, WSL}, kinds()
	return []option{{
		key: "distro", kinds: []Kind{WSL}, example: "NAME", help: "the distribution",
		field:     textField(func(t *Target) *string { return &t.Distro }),
		movesWith: "rootfs", standsAlone: true,
	}, {
		key: "kernel", kinds: guests, example: "FILE", help: "the kernel image",
		field:     fileField(func(t *Target) *string { return &t.Kernel }),
		wslConfig: true, standsAlone: true,
	}, {
		key: "modules", kinds: guests, example: "PATH", help: "that kernel's modules",
		field:     fileField(func(t *Target) *string { return &t.Modules }),
		wslConfig: true, movesWith: "kernel",
	}, {
		key: "rootfs", kinds: guests, example: "PATH", help: "a root filesystem to run in",
		field:       fileField(func(t *Target) *string { return &t.RootFS }),
		standsAlone: true,
	}, {
		key: "config", kinds: []Kind{SSH, WSL}, example: "FILE", help: "an ssh config, or a whole .wslconfig",
		field:     fileField(func(t *Target) *string { return &t.Config }),
		wslConfig: true, standsAlone: true,
	}, {
		key: "reboot", kinds: []Kind{SSH}, example: "SHELL", help: "reboots the host before each round",
		field: shellField(func(t *Target) *string { return &t.Reboot }),
	}, {
		key: "append", kinds: guests, example: "WORDS", help: "boot parameters",
		field:     bootParametersField(),
		wslConfig: true, standsAlone: true,
	}, {
		key: "cpus", kinds: []Kind{Local, QEMU}, example: "0-3", help: "the CPUs of this machine to use",
		field: parsedField(func(t *Target) *[]int { return &t.CPUs }, textForm, cpulist.Parse, cpulist.Format),
	}, {
		key: "vcpus", kinds: guests, example: "N", help: "the guest's number of CPUs",
		field:     parsedField(func(t *Target) *int { return &t.VCPUs }, numberForm, parseVCPUs, strconv.Itoa),
		wslConfig: true,
	}, {
		key: "memory", kinds: guests, example: "4GB", help: "the guest's memory",
		field:     parsedField(func(t *Target) *int64 { return &t.Memory }, textForm, parseMemory, units.ExactSize),
		wslConfig: true,
	}, {
		key: "accel", kinds: []Kind{QEMU}, example: "kvm|tcg", help: "run on the hardware, or emulate",
		field: choiceField(func(t *Target) *string { return &t.Accel }, "kvm", "tcg"),
	}, {
		key: "balloon", kinds: []Kind{QEMU}, example: "on", help: "report free pages to the host",
		field: switchField(func(t *Target) *bool { return &t.Balloon }),
	}, {
		key: "set", kinds: guests, example: "KEY=V", help: "a sysctl, or a file under /sys",
		field: settingsField(func(t *Target) *[]Setting { return &t.Set }, listForm, checkKernelKey),
	}, {
		key: "wslconfig", kinds: []Kind{WSL}, example: "SECTION.KEY=V", help: "any .wslconfig setting",
		field:     settingsField(func(t *Target) *[]Setting { return &t.WSLConfig }, listForm, checkWSLKey),
		wslConfig: true,
	}, {
		key: "selector", kinds: []Kind{K8s}, example: "LABELS", help: "the nodes to choose among",
		field:       shellField(func(t *Target) *string { return &t.Selector }),
		standsAlone: true,
	}, {
		key: "nodes", kinds: []Kind{K8s}, example: "N", help: "how many nodes to use",
		field: parsedField(func(t *Target) *int { return &t.Nodes }, numberForm, parseNodes, strconv.Itoa),
	}, {
		key: "image", kinds: []Kind{K8s}, example: "NAME", help: "any image with a shell",
		field:       textField(func(t *Target) *string { return &t.Image }),
		standsAlone: true,
	}, {
		key: "namespace", kinds: []Kind{K8s}, example: "NAME", help: "where the Jobs are made",
		field: textField(func(t *Target) *string { return &t.Namespace }),
	}, {
		key: "context", kinds: []Kind{K8s}, example: "NAME", help: "one of kubectl's contexts",
		field: textField(func(t *Target) *string { return &t.Context }),
	}, {
		key: "runtime-class", kinds: []Kind{K8s}, example: "NAME", help: "the pods' RuntimeClass",
		field:       textField(func(t *Target) *string { return &t.RuntimeClass }),
		standsAlone: true,
	}, {
		key: "env", kinds: all, example: "NAME=V", help: "a variable for workloads",
		field:       settingsField(func(t *Target) *[]Setting { return &t.Env }, tableForm, anyKey),
		standsAlone: true,
	}, {
		key: "dir", kinds: all, example: "PATH", help: "where commands and file benchmarks work",
		field: textField(func(t *Target) *string { return &t.Dir }),
	}, {
		key: "setup", kinds: all, example: "SHELL", help: "runs once in the side, before any sample",
		field:    shellField(func(t *Target) *string { return &t.Setup }),
		planOnly: true,
	}}
}

// lookupOption finds an option that the command line takes.
func lookupOption(key string) (option, bool) {
	for _, o := range options() {
		if o.key == key && !o.planOnly {
			return o, true
		}
	}
	return option{}, false
}

// OptionsHelp lists the options that the command line takes, a line for each.
func OptionsHelp() string {
	var lines []string
	for _, o := range options() {
		if o.planOnly {
			continue
		}
		var names []string
		for _, kind := range o.kinds {
			names = append(names, string(kind))
		}
		where := strings.Join(names, ", ")
		if slices.Contains(o.kinds, Exec) {
			where = "all but exec"
		}
		lines = append(lines, fmt.Sprintf("  %-24s %s (%s)", o.key+"="+o.example, o.help, where))
	}
	return strings.Join(lines, "\n")
}

func anyKey(string) error { return nil }

func checkWSLKey(key string) error {
	if section, name, _ := strings.Cut(key, "."); section == "" || name == "" {
		return errors.New("write it as wslconfig=SECTION.KEY=VALUE, as in wslconfig=wsl2.swap=0")
	}
	return nil
}

func checkKernelKey(key string) error {
	dotted := strings.Contains(key, ".") && !strings.Contains(key, "/") && !strings.Contains(key, "..")
	underSys := strings.HasPrefix(key, "/sys/") || strings.HasPrefix(key, "/proc/sys/")
	if dotted || underSys && path.Clean(key) == key {
		return nil
	}
	return errors.New("the key must be a sysctl (vm.swappiness), a module parameter " +
		"(page_reporting.page_reporting_order) or a path under /sys or /proc/sys")
}

func parseVCPUs(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > cpulist.Max {
		return 0, errors.New("use a number of CPUs, 1 or more")
	}
	return n, nil
}

func parseNodes(text string) (int, error) {
	const most = 5000 // as in Kubernetes itself
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > most {
		return 0, fmt.Errorf("use a number of nodes, from 1 to %d", most)
	}
	return n, nil
}

func parseMemory(text string) (int64, error) {
	size, err := units.ParseSize(text)
	if err == nil && size < 128<<20 {
		return 0, errors.New("that is too little to boot: give a unit, as in memory=4GB")
	}
	return size, err
}
