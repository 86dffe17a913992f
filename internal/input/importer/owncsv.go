package importer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

// ownColumns are those of --format csv that are needed. They may stand in any order.
var ownColumns = []string{"side", "bench", "metric", "unit", "sample", "value"}

func (t table) column(name string) int {
	return slices.IndexFunc(t.header.cells, func(head string) bool { return strings.EqualFold(head, name) })
}

func (t table) isOwnCSV() bool {
	return !slices.ContainsFunc(ownColumns, func(name string) bool { return t.column(name) < 0 })
}

// readOwnCSV joins the lines of each sample. A host's samples become one, their mean, since they share its luck.
func (r *results) readOwnCSV(t table) error {
	type sample struct{ side, bench, unit string }
	type total struct {
		reading
		count float64
	}
	var order []sample
	totals := map[sample][]total{}
	for _, row := range t.rows {
		field := func(name string) string {
			if column := t.column(name); column >= 0 {
				return strings.TrimPrefix(row.cell(column), "'")
			}
			return ""
		}
		value, err := strconv.ParseFloat(strings.Replace(field("value"), ",", ".", 1), 64)
		if err != nil || math.IsNaN(value) || math.Abs(value) > 1e100 || field("bench") == "" || field("metric") == "" {
			return fmt.Errorf("line %d: %w", row.line, notNumber(field("value")))
		}
		key := sample{field("side"), field("bench"), cmp.Or(field("host"), field("recording")+" "+field("sample"))}
		if totals[key] == nil {
			order = append(order, key)
		}
		i := slices.IndexFunc(totals[key], func(t total) bool { return t.metric.Name == field("metric") })
		if i < 0 {
			i = len(totals[key])
			metric := r.ownMetric(specOfLabel(key.bench), field("metric"), field("unit"), field("better"))
			totals[key] = append(totals[key], total{reading: reading{metric: metric}})
		}
		totals[key][i].value += value
		totals[key][i].count++
	}
	for _, key := range order {
		s := r.seriesOf(seriesKey{kind: catalogueSeries, name: key.bench}, Export)
		s.spec, s.exported = specOfLabel(key.bench), true
		var readings []reading
		for _, t := range totals[key] {
			readings = append(readings, exact(t.metric, t.value/t.count))
		}
		r.enterColumn(key.side)
		r.add(s, readings...)
	}
	return nil
}

func specOfLabel(label string) record.Spec {
	if specs, err := bench.Select(label); err == nil && len(specs) == 1 {
		specs[0].Version = 0
		return specs[0]
	}
	return record.Spec{Name: label}
}

// ownMetric goes by the catalogue where the CSV has no column that says which way is better.
func (r *results) ownMetric(spec record.Spec, name, unit, better string) record.Metric {
	if way := record.Direction(better); way == record.Higher || way == record.Lower {
		return record.Metric{Name: name, Unit: unit, Better: way}
	}
	entry, _ := bench.Of(spec)
	for _, m := range slices.Concat(entry.Metrics, bench.ProcessMetrics) {
		if m.Name == name && m.Unit == unit {
			return m
		}
	}
	r.warn(record.WarnAssumedDirection, "The CSV does not say which way is better for %s, so that gets no verdict.",
		quote(name))
	return record.Metric{Name: name, Unit: unit, Better: record.Lower, DirectionUnknown: true}
}
