package plan

import (
	"slices"
	"strings"
	"testing"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/figure"
)

func goodMetrics() map[string]record.OutputMetric {
	return map[string]record.OutputMetric{
		`a:higher=x=(\d+):`:  {Name: "a", Better: record.Higher, Pattern: `x=(\d+):`},
		`p 99:lower:ms=(.*)`: {Name: "p 99", Better: record.Lower, Unit: "ms", Pattern: `(.*)`},
		`a:lower=(\d+) us`:   {Name: "a", Better: record.Lower, Unit: "us", Pattern: `(\d+) us`},
		`a:higher:decimal-comma:MB/s:last=(.*)`: {
			Name: "a", Better: record.Higher, Unit: "MB/s", Pattern: `(.*)`,
			Take: figure.Last, Decimal: figure.DecimalComma,
		},
	}
}

func TestParseMetrics(t *testing.T) {
	for arg, want := range goodMetrics() {
		if got, err := ParseMetrics([]string{arg}); err != nil || got[0] != want {
			t.Errorf("%s = %+v, %v", arg, got, err)
		}
	}
}

func TestBadMetrics(t *testing.T) {
	for args, want := range map[string]string{
		"auto;a:lower=(1)":        "stands alone",
		"a=(.*)":                  "write NAME:higher|lower",
		"a:higher":                "write NAME:higher|lower",
		":higher=(.*)":            "give it a name",
		"a\x1b:higher=(.*)":       "give it a name",
		"wall:lower=(.*)":         "choose another",
		"a:ms=(.*)":               "write higher or lower",
		"a:lower:m s=(.*)":        "not a unit",
		"a:lower:ms:us=(.*)":      `"us" is one option too many`,
		"a:lower:first:last=(.*)": `"last" is one option too many`,
		"a:lower=.*":              "no group",
		"a:lower=(":               "missing closing )",
		"a:lower=(1);a:lower=(2)": `two metrics are named "a"`,
	} {
		if _, err := ParseMetrics(strings.Split(args, ";")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}

// FuzzParseMetrics checks that a metric reads back as a rerun spells it.
func FuzzParseMetrics(f *testing.F) {
	for arg := range goodMetrics() {
		f.Add(arg)
	}
	f.Fuzz(func(t *testing.T, arg string) {
		metrics, err := ParseMetrics([]string{arg})
		if err != nil {
			return
		}
		if again, err := ParseMetrics([]string{metrics[0].String()}); err != nil || !slices.Equal(again, metrics) {
			t.Errorf("%+v reads back as %+v, %v", metrics, again, err)
		}
	})
}
