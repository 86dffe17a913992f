package wsl

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/facts/kernelimage"
	"github.com/osdelta/osdelta/internal/wsl/config"
	"github.com/osdelta/osdelta/internal/wsl/msi"
)

// kernelName is the kernel's, in WSL's installer and in its tools directory.
const kernelName = "kernel"

// modulesNames are the names that the modules disk has had there.
var modulesNames = []string{"artifacts.vhd", "modules.vhd"}

// An installer is a WSL release's, given as kernel=. It is only read, never run.
type installer struct {
	*msi.Package
	// modules names its modules disk. It is empty if there is none, or modules= replaces it.
	modules string
}

func isInstaller(path string) bool { return strings.EqualFold(filepath.Ext(path), ".msi") }

// openInstaller sets s.installer, or says why the file has no kernel for this machine.
func (s *side) openInstaller(path string) error {
	const advice = "download wsl.VERSION.%s.msi from github.com/microsoft/WSL/releases"
	platform := map[string]string{"amd64": "x64", "arm64": "arm64"}[runtime.GOARCH]
	contents, err := msi.Open(path)
	switch {
	case err != nil:
		return fmt.Errorf("kernel=%s: %w: "+advice, path, err, platform)
	case !contents.Has(kernelName):
		return fmt.Errorf("kernel=%s is an installer without a kernel: "+advice, path, platform)
	case !strings.EqualFold(contents.Platform, platform):
		return fmt.Errorf("kernel=%s is for %s machines: "+advice, path, cmp.Or(contents.Platform, "other"), platform)
	}
	s.installer = &installer{Package: contents}
	if i := slices.IndexFunc(modulesNames, contents.Has); i >= 0 && s.Modules == "" {
		s.installer.modules = modulesNames[i]
	}
	return nil
}

// unpackInstaller puts the kernel and its modules on the stage, and notes the release that must boot.
func (s *side) unpackInstaller() error {
	dir := s.stage.claim.Dir()
	for key, name := range map[string]string{config.Kernel: kernelName, config.KernelModules: s.installer.modules} {
		if name == "" {
			continue
		}
		if err := s.installer.Extract(name, dir); err != nil {
			return err
		}
		if err := s.stage.point(key, name); err != nil {
			return err
		}
	}
	image, err := os.ReadFile(filepath.Join(dir, kernelName))
	s.setup.KernelRelease = kernelimage.Release(image)
	s.warnIfKernelUnchecked()
	return err
}
