package wsl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/osdelta/osdelta/internal/facts/kernelimage"
	"github.com/osdelta/osdelta/internal/wsl/config"
	"github.com/osdelta/osdelta/internal/wsl/host"
)

// A KeptKernel is a copy of WSL's bundled kernel, which `wsl --update` replaces.
// Its paths are as Windows writes them.
type KeptKernel struct {
	Release, Kernel string
	// Modules is empty for a WSL too old to have a modules disk.
	Modules string
	// Overridden is set if the user's .wslconfig boots another kernel.
	Overridden bool
}

// KeepKernel copies the bundled kernel and its modules disk to a Windows drive.
func KeepKernel(ctx context.Context) (KeptKernel, error) {
	m, err := thisMachine()
	if err != nil {
		return KeptKernel{}, err
	}
	kept, err := keepKernel(m.Windows(), func(path string) string { return host.LocalPath(ctx, path) })
	kept.Overridden = m.CurrentSetup(ctx).Settings.Text(config.Kernel) != ""
	return kept, err
}

// keepKernel copies into osdelta\kernels\VERSION. localPath returns where this
// process finds a Windows path, or "".
func keepKernel(windows host.Windows, localPath func(windowsPath string) string) (KeptKernel, error) {
	if len(windows.Profile) < len("C:") {
		return KeptKernel{}, errors.New("cannot find the Windows user's profile, to keep the kernel in")
	}
	drive := windows.Profile[:len("C:")]
	installDir := cmp.Or(windows.InstallDir, drive+`\Program Files\WSL`)
	fromDir := localPath(strings.TrimRight(installDir, `\`) + `\tools`)
	image, err := os.ReadFile(filepath.Join(fromDir, kernelName))
	if fromDir == "" || err != nil {
		return KeptKernel{}, fmt.Errorf("cannot find the kernel that WSL installed: %w", cmp.Or(err, os.ErrNotExist))
	}
	release := kernelimage.Release(image)

	dataDir := windows.Profile + `\AppData\Local`
	if !isASCII(dataDir) {
		dataDir = drive + `\ProgramData` // .wslconfig can name only ASCII paths
	}
	localDataDir := localPath(dataDir)
	if localDataDir == "" {
		return KeptKernel{}, fmt.Errorf("cannot reach %s from here", dataDir)
	}
	subDir := `\osdelta\kernels\` + cmp.Or(windows.Versions.Kernel, release, "unknown")
	toDir := filepath.Join(localDataDir, strings.ReplaceAll(subDir, `\`, "/"))
	if err := os.MkdirAll(toDir, 0o755); err != nil {
		return KeptKernel{}, err
	}

	if err := copyWhole(fromDir, toDir, kernelName); err != nil {
		return KeptKernel{}, err
	}
	kept := KeptKernel{Release: cmp.Or(release, windows.Versions.Kernel), Kernel: dataDir + subDir + `\kernel`}
	for _, name := range modulesNames {
		if _, err := os.Stat(filepath.Join(fromDir, name)); err == nil {
			kept.Modules = dataDir + subDir + `\` + name
			return kept, copyWhole(fromDir, toDir, name)
		}
	}
	return kept, nil
}

// copyWhole leaves either a complete file or none.
func copyWhole(fromDir, toDir, name string) error {
	from, err := os.Open(filepath.Join(fromDir, name))
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.Create(filepath.Join(toDir, name+".part"))
	if err != nil {
		return err
	}
	defer os.Remove(to.Name())
	_, err = to.ReadFrom(from)
	if err := errors.Join(err, to.Sync(), to.Close()); err != nil {
		return err
	}
	return os.Rename(to.Name(), filepath.Join(toDir, name))
}
