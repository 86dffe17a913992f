package importer

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/textfile"
)

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// importFile imports text as if it were a file's bytes.
func importFile(text string) (*record.Recording, error) {
	decoded, err := textfile.Decode([]byte(text))
	if err != nil {
		return nil, err
	}
	return Import(decoded)
}

func mustImport(t testing.TB, text string) *record.Recording {
	t.Helper()
	rec, err := importFile(text)
	if err != nil {
		t.Fatalf("%v, importing:\n%s", err, text)
	}
	checkSound(t, rec)
	return rec
}

// checkSound asserts what the analysis relies on in every recording.
func checkSound(t testing.TB, rec *record.Recording) {
	t.Helper()
	if rec.Header.Version != record.Version || rec.Header.Instrument == "" || len(rec.Sides) == 0 || rec.End == nil {
		t.Fatalf("incomplete recording: %+v", rec)
	}
	benches := map[string]record.Bench{}
	for _, b := range rec.Benches {
		if _, repeated := benches[b.ID]; repeated {
			t.Fatalf("repeated benchmark: %+v", b)
		}
		if b.Spec.Name == "" || len(b.Metrics) == 0 {
			t.Fatalf("incomplete benchmark: %+v", b)
		}
		if b.Spec.Version != 0 || b.Spec.Command != "" {
			t.Fatalf("an imported benchmark has a version or a command to run: %+v", b)
		}
		benches[b.ID] = b
	}
	rounds := map[string]int{}
	anyGood := false
	for _, s := range rec.Samples {
		rounds[s.Side+"\n"+s.Bench]++
		b, known := benches[s.Bench]
		if !known || s.Round != rounds[s.Side+"\n"+s.Bench] {
			t.Fatalf("sample of an unknown benchmark, or out of order: %+v", s)
		}
		checkValues(t, s, b)
		anyGood = anyGood || len(s.Values) > 0
	}
	if !anyGood {
		t.Fatal("no good sample")
	}
}

func checkValues(t testing.TB, s *record.Sample, b record.Bench) {
	t.Helper()
	failed := s.Error != ""
	hasValues := len(s.Values) > 0
	if failed == hasValues {
		t.Fatalf("a sample must have either values or an error: %+v", s)
	}
	for _, v := range slices.Concat(s.Values, s.Resolution) {
		declared := slices.ContainsFunc(b.Metrics, func(m record.Metric) bool { return m.Name == v.Metric })
		if !declared || math.IsNaN(v.Number) || math.IsInf(v.Number, 0) {
			t.Fatalf("bad value in %+v", s)
		}
	}
}

// summary gives a line for each sample, then the warnings' codes.
func summary(rec *record.Recording) []string {
	var lines []string
	for _, s := range rec.Samples {
		line := strings.TrimPrefix(s.Side+": "+s.Bench, ": ")
		for _, v := range s.Values {
			line += fmt.Sprintf(" %s=%.9g", v.Metric, v.Number)
		}
		if s.Error != "" {
			line += " failed"
		}
		lines = append(lines, line)
	}
	for _, w := range rec.Warnings {
		lines = append(lines, "! "+string(w.Code))
	}
	return lines
}

// An importCase expects a summary, or an error that contains refused.
type importCase struct {
	name, text string
	want       []string
	refused    string
}

func reads(name, text string, want ...string) importCase {
	return importCase{name: name, text: text, want: want}
}

func refuses(name, text, message string) importCase {
	return importCase{name: name, text: text, refused: message}
}

func runCases(t *testing.T, cases []importCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if c.refused != "" {
				_, err := importFile(c.text)
				if err == nil || !strings.Contains(err.Error(), c.refused) {
					t.Errorf("got error %v, want one with %q", err, c.refused)
				}
				return
			}
			got := summary(mustImport(t, c.text))
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
