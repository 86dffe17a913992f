package wsl

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/facts/kernelimage"
	"github.com/osdelta/osdelta/internal/target/targettest"
	"github.com/osdelta/osdelta/internal/target/wsl/wsltest"
	"github.com/osdelta/osdelta/internal/target/wsl/wsltest/relay"
	"github.com/osdelta/osdelta/internal/testrig"
	"github.com/osdelta/osdelta/internal/wsl/host"
)

// A windows runs the real osdelta.exe against a WSL of its own.
type windows struct {
	t    *testing.T
	wine *wsltest.Wine
	*wsltest.Server
	// program is the path of osdelta.exe.
	program string
}

func newWindows(t *testing.T, wine *wsltest.Wine, configText string, options wsltest.Options) *windows {
	t.Helper()
	options.Config = filepath.Join(wine.Profile, ".wslconfig")
	options.Path = wine.Path
	for _, left := range must(filepath.Glob(options.Config + "*")) {
		check(t, os.Remove(left))
	}
	if configText != "" {
		check(t, os.WriteFile(options.Config, []byte(configText), 0o644))
	}
	agentBesideExe(t)
	return &windows{
		t:       t,
		wine:    wine,
		Server:  wsltest.NewServer(t, options),
		program: osdelta(t, "windows", "amd64", "osdelta.exe"),
	}
}

// agentBesideExe builds the agent where a release has it, and returns its path.
func agentBesideExe(t *testing.T) string { return osdelta(t, "linux", "amd64", "osdelta-linux-amd64") }

// A command is one run of osdelta.exe.
type command struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func (w *windows) command(args ...string) *command {
	c := &command{Cmd: w.wine.Command(w.program, args...)}
	c.Env = append(c.Env, relay.AddressVariable+"="+w.Address)
	c.Stdout = &c.stdout
	c.Stderr = &c.stderr
	return c
}

// run runs osdelta.exe, which must exit with status.
func (w *windows) run(status int, args ...string) (stdout, stderr string) {
	w.t.Helper()
	c := w.command(args...)
	err := c.Run()
	if c.ProcessState.ExitCode() != status {
		w.t.Fatalf("osdelta %q: %v, want status %d\n%s%s", args, err, status, &c.stdout, &c.stderr)
	}
	return c.stdout.String(), c.stderr.String()
}

// put copies a file of this machine to a Windows path.
func (w *windows) put(windowsPath, from string) {
	to := w.wine.Path(windowsPath)
	check(w.t, os.MkdirAll(filepath.Dir(to), 0o755))
	check(w.t, os.WriteFile(to, must(os.ReadFile(from)), 0o644))
}

func TestUnderWine(t *testing.T) {
	wine := wsltest.NewWine(t)
	tests := map[string]func(*testing.T, *wsltest.Wine){
		"upgrade":           testUpgrade,
		"no consent":        testNoConsent,
		"killed":            testKilled,
		"killed and edited": testKilledAndEdited,
		"Ctrl-C":            testCtrlC,
		"faults":            testFaults,
		"doctor":            testDoctor,
		"journal":           testJournal,
		"console":           testConsole,
		"host":              testHost,
		"installer":         testInstaller,
		"study":             testStudy,
		"killed study":      testKilledStudy,
		"real tests":        testRealTests,
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { test(t, wine) })
	}
}

// testUpgrade keeps one real kernel, "updates" to another, and runs the
// comparison that osdelta printed, each boot a QEMU guest.
func testUpgrade(t *testing.T, wine *wsltest.Wine) {
	testrig.Program(t, "qemu-system-x86_64")
	const configText = "[wsl2]\r\nmemory=512MB\r\nprocessors=1\r\n"
	older := testrig.File(t, "vmlinuz-6.1")
	newer := testrig.File(t, "vmlinuz-6.12")
	w := newWindows(t, wine, configText, wsltest.Options{})
	w.Shutdown()
	w.put(`C:\Program Files\WSL\tools\kernel`, older)
	w.put(`C:\Program Files\WSL\tools\modules.vhd`, w.Config)
	quick := []string{"--bench", "syscall/basic:loops=1000", "--rounds", "3", "--yes"}
	_, said := w.run(0, append([]string{"run", "wsl:Ubuntu", "--keep-kernel"}, quick...)...)
	_, printed, _ := strings.Cut(said, "osdelta.exe ")
	printed, _, _ = strings.Cut(printed, "\n")
	wantIn(t, printed, `compare "old=wsl:Ubuntu,kernel=C:\`, `modules.vhd" new=wsl:Ubuntu`)

	w = newWindows(t, wine, configText, wsltest.Options{Version: "3.0.2.0", Kernel: newer, Agent: agentBesideExe(t)})
	w.put(`C:\Program Files\WSL\tools\kernel`, newer)
	printedArgs := strings.Fields(strings.ReplaceAll(printed, `"`, ""))
	text, _ := w.run(0, slices.Concat(printedArgs, quick, []string{"-o", "both.jsonl"})...)
	releases := []string{
		kernelimage.Release(must(os.ReadFile(older))),
		kernelimage.Release(must(os.ReadFile(newer))),
	}
	wantIn(t, text, releases...)
	t.Log(text)

	var report struct {
		Interleaved bool
		Sides       []struct{ Facts facts.Set }
		Rows        []struct{ Sides []struct{ N int } }
	}
	data, _ := w.run(0, "report", "both.jsonl", "--format", "json")
	check(t, json.Unmarshal([]byte(data), &report))
	for i, side := range report.Sides {
		targettest.WantFacts(t, side.Facts, facts.Set{
			facts.KernelRelease: releases[i],
			facts.CPUOnline:     "1",
			facts.WSLVersion:    "3.0.2.0",
			host.FactWindows:    "26200.9550",
		})
		if side.Facts[host.FactMemory] == "" {
			t.Errorf("side %d lacks the host's memory: %v", i, side.Facts)
		}
	}
	const keptKernel = `%USERPROFILE%\AppData\Local\osdelta\kernels\6.6.87.2-1\kernel`
	wantIn(t, report.Sides[0].Facts["wslconfig.wsl2.kernel"], keptKernel)
	if !report.Interleaved || report.Rows[0].Sides[0].N != 3 || len(w.Boots()) < 6 || w.Running() {
		t.Errorf("%d boots, running %v:\n%s", len(w.Boots()), w.Running(), data)
	}
	wantRestored(t, w.Config, configText)
}

func testNoConsent(t *testing.T, wine *wsltest.Wine) {
	w := newWindows(t, wine, userConfig, wsltest.Options{UTF16: true})
	_, said := w.run(1, "compare", "wsl:vcpus=1", "wsl:")
	wantIn(t, said, "Running now: Ubuntu.", "--yes")
	if slices.Contains(w.Calls(), "--shutdown") {
		t.Errorf("calls: %q", w.Calls())
	}
	wantRestored(t, w.Config, userConfig)
}

// A trap says when to send a signal to osdelta.exe: in its first call to wsl.exe that matches.
type trap struct {
	signal  syscall.Signal
	matches func(*wsltest.Call) bool
}

func isLaunch(call *wsltest.Call) bool { return call.Args[0] == launchFlag }

// nthChange matches the nth call that changes something, counting from 1.
func nthChange(n int32) func(*wsltest.Call) bool {
	var changes atomic.Int32
	return func(call *wsltest.Call) bool {
		onlyReads := call.Args[0] == "--list" || call.Args[0] == "--version"
		return !onlyReads && changes.Add(1) == n
	}
}

// run runs osdelta.exe into the trap. The call that sprang it then goes ahead.
// The command is nil if no call matched.
func (tr trap) run(t *testing.T, wine *wsltest.Wine, configText string, args ...string) (*windows, *command) {
	t.Helper()
	var c *command
	var sent atomic.Bool
	started := make(chan struct{})
	ended := make(chan struct{})
	sendSignal := func(call *wsltest.Call) bool {
		<-started
		if !sent.Load() && tr.matches(call) {
			sent.Store(true)
			_ = c.Process.Signal(tr.signal)
			select {
			case <-ended:
			case <-call.Gone.Done():
			}
		}
		return false
	}
	w := newWindows(t, wine, configText, wsltest.Options{Fault: sendSignal})
	c = w.command(args...)
	if tr.signal == syscall.SIGKILL {
		c.Stdout, c.Stderr = nil, nil // the orphaned wsl.exe would hold the pipes open
	}
	check(t, c.Start())
	close(started)
	_ = c.Wait()
	close(ended)
	if !sent.Load() {
		return w, nil
	}
	return w, c
}

// testKilled kills osdelta.exe in each call that it makes to wsl.exe to change
// something. testJournal covers the steps between the calls.
func testKilled(t *testing.T, wine *wsltest.Wine) {
	check(t, wsltest.RootFS(wine.Path(`C:\root.tar`)))
	for _, configText := range []string{userConfig, ""} {
		var steps []string
		for step := int32(1); ; step++ {
			kill := trap{signal: syscall.SIGKILL, matches: nthChange(step)}
			w, c := kill.run(t, wine, configText, "env", "wsl:rootfs=root.tar,vcpus=1", "--yes")
			if c == nil {
				wantRestored(t, w.Config, configText)
				break
			}
			calls := w.Calls()
			last := strings.Fields(calls[len(calls)-1])[0]
			w.AwaitCalls()
			left, _ := os.ReadFile(w.Config)
			_, said := w.run(0, "version")
			if string(left) != configText {
				wantIn(t, said, "back as it was")
				last += " (swapped)"
			}
			steps = append(steps, last)
			wantRestored(t, w.Config, configText)
			if len(w.Distros()) != 3 {
				t.Errorf("killed in %s: left %v", last, w.Distros())
			}
		}
		want := []string{"--import", "--shutdown (swapped)", launchFlag + " (swapped)", "--shutdown", "--unregister"}
		if diff := cmp.Diff(want, steps); diff != "" {
			t.Errorf("killed in (-want +got):\n%s", diff)
		}
	}
}

func testKilledAndEdited(t *testing.T, wine *wsltest.Wine) {
	kill := trap{signal: syscall.SIGKILL, matches: isLaunch}
	w, _ := kill.run(t, wine, userConfig, "env", "wsl:vcpus=1", "--yes")
	w.AwaitCalls()
	check(t, os.WriteFile(w.Config, []byte("edited"), 0o644))
	_, said := w.run(0, "version")
	backup := wantEditKept(t, w.Config)
	wantIn(t, said, filepath.Base(backup), "may still be running")
	if _, said := w.run(0, "version"); said != "" {
		t.Errorf("said again: %s", said)
	}
}

func testCtrlC(t *testing.T, wine *wsltest.Wine) {
	interrupt := trap{signal: syscall.SIGINT, matches: isLaunch}
	w, c := interrupt.run(t, wine, userConfig, "compare", "wsl:vcpus=1", "wsl:memory=1GB", "--yes")
	if c.ProcessState.ExitCode() != 130 || w.Running() {
		t.Errorf("%v; running: %v\n%s", c.ProcessState, w.Running(), &c.stderr)
	}
	wantRestored(t, w.Config, userConfig)
}

func testFaults(t *testing.T, wine *wsltest.Wine) {
	firstBootFails := faultOnce(launchFlag, failWith("Wsl/Service/0x800705b4"))
	w := newWindows(t, wine, userConfig, wsltest.Options{UTF16: true, Fault: firstBootFails})
	w.run(0, "run", "wsl:", "--boots", "3", "--bench", "syscall/basic:loops=1000", "--yes")
	if len(w.Boots()) < 3 {
		t.Errorf("%d boots", len(w.Boots()))
	}
	_, said := w.run(1, "env", `wsl:wslconfig=wsl2.kernel=C:\nowhere`, "--yes")
	wantIn(t, said, `Not found: C:\nowhere`, "エラー コード", "WSL_E_CUSTOM_KERNEL_NOT_FOUND")
	wantRestored(t, w.Config, userConfig)

	w = newWindows(t, wine, "", wsltest.Options{Forbidden: []string{"wsl2.kernelCommandLine"}})
	_, said = w.run(1, "env", "wsl:append=pti=on", "--yes")
	wantIn(t, said, "did not apply", "overridden by a policy")
	wantRestored(t, w.Config, "")
}

func testConsole(t *testing.T, wine *wsltest.Wine) {
	w := newWindows(t, wine, "", wsltest.Options{})
	inConsole := func(args ...string) {
		cmd := wine.Command("wsl.exe", append([]string{relay.InConsoleArg}, args...)...)
		cmd.Env = append(cmd.Env, relay.AddressVariable+"="+w.Address)
		mustSucceed(t, cmd)
	}
	if inConsole("Z:"+w.program, "env", "wsl:"); w.MadeConsoleRaw() {
		t.Error("wsl.exe shares osdelta's console")
	}
	if inConsole("cmd", "/c", "wsl.exe --distribution Ubuntu --exec /bin/true"); !w.MadeConsoleRaw() {
		t.Error("the stand-in does not notice a shared console")
	}
}

func testDoctor(t *testing.T, wine *wsltest.Wine) {
	w := newWindows(t, wine, "[wsl2]\nkernel=C:/gone\nmemory=1GB\n", wsltest.Options{UTF16: true})
	text, _ := w.run(4, "doctor")
	wantIn(t, text,
		"WSL is 2.6.3.0, older",
		"fail  Line 2: There is no file C:/gone",
		"Memory is pinned at 1 GiB",
		"CPUs are busy",
	)
	if !slices.Equal(w.Calls(), []string{"--version"}) {
		t.Errorf("calls: %q", w.Calls())
	}
	t.Log(text)
}

// testJournal runs the journal's own tests, with a death at every step, on
// Windows' locks and renames.
func testJournal(t *testing.T, wine *wsltest.Wine) {
	mustSucceed(t, wine.Command(windowsTests(t, "wsl/journal")))
}

func testHost(t *testing.T, wine *wsltest.Wine) {
	mustSucceed(t, wine.Command(windowsTests(t, "wsl/host")))
}

// windowsTests builds the tests of a package under internal/ for Windows.
func windowsTests(t *testing.T, pkg string) (path string) {
	path = filepath.Join(binDir, filepath.Base(pkg)+".test.exe")
	build := exec.Command("go", "test", "-c", "-o", path, "github.com/osdelta/osdelta/internal/"+pkg)
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=windows", "GOARCH=amd64")
	mustSucceed(t, build)
	return path
}

func mustSucceed(t *testing.T, cmd *exec.Cmd) (output string) {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}
