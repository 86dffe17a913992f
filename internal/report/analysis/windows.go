package analysis

import (
	"math"

	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

// onWindows estimates how a routine's time on Windows differs between the visits to the
// baseline and those to another side. ok is false where too few of them timed it.
func (a *analyzer) onWindows(r routine, side int) (e stats.Estimate, ok bool) {
	logsOf := func(side int) (logs []float64) {
		for _, rec := range a.sources[side] {
			for _, v := range rec.Visits {
				if s, _ := rec.Side(v.Side); s.Group() == a.Sides[side].Name && v.Host.HasSpeed() {
					logs = append(logs, math.Log(r.seconds(v.Host)))
				}
			}
		}
		return logs
	}
	base, other := logsOf(0), logsOf(side)
	if min(len(base), len(other)) < stats.MinRounds {
		return e, false
	}
	return stats.Unpaired(base, other, 0), true
}

func (a *analyzer) changesOnWindows() (changes []report.RoutineChange) {
	for _, r := range routines() {
		if e, ok := a.onWindows(r, 1); ok {
			estimate := estimateOf(stats.Test{Estimate: e, Alpha: stats.Alpha})
			changes = append(changes, report.RoutineChange{Routine: r.label, Estimate: *estimate})
		}
	}
	return changes
}

// movedOnlyInWSL reports whether Windows is shown to have had under half of a routine's move in WSL.
// The move is then no luck of the machine's, but part of the change.
func (a *analyzer) movedOnlyInWSL(r routine, side int, logMove float64) bool {
	e, ok := a.onWindows(r, side)
	if !ok {
		return false
	}
	low, high := e.Interval(stats.Alpha)
	return max(-low, high) < math.Abs(logMove)/2
}
