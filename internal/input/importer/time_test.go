package importer

import (
	"strings"
	"testing"
)

func TestTimeSamples(t *testing.T) {
	const idle = "cmd/timed wall=0.01 user=0 sys=0"
	const bash = "cmd/timed wall=0.011 user=0.001 sys=0"
	// Each text is filled in below, from the fixture that the case is named after.
	cases := []importCase{
		reads("bash-de", "", "cmd/timed wall=0.012 user=0 sys=0.002"),
		reads("bash-p-de", "", idle, "! short-run"),
		reads("bash-p", "", idle, "! short-run"),
		reads("bash", "", bash, bash, bash),
		reads("busybox-v", "", idle, "! short-run"),
		reads("busybox", "", idle, "! short-run"),
		reads("gnu-de", "", idle+" rss=1687552", "! short-run"),
		reads("gnu-p", "", idle, "! short-run"),
		reads("gnu-v", "", idle+" rss=1679360", "! short-run"),
		reads("gnu", "", idle+" rss=1581056", "! short-run"),
		refuses("gnu-failed", "",
			"line 1: the command exited with non-zero status 1. The file holds only failed runs"),
		refuses("gnu-v-signal", "",
			"line 1: the command terminated by signal 15. The file holds only failed runs"),
		refuses("perf-csv-de", "", "perf stat's CSV"),
		refuses("perf-json-de", "", "perf stat's JSON"),
		reads("perf-r-de", "", "cmd/timed wall=0.01157991", "! mean-only"),
		reads("perf-r", "", "cmd/timed wall=0.01164", "! mean-only"),
		reads("perf-table", "",
			"cmd/timed wall=0.0117293", "cmd/timed wall=0.0114724", "cmd/timed wall=0.0115639"),
	}
	for i, c := range cases {
		cases[i].text = fixture(t, "time/"+c.name+".txt")
	}
	runCases(t, cases)
}

// verboseElapsed starts the line of time -v that has the wall time.
const verboseElapsed = "\tElapsed (wall clock) time (h:mm:ss or m:ss): "

func timeCases() []importCase {
	const (
		gnu = "1.50user 0.25system 0:02.00elapsed 87%CPU (0avgtext+0avgdata 1maxresident)k\n" +
			"0inputs+0outputs (0major+96minor)pagefaults 0swaps\n"
		gnuRun = "cmd/timed wall=2 user=1.5 sys=0.25 rss=1024"
	)
	return []importCase{
		reads("hours", "real\t1h 2m 03s\nuser\t75m1.500s\nsys\t0m 1.25s\n", "cmd/timed wall=3723 user=4501.5 sys=1.25"),
		reads("gnu hours", "1.50user 0.25system 1:02:03elapsed ?%CPU (0avgtext+0avgdata 0maxresident)k\n",
			"cmd/timed wall=3723 user=1.5 sys=0.25"),
		reads("zsh",
			"make -j2  1.50s user 0.20s system 99% cpu 1.712 total\n"+
				"make -j2  1,50s user 0,20s system 9% cpu 1,713 total\n"+
				"make -j2  1.50s user 0.20s system 1% cpu 3:11.27 total\n",
			"cmd/timed wall=1.712 user=1.5 sys=0.2",
			"cmd/timed wall=1.713 user=1.5 sys=0.2",
			"cmd/timed wall=191.27 user=1.5 sys=0.2", "! mixed-commands"),
		reads("bsd", "        2.00 real         1.50 user         0.25 sys\n", "cmd/timed wall=2 user=1.5 sys=0.25"),
		reads("picked with grep", "real\t0m1.500s\nreal\t0m1.600s\n", "cmd/timed wall=1.5", "cmd/timed wall=1.6"),
		reads("verbose picked with grep", strings.Repeat(verboseElapsed+"0:01.50\n", 2),
			"cmd/timed wall=1.5", "cmd/timed wall=1.5"),
		reads("output without newline", "done..."+gnu+"okreal\t0m 2.00s\nuser\t0m 1.00s\nsys\t0m 0.50s\n",
			gnuRun, "cmd/timed wall=2 user=1 sys=0.5"),
		reads("prose", "the real 1.5\n"+gnu, gnuRun),
		reads("thousands", "real 1,234.50\nuser 1.234,50\nsys 0,50\n", "cmd/timed wall=1234.5 user=1234.5 sys=0.5"),
		reads("one failure", gnu+"Command exited with non-zero status 2\n"+gnu+gnu, gnuRun, "cmd/timed failed", gnuRun),
		reads("make fails",
			"make: *** [Makefile:2: all] Error 1\n\nreal\t0m0.100s\nuser\t0m0.1s\nsys\t0m0.0s\n\nreal\t0m2.000s\n",
			"cmd/timed failed", "cmd/timed wall=2"),
		reads("make carries on", "make: *** [x] Error 1\nlinked\n\nreal\t0m2.000s\n", "cmd/timed wall=2"),
		reads("far apart", "real 1.00\nreal 90.00\n", "cmd/timed wall=1", "cmd/timed wall=90", "! mixed-commands"),
		reads("cut short", "real\t0m2.000s\nreal\t0m2.", "cmd/timed wall=2", "! incomplete-result"),
		reads("no user", "real 2.00\nsys 0.50\n", "cmd/timed wall=2 sys=0.5", "! incomplete-result"),
		reads("perf stat",
			" Performance counter stats for 'make':\n\n"+
				"  1.47 msec task-clock # 0.1 CPUs utilized\n\n"+
				"  1,500000000 seconds time elapsed\n\n"+
				"  1,250000000 seconds user\n"+
				"  0,125000000 seconds sys\n",
			"cmd/timed wall=1.5 user=1.25 sys=0.125"),
		refuses("perf stat of the system", " Performance counter stats for 'system wide':\n 5.0 seconds time elapsed\n",
			"watched CPUs"),
		refuses("interrupted", "$ time make\n^C\n\nreal\t0m2.000s\n", "line 2: the command was interrupted"),
		refuses("not found", "bash: mak: command not found\n\nreal\t0m0.001s\n", "only failed runs"),
		refuses("exit status", "\tCommand being timed: \"false\"\n"+verboseElapsed+"0:01.50\n\tExit status: 3\n",
			"line 3: the command exited with status 3"),
		refuses("ambiguous", "\nreal 1,234\n",
			"line 2: 1,234 is ambiguous, since its comma may mark decimals or thousands: write 1.234 or 1234"),
		refuses("negative", "real\t-0m1.500s\n", "line 1: \"-0m1.500s\" is not a time"),
		refuses("damaged", "real 1.00\nuser 1.2.3\n", "line 2"),
		refuses("no real", "user 1.00\nsys 0.50\n", `no readable "real" line`),
	}
}

func TestTime(t *testing.T) { runCases(t, timeCases()) }
