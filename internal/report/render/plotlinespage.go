package render

import (
	"fmt"
	"math"
	"strings"
)

// The drawing area within the view box of a drawnLines, as lines.html frames it.
const (
	linesLeft   = 72.0
	linesRight  = 412.0
	linesTop    = 18.0
	linesBottom = 168.0
	// linesCharacters is about how many characters of labels fit under it.
	linesCharacters = 56
)

// drawnLines is a linePlot in SVG's coordinates.
type drawnLines struct {
	Title, Caption string
	XTicks, YTicks []tick
	Series         []drawnSeries
	Dividers       []drawnDivider
}

type drawnSeries struct {
	// Name is empty in a plot of one series.
	Name string
	Mark mark
	// Line and Intervals are SVG paths, and Marks has a transform for each point.
	Line, Intervals string
	Marks           []string
}

type drawnDivider struct {
	tick
	Tone tone
}

func (p *linePlot) forPage() drawnLines {
	const crowded = 30
	a := p.axis()
	x := func(position float64) float64 { return linesLeft + (linesRight-linesLeft)*p.across(position) }
	y := func(depth float64) float64 { return linesTop + (linesBottom-linesTop)*depth }
	d := drawnLines{Title: p.Title, Caption: p.caption()}
	for _, depth := range []float64{0, 0.5, 1} {
		d.YTicks = append(d.YTicks, tick{At: fmt.Sprintf("%.1f", y(depth)), Label: a.label(depth)})
	}
	for _, position := range p.labelled(linesCharacters) {
		d.XTicks = append(d.XTicks, tick{At: fmt.Sprintf("%.1f", x(float64(position))), Label: p.X[position]})
	}
	const labelWidth = 36
	lastLabelled := math.Inf(-1)
	for _, v := range p.Dividers {
		at, label := x(float64(v.Before)-0.5), v.Label
		if len(p.Dividers) > 1 { // there is room only for a first word, and not for all of those
			label, _, _ = strings.Cut(label, " ")
		}
		if at-lastLabelled < labelWidth {
			label = ""
		} else {
			lastLabelled = at
		}
		d.Dividers = append(d.Dividers, drawnDivider{tick{At: fmt.Sprintf("%.1f", at), Label: label}, v.Tone})
	}
	markScale := 0.8
	if len(p.X) > crowded {
		markScale = 0.4
	}
	for i, s := range p.Series {
		drawn := drawnSeries{Mark: sideMark(1)}
		if len(p.Series) > 1 {
			drawn = drawnSeries{Name: s.Name, Mark: sideMark(i)}
		}
		// Series stand a little apart, so that their intervals do not hide each other.
		shift := 0.2 * ((float64(i)+0.5)/float64(len(p.Series)) - 0.5)
		var line, intervals strings.Builder
		pen := "M"
		for position, point := range s.Points {
			if point == nil {
				continue
			}
			left, top := x(float64(position)+shift), y(a.depth(point.Value))
			fmt.Fprintf(&line, "%s%.1f %.1f", pen, left, top)
			pen = "L"
			if point.Low < point.High {
				fmt.Fprintf(&intervals, "M%.1f %.1fV%.1f", left, y(a.depth(point.Low)), y(a.depth(point.High)))
			}
			drawn.Marks = append(drawn.Marks, fmt.Sprintf("translate(%.1f,%.1f) scale(%g)", left, top, markScale))
		}
		drawn.Line, drawn.Intervals = line.String(), intervals.String()
		d.Series = append(d.Series, drawn)
	}
	return d
}
