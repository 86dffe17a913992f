// Package shell starts an agent in any environment that has a POSIX shell, by
// uploading it through that shell's standard input.
package shell

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"syscall"
	"time"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/target/internal/process"
	"github.com/osdelta/osdelta/internal/text/tail"
)

// DefaultTimeout is how long a Shell may make no progress.
const DefaultTimeout = time.Minute

// A Shell says how to reach a POSIX shell in a side.
type Shell struct {
	// Prefix is a command that runs its one further argument, sh, in the side.
	// A single plain word passes through any login shell.
	Prefix []string
	// Env is added to the prefix's own environment.
	Env []string
	// WorkDir is where the prefix runs, on this machine. Empty means here.
	WorkDir string
	// NoTerminal makes the prefix's password prompts fail at once.
	NoTerminal bool
	// Attributes, if set, are those of the prefix's process.
	Attributes *syscall.SysProcAttr
	// Agent is as in target.Host. Only Start needs it.
	Agent func(goarch string) (string, error)
	// Dir is one more directory of the side's where the agent may be put.
	Dir string
	// Timeout bounds each step of Start, and all of Run. Zero is DefaultTimeout.
	Timeout time.Duration
}

// An Error is a failure of Start or Run, with what the prefix printed.
type Error struct {
	Err error
	// Reached reports whether the shell ever answered.
	Reached bool
	// Stdout and Stderr are the last kilobytes, undecoded.
	Stdout, Stderr []byte
	// ExitCode is -1 if the prefix had to be killed.
	ExitCode int
}

func (e *Error) Error() string {
	printed := tail.Lines(string(e.Stdout)+"\n"+string(e.Stderr), 10)
	return strings.TrimSpace(e.Err.Error() + "\n" + printed)
}

func (e *Error) Unwrap() error { return e.Err }

// A Session is a target.Session whose Inspect checks nothing.
type Session struct {
	*process.Process
	// out may hold the agent's first bytes already, read along with the shell's last.
	out *bufio.Reader
	// FirstOutput is how long the prefix took to print its first byte.
	FirstOutput time.Duration
}

func (s *Session) Read(b []byte) (int, error) { return s.out.Read(b) }

// Inspect adds no facts.
func (*Session) Inspect(facts.Set) (facts.Set, error) { return nil, nil }

// Start uploads and starts an agent. Once the prefix has started, every
// failure is an *Error.
func (s Shell) Start(ctx context.Context) (*Session, error) {
	began := time.Now()
	c, err := s.dial()
	if err != nil {
		return nil, err
	}
	session := &Session{Process: c.process, out: c.out}
	err = c.supervise(ctx, func() error {
		c.send(c.script(s.Dir))
		_, _ = c.out.Peek(1) // upload meets the same error
		session.FirstOutput = time.Since(began)
		return c.upload(s)
	})
	if err != nil {
		return nil, err
	}
	return session, nil
}

// Run runs a short command, and returns its standard output without any login
// banner. An exit code other than 0 is an *Error.
func (s Shell) Run(ctx context.Context, command string) (string, error) {
	c, err := s.dial()
	if err != nil {
		return "", err
	}
	var out bytes.Buffer
	if err := c.supervise(ctx, func() error { return c.run(command, &out) }); err != nil {
		return "", err
	}
	return out.String(), c.process.Close()
}

// run has the shell print a tagged line, to mark the end of any banner, and then
// run command. It copies what follows that line to out.
func (c *conn) run(command string, out io.Writer) error {
	c.send(fmt.Sprintf("{ printf '\\n%%s go\\n' %s; eval %s; exit; }\n", c.tag, Quote(command)))
	c.process.CloseWrite()
	if _, _, err := c.receive(); err != nil {
		return err
	}
	if _, err := io.Copy(io.MultiWriter(out, &c.untagged), c.out); err != nil {
		return err
	}
	<-c.process.Exited()
	if code := c.process.ExitCode(); code != 0 {
		return fmt.Errorf("the command ended with exit code %d", code)
	}
	return nil
}

// Quote returns text as one word of a POSIX shell.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// CodeLines returns a script's lines without comments, blank lines and indentation.
func CodeLines(script string) []string {
	var lines []string
	for line := range strings.Lines(script) {
		code := strings.TrimSpace(line)
		if code != "" && !strings.HasPrefix(code, "#") {
			lines = append(lines, code)
		}
	}
	return lines
}
