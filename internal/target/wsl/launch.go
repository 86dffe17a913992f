package wsl

import (
	"cmp"
	_ "embed"
	"fmt"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/target/internal/shell"
	"github.com/osdelta/osdelta/internal/wsl/config"
)

//go:embed launch.sh
var launchScript string

// How many seconds launch.sh waits for systemd, then for the CPUs to rest, and then for the login shell.
const (
	startingLimit = 60
	busyLimit     = 30
	loginLimit    = 10

	longestLaunchWait = (startingLimit + busyLimit + loginLimit) * time.Second
)

// launchLine returns launch.sh as one argument for sh -c.
func (m *machine) launchLine() string {
	limits := fmt.Sprintf("od_starting=%d od_busy=%d od_login=%d; ",
		startingLimit, busyLimit, cmp.Or(m.testLoginLimit, loginLimit))
	return limits + strings.Join(shell.CodeLines(launchScript), "; ")
}

// heedLaunchNotes warns of what launch.sh gave up waiting for. It returns an error
// if the side's modules disk was of no use to the guest.
func (s *side) heedLaunchNotes(stderr string) error {
	noted := func(word string) bool { return strings.Contains(stderr, "osdelta-note: "+word+"\n") }
	const effect = " s after a start, and was measured all the same, which makes results slower and noisier. "
	if noted("starting") {
		s.warn(record.WarnWSLUnsettled, fmt.Sprint("systemd was still starting services ", startingLimit, effect,
			"`systemctl list-jobs` shows which."))
	}
	if noted("busy") {
		s.warn(record.WarnWSLUnsettled, fmt.Sprint("WSL was still busy ", busyLimit, effect,
			"Stop what runs in your distros, and quit Docker Desktop."))
	}
	if noted("login") {
		s.warn(record.WarnWSLNoLoginPath, fmt.Sprintf("The login shell gave no PATH within %d s, so commands ran with "+
			"WSL's own. Check that your profile ends without a terminal and that the distro has setsid, "+
			"or give env=PATH=...", loginLimit))
	}
	if noted("modules") && s.chose(config.KernelModules) {
		return fmt.Errorf("the guest has no /lib/modules/RELEASE/modules.dep, so it can load nothing from %s. "+
			"A disk from a WSL after 2.9.4 has a layout that older ones cannot read: "+
			"run `wsl --update`, or give modules= a disk in the older, flat layout",
			s.setup.Settings.Text(config.KernelModules))
	}
	return nil
}
