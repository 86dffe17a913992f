package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/target/targettest"
	"github.com/osdelta/osdelta/internal/testrig"
)

// reportOf runs osdelta in dir, which must succeed.
func reportOf(t *testing.T, dir string, args ...string) (r report.Report) {
	t.Helper()
	cmd := exec.Command("osdelta", append(args, "--format", "json")...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "XDG_STATE_HOME="+t.TempDir())
	out, err := cmd.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		t.Fatalf("%v\n%s\n%s", err, failure.Stderr, out)
	}
	if err := json.Unmarshal(out, &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func primaryRows(r report.Report) (rows []string) {
	for _, row := range r.Rows {
		if row.Primary {
			rows = append(rows, row.Label+" "+row.Metric)
		}
	}
	return rows
}

// serve starts a server on a free port of the loopback, for as long as the test runs.
func serve(t *testing.T, program string, args func(port string) []string) (port string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ = net.SplitHostPort(listener.Addr().String())
	_ = listener.Close()
	cmd := exec.Command(testrig.Program(t, program), args(port)...)
	cmd.Dir = t.TempDir()
	start(t, cmd, syscall.SIGKILL)
	targettest.Eventually(t, func() string {
		table, _ := os.ReadFile("/proc/net/tcp") // connecting would upset iperf3
		number, _ := strconv.Atoi(port)
		if regexp.MustCompile(fmt.Sprintf(`:%04X 00000000:0000 0A`, number)).Match(table) {
			return ""
		}
		return program + " does not listen"
	})
	return port
}

func start(t *testing.T, cmd *exec.Cmd, stop syscall.Signal) {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(stop)
		_ = cmd.Wait()
	})
}

// servePostgres has PGHOST and PGUSER lead to a new server with the database osdelta_bench.
func servePostgres(t *testing.T) {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	if len(found) == 0 {
		testrig.Missing(t, "postgresql")
	}
	dir, err := os.MkdirTemp("", "osdelta-pg-") //nolint:usetesting // another user must reach it
	if err != nil || os.Chmod(dir, 0o777) != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(found[0], name), args...)
		cmd.Dir = dir
		if os.Getuid() == 0 { // the server refuses root
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
		return cmd
	}
	t.Setenv("PGHOST", dir)
	t.Setenv("PGUSER", "bench")
	if out, err := command("initdb", "--no-sync", "--username=bench", "data").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	start(t, command("postgres", "-D", "data", "-k", dir, "-h", ""), syscall.SIGINT)
	targettest.Eventually(t, func() string {
		out, _ := command("createdb", "osdelta_bench").CombinedOutput()
		return string(out)
	})
}

// TestWellKnownPrograms holds each figure against what the real program printed.
func TestWellKnownPrograms(t *testing.T) {
	fixed := func(command string) func(*testing.T) string { return func(*testing.T) string { return command } }
	for _, p := range []struct {
		program string
		command func(*testing.T) string
		// row is the first, and printed finds its figure, which is in units of scale.
		row, printed string
		scale        float64
	}{
		{"sysbench", fixed("sysbench cpu --events=200 run"), "cmd/x events", `second: +([\d.]+)`, 1},
		{
			"sysbench", fixed("sysbench memory --memory-total-size=200M run"),
			"cmd/x bandwidth", `\(([\d.]+) MiB/sec`, 1 << 20,
		},
		{
			"fio", fixed("fio --name=j --size=400k --rw=read --rate_iops=500 --unlink=1"),
			"cmd/x/j/read iops", `IOPS=(\d+),`, 1,
		},
		{
			"stress-ng", fixed("stress-ng --cpu 1 --cpu-method sqrt --cpu-ops 200 --metrics-brief"),
			"cmd/x/cpu rate", `cpu +200(?: +[\d.]+){3} +([\d.]+)`, 1,
		},
		{"hackbench", fixed("hackbench -g 2 -l 50"), "cmd/x time", `Time: ([\d.]+)`, 1},
		{"dd", fixed("dd if=/dev/zero of=/dev/null bs=1k count=99k"), "cmd/x bandwidth", `, ([\d.]+) s,`, 99 << 20},
		{"perf", fixed("perf bench sched pipe -l 2000"), "cmd/x/sched/pipe latency", `([\d.]+) usecs/op`, 1e-6},
		{"iperf3", func(t *testing.T) string {
			port := serve(t, "iperf3", func(port string) []string {
				return []string{"-s", "-B", "127.0.0.1", "-p", port}
			})
			return "sleep 0.2; iperf3 -c 127.0.0.1 -n 100M -f m -p " + port
		}, "cmd/x bandwidth", `([\d.]+) Mbits/sec +receiver`, 1e6 / 8},
		{"redis-benchmark", func(t *testing.T) string {
			port := serve(t, "redis-server", func(port string) []string {
				return []string{"--bind", "127.0.0.1", "--port", port}
			})
			return "redis-benchmark -t set,get -n 2000 -p " + port
		}, "cmd/x/SET rate", `summary: ([\d.]+) requests`, 1},
		{"pgbench", func(t *testing.T) string {
			servePostgres(t)
			return "echo 'select 1' | pgbench -n -t 500 -f - osdelta_bench"
		}, "cmd/x tps", `tps = ([\d.]+)`, 1},
		{"wrk", func(t *testing.T) string {
			server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
			t.Cleanup(server.Close)
			return "wrk -t1 -c2 -d1s " + server.URL
		}, "cmd/x rate", `Requests/sec: +([\d.]+)`, 1},
		{
			"go", fixed("go test -run '^$' -bench 'RuneCountTenASCIIChars$' -benchtime 1000x unicode/utf8"),
			"cmd/x/RuneCountTenASCIIChars latency", `([\d.]+) ns/op`, 1e-9,
		},
	} {
		t.Run(p.program, func(t *testing.T) {
			testrig.Program(t, p.program)
			dir := t.TempDir()
			command := "x={ " + p.command(t) + "; } 2>&1 | tee log"
			r := reportOf(t, dir, "run", "--bench", "none", "--cmd", command, "--metric", "auto", "--rounds", "3",
				"-o", "run.jsonl", "--no-profile") // a profile's runs would overwrite the log
			if rows := primaryRows(r); rows[0] != p.row {
				t.Fatalf("rows %q, want %q first", rows, p.row)
			}
			log, _ := os.ReadFile(dir + "/log")
			match := regexp.MustCompile(p.printed).FindSubmatch(log)
			if match == nil {
				t.Fatalf("no figure in:\n%s", log)
			}
			want, _ := strconv.ParseFloat(string(match[1]), 64)
			if p.program == "dd" { // so many bytes, in the printed time
				want = 1 / want
			}
			want *= p.scale
			saved, _ := os.ReadFile(dir + "/run.jsonl")
			firstValues := regexp.MustCompile(`"rss":[^,]+,"[^"]+":([^,}]+)`).FindAllSubmatch(saved, -1)
			got, _ := strconv.ParseFloat(string(firstValues[len(firstValues)-1][1]), 64)
			if math.Abs(got/want-1) > 1e-6 {
				t.Errorf("read %v, want %v, from:\n%s", got, want, log)
			}
		})
	}
}

func TestExamplePlans(t *testing.T) {
	for plan, want := range map[string]string{
		"fio":          "[cmd/randread/files/read iops]",
		"pgbench":      "[cmd/tpcb:clients=1 tps cmd/tpcb:clients=4 tps]",
		"go-benchmark": "[cmd/go/Marshal latency cmd/go/Unmarshal latency]",
	} {
		t.Run(plan, func(t *testing.T) {
			switch plan {
			case "fio":
				testrig.Program(t, "fio")
			case "pgbench":
				servePostgres(t)
			}
			r := reportOf(t, ".", "compare", "--plan", "../../examples/"+plan+".toml", "--rounds", "3")
			if got := fmt.Sprint(primaryRows(r)); got != want || r.Rows[0].Sides[1].Verdict == "" {
				t.Errorf("rows %s, want %s with verdicts", got, want)
			}
		})
	}
}
