package exe

import (
	"context"
	"errors"
	"time"
)

const (
	// updateTimeoutFactor allows for the download, for a prompt for an administrator, and for the installer.
	updateTimeoutFactor = 60
	// WSL may not answer for a while after an installation.
	versionAttempts = 24
	versionPause    = 5 * time.Second
)

// Update runs `wsl --update`, which never installs an older release, and returns the versions
// afterwards. It cannot be cancelled: an installation that is cut short can leave no WSL at all.
// The versions may be new even beside an error, since the installer may close wsl.exe.
func (w WSL) Update(preRelease bool) (Versions, error) {
	ctx := context.Background()
	args := []string{"--update"}
	if preRelease {
		args = append(args, "--pre-release")
	}
	_, updateErr := w.callWithin(ctx, updateTimeoutFactor*DefaultTimeout, args...)
	versions, err := w.Versions(ctx)
	for attempt := 1; err != nil && attempt < versionAttempts; attempt++ {
		time.Sleep(versionPause)
		versions, err = w.Versions(ctx)
	}
	return versions, errors.Join(updateErr, err)
}
