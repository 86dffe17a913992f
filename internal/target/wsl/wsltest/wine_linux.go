package wsltest

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/osdelta/osdelta/internal/testrig"
)

// Standin is the package of the stand-in wsl.exe, for testrig.Build.
const Standin = "github.com/osdelta/osdelta/internal/target/wsl/wsltest/standin"

// Wine is a private Windows, with a wsl.exe on its PATH.
type Wine struct {
	// Drive is where C: is on this machine.
	Drive string
	// Profile is where the user's directory is.
	Profile string
	// Shares is where \\wsl$ is.
	Shares  string
	program string
	env     []string
}

// NewWine makes a prefix that shares only C:\windows with the one from
// .ci/rigs-wine.sh, and ends its processes when the test does.
func NewWine(t testing.TB) *Wine {
	t.Helper()
	if runtime.GOARCH != "amd64" {
		t.Skip("Wine runs amd64 programs")
	}
	model := testrig.File(t, "wine")
	server := testrig.Program(t, "wineserver")
	prefix := t.TempDir()
	w := &Wine{
		Drive:   filepath.Join(prefix, "drive_c"),
		program: testrig.Program(t, "wine"),
		env: []string{
			"WINEPREFIX=" + prefix,
			"WINEDEBUG=-all",
			`WINEPATH=C:\bin`,
			"WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=",
			"HOME=" + prefix,
			"TMPDIR=" + prefix,
			"PATH=" + os.Getenv("PATH"),
			"LC_ALL=C.UTF-8",
			"HTTPS_PROXY=http://127.0.0.1:1", // so that no test can reach GitHub
		},
	}
	w.fillPrefix(t, prefix, model)
	w.start(t, server)

	profile, err := w.Command("cmd", "/c", "echo %USERPROFILE%").Output()
	check(t, err)
	w.Profile = w.Path(strings.TrimSpace(string(profile)))
	check(t, os.MkdirAll(filepath.Join(w.Profile, "Temp"), 0o755))
	w.Shares = filepath.Join(prefix, "dosdevices/unc/wsl$")
	check(t, os.MkdirAll(w.Shares, 0o755))
	return w
}

// fillPrefix copies the model's registry, links its C:\windows, and adds the stand-in wsl.exe.
func (w *Wine) fillPrefix(t testing.TB, prefix, model string) {
	t.Helper()
	for _, name := range []string{"system.reg", "user.reg", "userdef.reg"} {
		data, err := os.ReadFile(filepath.Join(model, name))
		check(t, err)
		check(t, os.WriteFile(filepath.Join(prefix, name), data, 0o644))
	}
	check(t, os.WriteFile(filepath.Join(prefix, ".update-timestamp"), []byte("disable\n"), 0o644))
	check(t, os.MkdirAll(filepath.Join(w.Drive, "bin"), 0o755))
	check(t, os.Symlink(filepath.Join(model, "drive_c/windows"), filepath.Join(w.Drive, "windows")))
	testrig.Build(t, Standin, "windows", "amd64", filepath.Join(w.Drive, "bin/wsl.exe"))
}

// start starts Wine's own long-lived processes. Were a test's first command to start
// them, they would hold its pipes open.
func (w *Wine) start(t testing.TB, server string) {
	t.Helper()
	wineserver := func(flag string) error {
		cmd := exec.Command(server, flag)
		cmd.Env = w.env
		return cmd.Run()
	}
	t.Cleanup(func() {
		_ = wineserver("--kill")
		_ = wineserver("--wait")
	})
	check(t, wineserver("--persistent=300"))
	check(t, w.Command("cmd", "/c", "exit").Run())
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Command prepares a Windows program to run in C:\.
func (w *Wine) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(w.program, append([]string{program}, args...)...)
	cmd.Env = slices.Clone(w.env)
	cmd.Dir = w.Drive
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// Path returns where a Windows path is on this machine.
func (w *Wine) Path(windows string) string {
	drive, rest, _ := strings.Cut(strings.ReplaceAll(windows, `\`, "/"), ":")
	if strings.EqualFold(drive, "Z") { // Wine's name for /
		return rest
	}
	return filepath.Join(w.Drive, rest)
}
