package bench

import (
	"fmt"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/record"
)

// GoReleaser is what build/goreleaser builds.
const GoReleaser = "github.com/goreleaser/goreleaser/v2@v2.17.0"

// The rows that app/sqlite writes in each mode, unless rows= is given.
const (
	SQLiteMemoryRows  = 100000
	SQLiteDurableRows = 50
)

var (
	// ServerMetrics describe a server under load.
	ServerMetrics = []record.Metric{Rate, P50, P99}
	// AppMetrics describe a program that does a fixed amount of work.
	AppMetrics = []record.Metric{Wall, User, Sys}
)

// workloadCatalogue lists what agent/workload measures.
func workloadCatalogue() []Benchmark {
	clients := func(n string) Param {
		return Param{
			Name: "clients", Kind: Count, Default: n, Min: 1, Max: 500,
			Help: "connections, each with one request in flight",
		}
	}
	toolchain := Param{
		Name: "toolchain", Kind: Text, Help: "a Go release to download and build with, as go1.27.1; unset, " +
			"the side's GOTOOLCHAIN variable or else the installed Go",
	}
	return []Benchmark{{
		Name: "app/redis", Version: 1, Metrics: ServerMetrics, Slice: 200 * time.Millisecond,
		Summary: "SET and GET on a private Redis server",
		// Redis turns transparent huge pages off for itself.
		Traits: Traits{LeansOn: wholeProgram&^HugePages | InstalledPrograms, Is: Databases, Drift: waking},
		Timed: "A fresh `redis-server` (or `valkey-server`) on a Unix socket, with no TCP port and no " +
			"persistence. After an untimed pass, osdelta's own client sends SET for half of the time and GET for the " +
			"other half, over 10,000 keys with 64-byte values and no pipelining. Every reply is checked. A latency " +
			"runs from just before a request is written until its reply has been read. The nearest peer is " +
			"`redis-benchmark -s SOCKET -c 50 -t set,get -r 10000 -d 64`.",
		Matters: "Caches, queues and other in-memory servers, which spend much of their time in socket calls " +
			"and wake-ups.",
		Params: []Param{
			clients("50"),
			{
				Name: "client", Kind: Choice, Default: "standard", Choices: []string{"standard", "lean"},
				Help: "standard makes the system calls of redis-benchmark, which can be the limit; lean only " +
					"writes and reads, and so finds the server's",
			},
		},
	}, {
		Name: "app/sqlite", Version: 1, Metrics: AppMetrics,
		Summary: "SQLite, in memory or with durable commits",
		Traits:  Traits{LeansOn: wholeProgram | Files | InstalledPrograms, Is: Databases, Drift: erratic},
		Timed: "One run of the `sqlite3` program, from exec to exit. In memory it fills a table, indexes it, " +
			"updates every row and joins the table with itself. In durable mode it commits one row at a time to a " +
			"new file in the side's `dir=`, with a rollback journal and `synchronous = FULL`. The totals that it " +
			"prints are checked.",
		Matters: "In memory: embedded databases and other work that is mostly user-space code on a growing " +
			"heap. Durable: anything that waits for the disk at each commit, such as databases, package managers and " +
			"their test suites.",
		Params: []Param{
			{
				Name: "mode", Kind: Choice, Default: "memory", Choices: []string{"memory", "durable"},
				Help: "where the database is",
				Changes: func(t *Traits, mode string) {
					if mode == "durable" {
						t.Is = FileWork
					}
				},
			},
			{
				Name: "rows", Kind: Count, Min: 1, Max: 10000000,
				Help: fmt.Sprintf("rows to write; unset, %d in memory and %d durable",
					SQLiteMemoryRows, SQLiteDurableRows),
			},
		},
	}, {
		Name: "app/rpc", Version: 1, Metrics: ServerMetrics, Slice: 200 * time.Millisecond,
		Summary: "requests to a server over Unix sockets",
		Traits:  Traits{LeansOn: wholeProgram, Is: SocketWork, Drift: waking},
		Timed: "One process keeps a request in flight on each of many Unix stream sockets, and another " +
			"echoes the payloads. Each is a single-threaded epoll loop of raw system calls, and both are osdelta " +
			"itself, so nothing needs installing. Every byte of every reply is checked. Start-up and a warm-up are " +
			"not timed.",
		Matters: "Local services that talk over sockets: language servers, container daemons, sidecars, a " +
			"web server and its application.",
		Params: []Param{
			clients("16"),
			{
				Name: "size", Kind: Size, Default: "4KiB", Min: 1, Max: 64 << 10,
				Help: "bytes in a request, and in its reply",
			},
		},
	}, {
		Name: "app/spawn", Version: 1, Metrics: AppMetrics,
		Summary: "a shell script that starts many processes",
		Traits:  Traits{LeansOn: wholeProgram | Files | InstalledPrograms, Is: Scripts, Drift: waking},
		Timed: "One run of a POSIX script under `/bin/sh`. Each step runs a plain command, a command " +
			"substitution and a two-stage pipeline: four processes, of which three exec the system's `cat` or " +
			"`expr`. The environment holds only `LC_ALL=C`. A count passed through every step is checked. The " +
			"shell's name is recorded, since shells and C libraries differ greatly here. Most kernels split CPU time " +
			"by timer ticks, and count a process that no tick hits as all `user`, so trust only the sum of `user` " +
			"and `sys`.",
		Matters: "Configure scripts, makefiles, test suites and shell prompts.",
		Params: []Param{
			{Name: "steps", Kind: Count, Default: "50", Min: 1, Max: 1000000, Help: "steps, of four processes each"},
		},
	}, {
		Name: "app/container", Version: 1, Metrics: []record.Metric{Wall, Rate},
		Summary: "start and end many containers at once",
		Traits:  Traits{LeansOn: wholeProgram | Files, Is: Containers, Drift: waking},
		Timed: "Several processes each start containers, one after another. A start makes user, mount, PID, " +
			"UTS and IPC namespaces, mounts a tmpfs root, `/proc` and `/tmp`, enters the root and execs a tiny " +
			"generated program; the namespaces go when that exits. Every call is checked, and that the program ran " +
			"as process 1. There are no cgroups, images or daemon, and no mount is visible outside. Where user " +
			"namespaces are forbidden, root does without them, and a comparison of the two ways is flagged.",
		Matters: "Sandboxes, and test suites and CI jobs that start many short-lived containers. It is the " +
			"kernel's share of that work, and grows with the number of mounts on the machine.",
		Params: []Param{
			{Name: "parallel", Kind: Count, Default: "8", Min: 1, Max: 256, Help: "containers at once"},
			{
				Name: "starts", Kind: Count, Default: "20", Min: 1, Max: 100000,
				Help: "containers that each of those slots runs",
			},
			{
				Name: "network", Kind: Choice, Default: "host", Choices: []string{"host", "private"},
				Help: "private adds a network namespace; the kernel removes those in the background, which " +
					"can disturb the next sample",
			},
		},
	}, {
		Name: "build/go", Version: 1, Metrics: ProcessMetrics, Timeout: 2 * time.Hour, Notice: goBuildNotice,
		Summary: "a Go build from an empty cache",
		Traits:  Traits{LeansOn: wholeProgram | Files | GoToolchain, Is: ComputeBuilds, Drift: sprawling},
		Timed: "`go build -a -o /dev/null` with an empty build cache, by default of Go's own `cmd/gofmt`, " +
			"which needs no network. Modules and toolchains are fetched beforehand, untimed, from your module cache " +
			"if it has them and otherwise through your GOPROXY. All caches are private, in the side's `dir=`; yours " +
			"are only read. Go's environment variables apply, but of `go env -w` only the download settings do. Cgo " +
			"is off unless you set CGO_ENABLED or build a directory. `rss` is the peak of the largest single " +
			"process. The Go version is recorded.",
		Matters: "Compiling in general. It is mostly user-space work, so it shows how little of a kernel's " +
			"gain reaches a compute-bound job.",
		Params: []Param{
			{Name: "dir", Kind: Text, Help: "a directory of your own to build in, on the measured side"},
			{Name: "module", Kind: Text, Help: "a module to download and build, as PATH@VERSION"},
			{
				Name: "package", Kind: Text,
				Help: "what to build; unset, ./... in a directory, the root of a module, or else cmd/gofmt",
			},
			toolchain,
		},
	}, {
		Name: "build/goreleaser", Version: 1, Metrics: ProcessMetrics, Timeout: 4 * time.Hour, NoWarmUp: true,
		Notice:  goReleaserNotice,
		Summary: "a large Go build: GoReleaser, 1,800 packages",
		Traits:  Traits{LeansOn: wholeProgram | Files | GoToolchain, Is: ComputeBuilds, Drift: sprawling},
		Timed: "As build/go, of `" + GoReleaser +
			"`. Each side first fetches its modules, untimed, into a private cache of about 2 GB, " +
			"which is removed afterwards. A sample takes minutes.",
		Matters: "Long builds that keep every CPU busy and write thousands of files.",
		Params:  []Param{toolchain},
	}}
}

func goBuildNotice(s record.Spec) string {
	var notes []string
	if module := s.Params["module"]; module != "" {
		notes = append(notes, "Each side fetches "+module+" and its dependencies, unless its module cache has them. "+
			"Their size is not known in advance: a large program needs hundreds of MB.")
	}
	if s.Params["dir"] != "" {
		notes = append(notes, "Each side fetches any modules of the project that its module cache lacks.")
	}
	if name := s.Params["toolchain"]; name != "" && name != "local" {
		notes = append(notes, "Each side downloads the toolchain "+name+" (about 70 MB), unless it has it.")
	}
	return strings.Join(notes, " ")
}

func goReleaserNotice(s record.Spec) string {
	return strings.TrimSpace("Each side downloads GoReleaser's modules (about 350 MB, " +
		"less what its module cache has), which fill 2 GB of disk while it is up; " +
		"a side that boots does so at every boot. " +
		"One build takes about 4 minutes on 2 cores. " + goBuildNotice(s))
}
