package explain

import (
	"math"
	"math/bits"
	"slices"
)

const (
	// maxProbeBoots caps the boots of one mixture in a probe.
	maxProbeBoots = 6
	// negligibleShare is the part of the gap below which a remainder is left alone.
	negligibleShare = 0.15
	// clearStandardErrors is how far from zero an effect must be for the search to trust it.
	clearStandardErrors = 2.5
)

// A suspect is a factor, or factors that act only together, that the search
// picked out. Only confirmation makes it a cause.
type suspect struct {
	factors mixture
	// size is its effect, a log ratio, as the search saw it.
	size float64
	// dependent says that it has several factors because one needs another.
	dependent bool
	// redundant says that it has several factors because one does the same as another.
	redundant bool
}

// union returns the mixture of every suspect's factors.
func union(suspects []suspect) mixture {
	factors := noFactors
	for _, s := range suspects {
		factors = factors.with(s.factors)
	}
	return factors
}

// search adds suspects until what they leave of the gap is small, or lost in
// the noise. order is the sequence in which factors are added to mixtures.
func (r *replay) search(suspects []suspect, gap float64, order []mixture) []suspect {
	for union(suspects) != r.all && !r.halted() {
		if len(suspects) > 0 && !r.canAffordAnother(suspects) {
			break
		}
		suspected := union(suspects)
		r.probe(gap*0.75, suspected, r.all)
		if len(suspects) > 0 && r.accountsForGap(suspected, gap) {
			break
		}
		others := slices.DeleteFunc(slices.Clone(order), suspected.hasAny)
		found, background := r.bisect(suspected, others)
		step := adding(found, background)
		r.remeasure(step)
		if !r.isClear(step) {
			break
		}
		// Bisection leaves several factors only where no mixture of some of them boots.
		s := suspect{factors: found, size: r.meanEffect(step), dependent: len(found.members()) > 1}
		suspects = addSuspect(suspects, r.withPartners(s, background))
	}
	return suspects
}

// canAffordAnother reports whether the budget covers another bisection as well
// as the trial of the suspects so far.
func (r *replay) canAffordAnother(suspects []suspect) bool {
	const bootsPerHalving = 4
	searchBoots := bootsPerHalving * bits.Len(uint(len(r.factors)))
	trialBoots := usualTrialRounds * len(r.trialMixtures(suspects))
	return r.bootsLeft() >= searchBoots+trialBoots
}

// accountsForGap reports whether what the factors leave of the gap is small, or lost in the noise.
func (r *replay) accountsForGap(factors mixture, gap float64) bool {
	remainder := contrast{factors, r.all}
	small := math.Abs(r.meanEffect(remainder)) < negligibleShare*math.Abs(gap)
	return small || !r.isClear(remainder)
}

// remeasure boots both ends of the step that bisection picked again, since the
// steepest of several noisy steps looks steeper than it is.
func (r *replay) remeasure(step contrast) {
	if step == (contrast{noFactors, r.all}) {
		return // This is the whole gap, so it was not picked from several.
	}
	size := r.meanEffect(step)
	r.takeRound(1, step.from, step.to)
	r.probe(size, step.from, step.to)
}

// addSuspect appends a suspect, merging into it the earlier ones with which it shares a factor.
func addSuspect(suspects []suspect, added suspect) []suspect {
	overlaps := func(earlier suspect) bool { return earlier.factors.hasAny(added.factors) }
	for _, earlier := range suspects {
		if overlaps(earlier) {
			added.factors = added.factors.with(earlier.factors)
			// How the merged factors relate is unknown, so the trial tests both ways.
			added.dependent = true
			added.redundant = true
		}
	}
	return append(slices.DeleteFunc(suspects, overlaps), added)
}

// isClear reports whether the ends of a contrast differ by more than their noise.
func (r *replay) isClear(c contrast) bool {
	bootsFrom := float64(len(r.logValues[c.from]))
	bootsTo := float64(len(r.logValues[c.to]))
	standardError := r.noise() * math.Sqrt(1/bootsFrom+1/bootsTo)
	return math.Abs(r.meanEffect(c)) > clearStandardErrors*standardError
}

// holdsMostOf reports whether a contrast has over half of an effect of this size, in the same direction.
func (r *replay) holdsMostOf(c contrast, size float64) bool {
	return r.meanEffect(c)/size > 0.5
}

// bisect halves the factors again and again, following the half that holds more
// of the effect of adding them to start. It returns what is left, and the
// background to which adding that has the effect. What is left is one factor,
// unless no mixture in between will boot.
func (r *replay) bisect(start mixture, factors []mixture) (found, background mixture) {
	background = start
	for len(factors) > 1 && !r.halted() {
		size := r.meanEffect(adding(join(factors), background))
		cut, ok := r.probeMiddle(background, factors, size)
		if !ok {
			break
		}
		firstHalf := adding(join(factors[:cut]), background)
		if r.holdsMostOf(firstHalf, size) {
			factors = factors[:cut]
		} else {
			background = firstHalf.to
			factors = factors[cut:]
		}
	}
	return join(factors), background
}

// probeMiddle measures background with factors[:cut] added, for the cut nearest
// the middle that will boot. It reports false if none will.
func (r *replay) probeMiddle(background mixture, factors []mixture, size float64) (cut int, ok bool) {
	for _, cut := range cutsFromMiddle(len(factors)) {
		middle := background.with(join(factors[:cut]))
		r.probe(size, middle)
		if len(r.logValues[middle]) > 0 {
			return cut, true
		}
	}
	return 0, false
}

// cutsFromMiddle lists the places at which n factors split in two, from the
// middle outwards. For 6 they are 3, 4, 2, 5 and 1. n must be 2 or more.
func cutsFromMiddle(n int) []int {
	middle := n / 2
	cuts := []int{middle}
	for distance := 1; middle+distance < n; distance++ {
		cuts = append(cuts, middle+distance)
		if middle-distance > 0 {
			cuts = append(cuts, middle-distance)
		}
	}
	return cuts
}

// withPartners grows a suspect, known to act when added to background, until it
// also acts when added to the first side and when removed from the second. A
// partner is a factor that it needs, or one that does the same and so hides it.
func (r *replay) withPartners(s suspect, background mixture) suspect {
	for !r.halted() {
		inert, ok := r.inertBackground(s)
		if !ok || inert == background {
			break
		}
		var partner mixture
		partner, background = r.findPartner(s, background, inert)
		if inert == noFactors {
			s.dependent = true
		} else {
			s.redundant = true
		}
		s.factors = s.factors.with(partner)
		background = background.without(partner)
	}
	return s
}

// inertBackground returns a mixture to which adding the suspect does nothing:
// the first side, or else the second side without the suspect. It reports false
// if the suspect acts on both.
func (r *replay) inertBackground(s suspect) (mixture, bool) {
	for _, background := range []mixture{noFactors, r.all.without(s.factors)} {
		if !r.acts(s, background) {
			return background, true
		}
	}
	return noFactors, false
}

// findPartner bisects the differences between a background on which the suspect
// acts and one on which it is inert. It returns the factor that stops the
// suspect from acting, and the last background on which it acted.
func (r *replay) findPartner(s suspect, active, inert mixture) (partner, lastActive mixture) {
	differences := active.toggled(inert).members()
	for len(differences) > 1 {
		half := len(differences) / 2
		middle := active.toggled(join(differences[:half]))
		if r.acts(s, middle) {
			active = middle
			differences = differences[half:]
		} else {
			differences = differences[:half]
		}
	}
	return differences[0], active
}

// acts reports whether the suspect has over half its effect when added to
// background. It has none where either mixture will not boot.
func (r *replay) acts(s suspect, background mixture) bool {
	step := adding(s.factors, background)
	r.probe(s.size, step.from, step.to)
	return r.holdsMostOf(step, s.size)
}
