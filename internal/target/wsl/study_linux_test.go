package wsl

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/target/wsl/wsltest"
	"github.com/osdelta/osdelta/internal/target/wsl/wsltest/relay"
	"github.com/osdelta/osdelta/internal/testrig"
)

var thorough = flag.Bool("thorough", false, "boot real kernels in every study, and run more of the tests for real WSL")

const smallMachine = "[wsl2]\r\nmemory=512MB\r\nprocessors=1\r\n"

// beforeUpdate returns a WSL 2.6.3 with Debian's 6.1, for which 3.0.2 with 6.12 is out.
func beforeUpdate(t *testing.T, wine *wsltest.Wine, options wsltest.Options) *windows {
	github := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"name": "3.0.2"}`)
	}))
	t.Cleanup(github.Close)
	mustSucceed(t, wine.Command("reg", "add", `HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\Lxss`,
		"/v", "GitHubUrlOverride", "/d", github.URL, "/f"))

	options.Tools = wine.Path(`C:\Program Files\WSL\tools`)
	options.Newest = wsltest.Release{Version: "3.0.2.0", Kernel: testrig.File(t, "vmlinuz-6.12")}
	w := newWindows(t, wine, smallMachine, options)
	check(t, w.Install(wsltest.Release{Version: "2.6.3.0", Kernel: testrig.File(t, "vmlinuz-6.1")}))
	return w
}

func studyArgs(more ...string) []string {
	args := []string{"upgrade", "--bench", "syscall/basic:loops=1000", "--boots", "3", "-o", "study.jsonl", "--force"}
	return append(args, more...)
}

// wantSplit checks the report on study.jsonl, and that all is put back.
func (w *windows) wantSplit() {
	w.t.Helper()
	var r report.Report
	data, _ := w.run(0, "report", "study.jsonl", "--format", "json")
	check(w.t, json.Unmarshal([]byte(data), &r))
	for i, want := range []string{"2.6.3.0 6.1.", "3.0.2.0 6.12."} {
		wantIn(w.t, r.Sides[i].Facts[facts.WSLVersion]+" "+r.Sides[i].Facts[facts.KernelRelease], want)
	}
	if r.Upgrade == nil || len(r.Upgrade.Rows) != 1 || r.Rows[0].Sides[0].N != 3 || r.Rows[0].Sides[1].N != 3 {
		w.t.Fatalf("got:\n%s", data)
	}
	row := r.Upgrade.Rows[0]
	for _, part := range []*report.UpgradePart{&row.Whole, row.Kernel, row.Rest} {
		if part == nil || part.Low >= part.Change || part.High <= part.Change || part.Verdict == "" {
			w.t.Errorf("a part lacks its interval or verdict:\n%s", data)
		}
	}
	updates := slices.DeleteFunc(w.Calls(), func(call string) bool { return call != "--update" })
	if len(updates) != 1 || w.Running() {
		w.t.Errorf("%d updates; running: %v", len(updates), w.Running())
	}
	wantRestored(w.t, w.Config, smallMachine)
}

// testStudy is uninterrupted. Its boots are simulated, unless the tests are run with -thorough.
func testStudy(t *testing.T, wine *wsltest.Wine) {
	var options wsltest.Options
	if *thorough {
		options.Agent = agentBesideExe(t)
	}
	w := beforeUpdate(t, wine, options)
	_, said := w.run(1, studyArgs()...)
	if wantIn(t, said, "3.0.2 is out", "roughly 3 min", "WSL upgrade checklist", "--yes"); len(w.Boots()) > 0 {
		t.Errorf("booted without consent")
	}
	text, said := w.run(0, studyArgs("--yes")...)
	t.Log(said, text)
	wantIn(t, text, "kernel's part", "On Windows, which the update cannot reach")
	w.wantSplit()

	boots := len(w.Boots())
	_, said = w.run(0, studyArgs("--yes")...)
	if wantIn(t, said, "there is no update"); len(w.Boots()) != boots {
		t.Error("measured with no update to come")
	}
}

// testKilledStudy boots real kernels, and kills osdelta.exe in each stage and in the update.
func testKilledStudy(t *testing.T, wine *wsltest.Wine) {
	testrig.Program(t, "qemu-system-x86_64")
	var victim atomic.Pointer[os.Process]
	var launches atomic.Int32
	killed := make(chan string, 10)
	kill := func(call *wsltest.Call) bool {
		// A killed launch is made again, so these fall in before, in after, and among the kernels.
		if isLaunch(call) && slices.Contains([]int32{2, 6, 11}, launches.Add(1)) || call.Args[0] == "--update" {
			_ = victim.Load().Kill()
			killed <- call.Args[0]
		}
		return false
	}
	w := beforeUpdate(t, wine, wsltest.Options{Agent: agentBesideExe(t), Fault: kill})
	args := studyArgs("--yes")
	for _, want := range []string{"before", "update", "after", "kernels"} {
		c := w.command(args...)
		c.Stdout, c.Stderr = nil, nil // the orphaned wsl.exe would hold the pipes open
		check(t, c.Start())
		victim.Store(c.Process)
		if err := c.Wait(); len(killed) != 1 {
			t.Fatalf("not killed in %s: %v", want, err)
		}
		_, stage, _ := strings.Cut(lastHeader(wine.Path(`C:\study.jsonl`)), `"stage":"`)
		if <-killed == "--update" {
			stage = "update"
		}
		wantIn(t, stage, want)
		w.AwaitCalls()
		w.Shutdown() // as a restart of Windows would
		args = []string{"resume", "study.jsonl", "--yes"}
	}
	text, _ := w.run(0, args...)
	t.Log(text)
	w.wantSplit()
}

func lastHeader(path string) string {
	text := readText(path)
	header, _, _ := strings.Cut(text[strings.LastIndex(text, `{"header"`):], "\n")
	return header
}

// testRealTests runs tests that are meant for a real WSL against the stand-in, which has no eth0 and no vmmem.
func testRealTests(t *testing.T, wine *wsltest.Wine) {
	w := beforeUpdate(t, wine, wsltest.Options{Shares: wine.Shares})
	check(t, wsltest.RootFS(binDir+"/rootfs.tar.gz"))
	const chosen = "TestRealConformance/swapped|TestRealBoundary/nat"
	tests := wine.Command(windowsTests(t, "target/wsl"), "-test.v", "-test.run="+chosen)
	tests.Env = append(tests.Env, relay.AddressVariable+"="+w.Address, `OSDELTA_REAL_WSL=Z:`+binDir)
	if *thorough {
		buildInstaller(t, binDir+"/wsl.msi", "x64", map[string]string{
			"kernel": readText(testrig.File(t, "vmlinuz-6.1")), "modules.vhd": "flat",
		})
		tests.Args = append(tests.Args, "-test.run=TestReal", "-test.skip=TestRealBoundary/(address|memory)")
		tests.Env = append(tests.Env, "OSDELTA_REAL_WSL_UPDATE=1")
	}
	out := mustSucceed(t, tests)
	t.Log(out)
	wantIn(t, out, "PASS: TestRealConformance/swapped", "PASS: TestRealBoundary/nat")
}
