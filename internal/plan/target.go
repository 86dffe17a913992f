package plan

import "slices"

// Kind is a way to reach an environment.
type Kind string

const (
	Local Kind = "local"
	SSH   Kind = "ssh"
	Exec  Kind = "exec"
	QEMU  Kind = "qemu"
	WSL   Kind = "wsl"
	K8s   Kind = "k8s"
)

// A Setting is one KEY=VALUE.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

func (s Setting) String() string { return s.Key + "=" + s.Value }

// A Target is a live environment as a typed set of settings, so that two can
// be diffed and mixed. A zero field means the target's default.
type Target struct {
	Kind Kind `json:"kind"`

	// Env is added to the environment of workloads.
	Env []Setting `json:"env,omitempty"`
	// Dir is where file tests and workloads work, as the side sees it.
	Dir string `json:"dir,omitempty"`
	// Setup is a shell command run in the side, once per agent, before any sample.
	Setup string `json:"setup,omitempty"`
	// CPUs are those of the controller's machine on which the workers (local) or QEMU (qemu) run.
	CPUs []int `json:"cpus,omitempty"`

	// Host is [USER@]HOST (ssh).
	Host string `json:"host,omitempty"`
	// Config is an ssh configuration file (ssh) or a whole .wslconfig (wsl).
	Config string `json:"config,omitempty"`
	// Reboot is a shell command, run on the host, that reboots it (ssh).
	Reboot string `json:"reboot,omitempty"`
	// Prefix is the command that runs its further arguments in the side (exec).
	Prefix []string `json:"prefix,omitempty"`

	// Kernel, Modules, Append, VCPUs, Memory, RootFS and Set serve qemu and wsl.
	Kernel  string `json:"kernel,omitempty"`
	Modules string `json:"modules,omitempty"`
	Append  string `json:"append,omitempty"`
	VCPUs   int    `json:"vcpus,omitempty"`
	Memory  int64  `json:"memory,omitempty"` // bytes
	RootFS  string `json:"rootfs,omitempty"`
	// Set holds sysctl names or paths under /sys or /proc/sys. The agent writes them.
	Set []Setting `json:"set,omitempty"`

	// Accel is kvm or tcg; empty means kvm (qemu).
	Accel   string `json:"accel,omitempty"`
	Balloon bool   `json:"balloon,omitempty"`

	// Distro is empty for the default one (wsl).
	Distro string `json:"distro,omitempty"`
	// WSLConfig holds SECTION.KEY settings (wsl).
	WSLConfig []Setting `json:"wslconfig,omitempty"`
	// Restart asks for a fresh WSL virtual machine at every visit even though
	// this side changes no setting: because another does, or for --boots.
	Restart bool `json:"restart,omitempty"`

	// The rest serve k8s. A target of several Nodes becomes as many, each with its Replica, counted from 0.
	Selector     string `json:"selector,omitempty"`
	Nodes        int    `json:"nodes,omitempty"`
	Replica      int    `json:"replica,omitempty"`
	Image        string `json:"image,omitempty"`
	Namespace    string `json:"namespace,omitempty"`
	Context      string `json:"context,omitempty"`
	RuntimeClass string `json:"runtime_class,omitempty"`
	// Node, if set, is where an interrupted run had the pod.
	Node string `json:"-"`
}

// EditsWSLConfig reports whether the side needs its own .wslconfig.
func (t Target) EditsWSLConfig() bool {
	return t.Kind == WSL && slices.ContainsFunc(options(), func(o option) bool {
		return o.wslConfig && o.get(t) != nil
	})
}

// Under returns t with its relative paths on the controller's machine resolved against dir.
func (t Target) Under(dir string) Target {
	for _, o := range options() {
		if paths := o.get(t); o.isFile && paths != nil {
			o.replace(&t, under(dir, paths[0]))
		}
	}
	return t
}

// Boots reports whether every visit to the side is a fresh boot.
func (t Target) Boots() bool {
	return t.Kind == QEMU || t.Reboot != "" || t.Restart || t.EditsWSLConfig() || t.Kind == WSL && len(t.Set) > 0
}
