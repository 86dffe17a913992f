package wsl

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/osdelta/osdelta/internal/wsl/config"
	"github.com/osdelta/osdelta/internal/wsl/exe"
	"github.com/osdelta/osdelta/internal/wsl/journal"
)

// A stage is a directory, for the length of a run, with files that WSL cannot boot from
// where they are. Only the swapped .wslconfig names them: facts keep the side's own paths.
type stage struct {
	claim *journal.Scratch
	// config is the side's .wslconfig, with the paths of the staged files.
	config *config.File
}

// needsStage reports whether the side's kernel or modules must be put somewhere else first.
func (s *side) needsStage() bool {
	modules := s.setup.Settings.Text(config.KernelModules)
	return s.installer != nil || s.chose(config.KernelModules) && s.machine.refusesDisk(modules)
}

// needsPublicDisks is true of the releases that do not grant their virtual machine access
// to a modules disk. With one in the user's profile they fail with E_ACCESSDENIED.
func (m *machine) needsPublicDisks() bool {
	version := m.Windows().Versions.WSL
	return exe.AtLeast(version, "2.7.1") && !exe.AtLeast(version, "2.7.5")
}

func (m *machine) refusesDisk(path string) bool {
	within, err := filepath.Rel(filepath.Dir(m.Windows().ConfigPath), path)
	return m.needsPublicDisks() && err == nil && filepath.IsLocal(within)
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// setStage makes s.stage.
func (s *side) setStage() error {
	parent := s.controller.StateDir
	if !isASCII(parent) || s.machine.needsPublicDisks() {
		parent = s.machine.sharedDir
	}
	claim, err := journal.NewScratch(parent)
	if err != nil {
		return err
	}
	s.stage = &stage{claim: claim, config: s.setup.File}
	if err := s.fillStage(); err != nil {
		return errors.Join(err, s.clearStage())
	}
	return nil
}

func (s *side) fillStage() error {
	if s.installer != nil {
		if err := s.unpackInstaller(); err != nil {
			return fmt.Errorf("kernel=%s: %w", s.Kernel, err)
		}
	}
	modules := s.stage.config.Settings(config.Limits{}).Text(config.KernelModules)
	if !s.machine.refusesDisk(modules) {
		return nil
	}
	if err := copyWhole(filepath.Dir(modules), s.stage.claim.Dir(), filepath.Base(modules)); err != nil {
		return fmt.Errorf("this WSL cannot use a modules disk in your profile, and copying it failed: %w", err)
	}
	return s.stage.point(config.KernelModules, filepath.Base(modules))
}

// point has a key name a staged file.
func (s *stage) point(key, name string) (err error) {
	s.config, err = s.config.With(key, filepath.Join(s.claim.Dir(), name))
	return err
}

// clearStage comes after the shutdown, since a running machine holds its disks open.
func (s *side) clearStage() error {
	claim := s.stage.claim
	s.stage = nil
	return forgetStage(claim, s.machine.sharedDir)
}

func forgetStage(claim *journal.Scratch, sharedDir string) error {
	err := claim.Forget()
	_ = os.Remove(sharedDir) // fails, as it should, unless it is empty
	return err
}

// findSharedDir returns a directory outside the profile that needs no administrator, or "".
func findSharedDir() string {
	if dir := os.Getenv("ProgramData"); dir != "" {
		return filepath.Join(dir, "osdelta")
	}
	return ""
}
