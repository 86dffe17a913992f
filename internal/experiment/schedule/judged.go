package schedule

import (
	"slices"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

// A judgedMetric is one that will get a verdict, under the name that samples have it by.
type judgedMetric struct {
	record.Metric
	margin float64
}

// judgedIn lists a benchmark's primary metrics, and those that the gate adds.
func judgedIn(rec *record.Recording, b record.Bench) (judged []judgedMetric) {
	add := func(m record.Metric, spec record.Spec) {
		if !m.DirectionUnknown {
			judged = append(judged, judgedMetric{m, bench.MarginOf(spec, rec.Header.Margins, rec.Header.Margin)})
		}
	}
	parts := rec.FiguresOf(b.ID)
	auto := record.IsAuto(b.Spec.Metrics) && len(parts) > 0
	for i, m := range b.Metrics {
		if i == 0 && !auto || slices.Contains(rec.Header.Judged, m.Name) {
			add(m, b.Spec)
		}
	}
	for _, part := range parts {
		for i, f := range part {
			if i == 0 && auto || slices.Contains(rec.Header.Judged, f.Metric.Name) {
				add(f.Keyed(), bench.PartOf(b.Spec, f.Part))
			}
		}
	}
	return judged
}
