package experiment

import (
	"slices"
	"time"

	"github.com/osdelta/osdelta/internal/record"
)

// A guest repeats a benchmark within a boot while that is cheap beside the boot.
const (
	// One side's repeats may cost as much as its boot, within these bounds. Emulation
	// slows boots and runs alike, and so would leave few repeats in a fixed time.
	leastRepeatTime = 1500 * time.Millisecond
	mostRepeatTime  = 4 * time.Second

	mostRepeats = 8
)

// repeatsOf returns how many runs of a benchmark make one sample. If it is 1, the
// members' first runs are their samples, and otherwise a warm-up. The number is
// decided once, and holds for all sides and rounds, so that a row means one thing.
func (l *Lab) repeatsOf(t team, id string) int {
	// Other wsl: runs do not repeat, since their results are pooled with records that did not.
	mayRepeat := l.allGuests() || l.Log.Header.Upgrade != nil
	if !t[0].Alone || !mayRepeat || l.isLane {
		return 1
	}
	if repeats, decided := l.repeats[id]; decided {
		return repeats
	}
	repeats, decided := l.recordedRepeats(id)
	if !decided {
		repeats, decided = affordableRepeats(t)
	}
	if !decided {
		return 1 // there are only failures to log
	}
	if l.repeats == nil {
		l.repeats = map[string]int{}
	}
	l.repeats[id] = repeats
	return repeats
}

// recordedRepeats returns the number that earlier boots had: those before an
// interruption, or else those of the saved sides.
func (l *Lab) recordedRepeats(id string) (repeats int, found bool) {
	for _, rec := range slices.Concat([]*record.Recording{l.Log.Recording}, l.Saved) {
		for _, sample := range rec.Samples {
			if sample.Bench != id || !sample.Succeeded() {
				continue
			}
			if side, _ := rec.Side(sample.Side); side.Boots {
				// A record may have been edited, so its number is bounded too.
				return min(max(sample.Repeats, 1), mostRepeats), true
			}
		}
	}
	return 0, false
}

// affordableRepeats judges by the members' good runs, if there are any, and suits them all.
// The number is 1 or even, so that each order of the sides comes as often as its reverse.
func affordableRepeats(t team) (repeats int, found bool) {
	var fit float64 = mostRepeats
	for _, m := range t.working() {
		for _, run := range m.runs {
			allowed := min(max(m.side.bootTime, leastRepeatTime), mostRepeatTime)
			fit = min(fit, allowed.Seconds()/run.Cost)
			found = true
		}
	}
	pairs := int(fit / 2)
	return max(2*pairs, 1), found
}
