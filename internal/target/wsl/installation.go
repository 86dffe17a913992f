package wsl

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/osdelta/osdelta/internal/target"
	"github.com/osdelta/osdelta/internal/wsl/config"
	"github.com/osdelta/osdelta/internal/wsl/host"
)

// An Installation is this machine's WSL, as something to update.
type Installation struct{ machine *machine }

// Installed returns ErrNeedsWindows anywhere else, since an update ends all that runs in WSL.
func Installed() (Installation, error) {
	if runtime.GOOS != "windows" {
		return Installation{}, fmt.Errorf("%w: it restarts and updates WSL", ErrNeedsWindows)
	}
	m, err := thisMachine()
	return Installation{m}, err
}

// Version returns the version that is installed now.
func (i Installation) Version(ctx context.Context) (string, error) {
	versions, err := i.machine.wslExe.Versions(ctx)
	if err != nil {
		return "", err
	}
	return versions.WSL, i.machine.Refresh(ctx, i.machine.wslExe)
}

// Newest returns the version that Update would go to.
func (Installation) Newest(ctx context.Context, preRelease bool) (string, error) {
	return host.NewestRelease(ctx, preRelease)
}

// BootsOwnKernel reports whether the user's .wslconfig names a kernel, which no update replaces.
func (i Installation) BootsOwnKernel(ctx context.Context) bool {
	return i.machine.CurrentSetup(ctx).Settings.Text(config.Kernel) != ""
}

// KeepKernel is the package's KeepKernel.
func (Installation) KeepKernel(ctx context.Context) (KeptKernel, error) { return KeepKernel(ctx) }

// AskToRestart asks now what the first side that boots would ask.
func (i Installation) AskToRestart(ctx context.Context, controller target.Host) error {
	return i.machine.askConsent(ctx, controller)
}

// AwaitsRestart reports whether an update is not complete until Windows restarts.
func (i Installation) AwaitsRestart() bool { return i.machine.Windows().AwaitsRestart() }

// Update stops WSL and installs the newest release, which cannot be interrupted. It needs the user's
// consent. It returns the version that is installed afterwards, if that can be told, even beside an error.
func (i Installation) Update(ctx context.Context, preRelease bool) (string, error) {
	defer host.KeepAwake()()
	m := i.machine
	if err := m.ensureNotSwapped(); err != nil {
		return "", err
	}
	// A file that is in use would be replaced only when Windows restarts.
	if err := m.wslExe.Shutdown(ctx); err != nil {
		return "", err
	}
	versions, err := m.wslExe.Update(preRelease)
	if versions.WSL != "" {
		err = errors.Join(err, m.Refresh(context.WithoutCancel(ctx), m.wslExe))
	}
	return versions.WSL, err
}
