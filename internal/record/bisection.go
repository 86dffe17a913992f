package record

// IsSearch reports whether the sides beyond the first two are the steps of explain or bisect.
func (h Header) IsSearch() bool { return h.Explain || h.Bisect }

// A Build is one use of --build, to make a side.
type Build struct {
	Side string `json:"side"`
	// Cached says that an earlier run had made it.
	Cached bool `json:"cached,omitempty"`
	// Error says why it could not be made.
	Error string `json:"error,omitempty"`
	// Unasked lists the kernel options that came out otherwise than they were asked for, as they came out.
	Unasked []string `json:"unasked,omitempty"`
	// Cost is the seconds that it took.
	Cost float64 `json:"cost,omitempty"`
}

// Build returns how a side was first built.
func (r *Recording) Build(side string) (Build, bool) {
	return find(r.Builds, func(b Build) bool { return b.Side == side })
}

// A Bisection is what `osdelta bisect` concluded.
type Bisection struct {
	Bench string `json:"bench"`
	// Outcome is culprits, no-difference, unexplained, out-of-budget or unmeasured, and
	// Summary says it in a sentence or two.
	Outcome string `json:"outcome"`
	Summary string `json:"summary"`
	// Gap is the change from the first side to the last.
	Gap Effect `json:"gap"`
	// Culprits is in the order of the list.
	Culprits []Culprit `json:"culprits"`
	// Unexplained is what the culprits leave of the gap.
	Unexplained *Effect `json:"unexplained,omitempty"`
	// Unfinished lists the stretches that seemed to hold a change when the budget ended.
	Unfinished []Stretch `json:"unfinished,omitempty"`
	// Tried is in the order of the list, and has both ends.
	Tried []Tried `json:"tried"`
	// Candidates is the length of the list. Boots counts every sample, whether or not its side boots.
	Candidates int `json:"candidates"`
	Boots      int `json:"boots"`
	Builds     int `json:"builds,omitempty"`
}

// A Stretch is the part of a list from one side to a later one, by their names or their commits.
type Stretch struct {
	Before string `json:"before"`
	After  string `json:"after"`
	// Between counts the candidates that lie between them, of which none was measured.
	Between int `json:"between,omitempty"`
}

// A Culprit is a step that fresh rounds have confirmed. Where some candidates lie
// Between, the change came with one of those or with After.
type Culprit struct {
	Stretch
	// Subject is the first line of After's commit message.
	Subject string `json:"subject,omitempty"`
	Verdict string `json:"verdict"` // better or worse
	Effect
	// Notes say what else to know before acting on it.
	Notes []string `json:"notes,omitempty"`
}

// Tried is one candidate's outcome.
type Tried struct {
	Name string `json:"name"`
	// Index is its place in the list, from 0.
	Index int `json:"index"`
	// Change is from the first side, as the search saw it. It is nil if it was Skipped, which says why.
	Change  *float64 `json:"change,omitempty"`
	Rounds  int      `json:"rounds,omitempty"`
	Skipped string   `json:"skipped,omitempty"`
}
