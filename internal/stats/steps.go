package stats

import (
	"math"
	"slices"
)

const (
	// MinHistory is the fewest values in which a step, or an unusual newest value, can be found.
	MinHistory = 4
	// RecentValues is how many of a history's last values count as recent: a week of nights.
	RecentValues = 7
	// window is how many values the noise is learned from at a time, since it changes over months.
	window = 60
	// stepsShare and newestShare divide a history's level. They add up to less than 1 because a
	// mixture of wanders understates the p-values of the least favourable. See docs/trend.md.
	stepsShare  = 0.15
	newestShare = 0.2
)

// A History is one benchmark's values, one for each recording, oldest first.
type History struct {
	Logs []float64
	// Eventful marks the values just before which something is known to have changed. It may be nil.
	Eventful []bool
}

// A Step is a lasting change in a history's level.
type Step struct {
	Shift
	// Index is the first value after the step. The values alone place it from Earliest to Latest.
	Index, Earliest, Latest int
	// Alpha is the level at which it is tested.
	Alpha float64
}

// An Odd is a value that stands apart from those on both sides of it, or the first or last that stands apart.
type Odd struct {
	Index int
	Shift float64
}

// Breaks are all that a history's usual wandering does not explain.
type Breaks struct {
	// Steps have at least two values on each side.
	Steps []Step
	Odd   []Odd
	// Newest is the step that the last value would be, significant or not.
	Newest Step
	// NewestIsStep says that Newest is proven, and no part of another step. It is
	// false where earlier values have gone half as far and come back.
	NewestIsStep bool
}

// A StepFinder finds the steps in histories. Its zero value is ready, and it keeps
// what histories of equal length share.
type StepFinder struct{ precisions map[int][]precision }

// Find needs MinHistory values. In a history that only wanders, the chance that it returns
// a step, or sets NewestIsStep, is at most alpha.
func (f *StepFinder) Find(h History, alpha float64) Breaks {
	found := f.findBreaks(h, alpha)
	if slices.ContainsFunc(found.Steps, func(s Step) bool { return s.Latest >= len(h.Logs)-RecentValues }) {
		return found
	}
	if slide, ok := f.slide(h.Logs, alpha); ok {
		found.Steps = append(found.Steps, slide)
		found.NewestIsStep = false
		found.Odd = slices.DeleteFunc(found.Odd, func(o Odd) bool { return o.Index >= slide.Index })
	}
	return found
}

func (f *StepFinder) findBreaks(h History, alpha float64) Breaks {
	n := len(h.Logs)
	expected, levels := h.weights(alpha * stepsShare)
	var found Breaks
	// Windows overlap by half. Each answers for the values around its middle, and the outer ones for the ends.
	for done := 0; done < n; {
		end := min(max(done-window/4, 0)+window, n)
		start := max(end-window, 0)
		s := search{
			base:     fitHistory(h.Logs[start:end], f.precisionsFor(end-start)),
			expected: expected[start:end], levels: levels[start:end], n: end - start,
		}
		s.gather()
		s.prune()
		next := end - window/4
		if end == n {
			next = n
			found.Newest = Step{
				Shift: s.newest(), Index: n - 1, Earliest: n - 1, Latest: n - 1, Alpha: alpha * newestShare,
			}
			found.NewestIsStep = found.Newest.P() <= found.Newest.Alpha && !s.isLikeOdd(found.Newest.Mean, s.n-2)
		}
		found.take(&s, start, span{done, next})
		done = next
	}
	slices.SortFunc(found.Steps, func(a, b Step) int { return a.Index - b.Index })
	slices.SortFunc(found.Odd, func(a, b Odd) int { return a.Index - b.Index })
	return found
}

func (f *StepFinder) precisionsFor(n int) []precision {
	if f.precisions == nil {
		f.precisions = map[int][]precision{}
	}
	if f.precisions[n] == nil {
		for _, w := range wanders() {
			f.precisions[n] = append(f.precisions[n], w.precision(n))
		}
	}
	return f.precisions[n]
}

// weights says how strongly a step is expected before each value, and divides alpha among those
// places. All places together get one share, the eventful ones another, and the recent ones a third.
func (h History) weights(alpha float64) (expected, levels []float64) {
	n := len(h.Logs)
	shares := 0.0
	addShare := func(weights []float64, among func(int) bool) {
		var places []int
		for i := 2; i <= n-2; i++ {
			if among(i) {
				places = append(places, i)
			}
		}
		for _, i := range places {
			weights[i] += 1 / float64(len(places))
		}
		shares += min(float64(len(places)), 1)
	}
	expected = make([]float64, n)
	addShare(expected, func(int) bool { return true })
	addShare(expected, func(i int) bool { return h.Eventful != nil && h.Eventful[i] })
	levels = slices.Clone(expected)
	addShare(levels, func(i int) bool { return i >= n-RecentValues })
	for i := range levels {
		levels[i] *= alpha / shares
	}
	return expected, levels
}

// take keeps what a search of the values from start has found in the part that it answers for.
func (b *Breaks) take(s *search, start int, part span) {
	// Two windows may place one step a little differently.
	const slack = 2
	earlier := b.Steps
	for i, sp := range s.spans {
		at := start + sp.from
		switch {
		case sp.isOdd() && part.from <= at && at < part.to:
			b.Odd = append(b.Odd, Odd{Index: at, Shift: s.sizes[i]})
		case !sp.isOdd() && part.from-slack <= at && at < part.to+slack:
			step := s.step(i, start)
			isSame := func(other Step) bool {
				overlap := other.Earliest-slack <= step.Latest && step.Earliest <= other.Latest+slack
				return other.Index == at || overlap && other.Mean*step.Mean > 0
			}
			if !slices.ContainsFunc(earlier, isSame) {
				b.Steps = append(b.Steps, step)
			}
		}
	}
}

func (s span) isOdd() bool { return s.to == s.from+1 }

// A search looks for the steps and odd values among n values.
type search struct {
	base             historyFit
	expected, levels []float64
	n                int
	spans            []span
	// sizes has each span's shift, after prune.
	sizes []float64
}

// gather adds spans on slight evidence, since one step hides another as long as it counts as noise.
func (s *search) gather() {
	for fit := s.base; len(s.spans) < s.n/3; {
		best := s.best(fit, s.spans, span{0, s.n})
		if fit.shift(best).P() > min(0.1, 0.7/float64(s.n)) {
			return
		}
		s.spans = append(s.spans, best)
		fit = fit.with(best)
	}
}

// prune moves each span to where it fits best beside the others, and drops the weakest until all pass their tests.
func (s *search) prune() {
	const reach = 6
	for len(s.spans) > 0 {
		for i, sp := range s.spans {
			s.spans[i] = s.best(s.without(i), s.others(i), span{max(sp.from-reach, 0), min(sp.from+reach, s.n)})
		}
		weakest, excess := -1, 1.0
		s.sizes = s.sizes[:0]
		for i, sp := range s.spans {
			shift := s.without(i).shift(sp)
			s.sizes = append(s.sizes, shift.Mean)
			if over := shift.P() / s.level(sp); over > excess {
				weakest, excess = i, over
			}
		}
		if weakest < 0 {
			weakest = s.stepOfOddValues()
		}
		if weakest < 0 {
			return
		}
		s.spans = s.others(weakest)
	}
}

// stepOfOddValues returns a step that two odd values in a row could have made, or -1.
func (s *search) stepOfOddValues() int {
	for i, sp := range s.spans {
		isEdge := func(at int) bool { return at == 0 || at == s.n || slices.Contains(s.spans, span{at, s.n}) }
		if !sp.isOdd() && (isEdge(sp.from-2) || isEdge(sp.from+2)) && s.isLikeOdd(s.sizes[i], s.n) {
			return i
		}
	}
	return -1
}

// isLikeOdd reports whether an odd value before some index has gone half as far as a shift.
func (s *search) isLikeOdd(shift float64, before int) bool {
	for i, sp := range s.spans {
		if sp.isOdd() && sp.from < before && 2*math.Abs(s.sizes[i]) > math.Abs(shift) {
			return true
		}
	}
	return false
}

// level is that of a span's test. Setting an odd value aside gives no verdict, and so needs less proof.
func (s *search) level(sp span) float64 {
	const oddAlpha = 0.01
	if sp.isOdd() {
		return oddAlpha / float64(s.n)
	}
	return s.levels[sp.from]
}

func (s *search) others(i int) []span { return slices.Delete(slices.Clone(s.spans), i, i+1) }

func (s *search) without(i int) historyFit { return s.base.with(s.others(i)...) }

// best returns the likeliest further span that starts within a range.
func (s *search) best(fit historyFit, others []span, within span) (best span) {
	most := math.Inf(-1)
	consider := func(sp span, prior float64) {
		if prior == 0 || !s.allows(others, sp) {
			return
		}
		if evidence := fit.evidence(sp) + math.Log(prior); evidence > most {
			best, most = sp, evidence
		}
	}
	for i := within.from; i < within.to; i++ {
		consider(span{i, i + 1}, 1/float64(s.n))
		consider(span{i, s.n}, s.expected[i])
	}
	return best
}

// allows reports whether, with one more span, every level has two values that are not odd.
func (s *search) allows(others []span, sp span) bool {
	if slices.Contains(others, sp) {
		return false
	}
	has := func(wanted span) bool { return wanted == sp || slices.Contains(others, wanted) }
	values := 0
	for i := range s.n {
		if 0 < i && i < s.n-1 && has(span{i, s.n}) {
			if values < 2 {
				return false
			}
			values = 0
		}
		if !has(span{i, i + 1}) {
			values++
		}
	}
	return values >= 2
}

// step describes one of the spans, with start added to its indexes.
func (s *search) step(i, start int) Step {
	// A place is plausible while it is at least this likely beside the chosen one.
	const plausible = 0.05
	fit, others, sp := s.without(i), s.others(i), s.spans[i]
	least := fit.evidence(sp) + math.Log(plausible)
	farthest := func(direction int) int {
		last := sp.from
		for at := last + direction; 0 < at && at < s.n-1 && s.allows(others, span{at, s.n}); at += direction {
			if fit.evidence(span{at, s.n}) >= least {
				last = at
			}
		}
		return last
	}
	return Step{
		Shift: fit.shift(sp), Alpha: s.level(sp),
		Index: start + sp.from, Earliest: start + farthest(-1), Latest: start + farthest(1),
	}
}

// newest is how far the last value is from what the others lead one to expect.
func (s *search) newest() Shift {
	last := span{s.n - 1, s.n}
	others := slices.DeleteFunc(slices.Clone(s.spans), func(sp span) bool { return sp == last })
	return s.base.with(others...).shift(last).heavyTailed()
}
