package plan

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/figure"
)

const metricForm = "NAME:higher|lower[:UNIT]=REGEX, as in 'events:higher=events per second: +([0-9.]+)'"

// ParseMetrics reads --metric arguments: NAME:higher|lower[:UNIT][:OPTION...]=REGEX.
func ParseMetrics(args []string) ([]record.OutputMetric, error) {
	var metrics []record.OutputMetric
	for _, arg := range args {
		m, err := parseMetric(arg)
		if err != nil {
			return nil, err
		}
		metrics = append(metrics, m)
	}
	return metrics, bench.CheckMetrics(metrics)
}

func parseMetric(arg string) (record.OutputMetric, error) {
	if arg == "auto" {
		return record.AutoMetric, nil
	}
	head, pattern, hasPattern := strings.Cut(arg, "=")
	fields := strings.Split(head, ":")
	if !hasPattern || len(fields) < 2 {
		return record.OutputMetric{}, fmt.Errorf("%q is not a metric: write %s; or auto", arg, metricForm)
	}
	m := record.OutputMetric{Name: fields[0], Better: record.Direction(fields[1]), Pattern: pattern}
	for _, field := range fields[2:] {
		take, decimal := figure.Take(field), figure.Decimal(field)
		isTake := take == figure.First || take == figure.Last
		isDecimal := decimal == figure.DecimalPoint || decimal == figure.DecimalComma
		switch {
		case isTake && m.Take == "":
			m.Take = take
		case isDecimal && m.Decimal == "":
			m.Decimal = decimal
		case !isTake && !isDecimal && m.Unit == "":
			m.Unit = field
		default:
			return m, fmt.Errorf("metric %q: %q is one option too many: give at most a unit, %s or %s, and %s or %s",
				m.Name, field, figure.First, figure.Last, figure.DecimalPoint, figure.DecimalComma)
		}
	}
	m.Unit = cmp.Or(m.Unit, figure.ImpliedUnit(pattern))
	return m, nil
}

// SetMetrics has every command, and every file of another tool, read for these figures.
func (r *Request) SetMetrics(metrics []record.OutputMetric) {
	r.Metrics = metrics
	for i, command := range r.Commands {
		r.Commands[i] = bench.WithMetrics(command, metrics)
	}
}

// FileMetrics returns the figures to read from other tools' files: those of
// --metric, or else those of a plan's only command.
func (r Request) FileMetrics() []record.OutputMetric {
	if len(r.Commands) == 1 {
		return r.Commands[0].Metrics
	}
	return r.Metrics
}
