package wsltest

import (
	"context"
	"encoding/gob"
	"io"
	"net"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"

	"github.com/osdelta/osdelta/internal/target/wsl/wsltest/relay"
)

// A Call is one run of wsl.exe.
type Call struct {
	relay.Call
	// Gone ends when that wsl.exe does.
	Gone  context.Context
	stdin *io.PipeReader

	mu       sync.Mutex
	encoder  *gob.Encoder
	exitCode int
}

// serve answers the call on one connection.
func (s *Server) serve(conn net.Conn) {
	defer conn.Close()
	gone, markGone := context.WithCancel(s.ctx)
	defer markGone()
	context.AfterFunc(s.ctx, func() { _ = conn.Close() })

	stdin, stdinWriter := io.Pipe()
	c := &Call{Gone: gone, stdin: stdin, encoder: gob.NewEncoder(conn)}
	decoder := gob.NewDecoder(conn)
	if err := decoder.Decode(&c.Call); err != nil {
		return
	}
	if s.UTF16 {
		c.UTF8 = false
	}
	go func() {
		defer markGone()
		relayInput(stdinWriter, decoder)
	}()
	s.mu.Lock()
	s.calls = append(s.calls, strings.Join(c.Args, " "))
	s.rawConsole = s.rawConsole || c.SharesConsole && c.runsCommand()
	s.mu.Unlock()
	if !c.runsCommand() {
		_ = stdin.Close()
	}

	s.active.RLock()
	answered := s.Fault != nil && s.Fault(c)
	if !answered {
		s.answer(c)
	}
	s.active.RUnlock()
	_ = stdin.Close()
	c.send(relay.Chunk{End: true, Exit: c.exitCode})
	<-gone.Done() // closing first could reset the connection, and lose the last chunk
}

// relayInput passes on wsl.exe's standard input. It returns when the connection ends.
func relayInput(to io.WriteCloser, from *gob.Decoder) {
	defer to.Close()
	for {
		var chunk relay.Chunk
		if err := from.Decode(&chunk); err != nil {
			return
		}
		_, _ = to.Write(chunk.Data)
		if chunk.End {
			_ = to.Close()
		}
	}
}

// runsCommand reports whether the call runs a Linux program. Only such a call reads its input.
func (c *Call) runsCommand() bool { return c.Args[0] == "--distribution" }

func (c *Call) send(chunk relay.Chunk) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = c.encoder.Encode(chunk)
}

// print writes wsl.exe's own text to standard output.
func (c *Call) print(text string) { c.send(relay.Chunk{Data: c.encode(text)}) }

// warn writes one of wsl.exe's warnings to standard error.
func (c *Call) warn(warning string) {
	c.send(relay.Chunk{Data: c.encode("wsl: " + warning + "\n"), Stderr: true})
}

// encode gives text the line ends and the encoding that wsl.exe would.
func (c *Call) encode(text string) []byte {
	text = strings.ReplaceAll(text, "\n", "\r\n")
	if !c.UTF8 {
		text, _ = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(text)
	}
	return []byte(text)
}

// Fail ends the call as wsl.exe does: with the message, in the user's language,
// on standard output, and the exit code -1.
func (c *Call) Fail(message, code string) {
	if code != "" {
		message += "\nエラー コード: " + code
	}
	c.print(message + "\n")
	c.exitCode = -1
}

func (c *Call) stdout() io.Writer { return stream{call: c} }
func (c *Call) stderr() io.Writer { return stream{call: c, stderr: true} }

// A stream passes a Linux program's bytes on unchanged.
type stream struct {
	call   *Call
	stderr bool
}

func (s stream) Write(p []byte) (int, error) {
	s.call.send(relay.Chunk{Data: p, Stderr: s.stderr})
	return len(p), nil
}
