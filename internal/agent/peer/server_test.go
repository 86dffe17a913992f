package peer

import (
	"bytes"
	"io"
	"testing"

	"github.com/osdelta/osdelta/internal/agent/wire"
)

// A smallPipe fails once it has been given a mebibyte.
type smallPipe struct{ bytes.Buffer }

func (p *smallPipe) Write(data []byte) (int, error) {
	if p.Len() > 1<<20 {
		return 0, io.ErrClosedPipe
	}
	return p.Buffer.Write(data)
}

func FuzzServe(f *testing.F) {
	f.Add([]byte{wire.OrderEcho, 7, 0, 0, 0, 0, 0, 0, 0})
	f.Add([]byte{wire.OrderTake, 2, 0, 0, 0, 0, 0, 0, 0, 'a'})
	f.Add([]byte{wire.OrderSend, 255, 255, 255, 255, 255, 255, 255, 255})
	f.Add([]byte("GET / HTTP/1.1\r\n"))
	f.Fuzz(func(t *testing.T, input []byte) {
		var output smallPipe
		err := Serve(struct {
			io.Reader
			io.Writer
		}{bytes.NewReader(input), &output})
		echoes := len(input) >= wire.OrderSize && input[0] == wire.OrderEcho
		leaks := bytes.IndexByte(input, wire.OrderSend) < 0 && output.Len() > len(input)
		if err == nil || leaks || echoes && !bytes.HasPrefix(output.Bytes(), input[:wire.OrderSize]) {
			t.Errorf("%v, after %d bytes", err, output.Len())
		}
	})
}
