// Package stats decides whether two sets of measurements differ. It is pure:
// no I/O and no state. All estimates are of log ratios.
package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// MinRounds is the fewest pairs that get an interval.
const MinRounds = 3

// An Estimate is a mean log ratio with its uncertainty.
type Estimate struct {
	Mean, SE float64
	// DF is the degrees of freedom. It may be fractional or infinite.
	DF float64
}

// MeanSD returns the mean of xs and their sample deviation, 0 for under two.
func MeanSD(xs []float64) (mean, sd float64) {
	for _, x := range xs {
		mean += x
	}
	mean /= float64(len(xs))
	if len(xs) < 2 {
		return mean, 0
	}
	for _, x := range xs {
		sd += (x - mean) * (x - mean)
	}
	return mean, math.Sqrt(sd / float64(len(xs)-1))
}

// Paired estimates the mean of per-round log ratios. It needs two or more.
func Paired(logRatios []float64) Estimate {
	mean, sd := MeanSD(logRatios)
	n := float64(len(logRatios))
	return Estimate{mean, sd / math.Sqrt(n), n - 1}
}

// A Group is one side of an unpaired comparison.
type Group struct {
	// Logs holds two or more independent log values.
	Logs []float64
	// Drift is the assumed deviation that all of them share, in log units.
	Drift float64
}

// Unpaired is Welch's estimate of b over a, widened by each side's drift.
func Unpaired(a, b Group) Estimate {
	meanA, sdA := MeanSD(a.Logs)
	meanB, sdB := MeanSD(b.Logs)
	nA, nB := float64(len(a.Logs)), float64(len(b.Logs))
	vA, vB := sdA*sdA/nA, sdB*sdB/nB
	v := vA + vB + a.Drift*a.Drift + b.Drift*b.Drift
	df := math.Inf(1)
	if vA+vB > 0 {
		df = v * v / (vA*vA/(nA-1) + vB*vB/(nB-1))
	}
	return Estimate{meanB - meanA, math.Sqrt(v), df}
}

// Rounded raises the standard error to what printing alone causes, given each
// side's resolution relative to its value. Rounded inputs can have no spread.
func (e Estimate) Rounded(relA, relB float64) Estimate {
	e.SE = max(e.SE, math.Hypot(relA, relB)/math.Sqrt(12))
	return e
}

// studentT caps df where the distribution is normal to seven digits and
// gonum's incomplete beta function still converges.
func studentT(df float64) distuv.StudentsT {
	return distuv.StudentsT{Mu: 0, Sigma: 1, Nu: min(df, 1e7)}
}

// Multiplier is how many standard errors a two-sided interval at level alpha spans.
func Multiplier(alpha, df float64) float64 { return studentT(df).Quantile(1 - alpha/2) }

// Interval returns the bounds, in log units, at level alpha.
func (e Estimate) Interval(alpha float64) (low, high float64) {
	half := Multiplier(alpha, e.DF) * e.SE
	return e.Mean - half, e.Mean + half
}

// P is the two-sided p-value of no difference.
func (e Estimate) P() float64 {
	if e.Mean == 0 {
		return 1
	}
	if e.SE == 0 {
		return 0
	}
	return 2 * studentT(e.DF).Survival(math.Abs(e.Mean)/e.SE)
}
