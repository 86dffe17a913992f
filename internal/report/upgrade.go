package report

import (
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// An Upgrade splits the change that an update of WSL made. The report's sides are before and after.
type Upgrade struct {
	// SameKernel says that the update did not change the kernel, so that the whole change is the rest.
	SameKernel bool `json:"same_kernel,omitempty"`
	// Unsplit, if set, says why no row has a kernel's part or a rest.
	Unsplit string       `json:"unsplit,omitempty"`
	Rows    []UpgradeRow `json:"rows"`
	// Windows has the change in each reference routine's time on Windows, which the update cannot reach.
	Windows []RoutineChange `json:"windows,omitempty"`
}

// An UpgradeRow is one metric with a verdict. Its parts multiply: 1+Whole is (1+Kernel)(1+Rest).
type UpgradeRow struct {
	Bench  string           `json:"bench"` // a Row.Label
	Metric string           `json:"metric"`
	Better record.Direction `json:"better"`
	// Whole is the change that the Row's own verdict rests on.
	Whole UpgradePart `json:"whole"`
	// Kernel is the new kernel over the old, both under the new WSL.
	Kernel *UpgradePart `json:"kernel,omitempty"`
	// Rest is what remains: WSL itself, and the settings that it boots with.
	Rest *UpgradePart `json:"rest,omitempty"`
}

// An UpgradePart is a change with its verdict. Provisional and Note are as in a Cell.
type UpgradePart struct {
	Estimate
	Verdict     stats.Verdict `json:"verdict"`
	Provisional bool          `json:"provisional,omitempty"`
	Note        string        `json:"note,omitempty"`
}

// Moved reports whether there is a part, and it is shown to be better or worse.
func (p *UpgradePart) Moved() bool {
	return p != nil && (p.Verdict == stats.Better || p.Verdict == stats.Worse)
}

// A RoutineChange is the change in the time of one reference routine.
type RoutineChange struct {
	Routine string `json:"routine"`
	Estimate
}
