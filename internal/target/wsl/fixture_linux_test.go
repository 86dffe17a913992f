package wsl

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/target"
	"github.com/osdelta/osdelta/internal/target/wsl/wsltest"
	"github.com/osdelta/osdelta/internal/target/wsl/wsltest/relay"
	"github.com/osdelta/osdelta/internal/testrig"
	"github.com/osdelta/osdelta/internal/wsl/config"
	"github.com/osdelta/osdelta/internal/wsl/exe"
	"github.com/osdelta/osdelta/internal/wsl/host"
)

// userConfig is a user's .wslconfig, with a byte order mark, a comment and no last line end.
const userConfig = "\xef\xbb\xbf# mine\r\n[wsl2]\r\nmemory = 3GB # plenty\r\nkernelCommandLine=quiet"

// binDir holds the programs that the tests share.
var binDir string

func TestMain(m *testing.M) {
	binDir = must(os.MkdirTemp("", "osdelta-wsl-test"))
	defer os.RemoveAll(binDir)
	m.Run()
}

// program builds a package once, as the file name in binDir.
func program(t testing.TB, pkg, goos, goarch, name string) string {
	t.Helper()
	path := filepath.Join(binDir, name)
	if _, err := os.Stat(path); err != nil {
		testrig.Build(t, pkg, goos, goarch, path)
	}
	return path
}

func osdelta(t testing.TB, goos, goarch, name string) string {
	t.Helper()
	return program(t, "github.com/osdelta/osdelta/cmd/osdelta", goos, goarch, name)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readText(path string) string { return string(must(os.ReadFile(path))) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantIn checks that got, as fmt prints it, holds all of words.
func wantIn(t testing.TB, got any, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(fmt.Sprint(got), word) {
			t.Errorf("want %q in:\n%v", word, got)
		}
	}
}

func wantPermanent(t testing.TB, err error, words ...string) {
	t.Helper()
	if !target.IsPermanent(err) {
		t.Errorf("want a permanent error, got %v", err)
	}
	wantIn(t, err, words...)
}

// wantRestored checks that .wslconfig holds want, and that no file of osdelta's is
// beside it. If want is empty, .wslconfig must not exist.
func wantRestored(t testing.TB, configPath, want string) {
	t.Helper()
	got, err := os.ReadFile(configPath)
	missing := errors.Is(err, fs.ErrNotExist)
	if string(got) != want || (want == "" && !missing) {
		t.Errorf(".wslconfig is %q (%v), want %q", got, err, want)
	}
	if left := filesBeside(configPath); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

// filesBeside returns the journal, backups and so on of a .wslconfig.
func filesBeside(configPath string) []string { return must(filepath.Glob(configPath + "?*")) }

// wantEditKept checks that .wslconfig still says "edited", with the user's original
// as the only file beside it. It returns that file's path.
func wantEditKept(t testing.TB, configPath string) string {
	t.Helper()
	backups := filesBeside(configPath)
	if len(backups) != 1 || readText(backups[0]) != userConfig {
		t.Fatalf("want only the original beside .wslconfig, got %v", backups)
	}
	if got := readText(configPath); got != "edited" {
		t.Fatalf(".wslconfig is %q, want the edit", got)
	}
	return backups[0]
}

// A fixture runs the driver as it would run on Windows, but built for Linux, which is
// quicker than Wine.
type fixture struct {
	t *testing.T
	*wsltest.Server
	machine    *machine
	controller target.Host

	mu        sync.Mutex
	questions []string
	warnings  []record.Warning
}

// newFixture starts a WSL whose .wslconfig holds configText, or does not exist if that is empty.
func newFixture(t *testing.T, configText string, options wsltest.Options) *fixture {
	t.Helper()
	options.Config = filepath.Join(t.TempDir(), ".wslconfig")
	if configText != "" {
		check(t, os.WriteFile(options.Config, []byte(configText), 0o644))
	}
	f := &fixture{t: t, Server: wsltest.NewServer(t, options)}
	t.Setenv(relay.AddressVariable, f.Address)
	f.machine = f.otherProcess()
	agent := osdelta(t, "linux", "", "osdelta")
	f.controller = target.Host{
		StateDir: t.TempDir(),
		Agent:    func(string) (string, error) { return agent, nil },
		Confirm:  f.confirm,
		Warn:     f.warn,
	}
	return f
}

// confirm agrees to every question.
func (f *fixture) confirm(question string) error {
	f.questions = append(f.questions, question)
	return nil
}

func (f *fixture) warn(warning record.Warning) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.warnings = append(f.warnings, warning)
}

// otherProcess returns the same WSL as another osdelta would see it.
func (f *fixture) otherProcess() *machine {
	windows := host.Windows{
		Profile:    `C:\Users\alex`,
		ConfigPath: f.Config,
		Limits:     config.Limits{Memory: 32 << 30, Processors: 16},
	}
	windows.Versions.WSL = cmp.Or(f.Version, "2.6.3.0")
	windows.Limits.WSL = windows.Versions.WSL
	return &machine{
		wslExe:    exe.WSL{Path: program(f.t, wsltest.Standin, "linux", "", "wsl.exe")},
		sharedDir: filepath.Join(f.t.TempDir(), "osdelta"),
		Observer: &host.Observer{
			Windows:      func() host.Windows { return windows },
			ClockWarning: func() record.Warning { return record.Warning{} },
		},
	}
}

func parse(side string) plan.Target { return must(plan.ParseTarget(side)) }

func (f *fixture) open(options plan.Target) target.Target {
	f.t.Helper()
	side, err := f.machine.newSide(options, f.controller)
	check(f.t, err)
	f.t.Cleanup(func() { _ = side.Close() })
	return side
}

// visit returns the agent's facts with Inspect's. setup runs in the side.
func (f *fixture) visit(side target.Target, setup string) (facts.Set, error) {
	f.t.Helper()
	ctx := f.t.Context()
	session, err := side.Start(ctx)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	client := wire.NewClient(session, wire.DefaultSilence)
	defer client.Close()
	must(client.Greet(ctx))
	open := wire.Request{Open: &wire.Open{Token: "test", Setup: setup}}
	if reply := must(client.Call(ctx, open)); reply.Error != "" {
		f.t.Fatal(reply.Error)
	}
	seen := must(client.Call(ctx, wire.Request{State: true})).Facts
	outside, err := session.Inspect(seen)
	maps.Copy(seen, outside)
	return seen, err
}

// called reports whether any call to wsl.exe started with word.
func (f *fixture) called(word string) bool {
	return slices.ContainsFunc(f.Calls(), func(call string) bool { return strings.HasPrefix(call, word) })
}

// file writes a temporary file, and returns its path.
func (f *fixture) file(name, content string) string {
	path := filepath.Join(f.t.TempDir(), name)
	check(f.t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// onPath puts a shell script on the PATH, for the rest of the test.
func (f *fixture) onPath(name, script string) {
	path := f.file(name, "#!/bin/sh\n"+script)
	check(f.t, os.Chmod(path, 0o755))
	f.t.Setenv("PATH", filepath.Dir(path)+":"+os.Getenv("PATH"))
}

func (f *fixture) rootfs() string {
	path := filepath.Join(f.t.TempDir(), "root fs.tar")
	check(f.t, wsltest.RootFS(path))
	return path
}

// recover does what the next osdelta command would, and returns what it would say.
func (f *fixture) recover() (notes []string) {
	r := recovery{
		configPath: f.Config,
		stateDir:   f.controller.StateDir,
		findExe:    func() (exe.WSL, error) { return f.machine.wslExe, nil },
		say:        func(note string) { notes = append(notes, note) },
	}
	r.run(f.t.Context())
	return notes
}
