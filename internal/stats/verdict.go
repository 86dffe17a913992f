package stats

import (
	"cmp"
	"math"
	"slices"
)

// A Verdict is the judgement on one row.
type Verdict string

const (
	Better       Verdict = "better"
	Worse        Verdict = "worse"
	Same         Verdict = "same"
	Inconclusive Verdict = "inconclusive"
)

// Alpha is the chance of any false better or worse in a whole comparison.
// With early looks, earlyAlpha of it is divided among them.
const (
	Alpha      = 0.05
	earlyAlpha = 0.01
)

// LookAlpha is the level of each of a row's planned early looks.
func LookAlpha(looks int) float64 { return earlyAlpha / float64(looks) }

// FinalAlpha is the level of a row's last analysis.
func FinalAlpha(looks int) float64 {
	if looks == 0 {
		return Alpha
	}
	return Alpha - earlyAlpha
}

// A Test is one row's estimate at the level of the look where it stopped.
type Test struct {
	Estimate
	Alpha float64
	// Own marks a test of the user's own command.
	Own            bool
	HigherIsBetter bool
	// Margin, if set, replaces the one that Decide is given.
	Margin float64
}

// Families counts a report's tests. Those of the user's own commands are a
// family apart, so that forty microbenchmarks do not make them hard to prove.
type Families struct{ Own, Others int }

// Size is the number by which the strictest step of Holm's procedure divides a
// test's level. Where there are both families, each has half of Alpha.
func (f Families) Size(own bool) int {
	switch {
	case f.Own == 0 || f.Others == 0:
		return f.Own + f.Others
	case own:
		return 2 * f.Own
	}
	return 2 * f.Others
}

// Add counts a test in.
func (f *Families) Add(own bool, n int) {
	if own {
		f.Own += n
	} else {
		f.Others += n
	}
}

// Decide judges a report's tests against a relative margin.
//
// Within each family it applies Holm's procedure to each p-value over its own
// level. The first false rejection needs p <= share*level/m0 at some look, for one
// of the family's m0 unchanged rows. A row's levels add up to Alpha and the
// families' shares to 1, so that has a chance of at most Alpha.
func Decide(tests []Test, margin float64) []Verdict {
	scaled := make([]float64, len(tests))
	var families Families
	members := map[bool][]int{}
	for i, t := range tests {
		scaled[i] = t.P() / t.Alpha
		families.Add(t.Own, 1)
		members[t.Own] = append(members[t.Own], i)
	}
	verdicts := make([]Verdict, len(tests))
	for own, order := range members {
		share := float64(len(order)) / float64(families.Size(own))
		slices.SortFunc(order, func(i, j int) int { return cmp.Compare(scaled[i], scaled[j]) })
		rejecting := true
		for rank, i := range order {
			rejecting = rejecting && scaled[i]*float64(len(order)-rank) <= share
			verdicts[i] = tests[i].verdict(rejecting, math.Log1p(cmp.Or(tests[i].Margin, margin)))
		}
	}
	return verdicts
}

// Detectable is the smallest log ratio that a test with e's error, one of family,
// would prove four times in five.
func (e Estimate) Detectable(margin float64, family int) float64 {
	const power = 0.8
	threshold := max(Multiplier(Alpha/float64(family), e.DF)*e.SE, math.Log1p(margin))
	return threshold + studentT(e.DF).Quantile(power)*e.SE
}

func (t Test) verdict(rejected bool, delta float64) Verdict {
	low, high := t.Interval(t.Alpha)
	switch {
	case -delta < low && high < delta:
		return Same
	case !rejected || math.Abs(t.Mean) <= delta:
		return Inconclusive
	case t.HigherIsBetter && t.Mean > 0, !t.HigherIsBetter && t.Mean < 0:
		return Better
	default:
		return Worse
	}
}

// Settled reports whether a row, one of family, may stop at an early look: its
// interval is inside the margin, or is wholly beyond it and passes Holm's
// strictest step. Decide then never finds the row inconclusive.
func (t Test) Settled(margin float64, family int) bool {
	delta := math.Log1p(margin)
	low, high := t.Interval(t.Alpha)
	beyond := low > delta || high < -delta
	return -delta < low && high < delta || beyond && t.P()*float64(family) <= t.Alpha
}

// RoundsNeeded guesses how many paired rounds would settle an inconclusive
// row, one of family, if its estimate and noise held. It is 0 for a change so
// near the margin that no sensible number would.
func (t Test) RoundsNeeded(margin float64, family int) int {
	const most = 10000
	delta, size := math.Log1p(margin), math.Abs(t.Mean)
	room, alpha := size, t.Alpha/float64(family)
	if size <= delta {
		// The estimate is mostly noise, so expect it to shrink.
		room, alpha = max(delta-size, delta/2), t.Alpha
	}
	sd := t.SE * math.Sqrt(t.DF+1)
	for n := int(t.DF) + 2; n <= most; n += 1 + n/10 {
		if Multiplier(alpha, float64(n-1))*sd/math.Sqrt(float64(n)) < room {
			return n
		}
	}
	return 0
}
