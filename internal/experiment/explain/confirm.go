package explain

import (
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/stats"
)

// The rounds of a trial.
const (
	minTrialRounds   = stats.MinRounds
	usualTrialRounds = 4
	maxTrialRounds   = 12
)

// maxSearches is how often the search may run. The trial after each gets an
// equal part of the chance of blaming an innocent factor.
const maxSearches = 2

// A trial is the fresh rounds that test suspects. No boot of the search counts in it.
type trial []reading

// trialMixtures lists what a trial boots: both sides, each suspect added to the
// first and removed from the second, and all of them together. A suspect of
// several factors also has each member left out, to show that it is needed.
func (r *replay) trialMixtures(suspects []suspect) []mixture {
	mixtures := []mixture{noFactors, r.all, union(suspects)}
	for _, s := range suspects {
		mixtures = append(mixtures, r.addedToFirst(s).to, r.removedFromSecond(s).from)
		for _, member := range s.factors.members() {
			for _, c := range r.memberContrasts(s, member) {
				mixtures = append(mixtures, c.from, c.to)
			}
		}
	}
	slices.SortFunc(mixtures, inOrder)
	mixtures = slices.Compact(mixtures)
	return slices.DeleteFunc(mixtures, r.isUnbootable)
}

// trialAlpha is the significance level at which each of the suspects is tested.
func trialAlpha(suspects []suspect) float64 {
	return stats.Alpha / float64(maxSearches*len(suspects))
}

// runTrial takes the rounds that the suspects need, as far as the budget allows.
// If it allows too few for a test, the replay halts and the trial is nil.
func (r *replay) runTrial(suspects []suspect) trial {
	mixtures := r.trialMixtures(suspects)
	affordable := r.bootsLeft() / len(mixtures)
	rounds := min(r.roundsNeeded(suspects), affordable)
	if rounds < minTrialRounds {
		r.outOfBudget = true
		return nil
	}
	var t trial
	for nth := 1; nth <= rounds; nth++ {
		t = append(t, r.takeRound(nth, mixtures...))
	}
	return t
}

// roundsNeeded is how many rounds make the interval no wider than the smallest
// suspect's effect, from usualTrialRounds to maxTrialRounds.
func (r *replay) roundsNeeded(suspects []suspect) int {
	smallest := math.Inf(1)
	for _, s := range suspects {
		smallest = min(smallest, math.Abs(s.size))
	}
	intervalWidth := func(rounds int) float64 {
		multiplier := stats.Multiplier(trialAlpha(suspects), float64(rounds-1))
		return 2 * multiplier * r.noise() * math.Sqrt(2/float64(rounds))
	}
	rounds := usualTrialRounds
	for rounds < maxTrialRounds && intervalWidth(rounds) > smallest {
		rounds++
	}
	return rounds
}

// estimate is the paired estimate of the contrasts' mean, if enough rounds have them all.
func (t trial) estimate(contrasts ...contrast) (stats.Estimate, bool) {
	var effects []float64
	for _, round := range t {
		if effect, ok := round.meanEffect(contrasts); ok {
			effects = append(effects, effect)
		}
	}
	if len(effects) < stats.MinRounds {
		return stats.Estimate{}, false
	}
	return stats.Paired(effects), true
}

// meanEffect is the mean log ratio across the contrasts, if the round measured them all.
func (values reading) meanEffect(contrasts []contrast) (float64, bool) {
	var sum float64
	for _, c := range contrasts {
		effect, ok := values.effect(c)
		if !ok {
			return 0, false
		}
		sum += effect
	}
	return sum / float64(len(contrasts)), true
}

// showsEffect reports whether the contrast is a real change, beyond the margin, in the suspect's direction.
func (r *replay) showsEffect(t trial, c contrast, s suspect, alpha float64) bool {
	estimate, ok := t.estimate(c)
	if !ok {
		return false
	}
	significant := estimate.P() <= alpha
	sameDirection := estimate.Mean*s.size > 0
	beyondMargin := math.Abs(estimate.Mean) > math.Log1p(r.margin())
	return significant && sameDirection && beyondMargin
}

// addedToFirst is the step from the first side to the first side with the suspect.
func (r *replay) addedToFirst(s suspect) contrast {
	return contrast{noFactors, s.factors}
}

// removedFromSecond is the step from the second side without the suspect to the
// second side. It runs that way round so that it has the sign of addedToFirst.
func (r *replay) removedFromSecond(s suspect) contrast {
	return contrast{r.all.without(s.factors), r.all}
}

// confirmed returns the suspects that the trial shows to be causes.
func (r *replay) confirmed(t trial, suspects []suspect) []suspect {
	alpha := trialAlpha(suspects)
	var causes []suspect
	for _, s := range suspects {
		if r.isCause(t, s, alpha) {
			causes = append(causes, s)
		}
	}
	return causes
}

// isCause reports whether the suspect acts on both sides, and each of its members matters.
func (r *replay) isCause(t trial, s suspect, alpha float64) bool {
	for _, c := range []contrast{r.addedToFirst(s), r.removedFromSecond(s)} {
		if !r.showsEffect(t, c, s, alpha) {
			return false
		}
	}
	for _, member := range s.factors.members() {
		if !r.memberMatters(t, s, member, alpha) {
			return false
		}
	}
	return true
}

// memberMatters reports whether one member of a suspect has the effect, or
// decides whether a mixture boots.
func (r *replay) memberMatters(t trial, s suspect, member mixture, alpha float64) bool {
	contrasts := r.memberContrasts(s, member)
	if len(contrasts) == 0 {
		return true // The member is the whole suspect.
	}
	return slices.ContainsFunc(contrasts, func(c contrast) bool {
		decidesBoot := r.isUnbootable(c.from) || r.isUnbootable(c.to)
		return decidesBoot || r.showsEffect(t, c, s, alpha)
	})
}

// memberContrasts are the steps that could show one member of a suspect to
// matter. A suspect of one factor has none.
func (r *replay) memberContrasts(s suspect, member mixture) []contrast {
	var contrasts []contrast
	if s.dependent {
		otherMembers := s.factors.without(member)
		contrasts = append(contrasts, adding(member, otherMembers))
	}
	if s.redundant {
		otherFactors := r.all.without(s.factors)
		contrasts = append(contrasts, adding(member, otherFactors))
	}
	return contrasts
}
