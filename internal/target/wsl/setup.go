package wsl

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/wsl/config"
)

// resolveSetup applies the side's options to config=, or else to the user's own
// .wslconfig. It sets s.setup and s.ownKeys.
func (s *side) resolveSetup(ctx context.Context) error {
	base, err := s.baseConfig()
	if err != nil {
		return err
	}
	file, editedKeys, err := s.applyOptions(base)
	if err != nil {
		return err
	}
	s.setup = s.machine.SetupOf(ctx, file)
	if s.installer != nil {
		s.setup.KernelRelease = "" // not known until it is unpacked
	}
	s.ownKeys = editedKeys
	if s.Config != "" { // then the whole file is the side's choice
		for _, setting := range s.setup.Settings {
			s.ownKeys = append(s.ownKeys, setting.Key)
		}
	}
	if err := errors.Join(s.checkNotTooNew(), s.checkNotClamped()); err != nil {
		return err
	}
	return s.checkKernel()
}

// baseConfig returns the file that the side's options apply to. It warns of serious
// mistakes in config=.
func (s *side) baseConfig() (*config.File, error) {
	// The user's file is read even for config=, so that a later change to it is noticed.
	userConfig, err := s.machine.unchangedUserConfig()
	if err != nil {
		return nil, err
	}
	if s.Config == "" {
		return userConfig, nil
	}
	file, err := readConfigOption(s.Config)
	if err != nil {
		return nil, err
	}
	for _, m := range file.Check(s.machine.Windows().Limits) {
		if m.Serious {
			s.warn(record.WarnWSLConfigMistake, fmt.Sprintf("%s, line %d: %s %s", s.Config, m.Line, m.Effect, m.Fix))
		}
	}
	return file, nil
}

// readConfigOption reads the file that config= names.
func readConfigOption(path string) (*config.File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("config=: %w", err)
	}
	return config.Parse(data), nil
}

// applyOptions returns the file with the side's options in it, and the keys that they set.
func (s *side) applyOptions(file *config.File) (edited *config.File, keys []string, err error) {
	settings, err := s.optionSettings()
	if err != nil {
		return nil, nil, err
	}
	for _, setting := range settings {
		if slices.Contains(keys, setting.Key) {
			return nil, nil, fmt.Errorf("the side sets %s twice: keep one", setting.Key)
		}
		file, err = file.With(setting.Key, setting.Value)
		if err != nil {
			return nil, nil, err
		}
		keys = append(keys, setting.Key)
	}

	soFar := file.Settings(config.Limits{})
	if s.Append != "" {
		commandLine := strings.TrimSpace(soFar.Text(config.CommandLine) + " " + s.Append)
		file, err = file.With(config.CommandLine, commandLine)
		if err != nil {
			return nil, nil, err
		}
		keys = append(keys, config.CommandLine)
	}
	// The modules of the file's own kernel do not fit another.
	replacesKernel := slices.Contains(keys, config.Kernel)
	inheritsModules := soFar.Text(config.KernelModules) != "" && !slices.Contains(keys, config.KernelModules)
	if replacesKernel && inheritsModules {
		file, err = file.With(config.KernelModules, "")
		if err != nil {
			return nil, nil, err
		}
	}
	return file, keys, nil
}

// optionSettings returns the side's options, but for append=, as .wslconfig settings.
func (s *side) optionSettings() ([]plan.Setting, error) {
	var settings []plan.Setting
	add := func(key, value string) { settings = append(settings, plan.Setting{Key: key, Value: value}) }
	if s.Kernel != "" {
		path, err := existingFile("kernel", s.Kernel)
		if err != nil {
			return nil, err
		}
		if isInstaller(path) {
			if err := s.openInstaller(path); err != nil {
				return nil, err
			}
			path = filepath.Base(path) // the stage will give the real one
		}
		add(config.Kernel, path)
		if s.installer != nil && s.installer.modules != "" {
			add(config.KernelModules, path)
		}
	}
	if s.Modules != "" {
		path, err := existingFile("modules", s.Modules)
		if err != nil {
			return nil, err
		}
		add(config.KernelModules, path)
	}
	if s.VCPUs != 0 {
		add(config.Processors, strconv.Itoa(s.VCPUs))
	}
	if s.Memory != 0 {
		add(config.Memory, config.FormatSize(s.Memory))
	}
	for _, setting := range s.WSLConfig {
		key, err := config.Canonical(setting.Key)
		if err != nil {
			return nil, err
		}
		add(key, setting.Value)
	}
	return settings, nil
}

// chose reports whether the side, and not the user's .wslconfig, set a key.
func (s *side) chose(key string) bool { return slices.Contains(s.ownKeys, key) }

// checkNotTooNew refuses a key of the side's that this version of WSL would pass over.
func (s *side) checkNotTooNew() error {
	written := s.setup.File.Settings(config.Limits{})
	for _, mistake := range s.setup.File.Check(s.machine.Windows().Limits) {
		isChosen := func(setting config.Setting) bool {
			return setting.Line == mistake.Line && (s.chose(setting.Key) || s.Config != "")
		}
		if mistake.Code == config.CodeTooNew && slices.ContainsFunc(written, isChosen) {
			return fmt.Errorf("%s %s", mistake.Effect, strings.TrimSuffix(mistake.Fix, "."))
		}
	}
	return nil
}

// checkNotClamped refuses a value of the side's that WSL would quietly raise or lower.
func (s *side) checkNotClamped() error {
	for _, mistake := range s.setup.File.Check(s.machine.Windows().Limits) {
		if mistake.Code != config.CodeClamped {
			continue
		}
		for _, setting := range s.setup.Settings {
			if setting.Line == mistake.Line && s.chose(setting.Key) {
				return fmt.Errorf("%s: %s %s", setting.Key, mistake.Effect, strings.TrimSuffix(mistake.Fix, "."))
			}
		}
	}
	return nil
}

// checkKernel refuses modules without a kernel, which WSL would not boot, and
// warns of what the side's own kernel lacks.
func (s *side) checkKernel() error {
	kernel := s.setup.Settings.Text(config.Kernel)
	modules := s.setup.Settings.Text(config.KernelModules)
	if modules != "" && kernel == "" {
		return errors.New("WSL takes modules only with a custom kernel: add kernel=")
	}
	if kernel == "" || !s.chose(config.Kernel) {
		return nil
	}
	if modules == "" {
		message := fmt.Sprintf("The kernel %s boots with no modules, "+
			"because WSL attaches its own only to the stock kernel. "+
			"Whatever it builds as a module (Docker's networking, some file systems) is missing: "+
			"add modules=FILE.vhd.", kernel)
		s.warn(record.WarnWSLNoModules, message)
	}
	if s.installer == nil {
		s.warnIfKernelUnchecked()
	}
	return nil
}

func (s *side) warnIfKernelUnchecked() {
	if s.setup.KernelRelease == "" {
		message := fmt.Sprintf("osdelta finds no Linux release in %s, "+
			"so it cannot check that this kernel is the one that boots.", s.setup.Settings.Text(config.Kernel))
		s.warn(record.WarnWSLKernelUnchecked, message)
	}
}
