package render

import (
	"math"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/text/units"
)

// A linePlot shows values with their intervals over evenly spaced positions.
// Every format draws it, and better is always up.
type linePlot struct {
	Title string
	// Metric and Unit are a report.Row's. Better is empty where that is not known.
	Metric, Unit string
	Better       record.Direction
	// XName says what the positions are, and X labels each. A crowded axis shows only some labels.
	XName  string
	X      []string
	Series []plotSeries
	// Dividers are upright lines, such as the steps of a history.
	Dividers []divider
}

// A plotSeries is one line. Its Name is left out of a plot that has no other.
type plotSeries struct {
	Name string
	// Points has an entry for each position, which is nil where there is no value.
	Points []*plotPoint
}

// A plotPoint has no interval if Low equals High.
type plotPoint = report.Level

// A divider stands between the position Before and the one that precedes it.
type divider struct {
	Before int
	Label  string
	Tone   tone
}

// A valueAxis places a linePlot's values, with better at the top.
type valueAxis struct {
	// low and high are the ends, as logs on a logarithmic axis.
	low, high   float64
	logarithmic bool
	lowOnTop    bool
	scale       units.Scale
}

// axis covers every value, and the intervals as far as they leave the values room.
func (p *linePlot) axis() valueAxis {
	// leastSpan keeps trivial noise from filling the plot, and wideRatio is where the axis turns logarithmic.
	const leastSpan, wideRatio = 0.04, 8
	least, most := math.Inf(1), math.Inf(-1)
	p.eachPoint(func(point plotPoint) { least, most = min(least, point.Value), max(most, point.Value) })
	if least > most {
		least, most = 1, 1
	}
	low, high := least, most
	p.eachPoint(func(point plotPoint) {
		if point.Low < point.High {
			low = min(low, max(point.Low, least-math.Abs(least)/2))
			high = max(high, min(point.High, most+math.Abs(most)))
		}
	})
	if lacking := leastSpan*math.Abs(high) - (high - low); lacking > 0 {
		low, high = low-lacking/2, high+lacking/2
	}
	if low == high {
		high++
	}
	a := valueAxis{low: low, high: high, lowOnTop: p.Better == record.Lower, scale: units.ScaleFor(p.Unit, low, high)}
	if least > 0 && most > wideRatio*least {
		a.low, a.high, a.logarithmic = math.Log(low), math.Log(high), true
	}
	return a
}

func (p *linePlot) eachPoint(visit func(plotPoint)) {
	for _, s := range p.Series {
		for _, point := range s.Points {
			if point != nil {
				visit(*point)
			}
		}
	}
}

// depth is 0 at the top of the axis and 1 at its bottom. A value beyond it gets the nearer end.
func (a valueAxis) depth(value float64) float64 {
	if a.logarithmic {
		value = math.Log(max(value, math.SmallestNonzeroFloat64))
	}
	share := min(max((value-a.low)/(a.high-a.low), 0), 1)
	if a.lowOnTop {
		return share
	}
	return 1 - share
}

// label spells the value at a depth.
func (a valueAxis) label(depth float64) string {
	if !a.lowOnTop {
		depth = 1 - depth
	}
	value := a.low + depth*(a.high-a.low)
	if a.logarithmic {
		value = math.Exp(value)
	}
	return a.scale.Format(value)
}

// caption says how to read the plot.
func (p *linePlot) caption() string {
	text := p.Metric
	if p.XName != "" {
		text += " by " + p.XName
	}
	if p.Better != "" {
		text += ", up is better"
	}
	if p.axis().logarithmic {
		text += ", log scale"
	}
	return text
}

// across is a position's place, from 0 to 1. Each stands in the middle of an equal slot.
func (p *linePlot) across(position float64) float64 { return (position + 0.5) / float64(len(p.X)) }

// labelled returns the positions whose labels fit an axis that has room for so many characters.
func (p *linePlot) labelled(room int) (positions []int) {
	widest := 0
	for _, label := range p.X {
		widest = max(widest, len([]rune(label)))
	}
	fit := max(room/(widest+2), 1)
	for i := 0; i < len(p.X); i += (len(p.X) + fit - 1) / fit {
		positions = append(positions, i)
	}
	return positions
}
