package report

// A Profile splits one benchmark's change in time an operation into parts that add up to it.
// In a report of one side it splits the time itself, as a change from a Base of zero.
type Profile struct {
	Bench string `json:"bench"` // a Row.Label
	Side  string `json:"side"`
	// Per says what an operation is: "operation", or "run" for a whole build or command.
	Per string `json:"per"`
	// Base and New are the seconds an operation that the scored rounds took.
	Base float64 `json:"base"`
	New  float64 `json:"new"`
	// SampledBase and SampledNew are the CPU seconds an operation that the profile's
	// own rounds saw, with the cost of sampling. The parts take only their shares from those.
	SampledBase float64 `json:"sampled_base"`
	SampledNew  float64 `json:"sampled_new"`
	// Changed says that the benchmark's verdict is better or worse.
	Changed bool `json:"-"`
	// Parts has the largest change first.
	Parts  []Part  `json:"parts"`
	Stacks []Stack `json:"-"`
}

// A Part is a stable root of call stacks, or a function beneath one. Times are in seconds an operation.
type Part struct {
	Name       string  `json:"name"`
	Base       float64 `json:"base"`
	New        float64 `json:"new"`
	Difference float64 `json:"difference"`
	// Low and High bound Difference.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Clear says that the change is beyond noise, allowing for how many parts were looked at.
	Clear bool `json:"clear"`
	// Includes names the functions beneath a function that only one kernel showed, and
	// that make much of its change. They may be new, renamed, or inlined in the other kernel.
	Includes []string `json:"includes,omitempty"`
	// Functions holds those whose own time changed most, largest change first.
	Functions []Part `json:"functions,omitzero"`
}

// The parts that are no system calls. A system call's part has its name, as "openat".
const (
	UserSpace    = "user space"
	EntryAndExit = "entry and exit"
	PageFaults   = "page faults"
	Scheduler    = "scheduler"
	Interrupts   = "interrupts"
	SlabChecks   = "slab checks"
	OtherCalls   = "other system calls"
	OtherKernel  = "other kernel work"
	NotOnACPU    = "not on a CPU"
	// InParallel is negative: CPU time that did not lengthen a run, since other CPUs took it.
	InParallel = "saved by other CPUs"
)

// IsSystemTime reports whether the part is time in the kernel.
func (p Part) IsSystemTime() bool {
	return p.Name != UserSpace && p.Name != NotOnACPU && p.Name != InParallel
}

// A Stack is one call stack's seconds an operation.
type Stack struct {
	Part string
	// Frames are the kernel's functions as they were sampled, outermost first.
	Frames []string
	// Comparable holds those beneath the part's root that mean the same on both sides.
	Comparable []string
	Base, New  float64
}
