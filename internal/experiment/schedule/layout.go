package schedule

import (
	"maps"
	"slices"

	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

// A layout arranges the live environments of a comparison.
type layout struct {
	sides []plan.Side
	// points holds, for each point of a sweep over sides, the indexes of those at it. The baseline's is first.
	points [][]int
	// groups counts the sides of the comparison that are live.
	groups int
	fleet  bool
}

func newLayout(sides []plan.Side) layout {
	l := layout{sides: sides, groups: len(plan.Groups(sides)), fleet: plan.IsFleet(sides)}
	var names []record.Point
	for i, s := range sides {
		point := slices.Index(names, s.At)
		if point < 0 {
			point = len(names)
			names, l.points = append(names, s.At), append(l.points, nil)
		}
		l.points[point] = append(l.points[point], i)
	}
	return l
}

// block is how many rounds give every side every place in the order.
func (l layout) block() int {
	if l.fleet {
		return 2
	}
	return l.groups
}

// order returns the sequence in which the sides take a round, a list for each point.
func (l layout) order(seed uint64, stream string, round int) (points [][]int) {
	for _, point := range Random(seed, stream+" points", round).Perm(len(l.points)) {
		sides := l.points[point]
		places := Order(seed, stream, round, len(sides))
		if l.fleet {
			// Any two may share a host, and reversing every other round is fair to each such pair.
			places = Random(seed, stream, (round+1)/2).Perm(len(sides))
			if round%2 == 0 {
				slices.Reverse(places)
			}
		}
		for i, place := range places {
			places[i] = sides[place]
		}
		points = append(points, places)
	}
	return points
}

// A pair is the indexes of the baseline and of another side at the same point.
type pair struct{ base, other int }

func (l layout) pairs() (pairs []pair) {
	for _, sides := range l.points {
		for _, other := range sides[1:] {
			pairs = append(pairs, pair{sides[0], other})
		}
	}
	return pairs
}

// pointsFor counts the points at which a benchmark is measured.
func (l layout) pointsFor(spec record.Spec) (n int) {
	for _, sides := range l.points {
		if spec.At.Agrees(l.sides[sides[0]].At) {
			n++
		}
	}
	return n
}

// width is how many samples are taken at the same time.
func (l layout) width(rec *record.Recording) float64 {
	if !l.fleet || rec.Header.OneAtATime {
		return 1
	}
	return float64(len(slices.Compact(slices.Sorted(maps.Values(Lanes(rec, l.sides))))))
}

// Lanes gives each side, by name, a lane. Only sides in different lanes may work at the same time.
func Lanes(rec *record.Recording, sides []plan.Side) map[string]string {
	const here = "the controller's machine"
	machines := record.MachinesOf(rec)
	isGuest := func(s plan.Side) bool { return s.Target.Kind == plan.QEMU || s.Target.Kind == plan.WSL }
	hasGuests := slices.ContainsFunc(sides, isGuest)
	lanes := map[string]string{}
	for _, s := range sides {
		recorded, _ := rec.Side(s.Name)
		lanes[s.Name] = machines.Of(rec, recorded)
		// A guest has a boot of its own, and a prefix leads nobody knows where until it has been visited.
		mayBeHere := s.Target.Kind == plan.Local || s.Target.Kind == plan.Exec
		if isGuest(s) || mayBeHere && (hasGuests || rec.Facts[s.Name] == nil) {
			lanes[s.Name] = here
		}
	}
	return lanes
}
