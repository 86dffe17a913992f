package render

import (
	"math"
	"slices"
	"strconv"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

// A mark is a symbol: an SVG path around the origin, and a class for its colour.
type mark struct{ Path, Class string }

// The paths of the marks.
const (
	circle   = "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0z"
	square   = "M-4-4h8v8h-8z"
	diamond  = "M0-5.6L5.6 0 0 5.6-5.6 0z"
	triangle = "M0-5.2L5.4 4.2H-5.4z"
	wedge    = "M0 5.2L5.4-4.2H-5.4z"
)

// sideMark pairs five shapes with six colours, so thirty sides stay distinct.
func sideMark(side int) mark {
	const colours = 6 // the classes s0 to s5 in page.css
	shapes := [...]string{circle, diamond, square, triangle, wedge}
	return mark{Path: shapes[side%len(shapes)], Class: "s" + strconv.Itoa(side%colours)}
}

func verdictMark(v stats.Verdict) mark {
	switch v {
	case stats.Better:
		return mark{circle, "good"}
	case stats.Worse:
		return mark{diamond, "bad"}
	case stats.Same:
		return mark{square, "same"}
	case stats.Inconclusive:
		return mark{circle, "caution hollow"}
	default:
		return mark{circle, "quiet hollow"}
	}
}

// A changePlot is the table of results, with every change drawn on one axis.
// Positions are percentages of the axis's width.
type changePlot struct {
	Heading string
	Ticks   []tick
	// Zero is the position of no change.
	Zero string
	// BandStart and BandWidth place the shading of the margin.
	BandStart, BandWidth string
	// Judged says that at least one line has a verdict.
	Judged     bool
	Benchmarks []plottedBenchmark
}

// A tick is a labelled position on an axis.
type tick struct{ At, Label string }

type plottedBenchmark struct {
	// Topic heads the first benchmark of a group.
	Topic string
	Lines []plottedChange
	Notes []string
}

// A plottedChange is one line of a changePlot: one side's change in one metric.
type plottedChange struct {
	// Label is empty where it would repeat the line above.
	Label string
	// Hint says in a few words what is measured.
	Hint string
	// Side is set where a report has several besides the baseline.
	Side *sideCard
	// Sub marks a secondary metric.
	Sub       bool
	Base, New cell
	Change    cell
	Interval  string
	Verdict   cell
	Mark      mark
	// At is the position of the change, if there is one.
	At string
	// From and To are the positions of the interval's ends, if there is one.
	From, To string
	// OpenFrom and OpenTo say that an end lies beyond the axis.
	OpenFrom, OpenTo bool
}

// gain turns a change in a metric into one in speed, so that better is always more.
func gain(metric report.Row, change float64) float64 {
	if metric.Better == record.Higher {
		return change
	}
	return 1/(1+change) - 1
}

// An axis places gains. Its ends are in the units of axisScale.
type axis struct{ low, high float64 }

// axisScale is linear in the log ratio near zero and compresses beyond, so that
// one huge change does not flatten the rest against the margin.
func axisScale(change float64) float64 {
	const (
		// linearUpTo is the log ratio at which the compression sets in.
		linearUpTo = 0.1
		// maxLogRatio keeps a change of -100% finite.
		maxLogRatio = 7
	)
	logRatio := math.Log1p(max(change, -1))
	logRatio = min(max(logRatio, -maxLogRatio), maxLogRatio)
	return math.Asinh(logRatio / linearUpTo)
}

// newAxis covers twice the margin, every change, and the intervals of the primary ones.
func newAxis(benches []benchmark, margin float64) axis {
	const minMargin = 0.005
	reach := axisScale(2 * max(margin, minMargin))
	a := axis{low: -reach, high: reach}
	for _, b := range benches {
		for _, metric := range b {
			for _, side := range metric.Sides {
				a.cover(metric, side.Change)
			}
		}
		for _, side := range b[0].Sides {
			a.cover(b[0], side.Low)
			a.cover(b[0], side.High)
		}
	}
	padding := (a.high - a.low) * 0.06
	return axis{low: a.low - padding, high: a.high + padding}
}

// cover extends the axis to a change, if there is one.
func (a *axis) cover(metric report.Row, change *float64) {
	if change == nil || metric.DirectionUnknown {
		return
	}
	a.low = min(a.low, axisScale(gain(metric, *change)))
	a.high = max(a.high, axisScale(gain(metric, *change)))
}

// place returns a position from 0 to 100, and whether the change lies beyond.
func (a *axis) place(change float64) (at float64, beyond bool) {
	at = 100 * (axisScale(change) - a.low) / (a.high - a.low)
	beyond = at < 0 || at > 100
	return min(max(at, 0), 100), beyond
}

// tickFactors may get a tick on either side of 1, the most wanted first.
var tickFactors = []float64{1, 1.1, 2, 10, 100, 4, 1.5, 1.25, 1.05, 1.02}

// ticks labels zero, and as many of tickFactors as fit without overlapping.
func (a *axis) ticks() []tick {
	// These are percentages of the axis's width.
	const (
		minSpacing = 18
		edge       = 5
	)
	var taken []float64
	var ticks []tick
	for _, factor := range tickFactors {
		for _, ratio := range []float64{factor, 1 / factor} {
			at, _ := a.place(ratio - 1)
			nearEdge := at < edge || at > 100-edge
			tooClose := func(other float64) bool { return math.Abs(other-at) < minSpacing }
			if nearEdge && factor != 1 || slices.ContainsFunc(taken, tooClose) {
				continue
			}
			taken = append(taken, at)
			ticks = append(ticks, tick{At: percentage(at), Label: exactNumber(factor) + "×"})
		}
	}
	return ticks
}

// percentage spells a position or a width for SVG.
func percentage(at float64) string { return strconv.FormatFloat(at, 'f', 2, 64) + "%" }

// newChangePlot plots a report of two or more sides.
func newChangePlot(r *report.Report, benches []benchmark, grouped bool) *changePlot {
	a := newAxis(benches, r.Margin)
	zero, _ := a.place(0)
	// The margin is symmetric in the log ratio, as it is for the verdicts.
	bandStart, _ := a.place(1/(1+r.Margin) - 1)
	bandEnd, _ := a.place(r.Margin)
	p := &changePlot{
		Heading:   r.Sides[0].Name + " → " + r.Sides[1].Name,
		Ticks:     a.ticks(),
		Zero:      percentage(zero),
		BandStart: percentage(bandStart),
		BandWidth: percentage(bandEnd - bandStart),
	}
	if len(r.Sides) > 2 {
		p.Heading = r.Sides[0].Name + " → each side"
	}
	sides := sideCards(r)
	hasVerdict := func(line plottedChange) bool { return line.Verdict.Text != "" }
	for i, b := range benches {
		plotted := plotBenchmark(a, b, sides)
		if grouped {
			plotted.Topic = topicHeading(benches, i)
		}
		if slices.ContainsFunc(plotted.Lines, hasVerdict) {
			p.Judged = true
		}
		p.Benchmarks = append(p.Benchmarks, plotted)
	}
	return p
}

// plotBenchmark has a line for each metric and each side but the baseline.
func plotBenchmark(a axis, b benchmark, sides []sideCard) plottedBenchmark {
	plotted := plottedBenchmark{Notes: troubles(b[0])}
	for i, metric := range b {
		secondary := i > 0
		var lines []plottedChange
		for side := 1; side < len(sides); side++ {
			line := plotChange(a, metric, side)
			line.Sub = secondary
			if len(sides) > 2 {
				line.Side = &sides[side]
			}
			lines = append(lines, line)
		}
		if secondary {
			lines[0].Label = metric.Metric
		} else {
			lines[0].Label = heading(metric)
			lines[0].Hint = hint(metric)
		}
		plotted.Lines = append(plotted.Lines, lines...)
	}
	return plotted
}

// hint says what a benchmark times, or else which way its metric is better.
func hint(metric report.Row) string {
	if entry, _ := bench.Of(metric.Spec()); entry.Summary != "" && !metric.Spec().IsCommand() {
		return entry.Summary
	}
	if metric.Better == "" || metric.DirectionUnknown {
		return metric.Metric
	}
	return metric.Metric + ", " + string(metric.Better) + " is better"
}

func plotChange(a axis, metric report.Row, side int) plottedChange {
	c := metric.Sides[side]
	compared := comparisonCells(metric, side)
	line := plottedChange{
		Base:     valueCell(metric, 0),
		New:      valueCell(metric, side),
		Change:   compared[0],
		Interval: compared[1].Text,
		Verdict:  compared[2],
		Mark:     verdictMark(c.Verdict),
	}
	if line.Base.Unit == line.New.Unit {
		line.Base.Unit = ""
	}
	if metric.DirectionUnknown {
		return line
	}
	if c.Change != nil {
		at, _ := a.place(gain(metric, *c.Change))
		line.At = percentage(at)
	}
	if c.Low != nil && c.High != nil {
		one, other := gain(metric, *c.Low), gain(metric, *c.High)
		from, fromIsBeyond := a.place(min(one, other))
		to, toIsBeyond := a.place(max(one, other))
		line.From, line.OpenFrom = percentage(from), fromIsBeyond
		line.To, line.OpenTo = percentage(to), toIsBeyond
	}
	return line
}
