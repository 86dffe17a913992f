package boundary

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/agent/peer"
	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

func viaAddress(spec record.Spec) bool { return spec.Params["via"] == "address" }

func (v Visit) checkTCP(spec record.Spec) error {
	switch {
	case v.Networking == "none":
		return measure.Skipf("WSL has no network: networkingMode is none")
	case viaAddress(spec) && v.Networking != "nat":
		return measure.Skipf("via=address needs networkingMode=nat: use via=localhost")
	}
	return nil
}

func (v Visit) tcp(ctx context.Context, spec record.Spec) (record.Values, error) {
	const roundTrips, bulk = 500, 64 << 20
	on := wire.Loopback
	if viaAddress(spec) {
		on = wire.Outward
	}
	address, err := v.startPeer(ctx, wire.Peer{Listen: on})
	if err != nil {
		return nil, err
	}
	l, err := v.dial(ctx, address)
	if err != nil {
		return nil, err
	}
	defer l.Close()

	there, err1 := v.seconds(func() (err error) {
		for i := uint64(0); i < roundTrips && err == nil; i++ {
			err = l.order(wire.OrderEcho, i)
		}
		return err
	})
	out, err2 := v.seconds(func() error { return l.order(wire.OrderTake, bulk) })
	back, err3 := v.seconds(func() error { return l.order(wire.OrderSend, bulk) })
	return record.Values{
		bench.Latency.Is(there / roundTrips), bench.ToLinux.Is(bulk / out), bench.ToWindows.Is(bulk / back),
	}, withoutAddresses(cmp.Or(err1, err2, err3))
}

// A link is a connection to the agent's server.
type link struct {
	net.Conn
	block []byte
}

// dial returns a link that has answered once, and that ends with ctx. Under NAT,
// WSL's relay looks for new listeners only once a second.
func (v Visit) dial(ctx context.Context, address string) (link, error) {
	const patience, pause = 10 * time.Second, 100 * time.Millisecond
	dialer := net.Dialer{Timeout: patience}
	for start := v.Now(); ; v.Sleep(pause) {
		conn, err := dialer.DialContext(ctx, "tcp4", address)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = conn.Close() })
			l := link{conn, make([]byte, 256<<10)}
			if err = l.order(wire.OrderEcho, 0); err == nil {
				return l, nil
			}
			_ = conn.Close()
		}
		if v.Now()-start > patience || ctx.Err() != nil {
			return link{}, fmt.Errorf("a server in WSL cannot be reached from Windows (%w): "+
				"check localhostForwarding in .wslconfig, and any VPN or firewall", withoutAddresses(err))
		}
	}
}

// order carries one out, up to the server's answer.
func (l link) order(kind byte, number uint64) error {
	order := binary.LittleEndian.AppendUint64([]byte{kind}, number)
	_, err := l.Write(order)
	switch {
	case err != nil:
	case kind == wire.OrderTake:
		err = peer.Move(number, l.block, l.Write)
	case kind == wire.OrderSend:
		err = peer.Move(number, l.block, l.Read)
	}
	answer := make([]byte, wire.OrderSize)
	if err == nil {
		_, err = io.ReadFull(l, answer)
	}
	if err == nil && !bytes.Equal(answer, order) {
		err = errors.New("self-check failed: the server's answer is not the order that it was given")
	}
	return err
}

// withoutAddresses keeps the user's network out of a record.
func withoutAddresses(err error) error {
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed.Err
	}
	return err
}
