package wire

import "context"

// A Caller sends a request to an agent, and waits for its reply.
type Caller func(context.Context, Request) (Reply, error)

// A Peer request makes the agent the Linux end of a benchmark that the controller times on
// Windows. It has one field set. What it sets up lasts until the next request of any kind.
type Peer struct {
	// Listen asks for a server for one connection, and the reply's Place is its address.
	Listen Interface `json:"listen,omitempty"`
	// Directory asks for an empty one, and Place is its path.
	Directory bool `json:"directory,omitempty"`
	// Hold is how many bytes of memory to touch and keep.
	Hold int64 `json:"hold,omitempty"`
}

// An Interface is where a peer listens.
type Interface string

const (
	Loopback Interface = "loopback"
	// Outward is the one through which the guest reaches Windows under NAT.
	Outward Interface = "outward"
)

// A peer's server reads orders: one of these bytes, and a number of 8 bytes, little-endian. It
// takes or sends as many bytes as the number says, if any, and then sends the order back.
const (
	OrderEcho byte = iota + 1
	OrderTake
	OrderSend

	OrderSize = 1 + 8
)
