// Package host reads facts about the Windows machine that WSL runs on, from
// Windows itself or through interop from inside WSL. None needs an
// administrator, and each is optional.
package host

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"strings"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/facts/redact"
	"github.com/osdelta/osdelta/internal/wsl/config"
	"github.com/osdelta/osdelta/internal/wsl/exe"
)

// The keys of the facts, which are part of the JSON contract.
const (
	FactWindows = facts.HostPrefix + "windows" // BUILD.REVISION
	FactModel   = facts.HostPrefix + "model"
	FactCPU     = facts.HostPrefix + "cpu"
	FactCPUs    = facts.HostPrefix + "cpus"
	FactMemory  = facts.HostPrefix + "memory" // bytes
	FactVBS     = facts.HostPrefix + "vbs"    // off, enabled or running
	FactHVCI    = facts.HostPrefix + "hvci"   // on or off
	// FactPowerSource is mains or battery.
	FactPowerSource = facts.HostPrefix + "power_source"
	// FactPowerPlan is balanced, high performance, ultimate performance, power saver or custom.
	FactPowerPlan = facts.HostPrefix + "power_plan"
	// FactPowerMode is Settings' slider: efficiency, balanced, performance or custom.
	FactPowerMode = facts.HostPrefix + "power_mode"
)

// Windows is what is known of the host. A zero field could not be read.
type Windows struct {
	Versions exe.Versions
	Limits   config.Limits
	// Profile is the user's directory, as Windows writes it.
	Profile string
	// ConfigPath is where this process finds .wslconfig.
	ConfigPath string
	// InstallDir holds WSL's own files, as Windows writes it.
	InstallDir string

	// machineFacts is nil unless this came from Read.
	machineFacts facts.Set
}

// Read asks Windows about itself. It takes a second or two, for PowerShell to start.
func Read(ctx context.Context, wslExe exe.WSL) Windows {
	w := readAll(ctx).windows()
	w.ConfigPath = LocalPath(ctx, w.ConfigPath)
	if versions, err := wslExe.Versions(ctx); err == nil {
		w = w.withVersions(versions)
	}
	return w
}

func (w Windows) withVersions(versions exe.Versions) Windows {
	w.Versions, w.Limits.WSL = versions, versions.WSL
	return w
}

// Config reads the user's .wslconfig. One that does not exist is empty.
func (w Windows) Config() (*config.File, error) {
	if w.ConfigPath == "" {
		return nil, errors.New("cannot find the Windows user's profile, which holds .wslconfig")
	}
	data, err := os.ReadFile(w.ConfigPath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return config.Parse(data), nil
}

// Facts returns the host's facts, and those of the settings that WSL runs with.
// From Windows, the power facts are read afresh.
func (w Windows) Facts(settings config.Settings) facts.Set {
	set := facts.Set{FactWindows: w.Versions.Windows, facts.WSLVersion: w.Versions.WSL}
	if w.machineFacts != nil {
		maps.Copy(set, w.machineFacts)
		maps.Copy(set, currentPowerFacts())
	}
	for _, s := range settings {
		if s.Kind != config.Address {
			set[facts.WSLConfigPrefix+strings.ToLower(s.Key)] = w.Redact(s.String())
		}
	}
	maps.DeleteFunc(set, func(_, value string) bool { return value == "" })
	return set
}

// Redact takes the Windows user's name out of text. From inside WSL, the usual
// redaction of facts does not know that name.
func (w Windows) Redact(text string) string {
	if w.Profile == "" {
		return redactUsualProfiles(text)
	}
	parts := strings.FieldsFunc(w.Profile, func(r rune) bool { return r == '\\' || r == '/' })
	userName := parts[len(parts)-1]
	for i := range parts {
		parts[i] = regexp.QuoteMeta(parts[i])
	}
	// The profile's path, in any case and with any separators, up to a separator or the end.
	ownProfile := regexp.MustCompile(`(?i)` + strings.Join(parts, `[\\/]+`) + `([\\/]|$)`)
	text = ownProfile.ReplaceAllString(text, "%USERPROFILE%$1")
	text = redactUsualProfiles(text)
	return redact.New(nil, []string{userName}).Text(text)
}

// redactUsualProfiles replaces every DRIVE:\Users\NAME.
func redactUsualProfiles(text string) string {
	usualProfile := regexp.MustCompile(`(?i)\b[a-z]:[\\/]+Users[\\/]+[^\\/]+`)
	return usualProfile.ReplaceAllLiteralString(text, "%USERPROFILE%")
}
