package wsl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/osdelta/osdelta/internal/target"
	"github.com/osdelta/osdelta/internal/wsl/config"
	"github.com/osdelta/osdelta/internal/wsl/exe"
	"github.com/osdelta/osdelta/internal/wsl/host"
	"github.com/osdelta/osdelta/internal/wsl/journal"
)

// A machine is the user's one WSL virtual machine, which all sides share.
type machine struct {
	*host.Observer
	wslExe exe.WSL
	// userConfig is the user's .wslconfig as it was first read.
	userConfig *config.File
	// rootDistros names the distros in which some side uses set=.
	rootDistros []string

	// sharedDir is for files that WSL cannot take from the user's profile.
	sharedDir string
	// testLoginLimit replaces loginLimit in tests.
	testLoginLimit int

	// askedConsent is set once the user has been asked about restarts.
	askedConsent bool
	// refusal is nil if the user agreed.
	refusal error
	// journal is open while any side holds the right to restart WSL.
	journal *journal.File
	// holders counts those sides.
	holders int
}

var thisMachine = sync.OnceValues(findMachine)

func findMachine() (*machine, error) {
	wslExe, err := exe.Find()
	switch {
	case err != nil && runtime.GOOS == "windows":
		return nil, fmt.Errorf("%w (%w): run `wsl --install`", ErrNoWSL, err)
	case err != nil:
		return nil, fmt.Errorf("%w (%w): run this on Windows, or inside WSL with interop on", ErrNoWSL, err)
	}
	wslExe.Timeout, err = target.BootTimeout(0)
	if err != nil {
		return nil, err
	}
	return &machine{wslExe: wslExe, Observer: host.Observe(wslExe), sharedDir: findSharedDir()}, nil
}

// unchangedUserConfig returns the user's .wslconfig, or an error if it has changed
// since the first call: every side that boots is built on it.
func (m *machine) unchangedUserConfig() (*config.File, error) {
	current, err := m.Windows().Config()
	if err != nil {
		return nil, err
	}
	if m.userConfig != nil && !bytes.Equal(m.userConfig.Bytes(), current.Bytes()) {
		return nil, errors.New(".wslconfig was changed during the run, so later rounds would measure something else: " +
			"undo the change and resume, or start again")
	}
	m.userConfig = current
	return current, nil
}

// ensureNotSwapped returns an error if another osdelta is swapping settings, under
// which nothing else can be measured. It undoes the swap of one that has died.
func (m *machine) ensureNotSwapped() error {
	configPath := m.Windows().ConfigPath
	switch {
	case m.Inside: // Windows' locks cannot be seen from here
		return nil
	case m.journal != nil: // this osdelta holds the lock
		return nil
	case configPath == "" || !journal.InUse(configPath):
		return nil
	}
	leftover, err := journal.Open(configPath)
	if err != nil {
		return err
	}
	defer leftover.Close()
	_, err = leftover.Restore()
	return err
}

// acquire gives a side the right to restart WSL, which only one osdelta can have,
// and only with the user's consent. The side must call release.
func (m *machine) acquire(ctx context.Context, controller target.Host) error {
	if m.journal == nil {
		opened, err := journal.Open(m.Windows().ConfigPath)
		if err != nil {
			return target.Permanent(err)
		}
		_, err = opened.Restore()
		if err == nil {
			err = m.askConsent(ctx, controller)
		}
		if err != nil {
			opened.Close()
			return target.Permanent(err)
		}
		m.journal = opened
	}
	m.holders++
	return nil
}

// askConsent returns nil if the user agrees to restarts. It asks only once.
func (m *machine) askConsent(ctx context.Context, controller target.Host) error {
	if m.askedConsent {
		return m.refusal
	}
	running, err := m.wslExe.Running(ctx)
	if err != nil {
		return err
	}
	runningNow := "No distro is running now."
	if len(running) > 0 {
		runningNow = "Running now: " + strings.Join(running, ", ") + "."
	}
	question := "osdelta must run `wsl --shutdown` before each boot. " +
		"That stops all your distros and Docker Desktop, and unsaved work in them is lost. " +
		runningNow + " Go on?"
	m.askedConsent = true
	m.refusal = controller.Confirm(question)
	return m.refusal
}

// shutdown stops the virtual machine, so that no setting of osdelta's is in effect.
func (m *machine) shutdown(ctx context.Context) error {
	if err := m.wslExe.Shutdown(ctx); err != nil {
		return err
	}
	return m.journal.MarkClean()
}

// release puts WSL back as it was, and gives up a side's right to restart it.
func (m *machine) release() error {
	// .wslconfig comes first, since Windows allows little time after a console is closed.
	_, err := m.journal.Restore()
	if m.journal.Dirty() {
		if shutdownErr := m.shutdown(context.Background()); shutdownErr != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", stillRunningNote, shutdownErr))
		}
	}
	m.holders--
	if m.holders == 0 {
		m.journal.Close()
		m.journal = nil
	}
	return err
}

const stillRunningNote = "WSL may still be running with osdelta's settings, until you run `wsl --shutdown`"
