package wsl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/osdelta/osdelta/internal/target"
	"github.com/osdelta/osdelta/internal/target/internal/shell"
	"github.com/osdelta/osdelta/internal/wsl/config"
	"github.com/osdelta/osdelta/internal/wsl/exe"
)

func (s *side) Start(ctx context.Context) (target.Session, error) {
	if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	start := s.launch
	if s.Boots() {
		start = s.boot
	}
	agent, err := start(ctx)
	if err != nil {
		return nil, err
	}
	visit := &session{Session: agent, side: s}
	if s.machine.Inside {
		return visit, nil
	}
	return windowsSession{visit}, nil
}

// prepare does all that comes before WSL is restarted or the agent is launched.
func (s *side) prepare(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.Boots() {
		if err := s.prepareRestart(ctx); err != nil {
			return err
		}
	} else {
		if err := s.machine.ensureNotSwapped(); err != nil {
			return target.Permanent(err)
		}
		s.setup = s.machine.CurrentSetup(ctx)
	}
	if s.RootFS != "" && s.scratch == nil {
		return s.importScratch(ctx)
	}
	return nil
}

func (s *side) prepareRestart(ctx context.Context) error {
	if !s.mayRestart {
		if err := s.machine.acquire(ctx, s.controller); err != nil {
			return err
		}
		s.mayRestart = true
	}
	if _, err := s.machine.unchangedUserConfig(); err != nil {
		return target.Permanent(err)
	}
	if s.stage == nil && s.needsStage() {
		if err := s.setStage(); err != nil {
			return target.Permanent(err)
		}
	}
	return nil
}

// boot restarts WSL with the side's settings and launches the agent. The user's
// .wslconfig is back in place when it returns, however it returns.
func (s *side) boot(ctx context.Context) (*shell.Session, error) {
	restore := sync.OnceValue(func() error {
		_, err := s.machine.journal.Restore()
		return err
	})
	// The swap comes before the shutdown, so that even a machine which Docker
	// Desktop starts again at once has the side's settings.
	if err := s.swapConfig(); err != nil {
		return nil, target.Permanent(errors.Join(err, restore()))
	}
	// After Ctrl-C or a closed console, the file must not wait for wsl.exe to give up.
	cancelEarlyRestore := context.AfterFunc(ctx, func() { _ = restore() })
	defer cancelEarlyRestore()

	agent, err := s.restartAndLaunch(ctx)
	if restoreErr := restore(); restoreErr != nil {
		if agent != nil {
			_ = agent.Close()
		}
		return nil, target.Permanent(errors.Join(restoreErr, err))
	}
	return agent, err
}

func (s *side) swapConfig() error {
	file := s.setup.File
	if s.stage != nil {
		file = s.stage.config
	}
	if err := s.machine.journal.Swap(file.Bytes()); err != nil {
		return err
	}
	if len(s.Set) > 0 { // set= changes the machine even if the file stays the same
		return s.machine.journal.MarkDirty()
	}
	return nil
}

func (s *side) restartAndLaunch(ctx context.Context) (*shell.Session, error) {
	if err := s.machine.wslExe.Shutdown(ctx); err != nil {
		return nil, err
	}
	return s.launch(ctx)
}

// launch starts the agent through one wsl.exe, which stays for the whole visit
// and so keeps WSL's idle timers from running.
func (s *side) launch(ctx context.Context) (*shell.Session, error) {
	const scriptName = "osdelta" // the script's $0
	inDistro := s.machine.wslExe.Prefix(s.distro.Name, s.runsAsRoot())
	sh := shell.Shell{
		WorkDir:    s.controller.WorkDir,
		Prefix:     append(inDistro, "/bin/sh", "-c", s.machine.launchLine(), scriptName),
		Env:        exe.Env(),
		Attributes: exe.Detached(),
		Agent:      s.controller.Agent,
		Dir:        s.Dir,
		Timeout:    s.launchTimeout(),
	}
	agent, err := sh.Start(ctx)
	if failed, ok := errors.AsType[*shell.Error](err); ok {
		return nil, s.explain(failed)
	}
	return agent, err
}

// launchTimeout is the user's limit, or else one longer than WSL's own: WSL should
// be the first to give up on a boot, since it can say why.
func (s *side) launchTimeout() time.Duration {
	settings := s.setup.Settings
	milliseconds := settings.Number(config.BootTimeout) + settings.Number(config.StartTimeout)
	configured := time.Duration(max(milliseconds, 0)) * time.Millisecond
	return cmp.Or(s.machine.wslExe.Timeout, 2*exe.DefaultTimeout+configured+longestLaunchWait)
}

// explain decodes what wsl.exe said, and marks what a retry cannot cure.
func (s *side) explain(failed *shell.Error) error {
	said := exe.NewError("starting "+s.distro.Name, failed.ExitCode, failed.Stdout, failed.Stderr)
	switch {
	case exe.HasCode(said, exe.DistroNotFound, exe.KernelNotFound):
		return target.Permanent(said)
	case said.Code != "":
		return said
	case strings.Contains(said.Text, "execvpe(/bin/sh)"):
		const problem = "has no working /bin/sh, which osdelta needs to start its agent"
		return target.Permanent(fmt.Errorf("%s %s\n%s", s.distro.Name, problem, said.Text))
	case said.Text == "":
		return failed.Err
	}
	return fmt.Errorf("%w\n%s", failed.Err, said.Text)
}
