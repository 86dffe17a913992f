package wsl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/target"
	"github.com/osdelta/osdelta/internal/target/internal/shell"
	"github.com/osdelta/osdelta/internal/text/tail"
	"github.com/osdelta/osdelta/internal/wsl/exe"
	"github.com/osdelta/osdelta/internal/wsl/host"
)

// A session is one visit, through one wsl.exe.
type session struct {
	*shell.Session
	side *side
	// restartChecked is set once this visit's boot has been told from the last one's.
	restartChecked bool
	closeOnce      sync.Once
}

func (s *session) stderr() string { return exe.Decode(s.Stderr.Bytes()) }

func (s *session) Console() string { return tail.Lines(s.stderr(), 10) }

// Inspect checks that WSL restarted with the side's settings, and adds Windows' facts.
func (s *session) Inspect(seen facts.Set) (facts.Set, error) {
	side := s.side
	side.networking = cmp.Or(seen[facts.WSLNetworking], side.networking)
	wslWarnings := exe.Warnings(s.stderr())
	for _, warning := range wslWarnings {
		side.warn(record.WarnWSLWarning, "WSL said when it started: "+warning)
	}
	if err := s.checkRestarted(seen[facts.BootID]); err != nil {
		return nil, target.Permanent(err)
	}
	if err := side.checkApplied(seen, wslWarnings); err != nil {
		return nil, target.Permanent(err)
	}
	if err := side.heedLaunchNotes(s.stderr()); err != nil {
		return nil, target.Permanent(err)
	}
	if err := side.machine.Refresh(context.Background(), side.machine.wslExe); err != nil {
		return nil, err
	}
	if side.runsAsRoot() && side.RootFS == "" {
		reason := "set="
		if side.controller.WantsRoot {
			reason = "--profile"
		}
		message := fmt.Sprintf("%s needs root, so every side on %s runs as root, your commands included.",
			reason, side.distro.Name)
		side.warn(record.WarnWSLRoot, message)
	}
	known, warnings := side.machine.Describe(side.setup, seen, side.Boots())
	for _, warning := range warnings {
		side.warn(warning.Code, warning.Message)
	}
	return known, nil
}

// checkRestarted returns an error if a side that boots is still in its last visit's boot.
func (s *session) checkRestarted(bootID string) error {
	if !s.side.Boots() || s.restartChecked {
		return nil
	}
	if bootID != "" && bootID == s.side.lastBootID {
		return errors.New("`wsl --shutdown` did not restart the virtual machine: " +
			"try `wsl --shutdown --force`, or restart Windows")
	}
	s.restartChecked = true
	s.side.lastBootID = bootID
	return nil
}

// checkApplied returns an error if the guest lacks a setting that the side chose, or WSL
// warned about one. The error quotes wslWarnings, which may say why.
func (s *side) checkApplied(guest facts.Set, wslWarnings []string) error {
	var ignored []string
	for _, mismatch := range host.Mismatches(s.setup.Settings, s.setup.KernelRelease, guest) {
		if s.chose(mismatch.Key) {
			ignored = append(ignored, mismatch.Text)
		}
	}
	for _, key := range s.ownKeys {
		// Warnings are translated, but keys are not. One that names a key twice is of a duplicate, whose first counts.
		name := regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(key) + `\b`)
		namesOnce := func(warning string) bool { return len(name.FindAllString(warning, -1)) == 1 }
		if slices.ContainsFunc(wslWarnings, namesOnce) {
			ignored = append(ignored, "it warned about "+key)
		}
	}
	if len(ignored) == 0 {
		return nil
	}
	var quoted strings.Builder
	for _, warning := range wslWarnings {
		quoted.WriteString("\nwsl: " + warning)
	}
	return fmt.Errorf("WSL did not apply the side's settings: %s. "+
		"An older WSL may not know them, a company policy or safeMode can override them, "+
		"and `osdelta doctor` checks .wslconfig%s",
		strings.Join(ignored, "; "), quoted.String())
}

// Close leaves no machine running with the side's settings. If the shutdown
// fails, the next Start or the target's Close tries again, and reports it.
func (s *session) Close() error {
	s.closeOnce.Do(func() {
		_ = s.Session.Close()
		if s.side.mayRestart {
			_ = s.side.machine.shutdown(context.Background())
		}
	})
	return nil
}
