package stats

import (
	"math"
	"slices"
)

// slide finds a recent value that stood out when it was the newest, after which the history has only
// gone further the same way. Such values make one another look like noise, and so hide from the search
// for steps. The result runs from that value to the last one.
func (f *StepFinder) slide(logs []float64, alpha float64) (Step, bool) {
	last := len(logs) - 1
	for first := max(len(logs)-RecentValues, MinHistory-1); first < last; first++ {
		jump, onwards := logs[first]-logs[first-1], logs[last]-logs[first]
		isBack := func(later float64) bool { return (later-logs[first])*jump <= 0 }
		if math.Abs(onwards) < math.Abs(jump)/2 || slices.ContainsFunc(logs[first+1:], isBack) {
			continue
		}
		then := f.findBreaks(History{Logs: logs[:first+1]}, alpha)
		if start := then.Newest; then.NewestIsStep && start.Mean*jump > 0 {
			start.Shift, start.Latest = start.extended(onwards), last
			return start, true
		}
	}
	return Step{}, false
}

// extended adds the move from one value to another, which is taken to be as uncertain as the shift itself.
func (s Shift) extended(move float64) Shift {
	s.Mean += move
	return s.each(func(e Estimate) Estimate {
		e.Mean += move
		return e.Widened(e.SE)
	})
}
