package analysis

import (
	"slices"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

// wantsFigures reports whether some recording has --metric auto for a command.
func (a *analyzer) wantsFigures(command string) bool {
	return slices.ContainsFunc(a.recordings, func(rec *record.Recording) bool {
		return slices.ContainsFunc(rec.Benches, func(b record.Bench) bool {
			return b.Spec.Name == command && record.IsAuto(b.Spec.Metrics)
		})
	})
}

// withFigures adds what a run's command printed. As primary figures, each part becomes a run of its own.
// The whole process's times and memory are then shown under the last.
func (r *run) withFigures(primary bool) (runs []*run) {
	parts := r.rec.FiguresOf(r.bench.ID)
	if !primary || len(parts) == 0 {
		for _, f := range slices.Concat(parts...) {
			r.printed = append(r.printed, f.Keyed())
		}
		r.bench.Metrics = slices.Concat(r.bench.Metrics, r.printed)
		return []*run{r}
	}
	for i, part := range parts {
		ofPart := r.ofPart(part)
		if i == len(parts)-1 {
			ofPart.bench.Metrics = slices.Concat(ofPart.bench.Metrics, r.bench.Metrics)
		}
		runs = append(runs, ofPart)
	}
	return runs
}

func (r *run) ofPart(part []record.Figure) *run {
	own := *r
	own.bench.Spec = bench.PartOf(r.bench.Spec, part[0].Part)
	own.good, own.predecessors = nil, nil
	for _, f := range part {
		own.printed = append(own.printed, f.Metric)
	}
	own.bench.Metrics = own.printed
	pick := func(values record.Values) (picked record.Values) {
		for _, f := range part {
			if v, ok := values.Get(f.Keyed().Name); ok {
				picked = append(picked, f.Metric.Is(v))
			}
		}
		return picked
	}
	for i, whole := range r.good {
		sample := *whole
		sample.Values, sample.Resolution = pick(whole.Values), pick(whole.Resolution)
		if len(sample.Values) == 0 {
			continue
		}
		for _, m := range r.bench.Metrics {
			if v, ok := whole.Values.Get(m.Name); ok {
				sample.Values = append(sample.Values, m.Is(v))
			}
		}
		r.origins[&sample] = r.origins[whole]
		own.good = append(own.good, &sample)
		own.predecessors = append(own.predecessors, r.predecessors[i])
	}
	return &own
}
