package figure

import (
	"bytes"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// read returns the figure of a run that printed these streams.
func read(rule Rule, streams ...string) (Figure, error) {
	rule.Name = "x"
	run := NewRun([]Rule{rule})
	for _, stream := range streams {
		s, err := NewScanner([]Rule{rule}, run.Add)
		if err != nil {
			return Figure{}, err
		}
		_, _ = s.Write([]byte(stream))
		s.Flush()
	}
	figures, err := run.Figures()
	if err != nil {
		return Figure{}, err
	}
	return figures[0], nil
}

// A readCase wants a float64, or a string that the error contains.
type readCase struct {
	rule   Rule
	output string
	want   any
}

func runCases(t *testing.T, cases []readCase) {
	t.Helper()
	for _, c := range cases {
		got, err := read(c.rule, c.output)
		switch want := c.want.(type) {
		case float64:
			if err != nil || math.Abs(got.Value-want) > 1e-12*math.Abs(want) {
				t.Errorf("%+v in %.80q = %v, %v; want %v", c.rule, c.output, got.Value, err, want)
			}
		case string:
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%+v in %.80q = %v, %v; want an error with %q", c.rule, c.output, got.Value, err, want)
			}
		default:
			t.Fatalf("%q wants a %T", c.output, want)
		}
	}
}

func matching(pattern string) Rule { return Rule{Pattern: pattern} }

const digits = `x: *([0-9.]+)`

func numberCases() []readCase {
	plain, all, trailing := matching(digits), matching(`x: (.*)`), matching(`([0-9.]+) ops`)
	return []readCase{
		{plain, "x: 1234.5", 1234.5},
		{plain, "x: 12.", 12.0},
		{plain, "x: .5", 0.5},
		{plain, "x: 0", 0.0},
		{plain, "x: 5, y: 6", 5.0},
		{plain, "x: 1.5e3", 1500.0},
		{plain, "x: 1E-03", 0.001},
		{plain, "x: 1.2.3", "not one number"},
		{plain, "x: 1e999", "no figure"},
		{plain, "x: 0x1F", "may be a unit"},
		{plain, "x: " + strings.Repeat("9", 500), "not one number"},
		{matching(`x\.*([0-9.]+)`), "x.....12", 12.0},
		{matching(`(\d+)`), "12.75", 12.75},
		{matching(`.*([0-9.]+) ops`), "did 1234.5 ops", 1234.5},
		{trailing, "1.5e+03 ops", 1500.0},

		{trailing, "-5 ops", -5.0},
		{trailing, "−.5 ops", -0.5},
		{trailing, "run-5 ops", 5.0},
		{all, "x: -5", -5.0},
		{all, "x: +5", 5.0},
		{all, "x: nan", "not one number"},
		{all, "x: <0.1", "not one number"},
		{all, "x: 10-20", "not one number"},
		{matching(`x: (\d*)`), "x: ", "not one number"},

		{all, "x: 1,234,567", 1234567.0},
		{all, "x: 1.234.567", 1234567.0},
		{all, "x: 1,234.5", 1234.5},
		{all, "x: 1.234,5", 1234.5},
		{all, "x: 1 234,5", 1234.5},
		{all, "x: 1\u202f234", 1234.0},
		{all, "x: 1'234", 1234.0},
		{all, "x: 12,34,567", 1234567.0},
		{all, "x: 12,5", 12.5},
		{all, "x: 0,125", 0.125},
		{all, "x: 1.234", 1.234},
		{all, "x: 1,234", "1,234 is ambiguous"},
		{all, "x: 1,2,3", "not one number"},
		{all, "x: 12 34", "not one number"},
		{Rule{Pattern: all.Pattern, Decimal: DecimalPoint}, "x: 1,234", 1234.0},
		{Rule{Pattern: all.Pattern, Decimal: DecimalPoint}, "x: 12,5", "with a decimal-point"},
		{Rule{Pattern: all.Pattern, Decimal: DecimalComma}, "x: 1,234", 1.234},
		{Rule{Pattern: all.Pattern, Decimal: DecimalComma}, "x: 1.234", 1234.0},

		{plain, "x: 1,234.5", "([0-9.,]+)"},
		{plain, "x: 12,5", "only a part"},
		{plain, "x: 1 234", "only a part"},
		{plain, "x: 1\u00a0234", "only a part"},
		{plain, "x: 1\xa0234", "only a part"},
		{plain, "x: 1:23.45", "only a part"},
		{trailing, "1,234.5 ops", "only a part"},
		{trailing, "1 234 ops", "only a part"},
		{matching(`x.*?([0-9.]+) ops`), "x 1,234 ops", "only a part"},
		{matching(`x: (\d+).*ops`), "x: 1,234 ops", "only a part"},
		{plain, "x: 12 3456", 12.0},
		{trailing, "12:00:15 234 ops", 234.0},
		{matching(`^a,(\d+)`), "a,100,200", 100.0},
		{matching(`^(?:[^,]*,){2}(\d+)`), "1,100,200,300", 200.0},
		{matching(`^(\d+),`), "100,200", 100.0},
		{matching(`^\d+ (\d+)\s`), "1 200 300", 200.0},
		{matching(`cpu0:(\d+)`), "cpu0:123", 123.0},
	}
}

func TestNumbers(t *testing.T) { runCases(t, numberCases()) }

func unitCases() []readCase {
	in := func(unit string) Rule { return Rule{Pattern: digits, Unit: unit} }
	return []readCase{
		{in("ms"), "x: 980", 0.98},
		{in("ms"), "x: 980 ms", 0.98},
		{in("ms"), "x: 980 \u00b5s", 0.00098},
		{in("ms"), "x: 980\u03bcs", 0.00098},
		{in("ms"), "x: 980   usecs", 0.00098},
		{in("ms"), "x: 980 [us] (mean)", 0.00098},
		{in("ms"), "x: 980 us: done", 0.00098},
		{in("ms"), "x: 2 Seconds", 2.0},
		{in("ms"), "x: 1.2k ms", 1.2},
		{in("ms"), "x: 980 ns/op", 9.8e-7},
		{in("ms"), "x: 5 max=9", 0.005},
		{in("ms"), "x: 5 min: 3", 0.005},
		{in("ms"), "x: 5  good", 0.005},
		{in("ms"), "x: 5 (on average)", 0.005},
		{in("s"), "x: 2 min", 120.0},
		{in("s"), "x: 5 min 3", "may be a unit"},
		{in("ms"), "x: 980 \xb5s", "may be a unit"},
		{in("ms"), "x: 980 мкс", "may be a unit"},
		{in("ms"), "x: 980 cycles", "may be a unit"},
		{in("ms"), "x: 12m", "may be a unit"},
		{in("ms"), "x: 980 MB", "cannot be converted to ms"},
		{in("ms"), "x: 2k", "cannot be converted"},
		{Rule{Pattern: digits + " max", Unit: "ms"}, "x: 5 max 9", 0.005},
		{Rule{Pattern: `x: (.*)`, Unit: "ms"}, "x: 980 us", 0.00098},
		{in(""), "x: 980 ms", "put :ms before"},

		{in("s"), "x: 1m23.5s", 83.5},
		{in("ms"), "x: 1h 2min 3s", 3723.0},
		{in("s"), "x: 1s 200ms", 1.2},
		{in("s"), "x: 1 minute 30.00 seconds (files took 0.5 seconds to load)", 90.0},
		{in("s"), "x: 2 Hours, 1 min and 30 secs", 7290.0},
		{Rule{Pattern: `([0-9.]+) secs`, Unit: "s"}, "took 1 mins, 30.5 secs", 90.5},
		{in("s"), "x: 1s, 200ms", 1.0},
		{in("s"), "x: 10 ms 9 ms", 0.01},
		{Rule{Pattern: `([0-9.,]+)s`, Unit: "s"}, "real\t1m2,500s", 62.5},
		{in(""), "x: 1m23.5s", "may be a unit"},

		{Rule{Pattern: `avg=([0-9.]+)`, Unit: "ms"}, "clat (usec): min=1, max=2k, avg=980.5, stdev=3", 0.0009805},
		{Rule{Pattern: `: (\d+)`, Unit: "ms"}, "Latency (us): 980", 0.00098},
		{Rule{Pattern: `: (\d+)`}, "Latency (us): 980", "put :us before"},
		{Rule{Pattern: `: (\d+)`}, "request(s): 5", 5.0},
		{in("ms"), "time (s): 10, x: 5", 0.005},

		{in("MB/s"), "x: 55", 55e6},
		{in("MB/s"), "x: 1.5 GB/s", 1.5e9},
		{in("MB/s"), "x: 2 MiB/sec", 2.0 * (1 << 20)},
		{in("MB/s"), "x: 8 Gbits/sec", 1e9},
		{in("MB/s"), "x: 8 Mbps", 1e6},
		{in("MB/s"), "x: 5kB", 5e3},
		{in("MB/s"), "x: 5/s", 5e6},
		{in("MB"), "x: 5 MB/s", "cannot be converted"},
		{in("B"), "x: 512M", "cannot be converted"},
		{in("B"), "x: 5 kb", "may be a unit"},

		{in(""), "x: 12.5k", 12500.0},
		{in(""), "x: 1.2 M ops/s", 1.2e6},
		{in(""), "x: 1.2 million", 1.2e6},
		{in(""), "x: 1.2M/s", 1.2e6},
		{in(""), "x: 3 Kops/s", 3000.0},
		{in(""), "x: 3 GFLOPS", 3e9},
		{in(""), "x: 3 TPS", 3.0},
		{in(""), "x: 100 points", 100.0},
		{in(""), "x: 99.5%", 99.5},
		{in(""), "x: 5 T: 0", 5.0},
		{in(""), "x: 5 k=3", 5.0},
		{in(""), "x: 5 GT/s", "may be a unit"},
		{in(""), "x: 5 jobs/min", "put :jobs/min before"},
		{in("ops/s"), "x: 120 jobs per minute", 2.0},
		{in("ops/s"), "x: 120 per minute", 2.0},
		{in("req/s"), "x: 5 requests per second", 5.0},
		{in("it/s"), "x: 2s/it", "cannot be converted"},
		{in("kops/s"), "x: 2", 2000.0},
		{in("kops/s"), "x: 2M", "cannot be converted"},
		{in("keys/s"), "x: 2 Mkeys/s", 2e6},
		{in("Mkeys/s"), "x: 2 keys/s", 2e-6},
		{in("MT/s"), "x: 2 GT/s", 2000.0},
		{in("x"), "x: 1.5x", 1.5},
	}
}

func TestUnits(t *testing.T) { runCases(t, unitCases()) }

func TestBaseAndImpliedUnits(t *testing.T) {
	for unit, want := range map[string]string{
		"": "", "ms": "s", "ns/iter": "s/op", "Gbit/s": "B/s", "MiB": "B", "kops/sec": "op/s", "req/min": "req/s",
		"MFLOPS": "FLOPS", "%": "%", "<b>": "<b>",
	} {
		if got := BaseUnit(unit); got != want {
			t.Errorf("BaseUnit(%q) = %q, want %q", unit, got, want)
		}
	}
	for pattern, want := range map[string]string{
		`(\d+) ms`: "ms", `(\d+)\s*MB/s$`: "MB/s", `(\d+) ?\[ms\]`: "ms", `(?i)(\d+) ms`: "ms",
		`(\d+) jobs per second`: "jobs/second", `(\d+) points`: "", `(\d+)k`: "", `(\d+) (ms|us)`: "", `(`: "",
	} {
		if got := ImpliedUnit(pattern); got != want {
			t.Errorf("ImpliedUnit(%q) = %q, want %q", pattern, got, want)
		}
	}
}

func TestStep(t *testing.T) {
	for output, want := range map[string]float64{"x: 1.50": 1e-5, "x: 12 s": 1, "x: 1e3": 0, "x: 1m2.5s": 0.1} {
		got, err := read(Rule{Pattern: digits, Unit: "ms"}, output)
		if err != nil || math.Abs(got.Step-want) > 1e-15 {
			t.Errorf("%q has step %v, %v; want %v", output, got.Step, err, want)
		}
	}
}

func outputCases() []readCase {
	plain, anchored := matching(digits), matching(`^x: (\d+)$`)
	first, last := Rule{Pattern: digits, Take: First}, Rule{Pattern: digits, Take: Last}
	return []readCase{
		{anchored, "a\r\nx: 5\r\nb", 5.0},
		{anchored, "\x1b[1;32mx:\x1b[0m \x1b[1m1\x1b(B\x1b[m2\x1b[K\n", 12.0},
		{anchored, "\x1b]0;x: 9\ax: \x1b]8;;u\x1b\\5\n", 5.0},
		{anchored, "\x1b]unended\nx: 5\n", 5.0},
		{anchored, "x: 1000\rx: 20\r\x1b[2Kx: 3\r\n", 3.0},
		{anchored, "x: 10\b\b25", 25.0},
		{plain, "x: 12\x1b[2D34", 12.0},

		{plain, "", "matches no line"},
		{plain, "x: 5\nx: 5.0\n", 5.0},
		{plain, "x: 1\nx: 2\nx: 1\n", "3 matches, and they differ: narrow the pattern, or put :first or :last " +
			"before its =. They include:\nx: 1\nx: 2"},
		{plain, "x: 1 x: 2", "they differ"},
		{plain, "x: 1\nx: 1.2.3\nx: 1", "The line is:\nx: 1.2.3"},
		{first, "x: 1\nx: 2\nx: 1.2.3", 1.0},
		{last, "x: 1.2.3\nx: 2\nx: 3", 3.0},
		{last, "x: 1\nx: 1.2.3", "not one number"},

		{matching(`x: \d+`), "", "no group"},
		{matching(`(?<=x)(\d+)`), "", "RE2"},
		{matching(`a\n(\d+)`), "", "one line at a time"},
		{Rule{Pattern: digits, Take: "all"}, "", "use first or last"},
	}
}

func TestOutput(t *testing.T) { runCases(t, outputCases()) }

func TestTwoStreams(t *testing.T) {
	last := Rule{Pattern: digits, Take: Last}
	if got, err := read(last, "x: 1\nx: 2", "other"); err != nil || got.Value != 2 {
		t.Errorf("matches in one stream: %v, %v", got, err)
	}
	if _, err := read(last, "x: 1", "x: 2"); err == nil || !strings.Contains(err.Error(), "2>&1") {
		t.Errorf("matches in both streams: %v", err)
	}
	if _, err := read(last, "x: ", "1"); !errors.Is(err, ErrNoMatch) {
		t.Errorf("half a line in each: %v", err)
	}
}

func TestNumberAtTheSeamOfALongLine(t *testing.T) {
	for _, seam := range []int{maxLine - 2*overlap, maxLine - overlap, maxLine} {
		for start := seam - 12; start < seam+2; start++ {
			var values []float64
			s, _ := NewScanner([]Rule{matching(digits)}, func(m Match) { values = append(values, m.Value) })
			_, _ = s.Write([]byte(strings.Repeat("_", start) + "x: 123456" + strings.Repeat("_", 2*maxLine) + "\n"))
			if !slices.Equal(values, []float64{123456}) {
				t.Errorf("at byte %d: %v", start, values)
			}
		}
	}
}

func TestMemoryIsBounded(t *testing.T) {
	liveBytes := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	rules := []Rule{{Pattern: digits, Take: Last}}
	run := NewRun(rules)
	s, _ := NewScanner(rules, run.Add)
	before := liveBytes()
	for _, piece := range []string{"no newline ", "a line\n", "x: 1" + strings.Repeat(" ", 200) + "\n"} {
		chunk := bytes.Repeat([]byte(piece), 1<<20/len(piece))
		for range 8 {
			_, _ = s.Write(chunk)
		}
		if grown := liveBytes() - before; grown > 4<<20 {
			t.Errorf("%q: %d bytes are held", piece, grown)
		}
	}
	runtime.KeepAlive(s)
}

// FuzzScanner checks that any rule and output give a finite figure or a valid
// message, and the same however the output is cut into writes.
func FuzzScanner(f *testing.F) {
	for _, c := range slices.Concat(numberCases(), unitCases(), outputCases()) {
		f.Add(c.rule.Pattern, c.rule.Unit, c.output, uint(3))
	}
	f.Fuzz(func(t *testing.T, pattern, unit, output string, cut uint) {
		rules := []Rule{{Pattern: pattern, Unit: unit}}
		scan := func(writes ...string) (figures []Figure) {
			s, err := NewScanner(rules, func(m Match) {
				sum := m.Value + m.Step
				if math.IsNaN(sum) || math.IsInf(sum, 0) || m.Step < 0 || !utf8.ValidString(m.Text) {
					t.Errorf("unsound match: %+v", m)
				}
				figures = append(figures, m.Figure)
			})
			if err != nil {
				t.Skip()
			}
			for _, data := range writes {
				_, _ = s.Write([]byte(data))
			}
			s.Flush()
			return figures
		}
		cut %= uint(len(output) + 1)
		if whole, parts := scan(output), scan(output[:cut], output[cut:]); !slices.Equal(whole, parts) {
			t.Errorf("%v in one write, and %v in two", whole, parts)
		}
	})
}

// FuzzNumber checks that a number keeps exactly its digits, whatever marks it has.
func FuzzNumber(f *testing.F) {
	for _, text := range []string{"1,234.5", "1.234.567", "12,34,567", ".5", "1 234,50", "1e3"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, decimal := range []Decimal{"", DecimalPoint, DecimalComma} {
			figure, err := parseNumber(text, decimal)
			if err != nil || figure.Step == 0 {
				continue
			}
			want := 0.0
			for _, r := range text {
				if isDigit(r) {
					want = 10*want + float64(r-'0')
				}
			}
			if got := figure.Value / figure.Step; math.Abs(got-want) > 1e-9*want {
				t.Errorf("%q with %q is %+v", text, decimal, figure)
			}
		}
	})
}

func FuzzUnit(f *testing.F) {
	for _, text := range []string{"ms", "Mbps", "kops/sec", "µs/op", "MT/s", "/min"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if size := parseUnit(text).inBase(); size.times <= 0 || size.over <= 0 {
			t.Errorf("%q has size %v", text, size)
		}
	})
}
