// Package process runs the program through which a target reaches its agent,
// and offers its standard input and output as a stream.
package process

import (
	"errors"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/osdelta/osdelta/internal/tail"
)

// Grace is how long Close waits for the program to clean up and exit.
const Grace = 20 * time.Second

// A Process is a running program. It has all of target.Session but Inspect.
type Process struct {
	cmd           *exec.Cmd
	stdin, stdout *os.File
	// Stderr holds the end of the program's standard error.
	Stderr tail.Buffer
	exited chan struct{}
	close  sync.Once
}

// Start starts cmd in a process group of its own, so that Ctrl-C reaches only
// the controller, which then ends things in order.
func Start(cmd *exec.Cmd) (*Process, error) {
	childIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childIn.Close()
	stdout, childOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close())
	}
	defer childOut.Close()
	p := &Process{cmd: cmd, stdin: stdin, stdout: stdout, exited: make(chan struct{})}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = childIn, childOut, &p.Stderr
	cmd.WaitDelay = time.Second
	detach(cmd)
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, stdin.Close(), stdout.Close())
	}
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

func (p *Process) Read(b []byte) (int, error)  { return p.stdout.Read(b) }
func (p *Process) Write(b []byte) (int, error) { return p.stdin.Write(b) }

// Console returns the last lines of the program's standard error.
func (p *Process) Console() string { return p.Stderr.Lines(10) }

// Close ends the program's input and waits for it, killing it after Grace.
func (p *Process) Close() error {
	p.close.Do(func() {
		_ = p.stdin.Close()
		select {
		case <-p.exited:
		case <-time.After(Grace):
			kill(p.cmd)
			<-p.exited
		}
		_ = p.stdout.Close()
	})
	return nil
}
