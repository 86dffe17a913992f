package record

import "math"

// LogRatios returns ln(other/base) for each round in which both sides have a
// positive value of the metric. Each side's samples must be in round order.
// A warm-up is no round, and a failure on either side removes the pair.
func LogRatios(base, other []*Sample, metric string) []float64 {
	var ratios []float64
	for len(base) > 0 && len(other) > 0 {
		b, o := base[0], other[0]
		if b.Round <= o.Round {
			base = base[1:]
		}
		if o.Round <= b.Round {
			other = other[1:]
		}
		x, _ := b.Values.Get(metric)
		y, _ := o.Values.Get(metric)
		if b.Round == o.Round && b.Round > 0 && x > 0 && y > 0 {
			ratios = append(ratios, math.Log(y)-math.Log(x))
		}
	}
	return ratios
}
