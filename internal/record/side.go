package record

import (
	"cmp"
	"slices"
)

// A Side is one environment of a recording. A side of a comparison has several
// where it is on several hosts, or is swept.
type Side struct {
	Name string `json:"name"`
	// Target is how it was reached, redacted.
	Target string `json:"target,omitempty"`
	// Boots says that every round was a fresh boot.
	Boots bool `json:"boots,omitempty"`
	Member
	// Template is the target as it was given to a sweep, with its {KEY}s.
	Template string `json:"template,omitempty"`
	// Address is a salted digest of the host's name. It recognises the host in the user's other recordings.
	Address string `json:"address,omitempty"`
}

// A Member places an environment within a side of the comparison. It is zero for one that is a whole side.
type Member struct {
	// Of names that side. The environment's own name starts with it.
	Of string `json:"of,omitempty"`
	// Host counts the side's hosts from 1, if it has several.
	Host int `json:"host,omitempty"`
	// At is the point of a sweep over sides.
	At Point `json:"at,omitempty"`
}

// Group names the side of the comparison that s is, or belongs to.
func (s Side) Group() string { return cmp.Or(s.Of, s.Name) }

// Members returns the environments of one side of the comparison.
func (r *Recording) Members(group string) []Side {
	return slices.DeleteFunc(slices.Clone(r.Sides), func(s Side) bool { return s.Group() != group })
}

// Dropped returns the fault after which the run went on without an environment, if there was one.
func (r *Recording) Dropped(side string) (Fault, bool) {
	return find(r.Faults, func(f Fault) bool { return f.Dropped && f.Side == side })
}
