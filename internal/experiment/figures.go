package experiment

import (
	"slices"

	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/record"
)

// addFigures adds to a sample's values what a well-known program printed.
func (s *side) addFigures(sample *record.Sample, printed []wire.Figure) {
	for _, f := range printed {
		declared := record.Figure{Bench: sample.Bench, Part: s.redact.Text(f.Part), Metric: f.Metric}
		metric := declared.Keyed()
		if _, taken := sample.Values.Get(metric.Name); taken {
			continue
		}
		sample.Values = append(sample.Values, metric.Is(f.Value))
		if f.Step > 0 {
			sample.Resolution = append(sample.Resolution, metric.Is(f.Step))
		}
		if !slices.Contains(s.figures, declared) {
			s.figures = append(s.figures, declared)
		}
	}
}

// declareFigures logs the figures of a benchmark that are new to the recording, and returns the metrics of all.
func (l *Lab) declareFigures(t team, id string) (metrics []record.Metric, err error) {
	for _, m := range t.only(func(m *member) bool { return len(m.runs) > 0 }) {
		for _, f := range m.side.figures {
			if f.Bench == id && !slices.Contains(l.Log.Figures, f) {
				if err := l.append(record.Event{Figure: &f}); err != nil {
					return nil, err
				}
			}
		}
	}
	for _, f := range slices.Concat(l.Log.FiguresOf(id)...) {
		metrics = append(metrics, f.Keyed())
	}
	return metrics, nil
}
