package analysis

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/units"
)

// A curve is a report.Curve in the making.
type curve struct {
	key string
	// family is equal for rows that differ only in the key.
	family string
	points []curvePoint
	// swept says that the user asked for it. Otherwise benchmarks just happen to differ in one parameter.
	swept bool
}

type curvePoint struct {
	at string
	// rows are those of one benchmark.
	rows []report.Row
	// levels holds the log of each side's value. One without an interval has no DF.
	levels []*stats.Estimate
}

// drawCurves needs the rows' verdicts.
func (a *analyzer) drawCurves() {
	var curves []*curve
	add := func(rows []report.Row, at record.Coordinate, family string, swept bool) {
		// Two entries of --bench can sweep one benchmark, and each then has every value.
		i := slices.IndexFunc(curves, func(c *curve) bool {
			hasValue := slices.ContainsFunc(c.points, func(p curvePoint) bool { return p.at == at.Value })
			return c.key == at.Key && c.family == family && c.swept == swept && !hasValue
		})
		if i < 0 {
			i, curves = len(curves), append(curves, &curve{key: at.Key, family: family, swept: swept})
		}
		curves[i].points = append(curves[i].points, curvePoint{at: at.Value, rows: rows})
	}
	for _, rows := range a.Benchmarks() {
		row := rows[0]
		if row.Reference {
			continue
		}
		spec, sidesAt := a.groupOf[row.Label].first().spec(), a.groupOf[row.Label].at()
		for _, at := range row.At.Coordinates() {
			family := spec.Name
			if _, sweepsBench := spec.At.Get(at.Key); !sweepsBench {
				family = bench.Identity(spec)
			}
			add(rows, at, family+" "+string(row.At.Beyond(record.PointAt(at))), true)
		}
		for _, param := range []string{"threads", "size"} {
			if value := spec.Params[param]; value != "" && spec.At == "" {
				family := bench.Identity(spec.With(param, "")) + " " + string(sidesAt)
				add(rows, record.Coordinate{Key: param, Value: value}, family, false)
			}
		}
	}
	for _, c := range curves {
		if len(c.points) >= 3 || c.swept && len(c.points) == 2 {
			a.Curves = append(a.Curves, a.finishCurve(c))
		}
	}
}

// amount reads a sweep's value as a number or a size.
func amount(text string) (float64, bool) {
	if v, err := strconv.ParseFloat(text, 64); err == nil {
		return v, true
	}
	size, err := units.ParseSize(text)
	return float64(size), err == nil
}

func (c *curve) isNumeric() bool {
	return !slices.ContainsFunc(c.points, func(p curvePoint) bool { _, ok := amount(p.at); return !ok })
}

func (c *curve) varies(param string) bool {
	first := c.points[0].rows[0].Params[param]
	return slices.ContainsFunc(c.points, func(p curvePoint) bool { return p.rows[0].Params[param] != first })
}

// shown returns the row that is drawn. With more threads each
// gets slower, so it is the rate of all that says what they buy.
func (c *curve) shown() report.Row {
	rows := c.points[0].rows
	if rows[0].Metric == bench.Latency.Name && c.varies("threads") && !rows[0].Spec().IsCommand() {
		return rows[max(slices.IndexFunc(rows, func(r report.Row) bool { return r.Metric == bench.Rate.Name }), 0)]
	}
	return rows[0]
}

// title is the label that the points share.
func (c *curve) title(sidesAt record.Point) string {
	spec := c.points[0].rows[0].Spec()
	spec.Params = maps.Clone(spec.Params)
	maps.DeleteFunc(spec.Params, func(param, _ string) bool { return c.varies(param) })
	rest := sidesAt.Beyond(record.Point(c.key + "="))
	return strings.TrimSuffix(bench.Label(spec)+" at "+string(rest), " at ")
}

func (a *analyzer) finishCurve(c *curve) report.Curve {
	if c.isNumeric() {
		slices.SortStableFunc(c.points, func(p, q curvePoint) int {
			x, _ := amount(p.at)
			y, _ := amount(q.at)
			return cmp.Compare(x, y)
		})
	}
	shown := c.shown()
	out := report.Curve{
		Bench: c.title(a.groupOf[shown.Label].at()), Key: c.key, Metric: shown.Metric, Unit: shown.Unit,
		Findings: []string{},
	}
	metric := record.Metric{Name: shown.Metric, Unit: shown.Unit, Better: shown.Better}
	for i := range c.points {
		p := &c.points[i]
		point := report.CurvePoint{At: p.at, Label: p.rows[0].Label}
		for _, s := range a.groupOf[point.Label] {
			level := s.level(metric)
			p.levels = append(p.levels, level)
			point.Sides = append(point.Sides, levelOf(level))
		}
		out.Points = append(out.Points, point)
	}
	if !shown.DirectionUnknown {
		out.Better = shown.Better
		out.Findings = a.readCurve(c, shown)
	}
	return out
}

// level estimates the log of a side's value by itself, or is nil.
func (s series) level(m record.Metric) *stats.Estimate {
	read := record.LogOf(m.Name)
	logs := read.Each(s.samples())
	if len(logs) == 0 || hasZero(s.samples(), m.Name) {
		return nil
	}
	average := bench.AverageOf(s.spec(), m)
	switch hosts := s.hosts(read, average); {
	case len(hosts) > 1:
		return new(stats.OverHosts(levelsOf(hosts)))
	case len(logs) < stats.MinRounds:
		return &stats.Estimate{Mean: average.Of(logs)}
	}
	return new(average.InStretches(logs))
}

func levelOf(e *stats.Estimate) *report.Level {
	if e == nil {
		return nil
	}
	low, high := e.Mean, e.Mean
	if e.DF > 0 {
		low, high = e.Interval(stats.Alpha)
	}
	return &report.Level{Value: math.Exp(e.Mean), Low: math.Exp(low), High: min(math.Exp(high), math.MaxFloat64)}
}
