package host

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPowerShellGetsItsOwnModules(t *testing.T) {
	dir := t.TempDir()
	script := "#!/bin/sh\necho \"modules=${PSModulePath-unset}\"\n"
	if err := os.WriteFile(filepath.Join(dir, "powershell.exe"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	t.Setenv("PSModulePath", "of-pwsh")
	if got := askPowerShell(t.Context(), nil)["modules"]; got != "unset" {
		t.Errorf("PSModulePath is %q", got)
	}
}
