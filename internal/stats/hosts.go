package stats

import (
	"math"
	"slices"
)

// A Host is the log of one host's average, and the standard error that its own rounds give that.
type Host struct{ Mean, SE float64 }

// HostOf reduces the rounds of one host's recordings. Each recording weighs the same.
func (a Average) HostOf(sittings []Sitting) Host {
	var means []float64
	var within sum
	for _, s := range sittings {
		means = append(means, a.Of(s.Logs))
		within.add(a.ownNoise(s.Logs))
	}
	return Host{Mean: a.Of(means), SE: math.Sqrt(within.variance) / float64(len(sittings))}
}

// OverHosts estimates the mean of two or more hosts. A few can agree more closely by luck
// than their own rounds allow, so those set a floor.
func OverHosts(hosts []Host) Estimate {
	var means []float64
	var within float64
	for _, h := range hosts {
		means = append(means, h.Mean)
		within += h.SE * h.SE
	}
	e := Paired(means)
	e.SE = max(e.SE, math.Sqrt(within)/float64(len(hosts)))
	return e
}

// WithinHosts estimates other over base, where both were on the same hosts in the same order.
func WithinHosts(base, other []Host) Estimate {
	differences := make([]Host, len(base))
	for i := range base {
		differences[i] = Host{Mean: other[i].Mean - base[i].Mean, SE: math.Hypot(base[i].SE, other[i].SE)}
	}
	return OverHosts(differences)
}

// BetweenHosts estimates other over base, on different hosts. A side of one host is
// taken to be a draw from a fleet that varies as the other side's does.
func BetweenHosts(base, other []Host) Estimate {
	if len(base) == 1 {
		return BetweenHosts(other, base).Inverse()
	}
	fleet := OverHosts(base)
	if len(other) > 1 {
		return OverHosts(other).Over(fleet)
	}
	lone := max(fleet.SE*math.Sqrt(float64(len(base))), other[0].SE)
	return Estimate{Mean: other[0].Mean - fleet.Mean, SE: math.Hypot(fleet.SE, lone), DF: fleet.DF}
}

// Outliers returns the indexes of hosts that lie apart from the rest, by Rosner's generalised
// ESD test (1983). Where none does, it names any with a chance of about alpha.
func Outliers(hosts []Host, alpha float64) []int {
	const leastHosts = 4
	left := make([]int, len(hosts))
	for i := range left {
		left[i] = i
	}
	var removed []int
	found := 0
	for len(left) >= leastHosts && len(removed) < max(len(hosts)/4, 1) {
		var means []float64
		for _, i := range left {
			means = append(means, hosts[i].Mean)
		}
		mean, sd := MeanSD(means)
		furthest := 0
		for i, m := range means {
			if math.Abs(m-mean) > math.Abs(means[furthest]-mean) {
				furthest = i
			}
		}
		n, distance := float64(len(means)), math.Abs(means[furthest]-mean)
		t := Multiplier(alpha/n, n-2)
		limit := (n - 1) * t / math.Sqrt((n-2+t*t)*n)
		beyondOwnNoise := distance > Multiplier(alpha/n, math.Inf(1))*hosts[left[furthest]].SE
		removed = append(removed, left[furthest])
		if distance > limit*sd && beyondOwnNoise {
			found = len(removed)
		}
		left = slices.Delete(left, furthest, furthest+1)
	}
	return removed[:found]
}

// InStretches estimates the log of an average from consecutive stretches of rounds. Unlike
// single rounds, those show slow drift too. It needs two or more logs.
func (a Average) InStretches(logs []float64) Estimate {
	const stretches = 8
	influences := a.influences(logs)
	n := min(len(logs), stretches)
	means := make([]float64, n)
	for i := range means {
		means[i] = Mean(influences[i*len(logs)/n : (i+1)*len(logs)/n])
	}
	e := Paired(means)
	e.Mean = a.Of(logs)
	return e
}
