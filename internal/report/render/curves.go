package render

import (
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/report"
)

func curvesSection(r *report.Report) section {
	s := section{Title: "Curves"}
	for _, c := range r.Curves {
		hasValue := func(p report.CurvePoint) bool {
			return slices.ContainsFunc(p.Sides, func(l *report.Level) bool { return l != nil })
		}
		if !slices.ContainsFunc(c.Points, hasValue) {
			continue
		}
		s.add(block{Lines: curvePlot(r, c)})
		if len(c.Findings) > 0 {
			s.say(normal, "%s", strings.Join(c.Findings, " "))
		}
	}
	return s
}

func curvePlot(r *report.Report, c report.Curve) *linePlot {
	p := &linePlot{Title: c.Bench, Metric: c.Metric, Unit: c.Unit, Better: c.Better, XName: c.Key}
	for _, point := range c.Points {
		p.X = append(p.X, point.At)
	}
	for side, s := range r.Sides {
		line := plotSeries{Name: s.Name}
		for _, point := range c.Points {
			line.Points = append(line.Points, point.Sides[side])
		}
		p.Series = append(p.Series, line)
	}
	return p
}
