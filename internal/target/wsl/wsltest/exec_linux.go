package wsltest

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/facts"
)

// exec answers --distribution NAME [--user root] --cd ~ --exec PROGRAM...
func (s *Server) exec(c *Call) {
	options := c.Args
	var argv []string
	if i := slices.Index(c.Args, "--exec"); i >= 0 {
		options = c.Args[:i]
		argv = c.Args[i+1:]
	}
	user := "alex"
	if strings.Contains(strings.Join(options, " "), "--user root") {
		user = "root"
	}
	machine, d := s.attach(c, options[1])
	if machine == nil {
		return
	}
	defer s.detach(machine)
	c.exitCode = s.run(c, machine, s.command(machine, user, argv), d.Generation)
}

// attach starts a distro, and the machine if need be. If it fails the call, it returns nil.
func (s *Server) attach(c *Call, distroName string) (*vm, *distro) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.find(c, distroName)
	if d == nil || !s.boot(c) {
		return nil, nil
	}
	d.State = "Running"
	if s.Shares != "" {
		_ = os.Symlink("/", filepath.Join(s.Shares, d.Name)) // it may be there already
	}
	s.vm.clients++
	return s.vm, d
}

func (s *Server) detach(machine *vm) {
	s.mu.Lock()
	defer s.mu.Unlock()
	machine.clients--
	if s.StopWhenIdle && machine.clients == 0 && machine == s.vm {
		s.shutdown()
	}
}

// command prepares a program of the test's machine, whose process group ends with the virtual one.
func (s *Server) command(machine *vm, user string, argv []string) *exec.Cmd {
	cmd := exec.CommandContext(machine.ctx, argv[0], argv[1:]...)
	cmd.Dir = s.home
	cmd.Env = []string{
		"HOME=" + s.home,
		"TMPDIR=" + cmp.Or(os.Getenv("TMPDIR"), s.home),
		"USER=" + user,
		"SHELL=/bin/sh",
		"PATH=" + s.tools + ":/usr/bin:/bin:/mnt/c/Windows/System32",
	}
	cmd.Env = append(cmd.Env, s.toolEnv(machine)...)
	cmd.WaitDelay = time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 3} // the first of ExtraFiles
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// run runs cmd on the call's streams, and returns wsl.exe's exit code.
func (s *Server) run(c *Call, machine *vm, cmd *exec.Cmd, generation int) int {
	master, terminal, err := openTerminal()
	if err != nil {
		c.Fail(err.Error(), "Wsl/Service/E_FAIL")
		return -1
	}
	defer master.Close()
	defer terminal.Close()
	cmd.ExtraFiles = []*os.File{terminal}
	cmd.Stderr = c.stderr()
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		fmt.Fprintf(c.stderr(), "<3>WSL (9 - Relay) ERROR: CreateProcessCommon:819: "+
			"execvpe(%s) failed: No such file or directory\n", cmd.Args[0])
		return 1
	}
	input := forwardInput(c.stdin, stdin)

	if s.Agent == "" {
		copyWithFacts(c.stdout(), stdout, machine.simulatedFacts(generation))
	} else if copyUntilGreeting(c.stdout(), stdout) {
		// The upload was real. From the greeting on, a real guest's agent takes over.
		_ = stdin.Close()
		if err := s.runGuest(c, machine, input); err != nil {
			c.Fail(err.Error(), "Wsl/Service/CreateInstance/CreateVm/E_FAIL")
			_ = cmd.Wait()
			return -1
		}
	}
	_ = cmd.Wait()
	if machine.ctx.Err() != nil {
		return 1
	}
	return cmd.ProcessState.ExitCode()
}

// runGuest boots QEMU, and connects the call to its agent until either ends.
func (s *Server) runGuest(c *Call, machine *vm, input *forwarder) error {
	guest, err := s.newGuest(machine)
	if err != nil {
		return err
	}
	defer guest.Close()
	session, err := guest.Start(machine.ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	input.redirect(session)
	go func() {
		<-input.ended
		_ = session.Close()
	}()
	copyWithFacts(c.stdout(), session, nil)
	return nil
}

// A forwarder copies a call's input to a destination that can change on the way.
type forwarder struct {
	destination atomic.Pointer[io.WriteCloser]
	// ended is closed after the end of the input.
	ended chan struct{}
}

// forwardInput starts copying. At the end of the input it closes the destination.
func forwardInput(from io.Reader, to io.WriteCloser) *forwarder {
	f := &forwarder{ended: make(chan struct{})}
	f.redirect(to)
	go func() {
		defer close(f.ended)
		buffer := make([]byte, 64<<10)
		for {
			n, err := from.Read(buffer)
			destination := *f.destination.Load()
			_, _ = destination.Write(buffer[:n])
			if err != nil {
				_ = destination.Close()
				return
			}
		}
	}()
	return f
}

func (f *forwarder) redirect(to io.WriteCloser) { f.destination.Store(&to) }

// copyWithFacts copies an agent's output, and writes overrides over the facts in its replies.
func copyWithFacts(to io.Writer, from io.Reader, overrides facts.Set) {
	lines := bufio.NewReader(from)
	for {
		line, err := lines.ReadBytes('\n')
		if reply, ok := parseReply(line); ok && reply.Facts != nil {
			maps.Copy(reply.Facts, overrides)
			_ = wire.Write(to, reply)
		} else {
			_, _ = to.Write(line)
		}
		if err != nil {
			return
		}
	}
}

// copyUntilGreeting copies the lines before an agent's greeting, and withholds that.
// It reports whether a greeting came.
func copyUntilGreeting(to io.Writer, from io.Reader) bool {
	lines := bufio.NewReader(from)
	for {
		line, err := lines.ReadBytes('\n')
		if _, ok := parseReply(line); ok {
			return true
		}
		_, _ = to.Write(line)
		if err != nil {
			return false
		}
	}
}

func parseReply(line []byte) (wire.Reply, bool) {
	reply, err := wire.NewReader[wire.Reply](bytes.NewReader(line), io.Discard).Read()
	return reply, err == nil
}
