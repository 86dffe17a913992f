package record

import (
	"strings"

	"github.com/osdelta/osdelta/internal/text/figure"
)

// An OutputMetric is a figure that a command prints, and how to find it: one --metric.
type OutputMetric struct {
	Name   string    `json:"name"`
	Better Direction `json:"better"`
	// The other fields are those of figure.Rule.
	Unit    string         `json:"unit,omitempty"`
	Pattern string         `json:"pattern"`
	Take    figure.Take    `json:"take,omitempty"`
	Decimal figure.Decimal `json:"decimal,omitempty"`
}

// Metric describes the values, which are in base units.
func (m OutputMetric) Metric() Metric {
	return Metric{Name: m.Name, Unit: figure.BaseUnit(m.Unit), Better: m.Better}
}

// Rule says how to find the figure.
func (m OutputMetric) Rule() figure.Rule {
	return figure.Rule{Name: m.Name, Pattern: m.Pattern, Unit: m.Unit, Take: m.Take, Decimal: m.Decimal}
}

// String spells the metric as --metric takes it.
func (m OutputMetric) String() string {
	if m == AutoMetric {
		return m.Name
	}
	fields := []string{m.Name, string(m.Better)}
	for _, option := range []string{m.Unit, string(m.Take), string(m.Decimal)} {
		if option != "" {
			fields = append(fields, option)
		}
	}
	return strings.Join(fields, ":") + "=" + m.Pattern
}

// Rules returns the rule of each metric.
func Rules(metrics []OutputMetric) []figure.Rule {
	rules := make([]figure.Rule, len(metrics))
	for i, m := range metrics {
		rules[i] = m.Rule()
	}
	return rules
}
