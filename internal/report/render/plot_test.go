package render

import (
	"fmt"
	"strings"
	"testing"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

func TestManyRoundsAreMergedWithoutLosingAnOutlier(t *testing.T) {
	run := newRun(20_000, "old", "new").op("syscall/basic", 0.01, 100e-9, 100e-9)
	run.Samples[12_345].Values = record.Values{bench.Latency.Is(900e-9)}
	r := run.report()

	plot := roundsPlots(r)[0]
	if top := plot.Ticks[len(plot.Ticks)-1].Label; top != "900.0" {
		t.Errorf("the axis ends at %s, want the outlier's 900.0", top)
	}
	pointAtTop := fmt.Sprintf(",%.1f ", plotTop)
	if !strings.Contains(plot.Series[1].Range, pointAtTop) {
		t.Error("the shaded range does not reach the outlier")
	}

	page := rendered(t, "html", r, Options{})
	if len(page) > 50<<10 {
		t.Errorf("the page has %d bytes, want at most 50 KiB", len(page))
	}
	if !strings.Contains(page, "mean of 200 rounds") {
		t.Errorf("the page does not say how rounds were merged; the note is %q", plot.Note)
	}
}

func TestMarksAgreeWithVerdicts(t *testing.T) {
	position := func(percentage string) float64 {
		var at float64
		if _, err := fmt.Sscanf(percentage, "%f%%", &at); err != nil {
			t.Fatalf("%q: %v", percentage, err)
		}
		return at
	}
	r := forty(t)
	plot := newChangePlot(r, shownBenchmarks(r), false)
	zero := position(plot.Zero)
	bandStart := position(plot.BandStart)
	bandEnd := bandStart + position(plot.BandWidth)

	seen := map[string]bool{}
	for _, b := range plot.Benchmarks {
		line := b.Lines[0]
		from := position(line.From)
		at := position(line.At)
		to := position(line.To)
		if from <= 0 || to >= 100 {
			t.Errorf("%+v has an interval that leaves the axis", line)
		}
		if at <= from || at >= to {
			t.Errorf("%+v has its mark outside its interval", line)
		}

		verdict := line.Verdict.Text
		seen[verdict] = true
		agrees := true
		switch verdict {
		case "same":
			agrees = bandStart < from && to < bandEnd
		case "better":
			agrees = at > bandEnd && from > zero
		case "worse":
			agrees = at < bandStart && to < zero
		}
		if !agrees {
			t.Errorf("%+v does not fit the margin from %v to %v", line, bandStart, bandEnd)
		}
	}
	for _, verdict := range []string{"same", "better", "worse"} {
		if !seen[verdict] {
			t.Errorf("the scenario has no %q verdict", verdict)
		}
	}
}
