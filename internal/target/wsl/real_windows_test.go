package wsl

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/target"
	"github.com/osdelta/osdelta/internal/target/targettest"
	"github.com/osdelta/osdelta/internal/wsl/host"
)

// These tests drive this machine's own WSL, in scratch distros, and shut it down. .ci/wsl.ps1 runs them.

// A realWSL is a directory with osdelta.exe, its agent, rootfs.tar.gz, and perhaps an installer.
type realWSL struct {
	*testing.T
	dir string
}

// useRealWSL also checks, at the end of the test, that .wslconfig is as it was.
func useRealWSL(t *testing.T) realWSL {
	dir := os.Getenv("OSDELTA_REAL_WSL")
	if dir == "" {
		t.Skip(`needs a WSL that may be shut down (.ci\wsl.ps1 runs it)`)
	}
	before, _ := os.ReadFile(host.ConfigPath())
	t.Cleanup(func() {
		after, _ := os.ReadFile(host.ConfigPath())
		left, _ := filepath.Glob(host.ConfigPath() + ".osdelta-*")
		if !bytes.Equal(before, after) || len(left) > 0 {
			t.Errorf(".wslconfig was %q and is %q; beside it: %v", before, after, left)
		}
	})
	return realWSL{t, dir}
}

// side returns a scratch distro with further options.
func (w realWSL) side(options ...string) string {
	return strings.Join(append([]string{"wsl:rootfs=" + filepath.Join(w.dir, "rootfs.tar.gz")}, options...), ",")
}

func (w realWSL) try(args ...string) (stdout, stderr string, status int) {
	var out, said bytes.Buffer
	cmd := exec.Command(filepath.Join(w.dir, "osdelta.exe"), args...)
	cmd.Stdout, cmd.Stderr = &out, &said
	err := cmd.Run()
	w.Logf("osdelta %q: %v\n%s", args, err, &said)
	return out.String(), said.String(), cmd.ProcessState.ExitCode()
}

// measure runs a command that must succeed, and returns its report.
func (w realWSL) measure(args ...string) (r report.Report) {
	w.Helper()
	out, _, status := w.try(append(args, "--yes", "--format", "json")...)
	if err := json.Unmarshal([]byte(out), &r); err != nil || status != 0 {
		w.Fatalf("status %d, %v:\n%s", status, err, out)
	}
	for _, row := range r.Rows {
		for _, cell := range row.Sides {
			if cell.Value == nil && row.Primary {
				w.Errorf("%s has no value on %s: %s%s", row.Label, cell.Name, cell.Skipped, cell.Error)
			}
		}
	}
	return r
}

// record returns a path that is free.
func (w realWSL) record() string {
	path := filepath.Join(w.dir, "record.jsonl")
	_ = os.Remove(path)
	return path
}

const quickBench = "--bench=syscall/basic:loops=1000"

func TestRealConformance(t *testing.T) {
	for name, vcpus := range map[string]int{"plain": 0, "swapped": 1} {
		t.Run(name, func(t *testing.T) {
			w := useRealWSL(t)
			options := plan.Target{Kind: plan.WSL, RootFS: filepath.Join(w.dir, "rootfs.tar.gz"), VCPUs: vcpus}
			agent := filepath.Join(w.dir, "osdelta-linux-"+runtime.GOARCH)
			side, err := New(options, target.Host{
				StateDir: w.dir,
				Agent:    func(string) (string, error) { return agent, nil },
				Confirm:  func(string) error { return nil },
				Warn:     func(warning record.Warning) { t.Log(warning) },
			})
			if err != nil {
				t.Fatal(err)
			}
			targettest.Run(t, targettest.Side{Target: side, Boots: options.Boots()})
		})
	}
}

func TestRealDoctor(t *testing.T) {
	out, _, status := useRealWSL(t).try("doctor")
	if status != 0 && status != 4 || !strings.Contains(out, "WSL is ") {
		t.Errorf("status %d:\n%s", status, out)
	}
}

func TestRealSwap(t *testing.T) {
	w := useRealWSL(t)
	r := w.measure("compare", "one="+w.side("vcpus=1"), "two="+w.side("vcpus=2", "append=osdelta_test=1"),
		quickBench, "--rounds=3", "-o", w.record())
	one, two := r.Sides[0].Facts, r.Sides[1].Facts
	if one[facts.CPUOnline] != "1" || two[facts.CPUOnline] != "2" || one[facts.WSLVersion] == "" ||
		!strings.Contains(two[facts.KernelCmdline], "osdelta_test=1") {
		t.Errorf("got %v and %v", one, two)
	}
}

func TestRealBoundary(t *testing.T) {
	for _, c := range []struct{ name, mode, benches string }{
		{"nat", "nat", "win/launch,win/launch:vm=stopped,win/tcp,win/files"},
		{"mirrored", "mirrored", "win/tcp"},
		{"address", "nat", "win/tcp:via=address"},
		{"memory", "nat", "win/memory-return"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := useRealWSL(t)
			side := w.side("wslconfig=wsl2.networkingMode=" + c.mode)
			if c.mode == "mirrored" {
				if _, said, _ := w.try("env", side, "--yes"); strings.Contains(said, "asks for mirrored") {
					t.Skip("this Windows has no mirrored networking")
				}
			}
			for _, row := range w.measure("run", side, "--bench", c.benches, "--boots=3", "-o", w.record()).Rows {
				if value := row.Sides[0].Value; value != nil {
					t.Logf("%s %s: %.3g %s", row.Label, row.Metric, *value, row.Unit)
				}
			}
		})
	}
}

func TestRealInstaller(t *testing.T) {
	w := useRealWSL(t)
	installers, _ := filepath.Glob(filepath.Join(w.dir, "*.msi"))
	if len(installers) == 0 {
		t.Skip("needs a release's installer in " + w.dir)
	}
	r := w.measure("run", w.side("kernel="+installers[0]), quickBench, "--boots=3", "-o", w.record())
	if r.Warns(record.WarnWSLNoModules) || r.Warns(record.WarnWSLKernelUnchecked) {
		t.Errorf("warnings: %v", r.Warnings)
	}
}

func TestRealUpgrade(t *testing.T) {
	w := useRealWSL(t)
	path := w.record()
	r := w.measure("upgrade", w.side(), quickBench, "--boots=3", "--stop-before-update", "-o", path)
	if len(r.Sides) != 1 || r.Sides[0].Name != "before" {
		t.Fatalf("got %+v", r.Sides)
	}
	t.Run("update", func(t *testing.T) {
		if os.Getenv("OSDELTA_REAL_WSL_UPDATE") == "" {
			t.Skip(`it would update this machine's WSL (.ci\wsl.ps1 -Update allows that)`)
		}
		u := realWSL{t, w.dir}.measure("resume", path).Upgrade
		if u == nil || len(u.Rows) != 1 || u.Rows[0].Rest == nil {
			t.Errorf("got %+v", u)
		}
	})
}
