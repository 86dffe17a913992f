package render

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/report/advice"
	"github.com/osdelta/osdelta/internal/report/analysis"
	"github.com/osdelta/osdelta/internal/testrig"
)

// profiledBuild is a command on two CPUs whose second side saves system time in one function.
func profiledBuild(function string) *report.Report {
	const entry = "entry_SYSCALL_64_after_hwframe;do_syscall_64;"
	spec := bench.Command("build", "make", "")
	r := newRun(6, "old", "new")
	r.measure(spec, bench.ProcessMetrics, 0.005, func(side int, jitter float64) record.Sample {
		user, sys := 20*jitter, float64(10-4*side)*jitter
		return record.Sample{
			Values:   record.Values{bench.Wall.Is((user + sys) / 1.8), bench.User.Is(user), bench.Sys.Is(sys)},
			Counters: &record.Counters{Ops: 1, User: user, Sys: sys},
		}
	})
	for side, s := range r.Sides {
		for round := range 3 {
			stacks := record.Stacks{
				record.UserFrame: 20000 + 30*int64(round),
				"asm_exc_page_fault;handle_mm_fault;clear_page":    4000,
				entry + "__x64_sys_openat;path_openat":             1000,
				entry + "__x64_sys_openat;path_openat;" + function: 5000 - 4000*int64(side),
			}
			r.Profiles = append(r.Profiles, &record.Profile{
				Side:    s.Name,
				Bench:   bench.Label(spec),
				Round:   round + 1,
				Period:  0.001,
				Runs:    1,
				Ops:     1,
				Samples: 30000,
				Stacks:  stacks.Pack(),
			})
		}
	}
	built := analysis.Analyze([]*record.Recording{r.Recording}, analysis.Options{})
	advice.Add(built)
	return built
}

func bisected(subject string) *report.Report {
	step := record.Effect{Change: 0.1, Low: 0.08, High: 0.12, Share: 0.5}
	b := &record.Bisection{
		Candidates: 9, Boots: 80, Builds: 4, Unexplained: &record.Effect{Low: -0.02, High: 0.02},
		Culprits: []record.Culprit{
			{
				Stretch: record.Stretch{Before: "aaaa00", After: "bbbb00"},
				Subject: subject,
				Verdict: "worse",
				Effect:  step,
			},
			{Stretch: record.Stretch{Before: "bbbb00", After: "dddd00", Between: 1}, Verdict: "worse", Effect: step},
		},
		Tried: []record.Tried{
			{Name: "aaaa", Change: new(0.0), Rounds: 20},
			{Name: "bbbb", Index: 1, Change: new(0.1), Rounds: 8},
			{
				Name:    "cccc",
				Index:   2,
				Skipped: "--build ended with status 2:\nno rule",
			},
			{Name: "dddd", Index: 3, Change: new(0.21), Rounds: 20},
		},
	}
	return &report.Report{Bisection: b, Culprits: b.Culprits}
}

func TestCauseSections(t *testing.T) {
	r := profiledBuild("kmem_cache_alloc")
	var text bytes.Buffer
	d := document{splitSection(r, inText), profileSection(r, inText), bisectionSection(bisected("Check every path"))}
	if err := writeList(&text, "text", d, nil, Options{}); err != nil {
		t.Fatal(err)
	}
	testrig.Golden(t, "testdata/causes.txt", text.Bytes())
}

func TestFunctionsAndSubjectsStayText(t *testing.T) {
	const hostile = "<script>\x1b[2J\"onload=\"x"
	r := profiledBuild(hostile)
	r.Bisection = bisected(hostile).Bisection
	for _, format := range []string{"text", "md", "html", "json"} {
		var out strings.Builder
		if err := Write(&out, format, r, Options{}); err != nil {
			t.Fatal(err)
		}
		got := strings.ReplaceAll(out.String(), `\<`, "")
		isMarkup := format == "md" || format == "html"
		if !strings.Contains(got, "onload") || strings.Contains(got, "\x1b") ||
			isMarkup && strings.Contains(got, "<script") {
			t.Errorf("%s:\n%s", format, got)
		}
		if format == "html" && (strings.Contains(got, `"onload`) || !strings.Contains(got, `class="less by3"`)) {
			t.Errorf("the flame graph is missing, or takes a name as markup:\n%s", got)
		}
	}
}

func TestPprofOpens(t *testing.T) {
	r := profiledBuild("kmem_cache_alloc")
	var out bytes.Buffer
	if err := Write(&out, Pprof, r, Options{}); err != nil {
		t.Fatal(err)
	}
	p, err := profile.Parse(&out)
	if err != nil {
		t.Fatal(err)
	}
	var types []string
	for _, sampleType := range p.SampleType {
		types = append(types, sampleType.Type)
	}
	saved := 0.0
	for _, s := range p.Sample {
		if s.Location[0].Line[0].Function.Name == "kmem_cache_alloc" {
			saved -= float64(s.Value[2]) / 1e12
		}
	}
	if !slices.Equal(types, []string{"old", "new", "new-minus-old"}) || math.Abs(saved-4) > 0.1 {
		t.Errorf("it has %q, and saves %g s", types, saved)
	}
	r.Profiles = nil
	if err := Write(&out, Pprof, r, Options{}); err == nil || !strings.Contains(err.Error(), "--profile") {
		t.Errorf("with no profile: %v", err)
	}
}
