package explain

import (
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// A replay is one pass of the search over the record. It halts when it needs
// something that the record lacks, or runs out of budget. From then on every
// boot gives NaN at no cost, so the search ends without asking for more.
type replay struct {
	*Scheduler
	rec   *record.Recording
	bench record.Bench
	// samples and faults index the record by boot.
	samples map[bootID]*record.Sample
	faults  map[bootID][]record.Fault

	// round is the number of the latest round, counted through all stages.
	round int
	// boots is how much of the budget is spent.
	boots int
	// next is the step that supplies the first thing that the record lacks.
	next        *schedule.Step
	outOfBudget bool
	// logValues holds the measurements that the search may use.
	logValues map[mixture][]float64
	// unbootable holds the mixtures that would not boot, or never gave a value.
	unbootable []mixture
	// gaps holds ln(second/first) for every round that had both sides.
	gaps []float64
	// sumOfSquares and degreesOfFreedom pool the spread of repeated boots of every mixture.
	sumOfSquares     float64
	degreesOfFreedom float64
}

// A bootID identifies a boot in the record. A side boots once in a round.
type bootID struct {
	side  string
	round int
}

func newReplay(s *Scheduler, rec *record.Recording) *replay {
	r := &replay{
		Scheduler: s,
		rec:       rec,
		boots:     s.spent,
		bench:     rec.Benches[0],
		samples:   map[bootID]*record.Sample{},
		faults:    map[bootID][]record.Fault{},
		logValues: map[mixture][]float64{},
	}
	for _, sample := range rec.Samples {
		id := bootID{sample.Side, sample.Round}
		r.samples[id] = sample
	}
	for _, fault := range rec.Faults {
		id := bootID{fault.Side, fault.Round}
		r.faults[id] = append(r.faults[id], fault)
	}
	return r
}

func (r *replay) margin() float64 {
	return bench.MarginOf(r.bench.Spec, r.rec.Header.Margins, r.rec.Header.Margin)
}

func (r *replay) halted() bool { return r.next != nil || r.outOfBudget }

func (r *replay) bootsLeft() int { return r.budget - r.boots }

func (r *replay) isUnbootable(m mixture) bool { return slices.Contains(r.unbootable, m) }

// isMixed reports whether m is neither of the two sides that the user gave.
func (r *replay) isMixed(m mixture) bool { return m != noFactors && m != r.all }

// request halts the replay with a step to take, unless an earlier step is waiting.
func (r *replay) request(step schedule.Step) {
	if r.next == nil {
		r.next = &step
	}
}

// requestEvent requests the step that records an event.
func (r *replay) requestEvent(event record.Event) {
	r.request(schedule.Step{Events: []record.Event{event}})
}

// A reading is one round's log value for each mixture: NaN where there is none.
type reading map[mixture]float64

// effect is the log ratio across a contrast, if the round measured both its ends.
func (values reading) effect(c contrast) (float64, bool) {
	from, hasFrom := values[c.from]
	to, hasTo := values[c.to]
	effect := to - from
	return effect, hasFrom && hasTo && !math.IsNaN(effect)
}

// takeRound boots each distinct mixture once. nth numbers the round, from 1,
// within a series of rounds of the same mixtures, whose orders are balanced.
func (r *replay) takeRound(nth int, mixtures ...mixture) reading {
	r.round++
	if r.halted() {
		return nil
	}
	mixtures = slices.Compact(slices.SortedFunc(slices.Values(mixtures), inOrder))
	// Every round of a series has the same seed.
	seed := r.rec.Header.Seed + uint64(r.round-nth)
	var order []mixture
	for _, i := range schedule.Order(seed, "mixtures", nth, len(mixtures)) {
		order = append(order, mixtures[i])
	}
	values := reading{}
	for place, m := range order {
		if !r.halted() && r.lacksBoot(m) {
			r.requestBoots(order[place:])
		}
		value := r.boot(m)
		values[m] = value
		if !math.IsNaN(value) {
			r.observe(m, value)
		}
	}
	if gap, ok := values.effect(contrast{noFactors, r.all}); ok {
		r.gaps = append(r.gaps, gap)
	}
	return values
}

// bootOf identifies the mixture's boot in the current round.
func (r *replay) bootOf(m mixture) bootID { return bootID{r.side(m).Name, r.round} }

// isGivenUp reports whether the mixture failed for good in the current round.
// The user's own two sides are never given up.
func (r *replay) isGivenUp(m mixture) bool {
	isFinal := func(fault record.Fault) bool { return fault.Final }
	return r.isMixed(m) && slices.ContainsFunc(r.faults[r.bootOf(m)], isFinal)
}

// lacksBoot reports whether the mixture has yet to be booted in the current round.
func (r *replay) lacksBoot(m mixture) bool {
	return !r.isUnbootable(m) && r.samples[r.bootOf(m)] == nil && !r.isGivenUp(m)
}

// boot returns the mixture's log value in the current round, or NaN if it has none.
func (r *replay) boot(m mixture) float64 {
	if r.halted() || r.isUnbootable(m) {
		return math.NaN()
	}
	id := r.bootOf(m)
	r.boots += len(r.faults[id])
	if sample := r.samples[id]; sample != nil {
		r.boots++
		value, _ := sample.Values.Get(r.rec.PrimaryOf(r.bench).Name)
		if value > 0 {
			return math.Log(value)
		}
	}
	neverMeasured := len(r.logValues[m]) == 0
	if r.isGivenUp(m) || (r.isMixed(m) && neverMeasured) {
		r.unbootable = append(r.unbootable, m)
	}
	return math.NaN()
}

// requestBoots halts the replay, and asks for the boots that the rest of the round
// lacks, as far as the budget allows. The first mixture must lack its boot. Those
// that are new to the record are first recorded as sides.
func (r *replay) requestBoots(rest []mixture) {
	if r.bootsLeft() <= 0 {
		r.outOfBudget = true
		return
	}
	bootable := slices.DeleteFunc(slices.Clone(rest), r.isUnbootable)
	affordable := bootable[:min(len(bootable), r.bootsLeft())]

	var newSides []record.Event
	var visits []schedule.Visit
	for _, m := range affordable {
		if !r.lacksBoot(m) {
			continue
		}
		side := r.side(m)
		if _, recorded := r.rec.Side(side.Name); !recorded {
			newSide := record.Side{Name: side.Name, Target: r.public.Target(*side.Target), Boots: true}
			newSides = append(newSides, record.Event{Side: &newSide})
		}
		visits = append(visits, schedule.Visit{
			Side:       side,
			Round:      r.round,
			Benches:    []string{r.bench.ID},
			Alone:      true,
			Expendable: r.isMixed(m),
		})
	}
	r.request(schedule.Step{Events: newSides, Visit: schedule.Together(visits)})
}

// observe keeps a mixture's log value, and updates the pooled spread by Welford's method.
func (r *replay) observe(m mixture, value float64) {
	if n := float64(len(r.logValues[m])); n > 0 {
		r.sumOfSquares += math.Pow(value-r.mean(m), 2) * n / (n + 1)
		r.degreesOfFreedom++
	}
	r.logValues[m] = append(r.logValues[m], value)
}

// minNoise is a floor on the noise, since a few boots can agree closely by luck.
const minNoise = 0.005

// noise is the standard deviation of one boot's log value. It is raised by one
// standard error, since a first stage that stopped early tends to underestimate it.
func (r *replay) noise() float64 {
	deviation := math.Sqrt(r.sumOfSquares / r.degreesOfFreedom)
	relativeError := 1 / math.Sqrt(2*r.degreesOfFreedom)
	return max(deviation*(1+relativeError), minNoise)
}

// mean is a mixture's mean log value so far, NaN if it has none.
func (r *replay) mean(m mixture) float64 {
	mean, _ := stats.MeanSD(r.logValues[m])
	return mean
}

// meanEffect is the log ratio across a contrast so far, NaN if either end has no value.
func (r *replay) meanEffect(c contrast) float64 {
	return r.mean(c.to) - r.mean(c.from)
}

// probe boots the mixtures until each has enough values to tell an effect of
// this size from none. For a large effect, one value is enough.
func (r *replay) probe(size float64, mixtures ...mixture) {
	// The search decides at half the size, which must be clear of both zero and the full size.
	const separation = 2 * clearStandardErrors
	needed := math.Ceil(2 * math.Pow(separation*r.noise()/size, 2))
	boots := int(min(max(needed, 1), maxProbeBoots))

	hasEnough := func(m mixture) bool { return len(r.logValues[m]) >= boots }
	for nth := 1; nth <= boots; nth++ {
		lacking := slices.DeleteFunc(slices.Clone(mixtures), hasEnough)
		if len(lacking) > 0 {
			r.takeRound(nth, lacking...)
		}
	}
}
