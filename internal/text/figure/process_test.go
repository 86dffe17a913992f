package figure

import (
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
)

func resultsOf(output string) (string, error) {
	p := NewProcess()
	_, _ = io.WriteString(p.Stdout, output)
	results, err := p.Results(true)
	var parts []string
	for _, result := range results {
		text := result.Part + ":"
		for _, r := range result.Readings {
			text += fmt.Sprintf(" %s%s=%.4g", r.Name, [...]string{"?", "-", "+"}[r.Better], r.Value)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "; "), err
}

var processCases = map[string]string{
	"BenchmarkA-8 10 100 ns/op 2 allocs/op\nBenchmarkA-8 10 300 ns/op 2 allocs/op\nBenchmarkB/n-4-8 1 5 ns/op": "A: " +
		"latency-=2e-07 allocs-=2; B/n-4: latency-=5e-09",
	"BenchmarkA 10 100 ns/op\nBenchmarkA-2 10 50 ns/op": "A: latency-=1e-07; A-2: latency-=5e-08",
	"pkg: x/a\nBenchmarkA-2 1 1 ns/op\npkg: x/b\nBenchmarkA-2 1 2 ns/op": "" +
		"x/a/A: latency-=1e-09; x/b/A: latency-=2e-09",
	"BenchmarkA-2 1 900 IOPS\nUnit hits better=higher\nBenchmarkB-2 1 3 hits": "A: IOPS?=900; B: hits+=3",
	"4+0 records out\n4000 bytes copied, 0,5 s, 8 kB/s\n4+0 records out\n4000 bytes copied, 2.0 s, 2 kB/s": "dd: " +
		"bandwidth+=8000; dd#2: bandwidth+=2000",
	"Running 1s test @ http://x\n  Latency 980.00us 1ms 2ms 90%\nRequests/sec: 10.5\nTransfer/sec: 1.00MB": ": " +
		"rate+=10.5 bandwidth+=1.049e+06 latency-=0.00098",
}

func TestProcessResults(t *testing.T) {
	for output, want := range processCases {
		if got, err := resultsOf(output); got != want || err != nil {
			t.Errorf("%q gives %q, %v; want %q", output, got, err, want)
		}
	}
}

func TestFiguresOfAFailedRunDoNotCount(t *testing.T) {
	for output, want := range map[string]string{
		"Running 1s test @ http://x\nNon-2xx or 3xx responses: 9\nRequests/sec: 99.0": "answered with errors",
		"BenchmarkA-2 1 5 ns/op\n--- FAIL: BenchmarkB-2":                              "failed",
		"Running 1s test @ http://x\nSocket errors: connect 0, read 90, write 0, timeout 5\n" +
			"Requests/sec: 99.0": "connections failed",
		"Time: 0.5\nall done": "no figures",
		strings.Repeat("BenchmarkA-2 1 5 ns/op\n", 2*maxPrintouts): "print fewer",
	} {
		if got, err := resultsOf(output); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gives %q, %v; want an error with %q", output, got, err, want)
		}
	}
}

func TestNamesProgram(t *testing.T) {
	for command, want := range map[string]bool{
		"sysbench cpu run": true, "cd x && /usr/bin/fio job": true, "go test -bench=. ./...": true,
		"perf bench all": true,
		"dd if=big":      false, "go test ./...": false, "cat fio.log": false, "perf stat ls": false,
	} {
		if got := NamesProgram(command); got != want {
			t.Errorf("%s: got %v", command, got)
		}
	}
}

func FuzzProcess(f *testing.F) {
	for output := range processCases {
		f.Add(output)
	}
	f.Fuzz(func(t *testing.T, output string) {
		p := NewProcess()
		_, _ = io.WriteString(p.Stderr, output)
		results, _ := p.Results(true)
		for _, result := range results {
			for _, r := range result.Readings {
				if math.IsNaN(r.Value) || math.IsInf(r.Value, 0) {
					t.Errorf("%s %s is %v", result.Part, r.Name, r.Value)
				}
			}
		}
	})
}
