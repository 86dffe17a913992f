package shell

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/target"
	"github.com/osdelta/osdelta/internal/target/internal/process"
	"github.com/osdelta/osdelta/internal/text/tail"
)

// abortGrace is how long a shell that was cut off has to remove its files.
const abortGrace = 3 * time.Second

var errEnded = errors.New("the connection ended")

// A conn is a dialogue with a shell.
type conn struct {
	// program is the prefix's first word, for messages.
	program string
	process *process.Process
	out     *bufio.Reader
	// tag starts each of the shell's lines. It is random, so no banner has it.
	tag string
	// untagged holds the end of all other output, for errors.
	untagged tail.Buffer
	// reached is set once a tagged line has come.
	reached bool
	timeout time.Duration
	// progress takes a signal whenever the dialogue gets further.
	progress chan struct{}
	// prompted is set once the prefix has had the terminal.
	prompted bool
	// takeTerminalBack is nil unless the prefix has the terminal now.
	takeTerminalBack func()
}

// dial starts the prefix.
func (s Shell) dial() (*conn, error) {
	argv := append(slices.Clone(s.Prefix), "sh")
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = s.WorkDir
	cmd.Env = append(os.Environ(), s.Env...)
	cmd.SysProcAttr = s.Attributes
	if s.NoTerminal {
		process.NoTerminal(cmd)
	}
	started, err := process.Start(cmd)
	if err != nil {
		return nil, target.Permanent(err)
	}
	return &conn{
		program:  argv[0],
		process:  started,
		out:      bufio.NewReader(started),
		tag:      "osdelta-agent-" + rand.Text()[:10],
		timeout:  cmp.Or(s.Timeout, DefaultTimeout),
		progress: make(chan struct{}, 1),
	}, nil
}

// supervise runs a dialogue for as long as it makes progress. If it fails or
// stalls, supervise ends the prefix and returns an *Error.
func (c *conn) supervise(ctx context.Context, dialogue func() error) error {
	done := make(chan error, 1)
	go func() { done <- dialogue() }()
	defer c.endPrompt()
	stalled := time.NewTimer(c.timeout)
	defer stalled.Stop()
	poll := time.NewTicker(promptPoll)
	defer poll.Stop()
	for {
		select {
		case <-c.progress:
			c.endPrompt() // the shell has answered
			stalled.Reset(c.timeout)
		case <-poll.C:
			if !c.process.Stopped() {
				continue
			}
			if err := c.allowPrompt(); err != nil {
				c.process.Stop(0) // it cannot clean up while it is stopped
				return c.abort(done, err)
			}
		case err := <-done:
			if err == nil {
				return nil
			}
			c.process.Stop(abortGrace)
			return c.failure(err)
		case <-ctx.Done():
			return c.abort(done, context.Cause(ctx))
		case <-stalled.C:
			return c.abort(done, fmt.Errorf("no answer through %s for %v", c.program, c.timeout))
		}
	}
}

// noteProgress restarts supervise's timeout.
func (c *conn) noteProgress() {
	select {
	case c.progress <- struct{}{}:
	default:
	}
}

// abort ends a dialogue that is still running.
func (c *conn) abort(done <-chan error, cause error) error {
	c.process.Stop(abortGrace)
	<-done
	return c.failure(cause)
}

// failure makes an *Error of err, once the prefix has ended.
func (c *conn) failure(err error) error {
	exitCode := c.process.ExitCode()
	if errors.Is(err, errEnded) {
		switch {
		case c.reached:
			err = fmt.Errorf("%w before the agent started", err)
		case exitCode == 0:
			err = fmt.Errorf("%s ended without running a shell: "+
				"it must pass standard input on, as `docker exec -i` does", c.program)
		default:
			err = fmt.Errorf("%s ended with exit code %d before a shell answered", c.program, exitCode)
		}
	}
	if couldNotFork(err.Error() + string(c.process.Stderr.Bytes())) {
		err = target.Permanent(errors.New(wire.NoRoomForThreads))
	}
	if c.prompted && !c.reached {
		err = target.Permanent(err) // the user has declined or failed, and is not asked again
	}
	return &Error{
		Err:      err,
		Reached:  c.reached,
		Stdout:   c.untagged.Bytes(),
		Stderr:   c.process.Stderr.Bytes(),
		ExitCode: exitCode,
	}
}

// couldNotFork recognises the complaints of dash, BusyBox and bash.
func couldNotFork(said string) bool {
	signs := []string{"Cannot fork", "can't fork", "fork: Resource temporarily unavailable"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(said, sign) })
}

// send ignores a failed write. receive then reads to the end of the stream, and
// so collects what the prefix said about its failure.
func (c *conn) send(text string) { _, _ = io.WriteString(c.process, text) }

// receive returns the shell's next tagged line, as its first word and the rest.
func (c *conn) receive() (verb, rest string, err error) {
	for {
		line, err := c.out.ReadSlice('\n')
		message, tagged := bytes.CutPrefix(line, []byte(c.tag+" "))
		if tagged && err == nil {
			c.reached = true
			verb, rest, _ = strings.Cut(strings.TrimSpace(string(message)), " ")
			return verb, rest, nil
		}
		_, _ = c.untagged.Write(line)
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return "", "", errEnded
		}
	}
}
