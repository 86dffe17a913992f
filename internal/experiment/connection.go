package experiment

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/target"
)

// A Connection is an agent at work in one side.
type Connection struct {
	session target.Session
	client  *wire.Client
	// Hello names the side's host and user, for redaction.
	Hello wire.Hello
	// prepared holds the labels of the benchmarks that are set up.
	prepared map[string]bool
	// fitsTogether says, by label, whether all sides' samples fit there at once.
	fitsTogether map[string]bool
	// pauser is set while the side is kept paused between calls.
	pauser target.Pauser
}

// Connect starts an agent and applies the side's settings. token names its
// scratch directories. The agent may stay silent for that long.
func Connect(ctx context.Context, t target.Target, settings plan.Target, token string,
	silence time.Duration) (*Connection, error) {
	session, err := t.Start(ctx)
	if err != nil {
		return nil, err
	}
	c := &Connection{
		session: session, client: wire.NewClient(session, silence),
		prepared: map[string]bool{}, fitsTogether: map[string]bool{},
	}
	c.Hello, err = c.client.Greet(ctx)
	if errors.Is(err, wire.ErrProtocol) {
		err = target.Permanent(err)
	}
	if err == nil {
		_, err = c.require(ctx, wire.Request{Open: &wire.Open{
			Token: token, Dir: settings.Dir, CPUs: agentCPUs(settings), Setup: settings.Setup,
			Env: spell(settings.Env), Set: spell(settings.Set),
		}})
	}
	if err != nil {
		return nil, c.Abort(err)
	}
	return c, nil
}

// agentCPUs is the agent's affinity. A guest has none, as its cpus= names CPUs of the host.
func agentCPUs(settings plan.Target) []int {
	if settings.Kind == plan.QEMU {
		return nil
	}
	return settings.CPUs
}

func spell(settings []plan.Setting) (out []string) {
	for _, s := range settings {
		out = append(out, s.String())
	}
	return out
}

// pauseBetweenCalls pauses the side, and from now on lets it run only while it
// answers a request. So no pause falls in a timed region, or counts as silence.
func (c *Connection) pauseBetweenCalls(ctx context.Context) error {
	pauser, ok := c.session.(target.Pauser)
	if !ok {
		return target.Permanent(errors.New("it cannot be paused: pass --one-at-a-time"))
	}
	c.pauser = pauser
	return pauser.Pause(ctx)
}

// stopPausing undoes pauseBetweenCalls.
func (c *Connection) stopPausing(ctx context.Context) error {
	pauser := c.pauser
	c.pauser = nil
	return pauser.Resume(ctx)
}

// call sends a request and waits for its reply. After an error the connection is of no further use.
func (c *Connection) call(ctx context.Context, req wire.Request) (wire.Reply, error) {
	if hosted, ok := c.session.(target.Hosted); ok && req.Task() != nil {
		if b, _ := bench.Of(req.Task().Spec); b.FromWindows {
			outcome, err := hosted.Straddle(ctx, req, c.client.Call)
			return wire.Reply{Outcome: outcome}, err
		}
	}
	if c.pauser == nil {
		return c.client.Call(ctx, req)
	}
	if err := c.pauser.Resume(ctx); err != nil {
		return wire.Reply{}, err
	}
	reply, err := c.client.Call(ctx, req)
	if err != nil {
		return reply, err
	}
	return reply, c.pauser.Pause(ctx)
}

// require makes a request that the agent has no business refusing.
func (c *Connection) require(ctx context.Context, req wire.Request) (wire.Reply, error) {
	reply, err := c.call(ctx, req)
	if refusal := reply.Error + reply.Skipped; refusal != "" {
		err = target.Permanent(errors.New(refusal))
	}
	return reply, err
}

// Facts reads all facts or only the quick ones, unredacted, and has the target
// check them against what was asked for.
func (c *Connection) Facts(ctx context.Context, all bool) (facts.Set, error) {
	reply, err := c.require(ctx, wire.Request{Facts: all, State: !all})
	if err != nil {
		return nil, err
	}
	outside, err := c.session.Inspect(reply.Facts)
	set := facts.Set{}
	maps.Copy(set, reply.Facts)
	maps.Copy(set, outside)
	facts.Derive(set)
	return set, err
}

// Check asks whether a benchmark can run.
func (c *Connection) Check(ctx context.Context, spec record.Spec) (wire.Outcome, error) {
	reply, err := c.call(ctx, wire.Request{Check: &wire.Task{Spec: spec}})
	return reply.Outcome, err
}

// prepare sets a benchmark up, once. An empty outcome means that it is ready.
func (c *Connection) prepare(ctx context.Context, spec record.Spec) (wire.Outcome, error) {
	if c.prepared[bench.Label(spec)] {
		return wire.Outcome{}, nil
	}
	reply, err := c.call(ctx, wire.Request{Prepare: &wire.Task{Spec: spec}})
	c.prepared[bench.Label(spec)] = err == nil && reply.Outcome == wire.Outcome{}
	return reply.Outcome, err
}

// hasRoom asks, once, whether that many sides can hold a sample at the same time.
func (c *Connection) hasRoom(ctx context.Context, spec record.Spec, sides int) (bool, error) {
	if _, known := c.fitsTogether[bench.Label(spec)]; !known {
		reply, err := c.call(ctx, wire.Request{Check: &wire.Task{Spec: spec, Sides: sides}})
		if err != nil {
			return false, err
		}
		c.fitsTogether[bench.Label(spec)] = reply.Outcome == wire.Outcome{}
	}
	return c.fitsTogether[bench.Label(spec)], nil
}

// Close lets the agent clean up, for as long as that takes, and puts the side away.
func (c *Connection) Close(ctx context.Context) error {
	// If this fails, the end of the stream tells the agent the same.
	_, _ = c.call(ctx, wire.Request{Quit: true})
	c.client.Close()
	return c.session.Close()
}

// Abort puts the side away after an error, and adds the side's last words to it.
func (c *Connection) Abort(cause error) error {
	c.client.Close()
	cause = errors.Join(cause, c.session.Close())
	words := strings.TrimSpace(c.session.Console() + "\n" + c.client.Noise())
	if explanation := wire.ExplainCrash(words); explanation != "" {
		return target.Permanent(errors.New(explanation))
	}
	if words == "" || target.IsPermanent(cause) {
		return cause
	}
	return fmt.Errorf("%w\nIts last lines:\n  %s", cause, strings.ReplaceAll(words, "\n", "\n  "))
}
