package importer

import (
	"slices"
	"testing"
)

// postedCases are logs in the forms that people post. cmd/osdelta's logs.txtar has those that come in pairs.
func postedCases(t testing.TB) []importCase {
	const messaging, cpu = "sched/messaging:groups=12:loops=100 wall=", " user=0.21 sys=0.34"
	each := func(before, after string, values ...string) (lines []string) {
		for _, value := range values {
			lines = append(lines, before+value+after)
		}
		return lines
	}
	cases := []importCase{
		reads("01-two-sides-perf", "", slices.Concat(
			each("Stock kernel: "+messaging, "", "0.512", "0.508", "0.517"),
			each("With my patch: "+messaging, "", "1.934", "1.951", "1.922"))...),
		reads("02-two-sides-zsh", "", "From the console: cmd/timed wall=4.118 user=0.08 sys=0.71",
			"Over ssh: cmd/timed wall=0.095 user=0.02 sys=0.04"),
		reads("04-cd-bare-prompt", "", "in the first directory: cmd/timed wall=0.042"+cpu,
			"in /mnt/c/work/app: cmd/timed wall=3.91"+cpu),
		reads("06-cd-two-line-prompt", "", "in ~/app: cmd/timed wall=0.042"+cpu,
			"in /mnt/c/work/app: cmd/timed wall=3.91"+cpu),
		reads("07-redirect-is-the-work", "", "to ~: cmd/timed wall=0.41"+cpu, "to /mnt/c/tmp: cmd/timed wall=7.38"+cpu),
		reads("09-zsh-pipeline", "", each("cmd/timed wall=", " user=4.91 sys=0.27", "4.12", "4.15", "4.09")...),
		reads("10-zsh-tee", "", each("cmd/timed wall=", " user=40.1 sys=6.22", "12.18", "12.24", "12.11")...),
		reads("12-zsh-trailing-text", "", "on /mnt/c: cmd/timed wall=19.7 user=3.1 sys=0.9",
			"unlabelled: cmd/timed wall=3.46 user=3 sys=0.4"),
		reads("13-zsh-backtick", "", "cmd/git status wall=4.87 user=0.05 sys=0.8",
			"cmd/timed wall=0.29 user=0.04 sys=0.11"),
		reads("15-quoted-perf-stat", "", "cmd/timed wall=4.31022012 user=6.102 sys=2.31"),
		reads("16-loops-in-stat-header", "", "sched/messaging:loops=5000 wall=6.42", "cmd/timed wall=6.47110022"),
		reads("19-go-config-per-suite", "", "go/Parse latency=4.1e-07", "go/Emit latency=9.5e-07",
			"go/Parse latency=4.12e-07", "go/Emit latency=9.48e-07"),
		reads("22-go-prints-to-stdout", "", "go/Put latency=2.51e-05", "go/Get latency=1.45e-06"),
		reads("23-hyperfine-text-before", "", "cmd/timed wall=9.41 user=6.82 sys=3.11", "! mean-only"),
		reads("24-dd", "", "dd:records=500 bandwidth=55000052.5"),
		reads("25-hackbench", "", "hackbench:fds=40:groups=4:loops=1000:mode=process:size=100 time=1.742"),
		reads("26-csh-time", "", "cmd/timed wall=9.41 user=21.33 sys=4.118"),
		reads("27-table-markdown", "", "off: table/Latency latency=2.14e-05", "off: table/Throughput rate=46728",
			"on: table/Latency latency=2.61e-05", "on: table/Throughput rate=38314"),
		reads("28-table-time-columns", "", "VM: cmd/timed wall=250.2 user=220.1 sys=31.7",
			"WSL2: cmd/timed wall=415.9 user=302.3 sys=68.4"),
		refuses("29-perf-side-by-side", "", "two columns of results"),
		reads("30-perf-stat-one-line", "", "old: cmd/timed wall=22.41", "new: cmd/timed wall=7.152", "! mean-only"),
		reads("31-perf-stat-all-cpus", "", each("cmd/timed wall=", "", "61.21", "61.48", "61.36")...),
		refuses("33-perf-old-memcpy", "", "an old perf"),
		reads("34-perf-annotated", "", "sched/pipe latency=7.2504e-06 rate=137923", "! unknown-perf-version"),
	}
	for i, c := range cases {
		cases[i].text = fixture(t, "logs/"+c.name+".txt")
	}
	return cases
}

func TestPostedLogs(t *testing.T) { runCases(t, postedCases(t)) }

func sideCases() []importCase {
	const one, two = "real 1.00\n", "real 1.02\n"
	pooled := []string{"cmd/timed wall=1", "cmd/timed wall=1.02"}
	apart := func(first, second string) []string {
		return []string{first + ": " + pooled[0], second + ": " + pooled[1]}
	}
	return []importCase{
		reads("headings", "Before:\n"+one+"After:\n"+two, apart("Before", "After")...),
		reads("numbered runs", "Run 1:\n"+one+"Run 2:\n"+two, pooled...),
		reads("hosts", "me@a:~$ time make\n"+one+"me@b:~$ time make\n"+two, apart("host 1", "host 2")...),
		reads("a command between", "$ time make\n"+one+"$ sudo swapoff -a\n$ time make\n"+two,
			apart("at first", "after sudo swapoff -a")...),
		reads("a command before each", "$ make clean\n$ time make\n"+one+"$ make clean\n$ time make\n"+two, pooled...),
		reads("redirection", "$ time make\n"+one+"$ time make >log\n"+two, apart("not redirected", "to a file")...),
		reads("counted headings", "Before, run 1:\n"+one+"After (run 1 of 3):\n"+two, apart("Before", "After")...),
		reads("headings for each benchmark",
			"Old:\nBenchmarkA 1 1 ns/op\nNew:\nBenchmarkA 1 2 ns/op\n"+
				"Old:\nBenchmarkB 1 3 ns/op\nNew:\nBenchmarkB 1 4 ns/op\n",
			"Old: go/A latency=1e-09", "New: go/A latency=2e-09", "Old: go/B latency=3e-09", "New: go/B latency=4e-09"),
		reads("labels below", one+"Before\n"+two+"After\n", apart("Before", "After")...),
		reads("folded", "<summary>ext4</summary>\n"+one+"<summary>xfs</summary>\n"+two, apart("ext4", "xfs")...),
		reads("a program's own heading", one+"Summary:\n"+two+"Summary:\n", pooled...),
		reads("ssh", "$ ssh a 'time make'\n"+one+"$ ssh b 'time make'\n"+two, apart("host 1", "host 2")...),
		reads("a command between repeats",
			"Old:\n$ time make\n"+one+"$ make clean\n$ time make\n"+one+
				"New:\n$ time make\n"+two+"$ make clean\n$ time make\n"+two,
			"Old: "+pooled[0], "Old: "+pooled[0], "New: "+pooled[1], "New: "+pooled[1]),
		reads("groups", "real 1.001\nreal 1.002\nreal 1.501\nreal 1.502\n", "cmd/timed wall=1.001",
			"cmd/timed wall=1.002", "cmd/timed wall=1.501", "cmd/timed wall=1.502", "! mixed-commands"),
	}
}

func TestSides(t *testing.T) { runCases(t, sideCases()) }

func tableCases() []importCase {
	build := []string{"old: table/build wall=12.5", "new: table/build wall=10.25"}
	return []importCase{
		reads("markdown", "| | old | new | change |\n|-|-|-|-|\n| build (s) | 12.5 | **10.25** | -18% |\n", build...),
		reads("tabs", "test\told\tnew\nbuild\t12.5 s\t10250 ms\n", build...),
		reads("csv", "test,unit,old,new\nbuild,s,12.5,10.25\n", build...),
		reads("decimal commas", "test;old (s);new (s)\nbuild;12,5;10,25\n", build...),
		reads("a row for each side", "| kernel | build (s) | copy (MB/s) |\n| old | 12.5 | 3 |\n| new | 10.25 | 4 |\n",
			build[0], "old: table/copy bandwidth=3000000", build[1], "new: table/copy bandwidth=4000000"),
		reads("derived columns", "test,old (s),stddev,new (s),saved (s)\nbuild,12.5,0.1,10.25,2.25\n", build...),
		reads("sides in rows", "kernel,build (s),duration (s)\nold,12.5,1.5\nnew,10.25,2.5\n",
			build[0], "old: table/duration wall=1.5", build[1], "new: table/duration wall=2.5"),
		reads(
			"numbered runs",
			"run,old,new\n1,1.5s,2.5s\n2,1.6s,2.6s\navg,1.55s,2.55s\n",
			"old: table/runs wall=1.5",
			"old: table/runs wall=1.6",
			"new: table/runs wall=2.5",
			"new: table/runs wall=2.6",
		),
		reads("numbered settings", "jobs,old,new\n1,1.5s,2.5s\n2,1.6s,2.6s\n", "old: table/jobs=1 wall=1.5",
			"old: table/jobs=2 wall=1.6", "new: table/jobs=1 wall=2.5", "new: table/jobs=2 wall=2.6"),
		reads("two labels", "test,fs,old (s),new (s)\ncopy,xfs,1.5,2.5\n",
			"old: table/copy, xfs wall=1.5", "new: table/copy, xfs wall=2.5"),
		reads("captions", "## a\nt,old,new\nx,1.5s,2.5s\n## b\nt,old,new\nx,1.6s,2.6s\n", "old: table/x, a wall=1.5",
			"new: table/x, a wall=2.5", "old: table/x, b wall=1.6", "new: table/x, b wall=2.6"),
		reads("direction in the label", "t|old|new\nscore (higher is better)|7.5|8.5\n",
			"old: table/score value=7.5", "new: table/score value=8.5"),
		reads("direction against the unit", "Higher is better.\nt,old,new\nbuild,12.5s,10.25s\n",
			append(build[:2:2], "! assumed-direction")...),
		reads("a row of units", "test,old,new\n,s,s\nbuild,12.5,10.25\n", build...),
		reads("capitals", "TEST,old (S),new (S)\nbuild,12.5,10.25\n", build...),
		reads("a gap in the first row", "test,old (s),new (s)\nlint,n/a,1.5\nbuild,12.5,10.25\n",
			build[0], "new: table/lint wall=1.5", build[1], "! incomplete-result"),
		refuses("a row is no header", "test,old,new\nlint,１.５,２.５\nbuild,12.5,10.25\n", "no results"),
		reads("no unit", "test,old,new\nscore,7.5,8.5\n",
			"old: table/score value=7.5", "new: table/score value=8.5", "! assumed-direction"),
		refuses("statistics", "| test | median (ms) | p99 (ms) |\n|-|-|-|\n| a | 1.5 | 1.25 |\n", "statistics"),
	}
}

func TestASideCalledBeforeIsTheBaseline(t *testing.T) {
	for text, want := range map[string]string{
		"After:\nreal 2.00\nBefore:\nreal 1.00\n":       "Before",
		"test,patched,baseline\nbuild,2.5s,1.5s\n":      "baseline",
		"test,new,old ext4,old xfs\nx,1.5s,2.5s,3.5s\n": "new",
	} {
		if got := mustImport(t, text).Sides[0].Name; got != want {
			t.Errorf("%q: the baseline is %s, want %s", text, got, want)
		}
	}
}

func TestACellThatSaysItFailedIsAFailedRun(t *testing.T) {
	for _, cell := range []string{"timeout", "timed out", "OOM", ">600", "FAILED"} {
		rec := mustImport(t, "test,old,new\nbuild (s),10.1,8.1\nbuild (s),10.2,"+cell+"\n")
		if last := rec.Samples[len(rec.Samples)-1]; len(rec.Samples) != 4 || last.Side != "new" || last.Error == "" {
			t.Errorf("%s: %d samples, ending in %+v", cell, len(rec.Samples), last)
		}
	}
}

func TestTables(t *testing.T) { runCases(t, tableCases()) }

func FuzzPostedLogs(f *testing.F) { fuzzImport(f, slices.Concat(postedCases(f), sideCases())) }

func FuzzTables(f *testing.F) {
	ownCSV := importCase{text: "side,bench,metric,unit,sample,value\nold,cmd/a,wall,s,1,2.5\n"}
	fuzzImport(f, append(tableCases(), ownCSV))
}
