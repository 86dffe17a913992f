package render

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/text/units"
)

// The drawing area within a roundsPlot's view box, as page.html frames it.
const (
	plotLeft   = 50.0
	plotRight  = 292.0
	plotTop    = 8.0
	plotBottom = 112.0
	// plotInset keeps the first and last marks inside the frame.
	plotInset = 4.0
)

// maxPoints is how many rounds a side's line shows one by one. Beyond it,
// consecutive rounds are merged, and their whole range is drawn so that no
// outlier is lost.
const maxPoints = 100

// A roundsPlot is one benchmark's primary metric, round by round.
type roundsPlot struct {
	Label, Caption string
	// Note says how rounds were merged, if they were.
	Note  string
	Ticks []tick
	// Last is the number of the last round.
	Last   string
	Series []roundsSeries
}

// A roundsSeries is one side's line in a roundsPlot.
type roundsSeries struct {
	Mark mark
	// Line is an SVG point list.
	Line string
	// Range is an SVG point list that outlines the values, if rounds were merged.
	Range string
	// Marks has an SVG transform for each place where Mark is drawn.
	Marks []string
}

// A bucket summarises consecutive rounds.
type bucket struct {
	// middleRound counts from 0.
	middleRound     float64
	low, mean, high float64
}

// A roundsFrame maps rounds and values onto the drawing area.
type roundsFrame struct {
	rounds int
	// low and high are the values at the ends.
	low, high float64
	// lowOnTop turns the axis over, so that better is up.
	lowOnTop bool
}

func roundsPlots(r *report.Report) []roundsPlot {
	var plots []roundsPlot
	for _, b := range benchmarks(r) {
		if p, ok := newRoundsPlot(b[0], r.Margin); ok {
			plots = append(plots, p)
		}
	}
	return plots
}

// newRoundsPlot reports false if no side has two rounds to draw.
func newRoundsPlot(metric report.Row, margin float64) (roundsPlot, bool) {
	values := valuesBySide(metric)
	frame := newRoundsFrame(values, margin)
	if frame.rounds < 2 {
		return roundsPlot{}, false
	}

	frame.lowOnTop = metric.Better == record.Lower && !metric.DirectionUnknown
	// All ticks share the unit that suits the largest.
	largest := max(math.Abs(frame.low), math.Abs(frame.high))
	scale := units.ScaleFor(metric.Unit, largest)
	p := roundsPlot{Label: metric.Label, Caption: metric.Metric, Last: units.Count(frame.rounds)}
	if scale.Unit != "" {
		p.Caption += " in " + scale.Unit
	}
	if metric.Better != "" && !metric.DirectionUnknown {
		p.Caption += ", up is better"
	}
	for _, value := range []float64{frame.low, (frame.low + frame.high) / 2, frame.high} {
		number, _ := scale.Parts(value)
		p.Ticks = append(p.Ticks, tick{At: fmt.Sprintf("%.1f", frame.y(value)), Label: number})
	}
	if size := frame.bucketSize(); size > 1 {
		p.Note = "Each step is the mean of " + plural(size, "round") + "; the shading is their whole range."
	}
	for side := range values {
		p.Series = append(p.Series, frame.series(sideMark(side), values[side]))
	}
	return p, true
}

// valuesBySide returns each side's values of a metric, in the order they were measured.
func valuesBySide(metric report.Row) [][]float64 {
	values := make([][]float64, len(metric.Sides))
	for i, side := range metric.Sides {
		for _, sample := range side.Samples {
			if value, ok := sample.Values.Get(metric.Metric); ok {
				values[i] = append(values[i], value)
			}
		}
	}
	return values
}

// newRoundsFrame returns a frame that holds every side's values.
func newRoundsFrame(sides [][]float64, margin float64) roundsFrame {
	f := roundsFrame{low: math.Inf(1), high: math.Inf(-1)}
	for _, values := range sides {
		f.rounds = max(f.rounds, len(values))
		for _, value := range values {
			f.low = min(f.low, value)
			f.high = max(f.high, value)
		}
	}
	// Spanning at least the margin keeps trivial noise from filling the plot.
	middle := (f.low + f.high) / 2
	reach := margin * math.Abs(middle)
	if f.high-f.low < 2*reach {
		f.low = middle - reach
		f.high = middle + reach
	}
	if f.high == f.low {
		f.high = f.low + 1
	}
	return f
}

func (f roundsFrame) x(round float64) float64 {
	const width = plotRight - plotLeft - 2*plotInset
	return plotLeft + plotInset + width*round/float64(f.rounds-1)
}

func (f roundsFrame) y(value float64) float64 {
	const height = plotBottom - plotTop
	share := (value - f.low) / (f.high - f.low)
	if f.lowOnTop {
		return plotTop + height*share
	}
	return plotBottom - height*share
}

// point returns the SVG coordinates of a value in a round.
func (f roundsFrame) point(round, value float64) string {
	return fmt.Sprintf("%.1f,%.1f", f.x(round), f.y(value))
}

// bucketSize is how many rounds each point must stand for, to have at most maxPoints.
func (f roundsFrame) bucketSize() int { return (f.rounds + maxPoints - 1) / maxPoints }

// series draws one side's values.
func (f roundsFrame) series(m mark, values []float64) roundsSeries {
	const (
		// crowdedRounds is the number of rounds above which marks are drawn smaller.
		crowdedRounds = 30
		// mergedMarkEvery spaces the marks on a merged line, where they only identify the side.
		mergedMarkEvery = 12
	)
	merged := f.bucketSize() > 1
	markScale := 0.62
	if f.rounds > crowdedRounds && !merged {
		markScale = 0.4
	}

	s := roundsSeries{Mark: m}
	var line, upper, lower []string
	for i, b := range buckets(values, f.bucketSize()) {
		mean := f.point(b.middleRound, b.mean)
		line = append(line, mean)
		upper = append(upper, f.point(b.middleRound, b.high))
		lower = append(lower, f.point(b.middleRound, b.low))
		if !merged || i%mergedMarkEvery == 0 {
			s.Marks = append(s.Marks, fmt.Sprintf("translate(%s) scale(%g)", mean, markScale))
		}
	}
	s.Line = strings.Join(line, " ")
	if merged {
		// The outline runs along the top, and back along the bottom.
		slices.Reverse(lower)
		s.Range = strings.Join(append(upper, lower...), " ")
	}
	return s
}

// buckets summarises each run of size values. The last run may be shorter.
func buckets(values []float64, size int) []bucket {
	var out []bucket
	for chunk := range slices.Chunk(values, size) {
		sum := 0.0
		for _, value := range chunk {
			sum += value
		}
		firstRound := float64(len(out) * size)
		count := float64(len(chunk))
		out = append(out, bucket{
			middleRound: firstRound + (count-1)/2,
			low:         slices.Min(chunk),
			mean:        sum / count,
			high:        slices.Max(chunk),
		})
	}
	return out
}
