package agent

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/agent/sampler"
	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/facts/proc"
)

// A session is the state that one controller's requests share.
type session struct {
	started time.Time
	dirs    directories
	// env is the environment of workloads.
	env []string
	// settings holds the facts about the side's env= and set= options.
	settings facts.Set
	// setupWorker ran the setup command. It lives on as the parent of any server
	// that the command left running.
	setupWorker *worker
	// hasQuota says that a cgroup limits this side's CPU time.
	hasQuota bool
	// running is the step under way. Between requests, that can only be a paused sample.
	running *runningStep
	// undoPeer is set from a Peer request until the next request.
	undoPeer func()
	// symbols is nil until the first profile.
	symbols sampler.Symbols
}

// open applies the side's options.
func (s *session) open(ctx context.Context, options wire.Open) error {
	if err := pinToCPUs(options.CPUs); err != nil {
		return err
	}
	if err := s.dirs.create(options.Dir, options.Token); err != nil {
		return err
	}
	s.env = append(os.Environ(), options.Env...)
	s.settings = facts.Set{}
	for _, variable := range options.Env {
		key, value, _ := strings.Cut(variable, "=")
		s.settings[facts.EnvPrefix+key] = value
	}
	for _, setting := range options.Set {
		key, value, _ := strings.Cut(setting, "=")
		effective, err := setKernelValue("/", key, value)
		if err != nil {
			return fmt.Errorf("set=%s: %w", setting, err)
		}
		s.settings[facts.SetPrefix+key] = effective
	}
	if options.Setup != "" {
		if err := s.setup(ctx, options.Setup); err != nil {
			return err
		}
	}
	_, s.hasQuota = proc.System().CPUThrottling() // the setup command may have set one
	return nil
}

// close ends every descendant and removes the agent's files. It may be called twice.
func (s *session) close() {
	s.setupWorker = nil
	endDescendants(spareNone)
	s.dirs.remove()
}

// facts reads all facts, or only the quickly read ones.
func (s *session) facts(ctx context.Context, all bool) facts.Set {
	src := facts.Source{Root: os.DirFS("/"), Dir: s.dirs.underTest, Run: s.output, KernelLog: kernelLog}
	var set facts.Set
	if all {
		set = facts.Capture(ctx, src)
	} else {
		set = facts.State(src)
	}
	maps.Copy(set, s.settings)
	return set
}

// kernelLog returns the kernel's messages, or "" if this user may not read them.
func kernelLog() string {
	size, err := unix.Klogctl(unix.SYSLOG_ACTION_SIZE_BUFFER, nil)
	if err != nil {
		return ""
	}
	log := make([]byte, 2*size) // as text, with its time stamps, it can outgrow the kernel's buffer
	n, err := unix.Klogctl(unix.SYSLOG_ACTION_READ_ALL, log)
	if err != nil {
		return ""
	}
	return string(log[:n])
}

// output runs a program as workloads would find it, on their PATH.
func (s *session) output(ctx context.Context, program string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	path, err := measure.LookPath(program, s.env)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env = s.env
	cmd.Dir = s.dirs.temp
	cmd.WaitDelay = time.Second
	return cmd.Output()
}
