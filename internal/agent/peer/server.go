// Package peer is the Linux end of the benchmarks that the controller times on Windows.
package peer

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/osdelta/osdelta/internal/agent/wire"
)

// Serve carries out orders until the connection ends.
func Serve(conn io.ReadWriter) error {
	order, block := make([]byte, wire.OrderSize), make([]byte, 256<<10)
	for {
		if _, err := io.ReadFull(conn, order); err != nil {
			return err
		}
		var err error
		switch count := binary.LittleEndian.Uint64(order[1:]); order[0] {
		case wire.OrderEcho:
		case wire.OrderTake:
			err = Move(count, block, conn.Read)
		case wire.OrderSend:
			err = Move(count, block, conn.Write)
		default:
			err = errors.New("that is no order")
		}
		if err == nil {
			_, err = conn.Write(order)
		}
		if err != nil {
			return err
		}
	}
}

// Move reads or writes exactly count bytes, a block at a time.
func Move(count uint64, block []byte, transfer func([]byte) (int, error)) error {
	for count > 0 {
		n, err := transfer(block[:min(count, uint64(len(block)))])
		if err != nil {
			return err
		}
		count -= uint64(n)
	}
	return nil
}
