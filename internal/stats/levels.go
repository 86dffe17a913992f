package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// A Sitting is what one recording holds of a side. Its rounds share its luck.
type Sitting struct {
	// Logs holds the rounds in the order that they were taken.
	Logs []float64
	// Boot names the boot that it shares with other sittings. Sittings whose boot is
	// not known all have "". It is ignored under FreshBoots.
	Boot string
	// FreshBoots says that each round was a boot of its own.
	FreshBoots bool
}

// An Allowance is the luck that too few repetitions cannot show, as deviations in log units.
type Allowance struct {
	// Sitting is new in every sitting.
	Sitting float64
	// Lasting may be shared by all the sittings of a boot, or of a short time.
	Lasting float64
	// Boot is a boot's own. Rounds that are fresh boots show it themselves.
	Boot float64
	// Trust is how many repetitions the allowance is worth beside those observed.
	// At zero it only stands in for them, until there are MinRounds.
	Trust float64
	// Spells says that successive rounds may share luck which Sitting does not cover.
	Spells bool
}

// Level estimates the log of one side's average. It counts as independent only
// the values at the highest level that was repeated MinRounds times: separate
// boots and sittings, then sittings, and then rounds. The allowance covers the levels above.
func (a Average) Level(sittings []Sitting, allow Allowance) Estimate {
	var means []float64
	var within sum
	for _, s := range sittings {
		means = append(means, a.Of(s.Logs))
		if allow.Spells {
			within.add(a.noiseInSpells(s.Logs))
		} else {
			within.add(a.ownNoise(s.Logs))
		}
	}
	k := float64(len(sittings))
	boots, sharedBoots := a.byBoot(sittings, means)
	b := float64(len(boots))
	// These are the variances that one sitting, and one boot, is expected to have of its own.
	ofSitting := within.variance/k + allow.Sitting*allow.Sitting
	ofBoot := allow.Lasting*allow.Lasting + allow.Boot*allow.Boot*float64(sharedBoots)/b

	if len(boots) >= MinRounds {
		return a.observed(boots, ofSitting+ofBoot, allow.Trust)
	}
	var total sum
	if len(sittings) >= MinRounds {
		total.add(a.observed(means, ofSitting, allow.Trust))
		total.add(known(math.Sqrt(ofBoot / b)))
		return total.estimate(a.Of(means))
	}
	total.add(within.estimate(0).scaled(1 / k))
	assumed := allow.Sitting*allow.Sitting/k + ofBoot/b
	// Two sittings cannot show that the allowance is enough, but they can show that it is not.
	_, between := MeanSD(means)
	total.add(known(math.Sqrt(max(assumed, between*between-total.variance))))
	return total.estimate(a.Of(means))
}

// byBoot joins the means of sittings that share a boot. It also counts the
// results that rest on a single boot.
func (a Average) byBoot(sittings []Sitting, means []float64) (joined []float64, single int) {
	var order []string
	shared := map[string][]float64{}
	for i, s := range sittings {
		if s.FreshBoots {
			joined = append(joined, means[i])
			continue
		}
		if shared[s.Boot] == nil {
			order = append(order, s.Boot)
		}
		shared[s.Boot] = append(shared[s.Boot], means[i])
	}
	for _, boot := range order {
		joined = append(joined, a.Of(shared[boot]))
	}
	return joined, len(order)
}

// ownNoise is the uncertainty that a sitting's rounds show of their average.
func (a Average) ownNoise(logs []float64) Estimate {
	if len(logs) < 2 {
		return known(0)
	}
	influences := a.influences(logs)
	e := Paired(influences)
	e.Skew = a.skewOfMean(influences)
	return e
}

// noiseInSpells is ownNoise, or more if the means of long stretches of rounds differ by more than that explains.
func (a Average) noiseInSpells(logs []float64) Estimate {
	const stretches = 10
	e := a.ownNoise(logs)
	if len(logs) < 2*stretches {
		return e
	}
	influences := a.influences(logs)
	var means []float64
	for i := range stretches {
		means = append(means, Mean(influences[i*len(logs)/stretches:(i+1)*len(logs)/stretches]))
	}
	if seen := Paired(means); seen.SE > e.SE {
		e.SE, e.DF = seen.SE, seen.DF
	}
	return e
}

// observed estimates the average of independent values. Their spread is pooled
// with the expected variance, unless it shows that to be too low.
func (a Average) observed(logs []float64, expected, trust float64) Estimate {
	e := a.ownNoise(logs)
	e.Mean = a.Of(logs)
	n := float64(len(logs))
	seen := e.SE * e.SE * n
	plausible := expected * distuv.ChiSquared{K: e.DF}.Quantile(0.9) / e.DF
	if trust > 0 && seen <= plausible {
		e.SE = math.Sqrt((e.DF*seen + trust*expected) / (e.DF + trust) / n)
		e.DF += trust
	}
	return e
}

// known is an error whose deviation is assumed, not estimated.
func known(deviation float64) Estimate { return Estimate{SE: deviation, DF: math.Inf(1)} }

func (e Estimate) scaled(factor float64) Estimate {
	e.Mean *= factor
	e.SE *= math.Abs(factor)
	if factor < 0 {
		e.Skew = -e.Skew
	}
	return e
}

// Inverse is the estimate of the reciprocal.
func (e Estimate) Inverse() Estimate { return e.scaled(-1) }

// Over estimates the log ratio of e's level to an independent one, as Welch's test does.
func (e Estimate) Over(base Estimate) Estimate {
	var total sum
	total.add(e)
	total.add(base.Inverse())
	return total.estimate(e.Mean - base.Mean)
}

// Widened adds an independent error of known deviation.
func (e Estimate) Widened(deviation float64) Estimate {
	if deviation == 0 {
		return e
	}
	return e.Over(known(deviation))
}

// A sum adds up independent errors, with Satterthwaite's degrees of freedom.
type sum struct{ variance, squaresOverDF, thirdMoment float64 }

func (s *sum) add(e Estimate) {
	v := e.SE * e.SE
	s.variance += v
	s.squaresOverDF += v * v / e.DF
	s.thirdMoment += e.Skew * v * e.SE
}

func (s sum) estimate(mean float64) Estimate {
	e := known(math.Sqrt(s.variance))
	e.Mean = mean
	if s.squaresOverDF > 0 {
		e.DF = s.variance * s.variance / s.squaresOverDF
		e.Skew = s.thirdMoment / (s.variance * e.SE)
	}
	return e
}
