package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Covariates are the figures that were measured beside a value.
type Covariates [covariates]float64

const covariates = 5

// Less returns x - y.
func (x Covariates) Less(y Covariates) Covariates {
	floats.Sub(x[:], y[:])
	return x
}

// Dot returns the sum of the products.
func (x Covariates) Dot(y Covariates) float64 { return floats.Dot(x[:], y[:]) }

// An Observation is a value with its covariates.
type Observation struct {
	X Covariates
	Y float64
}

// Expected is what is known of slopes before any observation. Doubts are standard deviations.
type Expected struct {
	Usual, Doubt Covariates
	// A slow change need not have the slope that quick ones show. It is expected to be
	// Steeper, give or take SlowDoubt.
	Steeper, SlowDoubt Covariates
}

// Slopes say how a value follows its covariates.
type Slopes struct {
	slopes     Covariates
	covariance mat.Dense
}

// FitSlopes finds the slopes of slow changes, by Bayesian regression within groups: each has
// a level of its own, and is in the order of time. Where the observations say little, the
// slopes stay near the expected ones, and uncertain.
//
// Noise in a covariate flattens its slope. Means of successive observations have less of
// that noise, so where there are enough, a second fit to those corrects the first.
func FitSlopes(groups [][]Observation, expect Expected) Slopes {
	// unseen is the share of SlowDoubt's variance that lies in changes slower than any group.
	const unseen = 0.25
	s := Slopes{slopes: expect.Usual, covariance: *mat.NewDense(covariates, covariates, nil)}
	s.addDoubt(expect.Doubt, 1)
	s = s.given(groups)
	floats.Add(s.slopes[:], expect.Steeper[:])
	s.addDoubt(expect.SlowDoubt, 1-unseen)
	s = s.given(spells(groups))
	s.addDoubt(expect.SlowDoubt, unseen)
	return s
}

func (s *Slopes) addDoubt(deviations Covariates, share float64) {
	for i, sd := range deviations {
		s.covariance.Set(i, i, s.covariance.At(i, i)+share*sd*sd)
	}
}

// given returns the slopes that follow from these and from some observations.
func (s *Slopes) given(groups [][]Observation) Slopes {
	centred, df := centre(groups)
	var priorPrecision mat.Dense
	_ = priorPrecision.Inverse(&s.covariance) // the doubts keep it from being singular
	fitted := Slopes{slopes: s.slopes}
	// The noise and the slopes each need the other, so they are refined in turn.
	for range 3 {
		precision := mat.DenseCopyOf(&priorPrecision)
		var pull mat.VecDense
		pull.MulVec(precision, mat.NewVecDense(covariates, s.slopes[:]))
		weight := fitted.precisionOf(centred, df)
		for _, o := range centred {
			x := mat.NewVecDense(covariates, o.X[:])
			precision.RankOne(precision, weight, x, x)
			pull.AddScaledVec(&pull, weight*o.Y, x)
		}
		_ = fitted.covariance.Inverse(precision)
		mat.NewVecDense(covariates, fitted.slopes[:]).MulVec(&fitted.covariance, &pull)
	}
	return fitted
}

// spells replaces the observations by the means of successive ones. Short groups are left out.
func spells(groups [][]Observation) (means [][]Observation) {
	const length, least = 8, 8
	for _, group := range groups {
		if len(group) < least*length {
			continue
		}
		var ofGroup []Observation
		for spell := range slices.Chunk(group[:len(group)/length*length], length) {
			ofGroup = append(ofGroup, meanOf(spell))
		}
		means = append(means, ofGroup)
	}
	return means
}

func meanOf(observations []Observation) (mean Observation) {
	for _, o := range observations {
		floats.AddScaled(mean.X[:], 1/float64(len(observations)), o.X[:])
		mean.Y += o.Y / float64(len(observations))
	}
	return mean
}

// centre takes each group's means out, and counts the degrees of freedom that are left.
func centre(groups [][]Observation) (centred []Observation, df int) {
	for _, group := range groups {
		mean := meanOf(group)
		for _, o := range group {
			centred = append(centred, Observation{X: o.X.Less(mean.X), Y: o.Y - mean.Y})
		}
		df += max(len(group)-1, 0)
	}
	return centred, df
}

// precisionOf is the inverse of the variance that the slopes leave. It is 0 where
// the observations are too few to show that.
func (s *Slopes) precisionOf(centred []Observation, df int) float64 {
	const leastNoise = 1e-4
	df -= len(s.slopes)
	if df < MinRounds {
		return 0
	}
	squares := 0.0
	for _, o := range centred {
		residual := o.Y - s.Predict(o.X)
		squares += residual * residual
	}
	return 1 / max(squares/float64(df), leastNoise*leastNoise)
}

// Predict returns the change in the value that a change in the covariates brings.
func (s *Slopes) Predict(x Covariates) float64 { return s.slopes.Dot(x) }

// Error is the standard error of that prediction.
func (s *Slopes) Error(x Covariates) float64 {
	v := mat.NewVecDense(covariates, x[:])
	return math.Sqrt(mat.Inner(v, &s.covariance, v))
}
