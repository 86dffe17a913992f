package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/units"
)

// readCurve says where the sides part or cross, and where more stops helping each.
func (a *analyzer) readCurve(c *curve, shown report.Row) []string {
	findings := []string{}
	for side := 1; side < len(a.Sides); side++ {
		if text := c.againstBaseline(side); text != "" {
			findings = append(findings, text)
		}
	}
	// A larger buffer is not meant to help.
	if !c.isNumeric() || c.varies("size") {
		return findings
	}
	for side, s := range a.Sides {
		text := c.whereMoreHelps(side, shown.Better, cmp.Or(shown.Margin, a.Margin))
		switch {
		case text == "":
		case len(a.Sides) > 1:
			findings = append(findings, "On "+s.Name+", "+text+".")
		default:
			findings = append(findings, strings.ToUpper(text[:1])+text[1:]+".")
		}
	}
	return findings
}

func (c *curve) at(point int) string { return c.key + "=" + c.points[point].at }

// A stretch is neighbouring points that have one verdict.
type stretch struct {
	verdict     stats.Verdict
	first, last int
}

func (s stretch) differs() bool { return s.verdict == stats.Better || s.verdict == stats.Worse }

func (c *curve) stretches(side int) (all []stretch) {
	for i, p := range c.points {
		verdict := p.rows[0].Sides[side].Verdict
		if n := len(all); n > 0 && all[n-1].verdict == verdict {
			all[n-1].last = i
		} else {
			all = append(all, stretch{verdict, i, i})
		}
	}
	return all
}

// againstBaseline goes by the verdicts alone, so it claims no more than they do.
func (c *curve) againstBaseline(side int) string {
	cells, all := c.points[0].rows[0].Sides, c.stretches(side)
	if len(all) == 1 && all[0].verdict == "" {
		return ""
	}
	var parts []string
	for _, s := range all {
		where := "at " + c.at(s.first)
		switch {
		case len(all) == 1:
			where = "at every " + c.key
		case s.last > s.first && c.isNumeric():
			where = "from " + c.at(s.first) + " to " + c.points[s.last].at
		default:
			for _, p := range c.points[s.first+1 : s.last+1] {
				where += ", " + p.at
			}
		}
		verdict := strings.Replace(cmp.Or(string(s.verdict), "not compared"), "same", "the same", 1)
		parts = append(parts, verdict+" "+where)
	}
	text := fmt.Sprintf("Against %s, %s is %s.", cells[0].Name, cells[side].Name, strings.Join(parts, "; "))
	if c.isNumeric() {
		text += c.turningPoint(all)
	}
	return text
}

func (c *curve) turningPoint(all []stretch) string {
	proven := slices.DeleteFunc(
		slices.Clone(all),
		func(s stretch) bool { return !s.differs() && s.verdict != stats.Same },
	)
	between := func(from, to stretch) string { return "between " + c.at(from.last) + " and " + c.points[to.first].at }
	differing := slices.DeleteFunc(slices.Clone(proven), func(s stretch) bool { return !s.differs() })
	for i := 1; i < len(differing); i++ {
		if differing[i].verdict != differing[i-1].verdict {
			return " They cross " + between(differing[i-1], differing[i]) + "."
		}
	}
	for i := 1; i < len(proven); i++ {
		switch from, to := proven[i-1], proven[i]; {
		case to.differs() && !from.differs():
			return " They part " + between(from, to) + "."
		case from.differs() && !to.differs():
			return " They meet " + between(from, to) + "."
		}
	}
	return ""
}

// whereMoreHelps finds the last point that is proven to beat the best before it, and bounds what later ones can gain.
func (c *curve) whereMoreHelps(side int, better record.Direction, margin float64) string {
	// slight is a gain for which nobody would add CPUs or threads.
	const slight = 0.1
	var points []int
	for i, p := range c.points {
		if level := p.levels[side]; level != nil && level.DF > 0 {
			points = append(points, i)
		}
	}
	if len(points) < 2 {
		return ""
	}
	alpha := stats.Alpha / float64(len(points)-1)
	gain := func(from, to int) (mean, low, high float64) {
		e := c.points[to].levels[side].Over(*c.points[from].levels[side])
		if better == record.Lower {
			e = e.Inverse()
		}
		low, high = e.Interval(alpha)
		return e.Mean, low, high
	}
	first, last := points[0], points[len(points)-1]
	best, before := first, first
	for _, i := range points[1:] {
		if mean, low, _ := gain(best, i); low > 0 && mean > math.Log1p(margin) {
			best, before = i, best
		}
	}
	if best == last {
		mean, _, _ := gain(before, best)
		return fmt.Sprintf("more still helps at %s: it is %s as fast as %s", c.at(best), factor(mean), c.at(before))
	}
	most := math.Inf(-1)
	for _, i := range points[slices.Index(points, best)+1:] {
		_, _, high := gain(best, i)
		most = max(most, high)
	}
	text := "more stops helping at " + c.at(best)
	if most > math.Log1p(slight) {
		text = "no gain is proven beyond " + c.at(best)
	}
	if mean, _, _ := gain(first, best); best != first {
		text += fmt.Sprintf(" (%s as fast as %s)", factor(mean), c.at(first))
	}
	beyond := ": beyond it, "
	if last < len(c.points)-1 {
		beyond = ": from there to " + c.at(last) + ", "
	}
	switch bound := units.Percent(max(math.Ceil(100*share(most)), 1)/100, 0); {
	case most < -math.Log1p(margin):
		return text + beyond + "all is worse"
	case most > math.Log1p(slight):
		return text + ", though one of up to " + bound + " is not ruled out"
	default:
		return text + beyond + "the gain is at most " + bound
	}
}

func factor(logRatio float64) string { return fmt.Sprintf("%.2f times", math.Exp(logRatio)) }
