package record

import "math"

// Pairs returns each side's samples of the rounds in which both have values.
// The samples must be in round order. A warm-up is no round.
func Pairs(base, other []*Sample) (pairedBase, pairedOther []*Sample) {
	for len(base) > 0 && len(other) > 0 {
		b, o := base[0], other[0]
		if b.Round <= o.Round {
			base = base[1:]
		}
		if o.Round <= b.Round {
			other = other[1:]
		}
		if b.Round == o.Round && b.Round > 0 && len(b.Values) > 0 && len(o.Values) > 0 {
			pairedBase, pairedOther = append(pairedBase, b), append(pairedOther, o)
		}
	}
	return pairedBase, pairedOther
}

// LogRatios returns ln(other/base) for each of the Pairs in which the metric is positive.
func LogRatios(base, other []*Sample, metric string) (ratios []float64) {
	base, other = Pairs(base, other)
	for i := range base {
		x, _ := base[i].Values.Get(metric)
		y, _ := other[i].Values.Get(metric)
		if x > 0 && y > 0 {
			ratios = append(ratios, math.Log(y)-math.Log(x))
		}
	}
	return ratios
}
