package facts

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"runtime"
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
	s := Set{}
	s.put(KernelRelease, src.text("proc/sys/kernel/osrelease"))
	s.put(KernelBuild, src.text("proc/sys/kernel/version"))
	s.put(KernelCmdline, src.text("proc/cmdline"))
	if id := src.text("proc/sys/kernel/random/boot_id"); id != "" {
		s.put(BootID, digest(strings.NewReader(id)))
	}
	s.put(Clocksource, src.text(clocksourceDir+"current_clocksource"))
	src.cpuCounts(s)
	src.memory(s)
	return s
}

// Capture reads every fact, unredacted.
func Capture(ctx context.Context, src Source) Set {
	s := State(src)
	s.put(Arch, runtime.GOARCH)
	src.kernel(s)
	src.cpu(s)
	s.put(THP, chosen(src.text(thpDir+"enabled"), "[", "]"))
	s.put(THPDefrag, chosen(src.text(thpDir+"defrag"), "[", "]"))
	s.put(Seccomp, seccompMode(field(src.text("proc/self/status"), "Seccomp")))

	mounts := parseMounts(src.text("proc/self/mountinfo"))
	s.put(Filesystem, filesystemOf(mounts, src.Dir))
	src.cgroups(s, mounts)

	s.put(Distro, src.distro())
	s.put(Libc, src.libc(ctx))
	s.put(GoVersion, src.goVersion(ctx))
	src.wsl(ctx, s)
	if exe, err := src.Root.Open("proc/self/exe"); err == nil {
		defer exe.Close()
		s.put(AgentHash, digest(exe))
	}
	return s
}

// put leaves a fact that could not be read absent.
func (s Set) put(key, value string) {
	if value != "" {
		s[key] = value
	}
}

// hasPrefix reports whether s holds any fact of a group.
func (s Set) hasPrefix(prefix string) bool {
	for key := range s {
		if strings.HasPrefix(key, prefix) {
			return true
		}
	}
	return false
}

// text returns a file's trimmed contents, or "" if it cannot be read.
func (src Source) text(name string) string {
	data, _ := fs.ReadFile(src.Root, name)
	return strings.TrimSpace(string(data))
}

func (src Source) exists(name string) bool {
	_, err := fs.Stat(src.Root, name)
	return err == nil
}

func (src Source) glob(pattern string) []string {
	names, _ := fs.Glob(src.Root, pattern)
	return names
}

// field returns the value of the first "name: value" line.
func field(text, name string) string {
	for line := range strings.Lines(text) {
		if key, value, ok := strings.Cut(line, ":"); ok && strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// chosen returns the marked entry of a list such as "always [madvise] never".
func chosen(list, open, shut string) string {
	_, rest, _ := strings.Cut(list, open)
	entry, _, _ := strings.Cut(rest, shut)
	return entry
}

// digest is long enough to tell boots and binaries apart, and no longer.
func digest(r io.Reader) string {
	h := sha256.New()
	if _, err := io.Copy(h, r); err != nil {
		return ""
	}
	return hex.EncodeToString(h.Sum(nil)[:6])
}

func seccompMode(number string) string {
	return map[string]string{"0": "off", "1": "strict", "2": "filter"}[number]
}

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}
