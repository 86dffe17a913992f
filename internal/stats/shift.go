package stats

import (
	"math"
	"slices"
)

// A Shift is a log ratio in a history. It is a mixture of estimates, one for each way in
// which the history may wander, weighted by how well that way fits.
type Shift struct {
	Mean      float64
	estimates []Estimate
	weights   []float64
}

// below is the chance that the shift is under x.
func (s Shift) below(x float64) (chance float64) {
	for i, e := range s.estimates {
		chance += s.weights[i] * studentT(e.DF).CDF((x-e.Mean)/e.SE)
	}
	return chance
}

// P is the two-sided p-value of no shift.
func (s Shift) P() float64 {
	below := s.below(0)
	return 2 * max(min(below, 1-below), 0)
}

// Interval returns the bounds, in log units, at level alpha.
func (s Shift) Interval(alpha float64) (low, high float64) {
	return s.quantile(alpha / 2), s.quantile(1 - alpha/2)
}

func (s Shift) quantile(chance float64) float64 {
	const halvings = 20
	reach := s.estimates[slices.Index(s.weights, slices.Max(s.weights))].SE
	if chance < s.below(s.Mean) {
		reach = -reach
	}
	short := func(x float64) bool { return (s.below(x) < chance) == (reach > 0) }
	near, far := s.Mean, s.Mean+reach
	for ; short(far) && !math.IsInf(far, 0); reach *= 2 {
		near, far = far, far+reach
	}
	for range halvings {
		if middle := (near + far) / 2; short(middle) {
			near = middle
		} else {
			far = middle
		}
	}
	return far
}

// Widened adds an independent error of known deviation.
func (s Shift) Widened(deviation float64) Shift {
	return s.each(func(e Estimate) Estimate { return e.Widened(deviation) })
}

// heavyTailed is for the shift of a single value, whose luck no averaging makes normal.
func (s Shift) heavyTailed() Shift {
	const mostDF = 5
	return s.each(func(e Estimate) Estimate {
		e.DF = min(e.DF, mostDF)
		return e
	})
}

func (s Shift) each(change func(Estimate) Estimate) Shift {
	s.estimates = slices.Clone(s.estimates)
	for i, e := range s.estimates {
		s.estimates[i] = change(e)
	}
	return s
}
