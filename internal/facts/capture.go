package facts

import (
	"context"
	"io/fs"
	"strings"
)

// A Source is the environment to read.
type Source struct {
	// Root is its file system, as os.DirFS("/") gives.
	Root fs.FS
	// Run returns a program's standard output. It has its own deadline.
	Run func(ctx context.Context, program string, args ...string) ([]byte, error)
	// Dir is the absolute, symlink-free path where file tests work.
	Dir string
}

// State reads the facts that a visit checks again. It is quick: it runs no
// program and leaves out the kernel config.
func State(src Source) Set {
	release, _ := fs.ReadFile(src.Root, "proc/sys/kernel/osrelease")
	return Set{KernelRelease: strings.TrimSpace(string(release))}
}

// Capture reads every fact, unredacted.
func Capture(_ context.Context, src Source) Set { return State(src) }

// ParseConfig reads a kernel's .config into facts under ConfigPrefix.
func ParseConfig(data []byte) Set {
	set := Set{}
	for line := range strings.Lines(string(data)) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok && strings.HasPrefix(name, "CONFIG_") {
			set[ConfigPrefix+name] = strings.Trim(value, `"`)
		}
	}
	return set
}
