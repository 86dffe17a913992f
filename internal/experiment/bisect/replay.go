package bisect

import (
	"cmp"
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// A replay is one pass of the search over the record. Candidates go by their places in the list.
// Once it has halted, for want of a sample or of budget, every round is empty.
type replay struct {
	*Scheduler
	rec     *record.Recording
	bench   record.Bench
	metric  record.Metric
	samples map[turn]*record.Sample
	// givenUp holds the faults after which a candidate was not tried again.
	givenUp map[turn]string

	round int
	// next is the step that supplies the first thing that the record lacks.
	next        *schedule.Step
	outOfBudget bool

	// tried has every candidate that has been asked for.
	tried map[int]*candidate
	// gaps holds ln(last/first) for every round that had both ends.
	gaps   []float64
	trials int
	// culprits are confirmed. unfinished stretches were left when the budget ended.
	culprits   []culprit
	unfinished []stretch
}

// A turn is one side's place in one round. Round 0 is its warm-up.
type turn struct {
	side  string
	round int
}

type candidate struct {
	// offsets holds its log value less the mean of the ends' in the same round, which takes drift out.
	offsets []float64
	// inRounds holds the round of each offset.
	inRounds []int
	// skipped says why it cannot be measured.
	skipped string
}

// A stretch runs from one candidate to a later one.
type stretch struct{ from, to int }

func newReplay(s *Scheduler, rec *record.Recording) *replay {
	r := &replay{
		Scheduler: s, rec: rec, bench: rec.Benches[0], metric: rec.PrimaryOf(rec.Benches[0]),
		samples: map[turn]*record.Sample{}, givenUp: map[turn]string{}, tried: map[int]*candidate{},
	}
	for _, sample := range rec.Samples {
		r.samples[turn{sample.Side, sample.Round}] = sample
	}
	for _, fault := range rec.Faults {
		if fault.Final {
			r.givenUp[turn{fault.Side, fault.Round}] = fault.Message
		}
	}
	return r
}

// margin is the log ratio that still counts as the same.
func (r *replay) margin() float64 {
	return math.Log1p(bench.MarginOf(r.bench.Spec, r.rec.Header.Margins, r.rec.Header.Margin))
}

func (r *replay) halted() bool { return r.next != nil || r.outOfBudget }

func (r *replay) whole() stretch { return stretch{0, r.last()} }

func (r *replay) isEnd(i int) bool { return i == 0 || i == r.last() }

func (r *replay) isSkipped(i int) bool { return r.tried[i] != nil && r.tried[i].skipped != "" }

// logOnce halts the replay to log an event, unless the record has it or an earlier step is waiting.
func (r *replay) logOnce(recorded bool, event record.Event) {
	if !recorded && r.next == nil {
		r.next = &schedule.Step{Events: []record.Event{event}}
	}
}

// takeRound measures some candidates in turns with both ends, and returns the log value of each that gave one.
func (r *replay) takeRound(candidates ...int) map[int]float64 {
	r.round++
	members := slices.Compact(slices.Sorted(slices.Values(append(candidates, 0, r.last()))))
	for _, i := range members {
		if r.tried[i] == nil && !r.halted() {
			r.tried[i] = &candidate{}
			if !r.boots {
				r.collect(0, []int{i})
			}
		}
	}
	members = slices.DeleteFunc(members, r.isSkipped)
	var order []int
	for _, place := range schedule.Order(r.rec.Header.Seed, "candidates", r.round, len(members)) {
		order = append(order, members[place])
	}
	values := r.collect(r.round, order)
	first, hasFirst := values[0]
	last, hasLast := values[r.last()]
	if hasFirst && hasLast {
		r.gaps = append(r.gaps, last-first)
		for i, value := range values {
			r.tried[i].offsets = append(r.tried[i].offsets, value-(first+last)/2)
			r.tried[i].inRounds = append(r.tried[i].inRounds, r.round)
		}
	}
	return values
}

// collect reads a round from the record, or halts the replay to ask for what it lacks.
func (r *replay) collect(round int, order []int) map[int]float64 {
	if r.halted() {
		return nil
	}
	values, skipped := map[int]float64{}, map[int]string{}
	var lacking []int
	for _, i := range order {
		t := turn{r.series.Name(i), round}
		sample := r.samples[t]
		switch fault, gaveUp := r.givenUp[t]; {
		case sample != nil:
			if value, _ := sample.Values.Get(r.metric.Name); value > 0 {
				values[i] = math.Log(value)
			} else if !r.isEnd(i) && len(r.tried[i].offsets) == 0 {
				skipped[i] = cmp.Or(sample.Error, sample.Skipped, "it gave no "+r.metric.Name+" above zero")
			}
		case gaveUp && !r.isEnd(i): // an end's fault stops the run, and resuming tries it again
			skipped[i] = cmp.Or(fault, "it could not be reached")
		default:
			lacking = append(lacking, i)
		}
	}
	if len(lacking) > 0 {
		r.request(round, lacking)
		return nil
	}
	for i, why := range skipped {
		r.tried[i].skipped = why
	}
	return values
}

// request halts the replay: with the visits to make, if the budget allows them.
func (r *replay) request(round int, candidates []int) {
	measuring, building := secondsSpent(r.rec)
	outOfTime := r.rec.Header.Budget > 0 && measuring+building >= r.rec.Header.Budget
	if r.outOfBudget = outOfTime || len(r.rec.Samples)+len(candidates) > r.maxBoots; r.outOfBudget {
		return
	}
	r.next = &schedule.Step{}
	var visits []schedule.Visit
	for _, i := range candidates {
		side := r.series.Side(i)
		if _, recorded := r.rec.Side(side.Name); !recorded {
			public := record.Side{Name: side.Name, Target: r.public.Target(*side.Target), Boots: side.Target.Boots()}
			r.next.Events = append(r.next.Events, record.Event{Side: &public})
		}
		visits = append(visits, schedule.Visit{
			Side: side, Round: round, Benches: []string{r.bench.ID}, Alone: r.boots, Expendable: !r.isEnd(i),
		})
	}
	r.next.Visit = schedule.Together(visits)
}

// rounds counts a candidate's offsets.
func (r *replay) rounds(i int) int {
	if r.tried[i] == nil {
		return 0
	}
	return len(r.tried[i].offsets)
}

// change is the log ratio across a stretch so far. Both its ends must have been measured.
func (r *replay) change(s stretch) float64 {
	return stats.Mean(r.tried[s.to].offsets) - stats.Mean(r.tried[s.from].offsets)
}

// directChanges holds the log ratio across a stretch in each round that had both its ends.
func (r *replay) directChanges(s stretch) (changes []float64) {
	from, to := r.tried[s.from], r.tried[s.to]
	for i, round := range from.inRounds {
		if j, both := slices.BinarySearch(to.inRounds, round); both {
			changes = append(changes, to.offsets[j]-from.offsets[i])
		}
	}
	return changes
}

// Variances of one offset, in those of one sample. An end is half of the mean that is taken from it.
const (
	endVariance    = 0.5
	middleVariance = 1.5
)

// minNoise is a floor on the noise, since a few samples can agree closely by luck.
const minNoise = 0.005

// noise is the deviation of one sample's log value, pooled over all candidates.
// It is raised by one standard error, since it may rest on few rounds.
func (r *replay) noise() float64 {
	var squares, df float64
	for _, i := range r.triedWithin(r.whole()) {
		if n := float64(r.rounds(i)); n > 1 {
			_, sd := stats.MeanSD(r.tried[i].offsets)
			squares, df = squares+sd*sd*(n-1)/middleVariance, df+n-1
		}
	}
	_, sd := stats.MeanSD(r.gaps)
	squares, df = squares+sd*sd*float64(len(r.gaps)-1)/2, df+float64(len(r.gaps)-1)
	return max(math.Sqrt(squares/df)*(1+1/math.Sqrt(2*df)), minNoise)
}

// standardError is that of a stretch's change.
func (r *replay) standardError(s stretch) float64 {
	if s == r.whole() {
		return r.noise() * math.Sqrt(2/float64(len(r.gaps)))
	}
	variance := func(i int) float64 {
		if r.isEnd(i) {
			return endVariance / float64(r.rounds(i))
		}
		return middleVariance / float64(r.rounds(i))
	}
	return r.noise() * math.Sqrt(variance(s.from)+variance(s.to))
}

// triedWithin lists, in order, the candidates that were tried strictly inside a stretch.
func (r *replay) triedWithin(s stretch) (inside []int) {
	for i := range r.tried {
		if s.from < i && i < s.to {
			inside = append(inside, i)
		}
	}
	slices.Sort(inside)
	return inside
}
