package bench

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/figure"
	"github.com/osdelta/osdelta/internal/text/term"
)

// readCommandVersion is that of a cmd/NAME whose output is read. It differs from
// userCommand's, so that an agent that knows no --metric refuses it, and does not just time it.
const readCommandVersion = 2

// commandEntry returns userCommand, with the spec's name and its own metrics first.
func commandEntry(s record.Spec) Benchmark {
	b := userCommand
	b.Name = s.Name
	if len(s.Metrics) == 0 {
		return b
	}
	b.Version = readCommandVersion
	if record.IsAuto(s.Metrics) {
		return b
	}
	var own []record.Metric
	for _, m := range s.Metrics {
		own = append(own, m.Metric())
	}
	b.Metrics = slices.Concat(own, b.Metrics)
	return b
}

// WithMetrics returns a command that has these figures of its output as its first metrics.
func WithMetrics(command record.Spec, metrics []record.OutputMetric) record.Spec {
	command.Metrics = metrics
	command.Version = commandEntry(command).Version
	return command
}

// CheckMetrics refuses metrics that cannot be read from one command's output.
func CheckMetrics(metrics []record.OutputMetric) error {
	if record.IsAuto(metrics) {
		return nil
	}
	if slices.Contains(metrics, record.AutoMetric) {
		return errors.New("metric auto stands alone: give either it, or a pattern for each figure")
	}
	for i, m := range metrics {
		if err := checkMetric(m); err != nil {
			return fmt.Errorf("metric %q: %w", m.Name, err)
		}
		if slices.ContainsFunc(metrics[:i], func(earlier record.OutputMetric) bool { return earlier.Name == m.Name }) {
			return fmt.Errorf("two metrics are named %q: rename one", m.Name)
		}
	}
	return nil
}

func checkMetric(m record.OutputMetric) error {
	isOneField := func(text string) bool { return term.IsPlain(text) && !strings.ContainsAny(text, ":=\t\n") }
	switch {
	case m.Name == "" || !isOneField(m.Name):
		return errors.New("give it a name of printable characters, without : or =")
	case slices.ContainsFunc(ProcessMetrics, func(own record.Metric) bool { return own.Name == m.Name }):
		return errors.New("every command has a metric of that name already: choose another")
	case m.Better != record.Higher && m.Better != record.Lower:
		return fmt.Errorf("%q does not say which way is better: write higher or lower after the name", m.Better)
	case !isOneField(m.Unit) || strings.Contains(m.Unit, " "):
		return fmt.Errorf("%q is not a unit: write one word, such as ms, MB/s or ops/s", m.Unit)
	}
	return m.Rule().Check()
}

// WithoutAuto returns a command as it is without --metric auto, which measures the same.
func WithoutAuto(s record.Spec) record.Spec {
	if record.IsAuto(s.Metrics) && s.Version > 0 {
		return WithMetrics(s, nil)
	}
	return s
}

// PartOf names one of the results that a command printed, as a benchmark of its own.
func PartOf(command record.Spec, part string) record.Spec {
	if part != "" {
		command.Name += "/" + part
	}
	return command
}

// MetricOf describes a figure of a well-known program.
func MetricOf(r figure.Reading) record.Metric {
	m := record.Metric{Name: r.Name, Unit: r.Unit, Better: record.Lower, DirectionUnknown: r.Better == figure.Unknown}
	if r.Better == figure.Higher {
		m.Better = record.Higher
	}
	return m
}
