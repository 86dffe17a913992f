package importer

import (
	"strings"

	"golang.org/x/perf/benchunit"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/figure"
)

// A goUnit is a printed unit. In an export, its meaning depends on the benchmark.
type goUnit struct {
	unit string
	// exportedBenchmark is the benchmark's name in an export, and otherwise "".
	exportedBenchmark string
}

// A goMetric is the metric that a printed unit stands for.
type goMetric struct {
	record.Metric
	// factor is the size of the printed unit in the metric's base unit.
	factor float64
}

func (m goMetric) toBaseUnit(n number) number {
	if m.factor == 1e-9 {
		return n.dividedBy(1e9)
	}
	return n.times(m.factor)
}

// metricOf returns the metric that a unit stands for in a series.
func (g *goReader) metricOf(unit string, s *series) goMetric {
	key := goUnit{unit: unit, exportedBenchmark: s.spec.Name}
	if metric, ok := g.metrics[key]; ok {
		return metric
	}
	factor, baseUnit := benchunit.Tidy(1, unit)
	if figure.BaseUnit(unit) == "s/op" && baseUnit != "sec/op" { // benchunit knows only nanoseconds
		factor, baseUnit = figure.InBaseUnit(unit), "sec/op"
	}
	metric, known := standardMetric(baseUnit)
	if !known {
		metric = g.customMetric(baseUnit, s)
	}
	if s.exported {
		if original, ok := exportedMetric(s.spec, baseUnit); ok {
			metric = original
		}
	}
	g.metrics[key] = goMetric{Metric: metric, factor: factor}
	return g.metrics[key]
}

// standardMetric knows the units of go test, and the usual spellings of a rate.
func standardMetric(baseUnit string) (record.Metric, bool) {
	switch baseUnit {
	case "sec/op":
		return bench.Latency, true
	case "B/s":
		return bench.Bandwidth, true
	case "ops/s", "op/s", "ops/sec":
		return bench.Rate, true
	case "B/op":
		return record.Metric{Name: "allocated", Unit: baseUnit, Better: record.Lower}, true
	case "allocs/op":
		return record.Metric{Name: "allocs", Unit: baseUnit, Better: record.Lower}, true
	}
	return record.Metric{}, false
}

// customMetric makes a metric of a benchmark's own unit. Without a Unit line to
// say which way is better, that is unknown: hits/s and misses/s look alike.
func (g *goReader) customMetric(baseUnit string, s *series) record.Metric {
	metric := record.Metric{Name: baseUnit, Unit: baseUnit, Better: record.Lower}
	declared := g.parser.Units().GetBetter(baseUnit) // 1 for higher, -1 for lower, 0 for no line
	if declared > 0 {
		metric.Better = record.Higher
	}
	if declared != 0 {
		return metric
	}
	metric.DirectionUnknown = true
	if strings.HasSuffix(baseUnit, "/s") || strings.HasSuffix(baseUnit, "/sec") {
		metric.Better = record.Higher
	}
	if !s.exported {
		g.out.warn(record.WarnAssumedDirection,
			"The file does not say which way is better for the unit %s, so that gets no verdict. "+
				"To say it, start the file with a line such as `Unit NAME better=higher`.",
			quote(baseUnit))
	}
	return metric
}

// exportedMetric undoes the units of --format benchfmt, which writes wall time
// as sec/op, and user time as user-sec/op.
func exportedMetric(spec record.Spec, baseUnit string) (record.Metric, bool) {
	entry, ok := bench.Of(spec)
	if !ok {
		return record.Metric{}, false
	}
	name, rest, hasName := strings.Cut(baseUnit, "-")
	hasName = hasName && !strings.Contains(rest, "-") // user-ops-value is a --metric, and not user time
	for _, metric := range entry.Metrics {
		if hasName && metric.Name == name {
			return metric, true
		}
		if baseUnit == "sec/op" && metric == bench.Wall {
			return metric, true
		}
	}
	return record.Metric{}, false
}
