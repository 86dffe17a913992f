package bench

import "github.com/osdelta/osdelta/internal/record"

// fsCatalogue lists the benchmarks that work in the side's dir=.
func fsCatalogue() []Benchmark {
	loops := []Param{loopsParam()}
	file := []Param{sizeParam("8MiB", 128<<10, "bytes in the file, rounded up to whole blocks")}
	return []Benchmark{{
		Name: "fs/stat", Version: 2, Metrics: OpMetrics, Slice: steadySlice, Turns: steadyTurns, Params: loops,
		Summary: "stat of a file",
		Traits:  Traits{LeansOn: fileCalls, Suggests: []Work{FileWork}, Drift: pinned},
		Timed: "`fstatat` on each of 64 files in turn, two directories down, with the size checked. All were " +
			"looked up just before, so a local filesystem answers from memory; 9p and other shared filesystems may " +
			"ask their server each time.",
		Matters: "`git status`, make, module resolution and file watchers. It is where Windows drives under " +
			"WSL hurt most.",
	}, {
		Name: "fs/open", Version: 2, Metrics: OpMetrics, Slice: steadySlice, Turns: steadyTurns, Params: loops,
		Summary: "open and close a file",
		Traits:  Traits{LeansOn: fileCalls, Suggests: []Work{FileWork}, Drift: pinned},
		Timed: "`openat` and `close` on each of 64 files in turn, two directories down. All were opened just " +
			"before, and nothing is read.",
		Matters: "Compilers that read headers, interpreters that import modules, and searches through a " +
			"source tree.",
	}, {
		Name: "fs/create", Version: 1, Metrics: OpMetrics, Slice: diskSlice, Params: loops,
		Summary: "create, write and remove a small file",
		Traits:  Traits{LeansOn: fileCalls, Suggests: []Work{FileWork}, Drift: allocating},
		Timed: "Creates a file, writes 1 KiB, closes it and removes it. Nothing is synced, so a local " +
			"filesystem need not wait for its disk.",
		Matters: "`npm install`, checkouts, unpacking archives, and the temporary files of builds.",
	}, {
		Name: "fs/readdir", Version: 2, Metrics: OpMetrics, Slice: steadySlice, Turns: steadyTurns, Params: loops,
		Summary: "list a directory of 64 files",
		Traits:  Traits{LeansOn: fileCalls, Suggests: []Work{FileWork}, Drift: pinned},
		Timed: "Opens a directory of 64 files, reads it to the end with `getdents64`, and closes it, with " +
			"warm caches. The listing's length is checked.",
		Matters: "`find`, globs, editors' file trees, and anything else that walks a project.",
	}, {
		Name: "fs/read", Version: 2, Metrics: []record.Metric{Bandwidth}, Slice: unevenSlice, Params: file,
		Summary: "read a cached file",
		Traits:  Traits{LeansOn: fileCalls, Suggests: []Work{FileWork}, Drift: cacheBound},
		Timed: "Opens a file, reads it in 128 KiB blocks, checking each, and closes it. It was read just " +
			"before, so on a local filesystem this times the page cache and not the disk. A shared filesystem that " +
			"keeps no cache fetches it from its server each time.",
		Matters: "Reading sources, libraries and data that were used recently.",
	}, {
		Name: "fs/write", Version: 1, Metrics: []record.Metric{Bandwidth}, Slice: diskSlice, Params: file,
		Summary: "write a new file, without syncing",
		Traits:  Traits{LeansOn: fileCalls, Suggests: []Work{FileWork}, Drift: erratic},
		Timed: "Creates a file, writes it in 128 KiB blocks, closes it and removes it. Nothing is synced, so " +
			"on a local filesystem this times the page cache and not the disk. A shared filesystem may send the data " +
			"to its server before `close` returns.",
		Matters: "Build outputs, logs and downloads, as the program that writes them sees it.",
	}, {
		Name: "fs/fsync", Version: 1, Metrics: OpMetrics, Slice: diskSlice, Params: loops,
		Summary: "write 4 KiB and wait for the disk",
		Traits:  Traits{LeansOn: fileCalls, Suggests: []Work{FileWork}, Drift: erratic},
		Timed: "Overwrites the next 4 KiB of a 1 MiB file and calls `fsync`, like fio with `--rw=write " +
			"--bs=4k --overwrite=1 --fsync=1`. It is the one file benchmark that waits for storage. On tmpfs, or a " +
			"virtual disk that ignores flushes, it is fast because nothing is made durable.",
		Matters: "Database commits, package managers, and editors saving files.",
	}}
}
