package record

import (
	"slices"
	"strings"
)

// AutoMetric stands alone among a command's metrics, and makes its Figures primary.
var AutoMetric = OutputMetric{Name: "auto"}

// IsAuto reports whether metrics are just AutoMetric.
func IsAuto(metrics []OutputMetric) bool { return len(metrics) == 1 && metrics[0] == AutoMetric }

// A Figure declares a value that a well-known program printed, before the first sample that has it.
type Figure struct {
	Bench string `json:"bench"`
	// Part tells the results of one run apart, as a Go benchmark's name does.
	Part   string `json:"part,omitempty"`
	Metric Metric `json:"metric"`
}

// Keyed returns the metric under the name that samples have it by.
func (f Figure) Keyed() Metric {
	m := f.Metric
	m.Name = strings.TrimSpace(f.Part + " " + m.Name)
	return m
}

// FiguresOf returns a benchmark's figures, a list for each part. The first of a list is the part's primary one.
func (r *Recording) FiguresOf(bench string) (parts [][]Figure) {
	for _, f := range r.Figures {
		if f.Bench != bench {
			continue
		}
		i := slices.IndexFunc(parts, func(part []Figure) bool { return part[0].Part == f.Part })
		if i < 0 {
			i = len(parts)
			parts = append(parts, nil)
		}
		parts[i] = append(parts[i], f)
	}
	return parts
}

// PrimaryOf returns the one metric that stands for a benchmark, as samples have it.
func (r *Recording) PrimaryOf(b Bench) Metric {
	if parts := r.FiguresOf(b.ID); IsAuto(b.Spec.Metrics) && len(parts) > 0 {
		return parts[0][0].Keyed()
	}
	return b.Metrics[0]
}
