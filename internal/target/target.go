// Package target says what every way of reaching an environment provides:
// bring it up, give a byte stream to an agent in it, and put things back.
package target

import (
	"context"
	"errors"
	"io"

	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
)

// A Target is one side's environment. Constructors check what they can and
// change nothing. Calls are concurrent only for different targets, on the hosts of
// a fleet. If any side of a comparison boots, at most one Session is open on a
// machine at a time, unless all its targets are Guests.
type Target interface {
	// Start brings the environment up (a fresh boot, if the side boots) and
	// starts an agent in it. It ends within a deadline of its own. ctx governs
	// only the start: the Session lives until it is closed.
	Start(ctx context.Context) (Session, error)
	// Close puts everything back. It also runs after Ctrl-C.
	Close() error
}

// A Session is a stream to one agent, which speaks package wire. Read returns
// an error once the agent or its environment has died.
type Session interface {
	io.ReadWriter
	// Inspect is given the unredacted facts that the agent read, at every
	// visit. It returns facts known only from outside, or a Permanent error if
	// the side is not what was asked for.
	Inspect(seen facts.Set) (facts.Set, error)
	// Console returns the last lines of the console or of standard error. It
	// may be called at any time, also after Close.
	Console() string
	// Close ends the agent's input, gives it a few seconds to clean up and
	// exit, and then ends it by force. It unblocks Read and Write.
	Close() error
}

// A Guest is a Target that boots on the controller's machine, and can be up
// beside others while it is paused.
type Guest interface {
	Target
	// Footprint returns how much of the machine's memory to allow for one
	// Session, and whether Sessions may be used as Pausers here.
	Footprint(ctx context.Context) (bytes int64, canPause bool)
}

// A Placed is a Target whose host the user did not name.
type Placed interface {
	// Hosts returns the names that its errors may hold.
	Hosts() []string
}

// A Pauser is a Session whose whole environment can be held still, so that it
// takes no CPU time. Close works on a paused one too.
type Pauser interface {
	// Pause returns once nothing runs there.
	Pause(ctx context.Context) error
	Resume(ctx context.Context) error
}

// A Hosted is a Session in a virtual machine on the controller's own Windows.
type Hosted interface {
	// TimeHost times the reference routines outside that machine. The result is zero where it cannot.
	TimeHost() record.Machine
	// Straddle checks, prepares or samples a benchmark that runs partly on Windows. An error is agent's.
	Straddle(ctx context.Context, req wire.Request, agent wire.Caller) (wire.Outcome, error)
}

// Host is what the controller lends to targets.
type Host struct {
	// Agent returns the path of a static osdelta for linux/GOARCH.
	Agent func(goarch string) (string, error)
	// StateDir is the user's private state directory. It may not exist yet.
	StateDir string
	// WorkDir is where the programs that a target starts run. Empty means here.
	WorkDir string
	// WantsRoot asks for agents that run as root, where a target can start them so without a password.
	WantsRoot bool
	// Confirm asks the user a yes-or-no question. It returns nil for yes or
	// --yes, and otherwise an error that says how to go on.
	Confirm func(question string) error
	// Warn adds a warning to the record, once however often it is repeated.
	Warn func(record.Warning)
}

// ErrBootPanic reports a kernel that panicked before the agent started. Under
// emulation that can be chance, so Start is worth trying again.
var ErrBootPanic = errors.New("the kernel panicked while booting")

// ErrRefused is wrapped by the error of a Confirm that the user did not agree to.
var ErrRefused = errors.New("refused")

// Refused marks the answer to a Confirm as Permanent and as ErrRefused, and keeps its message.
func Refused(answer error) error { return Permanent(refusal{answer}) }

type refusal struct{ error }

func (e refusal) Unwrap() error     { return e.error }
func (refusal) Is(other error) bool { return other == ErrRefused }

type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

// Permanent marks an error that a retry cannot cure.
func Permanent(err error) error { return permanentError{err} }

// IsPermanent reports whether err was marked by Permanent.
func IsPermanent(err error) bool {
	_, ok := errors.AsType[permanentError](err)
	return ok
}
