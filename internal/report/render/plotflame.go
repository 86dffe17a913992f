package render

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/text/units"
)

const (
	// narrowestFlame is the share of the width under which a box is left out.
	narrowestFlame = 0.008
	deepestFlame   = 14
)

// A flamePlot is a differential flame graph that grows downwards. A box is as wide as its time
// on both sides together, so code that has vanished shows as well as code that is new.
type flamePlot struct {
	Label, Caption string
	Boxes          []flameBox
}

// A flameBox is a part or a function, with what it calls. Width is a percentage of its parent's.
type flameBox struct {
	Name, Tip, Width string
	// Class is its colour: the direction of its change, and from 1 to 3 its strength.
	Class    string
	Children []flameBox
}

type callTree struct {
	base, new float64
	children  map[string]*callTree
}

func (t *callTree) weight() float64 { return t.base + t.new }

func (t *callTree) add(path []string, s report.Stack) {
	t.base, t.new = t.base+s.Base, t.new+s.New
	if len(path) == 0 {
		return
	}
	if t.children[path[0]] == nil {
		t.children[path[0]] = &callTree{children: map[string]*callTree{}}
	}
	t.children[path[0]].add(path[1:], s)
}

func newFlamePlot(p report.Profile, baseline string, alone bool) *flamePlot {
	root := &callTree{children: map[string]*callTree{}}
	for _, s := range p.Stacks {
		path := append([]string{s.Part}, s.Comparable...)
		root.add(path[:min(len(path), deepestFlame)], s)
	}
	plot := &flamePlot{Label: p.Bench, Caption: "CPU time, with callers above what they call."}
	if !alone {
		plot.Caption += fmt.Sprintf(" Width is the time on both sides. Red (+) takes longer on %s than on %s, "+
			"and blue (−) less long. Colours are as sampled, and only the table says which are beyond noise.",
			p.Side, baseline)
	}
	plot.Boxes = root.boxes(narrowestFlame*root.weight(), alone)
	return plot
}

// boxes lays out the children that weigh at least that much, widest first.
func (t *callTree) boxes(least float64, alone bool) (boxes []flameBox) {
	widestFirst := func(x, y string) int {
		return cmp.Or(cmp.Compare(t.children[y].weight(), t.children[x].weight()), cmp.Compare(x, y))
	}
	for _, name := range slices.SortedFunc(maps.Keys(t.children), widestFirst) {
		child := t.children[name]
		if child.weight() <= least {
			break
		}
		box := flameBox{
			Name: name, Tip: name + ": " + units.Format(child.new, "s"), Class: "level",
			Width: percentage(100 * child.weight() / t.weight()), Children: child.boxes(least, alone),
		}
		if !alone {
			box.Tip = fmt.Sprintf("%s: %s → %s (%s)", name,
				units.Format(child.base, "s"), units.Format(child.new, "s"), units.Signed(child.new-child.base, "s"))
			box.Class = flameClass(math.Log(child.new / child.base))
		}
		boxes = append(boxes, box)
	}
	return boxes
}

func flameClass(logRatio float64) string {
	direction := "more"
	if logRatio < 0 {
		direction = "less"
	}
	for i, ratio := range []float64{3, 1.5, 1.1} {
		if math.Abs(logRatio) >= math.Log(ratio) {
			return fmt.Sprintf("%s by%d", direction, 3-i)
		}
	}
	return "level"
}
