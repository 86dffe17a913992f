package importer

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/osdelta/osdelta/internal/bench"
)

func TestStudy(t *testing.T) {
	before := mustImport(t, fixture(t, "study/wsl-2.6.3.txt"))
	after := mustImport(t, fixture(t, "study/wsl-3.0.2.txt"))
	var got []string
	for i, s := range before.Samples {
		for k, v := range s.Values {
			change := after.Samples[i].Values[k].Number/v.Number - 1
			got = append(got, fmt.Sprintf("%s %s %+.2f%%", before.Benches[i].Spec.Name, v.Metric, 100*change))
		}
	}
	// The study prints -11.25% for the pipe; these figures give -11.255%.
	want := []string{
		"syscall/basic latency -3.83%", "syscall/basic rate +3.98%",
		"sched/pipe latency -11.26%", "sched/pipe rate +12.68%",
		"sched/messaging wall -10.06%",
		"mem/memcpy bandwidth +61.22%",
		"cmd/timed wall -3.91%", "cmd/timed user -3.21%", "cmd/timed sys -15.98%",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if got := before.Header.Instrument; got != "perf bench, time" {
		t.Errorf("instrument %q", got)
	}
	native, err := bench.Select("syscall/basic,sched/pipe,sched/messaging:groups=20:loops=100,mem/memcpy:size=1GiB")
	if err != nil {
		t.Fatal(err)
	}
	for i, spec := range native {
		if got := bench.Identity(before.Benches[i].Spec); got != bench.Identity(spec) {
			t.Errorf("imported as %s, but osdelta's own is %s", got, bench.Identity(spec))
		}
	}
	var steps []string
	for _, s := range before.Samples {
		steps = append(steps, fmt.Sprintf("%.6g", s.Resolution[0].Number))
	}
	if diff := cmp.Diff([]string{"1e-12", "1e-12", "0.001", "65998.2", "0.01"}, steps); diff != "" {
		t.Errorf("resolutions: %s", diff)
	}
}

func TestPastedFormsReadAlike(t *testing.T) {
	eachLine := func(before, after string) func(string) string {
		return func(s string) string { return before + strings.ReplaceAll(s, "\n", after+"\n"+before) }
	}
	forms := map[string]func(string) string{
		"colour":      eachLine("\x1b[1;32m", "\x1b[0m\x1b[K"),
		"title":       eachLine("\x1b]0;me@box: ~\a\x1b[?2004l", ""),
		"indented":    eachLine("    ", "  "),
		"quoted":      eachLine("> ", ""),
		"ci":          eachLine("2026-10-07T12:00:00.1234567Z ", ""),
		"spaced":      eachLine("", "\n"),
		"web":         strings.NewReplacer("\t", "\u00a0\u00a0", "  ", "\u00a0 ").Replace,
		"unfinished":  strings.TrimSpace,
		"long output": func(s string) string { return strings.Repeat("x ", 100_000) + "\n```console\n" + s + "```\n" },
	}
	logs := []string{"study/wsl-2.6.3.txt", "time/gnu-v.txt", "time/gnu.txt", "time/perf-table.txt", "go.txt"}
	for _, name := range logs {
		clean := fixture(t, name)
		want := summary(mustImport(t, clean))
		for form, change := range forms {
			if diff := cmp.Diff(want, summary(mustImport(t, change(clean)))); diff != "" {
				t.Errorf("%s, %s: %s", name, form, diff)
			}
		}
	}
}

func TestLocalesReadAlike(t *testing.T) {
	clean := fixture(t, "study/wsl-2.6.3.txt")
	want := summary(mustImport(t, clean))
	grouped := strings.NewReplacer("10000000", "10_000_000", "1474691", "1_474_691", "48445", "48_445").Replace(clean)
	for _, locale := range []struct{ decimal, thousands string }{
		{".", ","},
		{",", "."},
		{",", "\u202f"},
		{",", "\u00a0"},
		{".", "’"},
		{".", "'"},
	} {
		// The first pair keeps perf's ellipsis as it is.
		text := strings.NewReplacer("...", "...", ".", locale.decimal, "_", locale.thousands).Replace(grouped)
		if diff := cmp.Diff(want, summary(mustImport(t, text))); diff != "" {
			t.Errorf("%q: %s", locale, diff)
		}
	}
}

func TestNoResults(t *testing.T) {
	for _, text := range []string{
		"",
		"hello\n",
		"real estate\nuser 5\nBenchmarking 3 things\n",
		`{"results": 1}`,
		"$ time\n",
	} {
		if _, err := Import([]byte(text)); !errors.Is(err, ErrNoResults) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestRefusedByName(t *testing.T) {
	runCases(t, []importCase{
		refuses("hyperfine csv", "command,mean,stddev,median,user,system,min,max\na,1,0,1,1,0,1,1\n",
			"line 1: hyperfine's CSV"),
		refuses("hyperfine 2 csv", "command,time_wall_clock_unit,time_wall_clock_mean,time_wall_clock_stddev\n",
			"--export-json"),
		refuses("go json", `{"Time":"2026-01-01T00:00:00Z","Action":"start"}`, "go test -json"),
		refuses("fenced record", "```\n"+`{"header":{"osdelta":1}}`, "line 2: an osdelta record must start"),
		refuses("report", "{\n  \"schema\": 1,\n}", "JSON report"),
	})
}

func TestFacts(t *testing.T) {
	const run = "real 1.00\n"
	rec := mustImport(t, "me@box:~$ uname -r\n6.6.87.2-microsoft-standard-WSL2\n"+
		"perf version 6.1.187\n"+
		"WSL version: 2.6.3.0\n"+
		"me@box:~$ time make\n"+run)
	want := map[string]string{
		"kernel.release": "6.6.87.2-microsoft-standard-WSL2",
		"perf.version":   "6.1.187",
		"wsl.version":    "2.6.3.0",
		"timed.command":  "make",
	}
	if diff := cmp.Diff(want, map[string]string(rec.Facts[""])); diff != "" {
		t.Error(diff)
	}
	runCases(t, []importCase{
		reads("two kernels", "Linux box 6.6.1 #1 SMP\n"+run+"Linux box 6.18.1 #1 SMP\n"+run,
			"6.6.1: cmd/timed wall=1", "6.18.1: cmd/timed wall=1"),
	})
}
