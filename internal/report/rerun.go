package report

import (
	"slices"
	"time"

	"github.com/osdelta/osdelta/internal/record"
)

// A Reach says how a comparison's sides can be measured again.
type Reach int

const (
	// EachSide is by a run on each, wherever they are.
	EachSide Reach = iota
	// Live is by one command.
	Live
	// Replaced is not at all: a later side has taken the baseline's place, as after an upgrade.
	Replaced
)

// A Setup is how a comparison was made, as far as making it again needs.
type Setup struct {
	// Built says that --build made the sides, so that compare cannot reach them.
	Built bool
	Reach Reach
	// Sides is set where Reach is Live.
	Sides []record.Side
	// Sweeps are the arguments that the sides' templates refer to.
	Sweeps []string
	// PlanFile, if set, defines the sides.
	PlanFile string
	// Agent and Timeout are zero where the defaults were used.
	Agent   string
	Timeout time.Duration
	// OneAtATime says that the sides were asked not to take rounds together.
	OneAtATime bool
	// Specs holds what was measured, by Row.Label.
	Specs map[string]record.Spec
}

// Live reports whether one command can measure all the sides again.
func (s Setup) Live() bool { return s.Reach == Live }

// A Rerun is more measuring that would settle a question.
type Rerun struct {
	// Benches holds labels, those of the user's commands included.
	Benches []string
	// OwnWork asks for a command that the user has yet to choose.
	OwnWork bool
	// Rounds is 0 for the default budget.
	Rounds int
	// MoreTime says that rounds ran into the time limit.
	MoreTime bool
}

// MergeReruns joins reruns into as few as it can. Those that ask for more rounds
// stay apart from those that do not, or a slow benchmark would get the hundreds
// of rounds that a quick one needs.
func MergeReruns(reruns []Rerun) (merged []Rerun) {
	for _, r := range reruns {
		i := slices.IndexFunc(merged, func(m Rerun) bool { return m.hasRounds() == r.hasRounds() })
		if i < 0 {
			i = len(merged)
			merged = append(merged, Rerun{})
		}
		merged[i].Benches = append(merged[i].Benches, r.Benches...)
		merged[i].OwnWork = merged[i].OwnWork || r.OwnWork
		merged[i].MoreTime = merged[i].MoreTime || r.MoreTime
		merged[i].Rounds = max(merged[i].Rounds, r.Rounds)
	}
	for i := range merged {
		merged[i].Benches = distinct(merged[i].Benches)
	}
	return merged
}

func (r Rerun) hasRounds() bool { return r.Rounds > 0 }

func distinct(labels []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(labels, func(label string) bool {
		repeated := seen[label]
		seen[label] = true
		return repeated
	})
}
