// Package wsl is the target for a WSL distro, driven through wsl.exe from
// Windows or, where nothing has to restart, from inside WSL.
//
// All distros share one virtual machine, which reads the user's .wslconfig when
// it boots. So a side with settings of its own swaps that file, shuts WSL down,
// boots it, and puts the file back before anything is measured.
package wsl

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/target"
	"github.com/osdelta/osdelta/internal/text/suggest"
	"github.com/osdelta/osdelta/internal/wsl/exe"
	"github.com/osdelta/osdelta/internal/wsl/host"
	"github.com/osdelta/osdelta/internal/wsl/journal"
)

var (
	// ErrNoWSL reports a system without wsl.exe.
	ErrNoWSL = errors.New("WSL cannot be reached from here")
	// ErrNeedsWindows refuses, inside WSL, a side that only Windows can drive.
	ErrNeedsWindows = errors.New("this must be run from Windows")
)

type side struct {
	plan.Target
	controller target.Host
	machine    *machine
	// distro is zero for rootfs=, until the scratch distro has been imported.
	distro  exe.Distro
	scratch *journal.Scratch
	// installer is set for kernel=FILE.msi, and stage from the first boot that needs one.
	installer *installer
	stage     *stage
	// setup is the .wslconfig that the side runs under.
	setup host.Setup
	// ownKeys are the keys in setup that the side chose. The rest are the user's.
	ownKeys []string
	// mayRestart is set from machine.acquire until machine.release.
	mayRestart bool
	lastBootID string
	// networking is the mode that the guest was seen in, if it told.
	networking string
}

// New checks the distro and the side's settings. It starts nothing.
func New(options plan.Target, controller target.Host) (target.Target, error) {
	m, err := thisMachine()
	if err != nil {
		return nil, target.Permanent(err)
	}
	return m.newSide(options, controller)
}

func (m *machine) newSide(options plan.Target, controller target.Host) (target.Target, error) {
	s := &side{Target: options, controller: controller, machine: m}
	if err := s.resolve(context.Background()); err != nil {
		return nil, target.Permanent(err)
	}
	if len(options.Set) > 0 || controller.WantsRoot {
		m.rootDistros = append(m.rootDistros, s.distro.Name)
	}
	return s, nil
}

// resolve finds the side's distro and works out its .wslconfig, or says why it cannot run.
func (s *side) resolve(ctx context.Context) error {
	if err := s.checkRunnableHere(); err != nil {
		return err
	}
	if err := s.resolveDistro(ctx); err != nil {
		return err
	}
	if !s.Boots() {
		return nil
	}
	if s.distro.Generation == 1 {
		return fmt.Errorf("%s is a WSL 1 distro, which has no kernel to boot or to set: "+
			"choose another, or run `wsl --set-version %[1]s 2`", s.distro.Name)
	}
	if err := s.machine.ensureNotSwapped(); err != nil {
		return err
	}
	return s.resolveSetup(ctx)
}

func (s *side) checkRunnableHere() error {
	switch {
	case s.machine.Inside && s.Boots():
		return fmt.Errorf("%w: it restarts WSL, which would end osdelta along with everything else in here",
			ErrNeedsWindows)
	case s.machine.Inside && s.RootFS != "":
		return fmt.Errorf("%w: rootfs= keeps its scratch distro on a Windows drive", ErrNeedsWindows)
	}
	return nil
}

func (s *side) resolveDistro(ctx context.Context) error {
	var err error
	switch {
	case s.RootFS != "" && s.Distro != "":
		err = fmt.Errorf("give either the distro %s or rootfs=, which imports a scratch one", s.Distro)
	case s.RootFS != "":
		s.RootFS, err = existingFile("rootfs", s.RootFS)
	default:
		s.distro, err = findDistro(ctx, s.machine.wslExe, s.Distro)
	}
	return err
}

// findDistro returns the default distro if name is empty. From then on the side uses
// that distro's name, since an import can change the default.
func findDistro(ctx context.Context, wslExe exe.WSL, name string) (exe.Distro, error) {
	distros, err := wslExe.Distros(ctx)
	if err != nil {
		return exe.Distro{}, err
	}
	var names []string
	for _, d := range distros {
		if strings.EqualFold(d.Name, name) || (name == "" && d.Default) {
			return d, nil
		}
		names = append(names, d.Name)
	}
	return exe.Distro{}, noDistroError(name, names)
}

func noDistroError(wanted string, installed []string) error {
	list := strings.Join(installed, ", ")
	switch {
	case len(installed) == 0:
		return errors.New("WSL has no distro: " +
			"install one with `wsl --install`, or measure a scratch one with wsl:rootfs=TAR")
	case wanted == "":
		return fmt.Errorf("WSL has no default distro: name one of %s, as in wsl:%s", list, installed[0])
	}
	return fmt.Errorf("WSL has no distro %q, only %s: %s", wanted, list, suggest.Hint(wanted, installed))
}

// existingFile returns the absolute path, which WSL needs, of the file that an option names.
func existingFile(option, name string) (string, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return "", fmt.Errorf("%s=%s: there is no such file", option, path)
	}
	return path, nil
}

func (s *side) warn(code record.WarningCode, message string) {
	if s.controller.Warn != nil {
		s.controller.Warn(record.Warning{Code: code, Message: s.machine.Windows().Redact(message)})
	}
}

// runsAsRoot is true of a scratch distro, which has no other user. It is true of all
// sides on a distro if one has set=, so that they do not also differ in user, home and PATH.
func (s *side) runsAsRoot() bool {
	return s.RootFS != "" || slices.Contains(s.machine.rootDistros, s.distro.Name)
}

func (s *side) Close() error {
	var errs []error
	if s.mayRestart {
		s.mayRestart = false
		errs = append(errs, s.machine.release())
	}
	if s.stage != nil {
		errs = append(errs, s.clearStage())
	}
	if s.scratch != nil {
		errs = append(errs, removeScratch(context.Background(), s.machine.wslExe, s.scratch))
		s.scratch = nil
	}
	return errors.Join(errs...)
}
