// Package boundary takes the samples of the win/ benchmarks. They are timed on Windows, by the
// controller, with the agent as their other end.
package boundary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

// A Visit is what the benchmarks need of Windows, and of a distro that is up.
type Visit struct {
	Agent wire.Caller
	// Now reads a fine clock, and Sleep waits on it.
	Now   func() time.Duration
	Sleep func(time.Duration)
	// Run runs a Linux program through a wsl.exe of its own, and returns its output.
	Run func(ctx context.Context, argv ...string) (string, error)
	// BootTime is how long the call that booted the side took to give output. It is 0 if the side did not boot.
	BootTime time.Duration
	// Networking is the mode that the guest is in.
	Networking string
	// Root is where Windows finds the distro's /. NoFiles, if set, says why it cannot use the agent's files there.
	Root, NoFiles string
	// WorkingSet returns the bytes of Windows' memory that the virtual machine has.
	WorkingSet func() (int64, error)
}

// A measurement's check returns a *measure.SkipError if it cannot run. It asks nothing of the agent.
type measurement struct {
	check  func(Visit, record.Spec) error
	sample func(Visit, context.Context, record.Spec) (record.Values, error)
}

func measurements() map[string]measurement {
	return map[string]measurement{
		"win/launch":        {Visit.checkLaunch, Visit.launch},
		"win/tcp":           {Visit.checkTCP, Visit.tcp},
		"win/files":         {Visit.checkFiles, Visit.files},
		"win/memory-return": {Visit.checkMemory, Visit.memoryReturn},
	}
}

// A lostAgent is the failure of the stream to the agent, and not of a benchmark.
type lostAgent struct{ error }

// Answer does for a Check, Prepare or Sample what an agent would. After an error the agent is of no further use.
func (v Visit) Answer(ctx context.Context, req wire.Request) (wire.Outcome, error) {
	task := req.Task()
	m := measurements()[task.Spec.Name]
	if err := m.check(v, task.Spec); err != nil || req.Sample == nil {
		return outcomeOf(err), nil
	}
	b, _ := bench.Of(task.Spec)
	timeout := cmp.Or(task.Timeout, b.Timeout, bench.DefaultTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// The sample's limit must not cut a request short, which would lose the agent.
	agent := v.Agent
	v.Agent = func(_ context.Context, req wire.Request) (wire.Reply, error) { return agent(ctx, req) }

	values, err := m.sample(v, limited, task.Spec)
	if lost, ok := errors.AsType[lostAgent](err); ok {
		return wire.Outcome{}, lost.error
	}
	// If the side has died, the sample is to be taken again, and has not failed.
	if lost := v.endPeer(ctx); lost != nil {
		return wire.Outcome{}, lost
	}
	if err != nil && limited.Err() != nil {
		return wire.Outcome{Error: fmt.Sprintf("timed out after %v: %v", timeout, err), TimedOut: true}, nil
	}
	for _, value := range values {
		if value.Number <= 0 || math.IsInf(value.Number, 0) {
			err = fmt.Errorf("self-check failed: %s came out as %v", value.Metric, value.Number)
		}
	}
	if err != nil {
		return outcomeOf(err), nil
	}
	return wire.Outcome{Result: &measure.Result{Values: values}}, nil
}

func outcomeOf(err error) wire.Outcome {
	if skip, ok := errors.AsType[*measure.SkipError](err); ok {
		return wire.Outcome{Skipped: skip.Reason}
	} else if err != nil {
		return wire.Outcome{Error: err.Error()}
	}
	return wire.Outcome{}
}

// startPeer has the agent set its end up, and returns the place of that.
func (v Visit) startPeer(ctx context.Context, peer wire.Peer) (string, error) {
	reply, err := v.Agent(ctx, wire.Request{Peer: &peer})
	switch {
	case err != nil:
		return "", lostAgent{err}
	case reply.Skipped != "":
		return "", measure.Skipf("%s", reply.Skipped)
	case reply.Error != "":
		return "", errors.New(reply.Error)
	}
	return reply.Place, nil
}

// endPeer sends the cheapest request, since any ends the peer.
func (v Visit) endPeer(ctx context.Context) error {
	_, err := v.Agent(ctx, wire.Request{Clock: true})
	return err
}

// seconds times some work.
func (v Visit) seconds(work func() error) (float64, error) {
	start := v.Now()
	err := work()
	return (v.Now() - start).Seconds(), err
}
