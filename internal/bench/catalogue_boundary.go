package bench

import (
	"time"

	"github.com/osdelta/osdelta/internal/record"
)

// The secondary metrics of the benchmarks between Windows and Linux.
var (
	ToLinux   = record.Metric{Name: "to-linux", Unit: Bandwidth.Unit, Better: record.Higher}
	ToWindows = record.Metric{Name: "to-windows", Unit: Bandwidth.Unit, Better: record.Higher}
)

// windowsCatalogue is measured in target/wsl/boundary. No calibration covers these, so they get the widest drift.
func windowsCatalogue() []Benchmark {
	const crossing = Core | SystemCalls | Scheduler | ManyCPUs
	bothWays := []record.Metric{Latency, ToLinux, ToWindows}
	return []Benchmark{{
		Name: "win/launch", Version: 1, Metrics: []record.Metric{Latency}, FromWindows: true,
		Params: []Param{{
			Name: "vm", Kind: Choice, Default: "running", Choices: []string{"running", "stopped"},
			Help: "the state of WSL at the call; `stopped` needs a side that boots, as with `--boots`",
		}},
		Summary: "a call of wsl.exe",
		Traits:  Traits{LeansOn: crossing | Files | InstalledPrograms, Drift: erratic},
		Timed: "Five calls of `wsl.exe --exec /bin/sh -c 'echo ...'`, after one untimed, each from its start until " +
			"it has ended, and each with a hidden console of its own. The output is checked. With `vm=stopped` it is " +
			"the call that boots the side after `wsl --shutdown`, until its shell first prints.",
		Matters: "Editors, Git clients and scripts on Windows that run Linux tools, and opening the first terminal.",
	}, {
		Name: "win/tcp", Version: 1, Metrics: bothWays, FromWindows: true,
		Params: []Param{{
			Name: "via", Kind: Choice, Default: "localhost", Choices: []string{"localhost", "address"},
			Help: "dial 127.0.0.1, which under NAT goes through WSL's relay, or the guest's own address (NAT only)",
		}},
		Summary: "TCP between Windows and Linux",
		Traits:  Traits{LeansOn: crossing | KernelAllocations | Network, Drift: erratic},
		Timed: "Linux listens and Windows dials, so no firewall prompt comes. On that connection, with " +
			"`TCP_NODELAY`, a number goes there and back 500 times, and then 64 MiB go each way. Every reply and " +
			"both counts are checked. The side's `networkingMode` decides the path.",
		Matters: "A browser or a database client on Windows that talks to a server in WSL.",
	}, {
		Name: "win/files", Version: 1, Metrics: bothWays, FromWindows: true,
		Summary: "Linux files from Windows",
		Traits:  Traits{LeansOn: crossing | KernelAllocations | Files, Drift: erratic},
		Timed: "Through `\\\\wsl$\\DISTRO`, Windows writes, lists, reads and deletes 100 files of 4 KiB; one " +
			"operation is all that for one file. It then writes a file of 32 MiB and reads it back. " +
			"All contents are checked.",
		Matters: "Explorer, editors and Git on Windows, at work in a project that lives in WSL.",
	}, {
		Name: "win/memory-return", Version: 1, Metrics: []record.Metric{Latency}, FromWindows: true,
		Timeout: time.Minute,
		Params: []Param{{
			Name: "size", Kind: Size, Default: "1GiB", Min: 256 << 20, Help: "the memory to touch and free",
		}},
		Summary: "how soon Windows gets freed memory back",
		Traits:  Traits{LeansOn: Core | Memory | PageFaults | KernelAllocations, Drift: erratic},
		Timed: "Linux touches the memory, holds it until the working set of `vmmemWSL` (`vmmem` on Windows 10) " +
			"has been steady for 3 s, and frees it. The time runs from then until that working set has fallen by " +
			"half of the size. A sample fails after a minute.",
		Matters: "How long Windows goes without the memory of a build that has ended. Free page reporting shows here.",
	}}
}
