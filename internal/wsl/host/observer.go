package host

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/wsl/config"
	"github.com/osdelta/osdelta/internal/wsl/exe"
	"github.com/osdelta/osdelta/internal/wsl/journal"
)

// An Observer adds what Windows knows to the facts of sides that run in WSL.
// It is not safe for concurrent use.
type Observer struct {
	// Inside is set if osdelta itself runs in WSL, and not on Windows.
	Inside bool
	// Windows returns what is known of Windows. Only the first call takes time.
	Windows func() Windows
	// ClockWarning returns the zero Warning if WSL's clock agrees with Windows'.
	// Only the first call takes time.
	ClockWarning func() record.Warning

	// current is nil until CurrentSetup has read it.
	current *Setup
}

var observers struct {
	sync.Mutex
	byExe map[exe.WSL]*Observer
}

// Observe returns the Observer of a wsl.exe. All sides of a run get the same
// one, since each question to Windows takes seconds.
func Observe(wslExe exe.WSL) *Observer {
	observers.Lock()
	defer observers.Unlock()
	if observers.byExe == nil {
		observers.byExe = map[exe.WSL]*Observer{}
	}
	if observers.byExe[wslExe] == nil {
		observers.byExe[wslExe] = &Observer{
			Inside:       runtime.GOOS != "windows",
			Windows:      sync.OnceValue(func() Windows { return Read(context.Background(), wslExe) }),
			ClockWarning: sync.OnceValue(clockWarning),
		}
	}
	return observers.byExe[wslExe]
}

// Refresh reads WSL's version again, since the Store can update it at any time.
// A WSL that never gave one is not asked.
func (o *Observer) Refresh(ctx context.Context, wslExe exe.WSL) error {
	known := o.Windows()
	if known.Versions.WSL == "" {
		return nil
	}
	versions, err := wslExe.Versions(ctx)
	if err == nil && versions != known.Versions {
		o.Windows = func() Windows { return known.withVersions(versions) }
		o.current = nil
	}
	return err
}

// clockWarning also warns of a clock that could not be checked.
func clockWarning() record.Warning {
	warning, checked := CheckClock(context.Background())
	if checked {
		return warning
	}
	return record.Warning{
		Code: record.WarnWSLClockUnchecked,
		Message: "PowerShell did not answer, so WSL's clock, which can be off by several percent, " +
			"was not checked against Windows'. " +
			"Turn [interop] on in /etc/wsl.conf, or measure with osdelta.exe from Windows.",
	}
}

// A Setup is a .wslconfig, with what WSL makes of it on this machine.
type Setup struct {
	File     *config.File
	Settings config.Settings
	// KernelRelease is that of a custom kernel, if there is one and it can be told.
	KernelRelease string
}

// SetupOf returns what WSL would boot with, given file as its .wslconfig.
func (o *Observer) SetupOf(ctx context.Context, file *config.File) Setup {
	settings := file.Settings(o.Windows().Limits)
	return Setup{File: file, Settings: settings, KernelRelease: CustomKernel(ctx, settings)}
}

// CurrentSetup returns the setup of sides that do not restart WSL: the user's
// .wslconfig as it was at the first call. An unreadable file counts as empty.
func (o *Observer) CurrentSetup(ctx context.Context) Setup {
	if o.current == nil {
		file, err := o.Windows().Config()
		if err != nil {
			file = config.Parse(nil)
		}
		setup := o.SetupOf(ctx, file)
		o.current = &setup
	}
	return *o.current
}

// Describe returns the facts of Windows and of setup, for a guest with the given
// facts. A setting that the guest is seen not to have is left out, with a
// warning. justBooted says that WSL was started with setup for this visit.
func (o *Observer) Describe(setup Setup, guest facts.Set, justBooted bool) (facts.Set, []record.Warning) {
	windows := o.Windows()
	if guest[facts.WSLGeneration] == "1" {
		return windows.Facts(nil), nil // WSL 1 has no virtual machine for settings to apply to
	}
	applied := slices.Clone(setup.Settings)
	var warnings []record.Warning
	for _, mismatch := range Mismatches(setup.Settings, setup.KernelRelease, guest) {
		applied = slices.DeleteFunc(applied, func(s config.Setting) bool { return s.Key == mismatch.Key })
		warnings = append(warnings, notApplied(mismatch, justBooted))
	}
	if o.Inside {
		warnings = append(warnings, o.insideWarnings()...)
	}
	return windows.Facts(applied), warnings
}

func notApplied(mismatch Mismatch, justBooted bool) record.Warning {
	advice := "WSL reads the file only when it starts: run `wsl --shutdown` if you meant to measure that setting."
	if justBooted {
		advice = "A company policy or safeMode may override it."
	}
	return record.Warning{
		Code:    record.WarnWSLConfigNotApplied,
		Message: "In .wslconfig, " + mismatch.Text + ". " + advice,
	}
}

// insideWarnings makes the checks that osdelta.exe does not need: that takes the
// journal's lock, and compares the guest's clock with its own throughout a run.
func (o *Observer) insideWarnings() []record.Warning {
	var warnings []record.Warning
	if path := o.Windows().ConfigPath; path != "" && journal.Swapped(path) {
		warnings = append(warnings, record.Warning{
			Code: record.WarnWSLConfigSwapped,
			Message: ".wslconfig holds the settings of another osdelta run. " +
				"If that was killed, any osdelta.exe command on Windows puts yours back.",
		})
	}
	if warning := o.ClockWarning(); warning.Code != "" {
		warnings = append(warnings, warning)
	}
	return warnings
}
