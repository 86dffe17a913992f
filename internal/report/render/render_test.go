package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/text/term"

	"github.com/google/go-cmp/cmp"

	"github.com/osdelta/osdelta/internal/testrig"
)

func rendered(t testing.TB, format string, r *report.Report, o Options) string {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, format, r, o); err != nil {
		t.Fatalf("%s: %v", format, err)
	}
	return out.String()
}

func TestGoldenReports(t *testing.T) {
	for _, s := range append(stories(), scenario{"long-names", longNames}) {
		t.Run(s.name, func(t *testing.T) {
			r := s.report(t)
			testrig.Golden(t, "testdata/"+s.name+".txt", []byte(rendered(t, "text", r, Options{})))
			testrig.Golden(t, "testdata/"+s.name+".md", []byte(rendered(t, "md", r, Options{})))
		})
	}
}

func TestGoldenJSON(t *testing.T) {
	// The last digits depend on whether the CPU fuses multiplication and addition.
	got := regexp.MustCompile(`-?\d+\.\d{7,}(e-?\d+)?`).ReplaceAllStringFunc(rendered(t, "json", regression(t),
		Options{}), func(number string) string {
		v, _ := strconv.ParseFloat(number, 64)
		return strconv.FormatFloat(v, 'g', 6, 64)
	})
	testrig.Golden(t, "testdata/regression.json", []byte(got))
}

// The study prints -11.25% for sched/pipe. Its rates give -11.25502%.
func TestStudyShowsItsNineChanges(t *testing.T) {
	for _, format := range []string{"text", "md", "html"} {
		out := strings.ReplaceAll(rendered(t, format, study(t), Options{}), "&#43;", "+")
		for _, change := range strings.Fields("+3.98% -3.83% +12.68% -11.26% -10.06% +61.22% -3.91% -3.21% -15.98%") {
			if !strings.Contains(out, change) {
				t.Errorf("%s lacks %s", format, change)
			}
		}
	}
}

func TestTextFitsTheTerminal(t *testing.T) {
	for _, s := range scenarios() {
		r := s.report(t)
		for _, columns := range []int{40, 60, 72, 80, 100, 200} {
			for line := range strings.Lines(rendered(t, "text", r, Options{Width: columns})) {
				// Commands and programs' own output are never broken.
				whole := strings.Contains(line, "osdelta ") || strings.Contains(line, "make: ")
				if line = strings.TrimSuffix(line, "\n"); term.Width(line) > columns && !whole {
					t.Errorf("%s at %d columns has a line of %d: %s", s.name, columns, term.Width(line), line)
				}
			}
		}
	}
}

func TestNarrowTextLosesNoFigure(t *testing.T) {
	figures := regexp.MustCompile(`[-+]\d+\.\d+%|\d+\.\d+`)
	for _, s := range stories() {
		r := s.report(t)
		narrow := rendered(t, "text", r, Options{Width: 40})
		_, results, _ := strings.Cut(rendered(t, "text", r, Options{Width: 200}), "Results")
		for _, figure := range figures.FindAllString(results, -1) {
			if !strings.Contains(narrow, figure) {
				t.Errorf("%s lacks %s at 40 columns", s.name, figure)
			}
		}
	}
}

func TestLongReportsNameEveryBenchmark(t *testing.T) {
	r := standard(t)
	_, results, _ := strings.Cut(rendered(t, "text", r, Options{Width: 200}), "Results ─")
	table, same, _ := strings.Cut(results, "The same, and not shown")
	same, _, _ = strings.Cut(same, "\n\n")
	for _, b := range benchmarks(r) {
		part := table
		if b[0].Sides[1].Verdict == "same" && !bench.TraitsOf(b[0].Spec()).IsWorkload() {
			part = same
		}
		if !strings.Contains(part, b[0].Label) {
			t.Errorf("%s is missing from:\n%s", b[0].Label, part)
		}
	}
}

func TestTheAnswerComesFirst(t *testing.T) {
	for _, format := range []string{"text", "md", "html"} {
		_, rest, _ := strings.Cut(rendered(t, format, standard(t), Options{}), "Linux 6.18 is better")
		for _, part := range []string{"Your work", "cmd/tests", "Is it worth it?", "Largest proven", "Where the time",
			"Memory: getting", "The same, and not shown"} {
			var found bool
			if _, rest, found = strings.Cut(rest, part); !found {
				t.Fatalf("%s lacks %q in its place", format, part)
			}
		}
	}
	for _, s := range stories() {
		if lines := term.Wrap(s.report(t).Headline, 80); len(lines) > 2 {
			t.Errorf("%s has the headline %q", s.name, lines)
		}
	}
}

func TestTitleStaysText(t *testing.T) {
	r := mixed(t)
	r.Title = "<b>WSL</b> *now*"
	for format, want := range map[string]string{
		"text": r.Title, "md": `&lt;b&gt;WSL&lt;/b&gt; \*now\*`, "html": "<h1>&lt;b&gt;WSL&lt;/b&gt; *now*</h1>",
	} {
		if got := rendered(t, format, r, Options{}); !strings.Contains(got, want) {
			t.Errorf("%s lacks %s", format, want)
		}
	}
}

func TestColourAddsNothingButColour(t *testing.T) {
	sgr := regexp.MustCompile("\x1b\\[[0-9;]*m")
	for _, s := range scenarios() {
		r := s.report(t)
		plain, coloured := rendered(t, "text", r, Options{}), rendered(t, "text", r, Options{Color: true})
		if plain == coloured {
			t.Errorf("%s has no colour", s.name)
		}
		if diff := cmp.Diff(plain, sgr.ReplaceAllString(coloured, "")); diff != "" {
			t.Errorf("%s says something else in colour:\n%s", s.name, diff)
		}
	}
}

func TestNoFormatCarriesControlCharacters(t *testing.T) {
	r := awkwardNames(t)
	for _, format := range Formats {
		if out := rendered(t, format, r, Options{}); strings.ContainsAny(out, "\x1b\a\u202e\u009b") ||
			strings.Contains(out, "\n# h") {
			t.Errorf("%s lets a control character through", format)
		}
	}
}

func TestJSONKeepsNamesExactly(t *testing.T) {
	var back report.Report
	if err := json.Unmarshal([]byte(rendered(t, "json", awkwardNames(t), Options{})), &back); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(awkward, sideNames(&back)); diff != "" {
		t.Error(diff)
	}
}

func TestEmptyReports(t *testing.T) {
	for _, sides := range [][]string{nil, {"a"}, {"a", "b"}, {"a", "b", "c"}} {
		r := &report.Report{}
		for _, name := range sides {
			r.Sides = append(r.Sides, report.Side{Name: name})
		}
		for _, format := range Formats {
			if out := rendered(t, format, r, Options{}); format == "json" && strings.Contains(out, "null") {
				t.Errorf("JSON has a null:\n%s", out)
			}
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestErrors(t *testing.T) {
	r := mixed(t)
	for _, format := range Formats {
		if err := Write(fullDisk{}, format, r, Options{}); !errors.Is(err, errFull) {
			t.Errorf("%s on a full disk: %v", format, err)
		}
	}
	for _, c := range []struct{ format, side, want string }{
		{"pdf", "", "use text, md, json, html, csv, benchfmt"},
		{"csv", "afer", "use one of before, after"},
		{"text", "after", "only csv and benchfmt"},
	} {
		if err := Write(fullDisk{}, c.format, r, Options{Side: c.side}); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

// BenchmarkGrowth should take about four times as long at each step.
func BenchmarkGrowth(b *testing.B) {
	for _, count := range []int{500, 2000, 8000} {
		run := newRun(6, "old", "new")
		for i := range count {
			run.command(fmt.Sprint("c", i), [3]float64{10, 8, 1}, [3]float64{10 + float64(i%3)/5, 8, 1})
		}
		for _, format := range Formats {
			b.Run(fmt.Sprint(count, "/", format), func(b *testing.B) {
				for b.Loop() {
					rendered(b, format, run.report(), Options{})
				}
			})
		}
	}
}

func TestOwnCommandsAloneGetNoOtherAdvice(t *testing.T) {
	r := newRun(10, "old", "new").command("tests", [3]float64{10, 8, 1}, [3]float64{9, 7, 1}).report()
	got := rendered(t, "text", r, Options{})
	if _, advice, _ := strings.Cut(got, "Is it worth it?"); !strings.Contains(advice, "cmd/tests") ||
		!strings.Contains(advice, "--bench apps") ||
		strings.Contains(advice, "containers") || strings.Contains(advice, "app/redis") {
		t.Error(got)
	}
}
