package render

import (
	"encoding/csv"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/perf/benchfmt"

	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/testrig"
)

// The columns of a CSV report.
const (
	csvSide = iota
	csvBench
	csvMetric
	_ // unit
	_ // sample
	csvRound
	csvValue
)

func csvLines(t *testing.T, r *report.Report, o Options) [][]string {
	t.Helper()
	text := rendered(t, "csv", r, o)
	lines, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func TestCSVHoldsEverySampleExactly(t *testing.T) {
	const rounds = 3
	// Side b skips sched/pipe.
	run := newRun(rounds, "a", "b").
		op("sched/pipe", 0.1, 2e-5, 0).
		op("syscall/basic", 0.1, 1e-7, 2e-7)
	type valueID struct{ side, bench, metric, round string }
	want := map[valueID]float64{}
	for _, sample := range run.Samples {
		for _, value := range sample.Values {
			id := valueID{sample.Side, sample.Bench, value.Metric, strconv.Itoa(sample.Round)}
			want[id] = value.Number
		}
	}

	lines := csvLines(t, run.report(), Options{})
	if header := strings.Join(
		lines[0],
		",",
	); header != "side,bench,metric,unit,sample,round,value,recording,host,date,better" {
		t.Errorf("header: %s", header)
	}
	body := lines[1:]
	if len(body) != len(want) {
		t.Errorf("%d lines for %d values", len(body), len(want))
	}
	got := map[valueID]float64{}
	for _, line := range body {
		value, err := strconv.ParseFloat(line[csvValue], 64)
		if err != nil {
			t.Fatal(err)
		}
		id := valueID{line[csvSide], line[csvBench], line[csvMetric], line[csvRound]}
		got[id] = value
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	const metrics = 2
	sideB := csvLines(t, run.report(), Options{Side: "b"})[1:]
	if len(sideB) != rounds*metrics || sideB[0][csvSide] != "b" {
		t.Errorf("side b alone: %v", sideB)
	}
}

func TestCSVHoldsNoFormula(t *testing.T) {
	tests := map[string]string{
		"=1+1":     "'=1+1",
		"+1":       "'+1",
		"-x":       "'-x",
		"@SUM(A1)": "'@SUM(A1)",
		"\t=1":     "' =1",
		"a;=1":     "a;'=1",
		"a=1":      "a=1",
		"\r=1":     `\x0d=1`,
	}
	for text, want := range tests {
		if got := escapeFormulas(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	lines := csvLines(t, awkwardNames(t), Options{})
	if !slices.ContainsFunc(lines, func(line []string) bool { return line[csvSide] == "'=1+1" }) {
		t.Error("the side named =1+1 is not marked as text")
	}
}

func TestBenchfmtParses(t *testing.T) {
	for _, s := range scenarios() {
		r := s.report(t)
		samples := 0
		for _, b := range benchmarks(r) {
			for _, side := range b[0].Sides {
				samples += side.N
			}
		}

		results := 0
		names := map[string]bool{}
		text := rendered(t, "benchfmt", r, Options{})
		reader := benchfmt.NewReader(strings.NewReader(text), s.name)
		for reader.Scan() {
			switch line := reader.Result().(type) {
			case *benchfmt.SyntaxError:
				t.Error(line)
			case *benchfmt.Result:
				results++
				names[line.Name.String()] = true
				if endsInGOMAXPROCS(line.Name) {
					t.Errorf("%s seems to end in GOMAXPROCS", line.Name)
				}
			}
		}
		if results != samples {
			t.Errorf("%s: read %d results, want %d", s.name, results, samples)
		}
		if s.name == "forty" && len(names) != 40 {
			t.Errorf("%s: read %d names, want 40", s.name, len(names))
		}
	}
}

func endsInGOMAXPROCS(name benchfmt.Name) bool {
	_, parts := name.Parts()
	if len(parts) == 0 {
		return false
	}
	last := parts[len(parts)-1]
	return last[0] == '-'
}

func TestBenchstatComparesTheSides(t *testing.T) {
	benchstat := testrig.Program(t, "benchstat")
	r := regression(t)
	dir := t.TempDir()
	for file, side := range map[string]string{"old.txt": "old", "new.txt": "new", "both.txt": ""} {
		text := rendered(t, "benchfmt", r, Options{Side: side})
		if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	// The planted changes are +327% and +42%.
	patterns := []string{
		`Syscall/basic +9\d\.\d+n .* \+3[23]\d\.\d+% \(p=0.000 n=10\)`,
		`sys-sec/op +vs base.*\nCmd/tests +18\.\d+ .* \+4[012]\.`,
		`Cmd/tests +39\d\.\dMi`,
	}
	for _, args := range [][]string{{"old.txt", "new.txt"}, {"-col", "side", "both.txt"}} {
		cmd := exec.Command(benchstat, args...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).Match(out) {
				t.Errorf("benchstat %v lacks %s:\n%s", args, pattern, out)
			}
		}
	}
}
