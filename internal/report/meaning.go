package report

import "github.com/osdelta/osdelta/internal/bench"

// A Split says where the time of a build or command went, on the baseline and
// on one other side.
type Split struct {
	Bench string   `json:"bench"` // a Row.Label
	Side  string   `json:"side"`
	Base  CPUTimes `json:"base"`
	New   CPUTimes `json:"new"`
	// The changes are relative, as Cell.Change.
	WallChange float64 `json:"wall_change"`
	CPUChange  float64 `json:"cpu_change"`
	// UserSaved and SysSaved are the CPU seconds saved; negative if lost.
	UserSaved float64 `json:"user_saved"`
	SysSaved  float64 `json:"sys_saved"`
	// Ceiling is the share of the new side's wall time that would go if its
	// system time fell to nothing.
	Ceiling float64 `json:"ceiling"`
	// Moved names the counters that changed with it.
	Moved []CounterChange `json:"moved,omitempty"`
	// Text says all this in a few sentences.
	Text string `json:"text"`
}

// CPUTimes is one side of a Split, in seconds.
type CPUTimes struct {
	Wall float64 `json:"wall"`
	User float64 `json:"user"`
	Sys  float64 `json:"sys"`
	// SysShare is Sys over User plus Sys, and Cores is that sum over Wall.
	SysShare float64 `json:"sys_share"`
	Cores    float64 `json:"cores"`
}

// CPU is user and system time together.
func (t CPUTimes) CPU() float64 { return t.User + t.Sys }

// CPUTimesOf reads one side's times from the rows of a benchmark, if it has all three.
func CPUTimesOf(rows []Row, side int) (CPUTimes, bool) {
	seconds := map[string]float64{}
	for _, row := range rows {
		if v := row.Sides[side].Value; v != nil {
			seconds[row.Metric] = *v
		}
	}
	user, hasUser := seconds[bench.User.Name]
	sys, hasSys := seconds[bench.Sys.Name]
	t := CPUTimes{Wall: seconds[bench.Wall.Name], User: user, Sys: sys}
	if t.Wall <= 0 || !hasUser || !hasSys {
		return t, false
	}
	if t.CPU() > 0 {
		t.SysShare = t.Sys / t.CPU()
		t.Cores = t.CPU() / t.Wall
	}
	return t, true
}

// A CounterChange is a counter that differs beyond its noise.
type CounterChange struct {
	Counter string  `json:"counter"`
	Base    float64 `json:"base"`
	New     float64 `json:"new"`
}

// Candidates are the differing facts that could bear on one changed benchmark.
// None is a cause until an experiment shows it.
type Candidates struct {
	Bench string      `json:"bench"` // a Row.Label
	Side  string      `json:"side"`
	Facts []Candidate `json:"facts"`
}

// A Candidate is one known mechanism whose setting differs.
type Candidate struct {
	// Mechanism is a short name, as "page-table isolation".
	Mechanism string `json:"mechanism"`
	// Change is the difference in a few words, as "cpu.pti: off → on".
	Change string   `json:"change"`
	Keys   []string `json:"keys"`
	// Why is one sentence on how it acts, and Source is where that is documented.
	Why    string `json:"why"`
	Source string `json:"source"`
}

// Advice is what moving to a side means for one kind of work.
type Advice struct {
	Side string `json:"side"`
	// Work is the kind, as "in-memory databases", or one cmd/NAME.
	Work    string  `json:"work"`
	Outcome Outcome `json:"outcome"`
	// Leaning is Gains or Loses where only microbenchmarks or single runs speak. Outcome is then Unknown.
	Leaning  Outcome  `json:"leaning,omitempty"`
	Evidence Evidence `json:"evidence,omitempty"`
	// Rows holds the labels of the rows that it rests on.
	Rows []string `json:"rows"`
	// Detail gives those rows' changes, and any disagreement, in a short line.
	Detail string `json:"detail,omitempty"`
	// Rerun is what to measure to settle an unknown.
	Rerun *Rerun `json:"-"`
}

// NoResults starts the Detail of work that nothing was asked about.
const NoResults = "not measured"

// Outcome is a piece of advice in a word or three.
type Outcome string

const (
	Gains    Outcome = "gains"
	Loses    Outcome = "loses"
	NoChange Outcome = "no real change"
	Unknown  Outcome = "unknown"
)

// Evidence grades a piece of advice.
type Evidence string

const (
	Measured  Evidence = "measured on the workload"
	Suggested Evidence = "suggested by microbenchmarks"
	SingleRun Evidence = "a single unconfirmed run"
)
