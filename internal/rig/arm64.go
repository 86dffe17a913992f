package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// OnArm64 builds the current package's tests for arm64, and runs those that
// match a -run pattern under QEMU's user-mode emulation. They cannot start an
// agent, since that would execute an arm64 program without the emulator.
func OnArm64(t *testing.T, pattern string) {
	t.Helper()
	if runtime.GOARCH == "arm64" {
		t.Skip("this is arm64 already")
	}
	qemu, binary := Program(t, "qemu-aarch64-static"), filepath.Join(t.TempDir(), "arm64.test")
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-ldflags=-s -w", "-o", binary)
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOARCH=arm64")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building for arm64: %v\n%s", err, out)
	}
	out, err := exec.CommandContext(t.Context(), qemu, binary, "-test.v", "-test.timeout=5m", "-test.run", pattern).CombinedOutput()
	t.Logf("%s", out)
	if err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Errorf("the arm64 tests did not pass (%v)", err)
	}
}
