package agent

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/facts/redact"
)

// Serve answers requests until the input ends, a Quit arrives or ctx is done.
// It then ends every descendant of this process and removes its files.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	adoptOrphans()
	s := &session{started: time.Now()}
	defer s.close()

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	requests := make(chan wire.Request)
	go func() { cancel(readRequests(ctx, in, requests)) }()
	send := func(r wire.Reply) {
		if err := wire.Write(out, r); err != nil {
			cancel(err)
		}
	}

	hosts, users := redact.Identity()
	send(wire.Reply{Hello: &wire.Hello{Protocol: wire.Protocol, Hosts: hosts, Users: users}})
	for {
		select {
		case <-ctx.Done():
			if err := context.Cause(ctx); errors.Is(err, wire.ErrCorrupt) {
				return err
			}
			return nil
		case req := <-requests:
			reply := s.answerWithHeartbeat(ctx, req, send)
			// Work that was cut short is no result, and no failure of the benchmark.
			if ctx.Err() == nil {
				reply.ID = req.ID
				send(reply)
			}
			if req.Quit {
				return nil
			}
		}
	}
}

// readRequests passes requests on until the input fails or ends, or ctx is done.
func readRequests(ctx context.Context, in io.Reader, requests chan<- wire.Request) error {
	frames := wire.NewReader[wire.Request](in, io.Discard)
	for {
		req, err := frames.Read()
		if err != nil {
			return err
		}
		select {
		case requests <- req:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *session) answerWithHeartbeat(ctx context.Context, req wire.Request, send func(wire.Reply)) wire.Reply {
	done := make(chan wire.Reply)
	go func() { done <- s.answer(ctx, req) }()
	heartbeat := time.NewTicker(wire.Heartbeat)
	defer heartbeat.Stop()
	for {
		select {
		case reply := <-done:
			return reply
		case <-heartbeat.C:
			send(wire.Reply{ID: req.ID, Alive: true})
		}
	}
}

func (s *session) answer(ctx context.Context, req wire.Request) (reply wire.Reply) {
	if !req.Resume {
		s.endStep()
	}
	s.endPeer()
	switch {
	case req.Clock:
		reply.Clock = time.Since(s.started)
	case req.Quit:
		s.close()
	case req.Open != nil:
		reply.Outcome = outcomeOf(s.open(ctx, *req.Open))
	case s.dirs.scratch == "":
		reply.Error = "the agent got a request before Open"
	case req.Facts, req.State:
		reply.Facts = s.facts(ctx, req.Facts)
	case req.Check != nil:
		reply.Outcome = outcomeOf(s.check(*req.Check))
	case req.Prepare != nil:
		reply.Outcome = s.prepare(ctx, *req.Prepare)
	case req.Sample != nil:
		reply.Outcome = s.startStep(ctx, *req.Sample, sampleStep)
	case req.Peer != nil:
		return s.startPeer(*req.Peer)
	case req.Resume:
		reply.Outcome = s.resumeStep(ctx)
	default:
		reply.Error = wire.ErrProtocol.Error()
	}
	return reply
}
