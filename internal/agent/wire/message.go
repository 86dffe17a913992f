// Package wire is the protocol between the controller and an agent: requests
// and replies, one at a time, in checksummed frames on a byte stream.
package wire

import (
	"cmp"
	"time"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
)

// Protocol rises with every change that an older peer would misread.
const Protocol = 1

// AgentArg makes osdelta serve the protocol on its standard input and output.
// A further argument names the directory that the agent was uploaded to, which
// it removes as early as it can. The agent speaks first, so nothing needs to be
// sent before it listens. It cleans up and exits when its input ends, or on
// a Quit request.
const AgentArg = "__agent"

// Heartbeat is how long an agent works before it says that it is alive, and
// again each time after. Microbenchmarks end sooner, so only builds and
// commands ever overlap with that one short line.
const Heartbeat = 15 * time.Second

// A Request has exactly one field set besides ID.
type Request struct {
	ID   int   `json:"id"`
	Open *Open `json:"open,omitempty"`
	// Facts asks for all facts, and State for the quickly read ones.
	Facts bool `json:"facts,omitempty"`
	State bool `json:"state,omitempty"`
	Clock bool `json:"clock,omitempty"`
	// Check asks whether a benchmark can run. Prepare also does its set-up,
	// and comes once before its first Sample.
	Check   *Task `json:"check,omitempty"`
	Prepare *Task `json:"prepare,omitempty"`
	Sample  *Task `json:"sample,omitempty"`
	Peer    *Peer `json:"peer,omitempty"`
	// Resume gives a Paused sample its next turn. Any other request ends that sample.
	Resume bool `json:"resume,omitempty"`
	// Quit is answered once the agent has cleaned up.
	Quit bool `json:"quit,omitempty"`
}

// Task returns that of a Check, Prepare or Sample, and otherwise nil.
func (r Request) Task() *Task { return cmp.Or(r.Check, r.Prepare, r.Sample) }

// Open is the first request. It applies the side's settings.
type Open struct {
	// Token names the agent's scratch directories. An agent removes what a
	// killed one with the same token left.
	Token string `json:"token"`
	Dir   string `json:"dir,omitempty"`
	CPUs  []int  `json:"cpus,omitempty"`
	// Env and Set hold KEY=VALUE.
	Env   []string `json:"env,omitempty"`
	Set   []string `json:"set,omitempty"`
	Setup string   `json:"setup,omitempty"`
}

// A Task is one benchmark to work on.
type Task struct {
	Spec    record.Spec   `json:"spec"`
	Slice   time.Duration `json:"slice,omitempty"`
	Timeout time.Duration `json:"timeout,omitempty"`
	// Sides, if above 1, is how many take this sample in turns on one system. A
	// Check then asks whether all fit at once, and a Sample pauses after each turn.
	Sides int `json:"sides,omitempty"`
	// Unscored says that the sample is a warm-up.
	Unscored bool `json:"unscored,omitempty"`
	// NoReference leaves out the reference routines, so that calibration can show what they change.
	NoReference bool `json:"no_reference,omitempty"`
	// Profile, if set, has the call stacks of a Sample read, once in this much CPU time.
	Profile time.Duration `json:"profile,omitempty"`
}

// A Reply answers the request with the same ID. The greeting has ID 0.
type Reply struct {
	ID    int    `json:"id"`
	Hello *Hello `json:"hello,omitempty"`
	// Alive is a heartbeat: the answer is still to come.
	Alive bool `json:"alive,omitempty"`
	Outcome
	// Facts are unredacted.
	Facts facts.Set `json:"facts,omitempty"`
	// Place answers a Peer.
	Place string `json:"place,omitempty"`
	// Clock is the agent's monotonic time.
	Clock time.Duration `json:"clock,omitempty"`
}

// Hello is the agent's greeting.
type Hello struct {
	Protocol int `json:"protocol"`
	// Hosts and Users are the names that redaction must hide.
	Hosts []string `json:"hosts,omitempty"`
	Users []string `json:"users,omitempty"`
}

// An Outcome is how a request went. All fields are empty for plain success.
type Outcome struct {
	Result  *measure.Result `json:"result,omitempty"`
	Error   string          `json:"error,omitempty"`
	Skipped string          `json:"skipped,omitempty"`
	// TimedOut marks an Error that was the task's Timeout.
	TimedOut bool `json:"timed_out,omitempty"`
	// Profile goes with the Result of a task that asked for one. Denied says why the system allows none.
	Profile *record.Profile `json:"profile,omitempty"`
	Denied  string          `json:"denied,omitempty"`
	// Paused says that a sample has ended a turn, and waits for Resume.
	Paused bool `json:"paused,omitempty"`
}

// A Figure is one of a result's.
type Figure = measure.Figure
