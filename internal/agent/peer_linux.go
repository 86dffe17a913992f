package agent

import (
	"github.com/osdelta/osdelta/internal/agent/peer"
	"github.com/osdelta/osdelta/internal/agent/wire"
)

func (s *session) startPeer(req wire.Peer) wire.Reply {
	place, undo, err := peer.Start(req, s.dirs.scratch)
	if err == nil {
		s.undoPeer = undo
	}
	return wire.Reply{Place: place, Outcome: outcomeOf(err)}
}

func (s *session) endPeer() {
	if s.undoPeer != nil {
		s.undoPeer()
		s.undoPeer = nil
	}
}
