package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/wsl/config"
	"github.com/osdelta/osdelta/internal/wsl/host"
)

// checkConfig reports the mistakes in .wslconfig, and the settings that are not in effect.
func (r *Report) checkConfig(s System) {
	r.currentGroup = cmp.Or(s.ConfigName, ".wslconfig")
	if s.Config == nil {
		if s.ConfigError != nil {
			message := fmt.Sprintf("It cannot be read: %v.", s.ConfigError)
			r.warn("wslconfig", message, "Name it with `--wslconfig FILE`.")
		}
		return
	}
	if s.Swapped {
		r.warn("wslconfig-swapped",
			"It holds the settings of an osdelta run, not yours.",
			"Wait for that run; if it was killed, any osdelta.exe command on Windows puts yours back.")
	}
	mistakes := configMistakes(s)
	for _, m := range mistakes {
		status := Warn
		if m.Serious {
			status = Fail
		}
		r.add(Check{ID: "wslconfig-" + m.Code, Status: status, Line: m.Line, Message: m.Effect, Fix: m.Fix})
	}
	switch {
	case len(s.Config.Bytes()) == 0:
		r.ok("wslconfig", "It is empty or absent, so WSL uses its defaults.")
	case len(mistakes) == 0 && len(r.settings) == 0:
		r.warn("wslconfig-no-settings",
			"WSL takes no setting from it, and uses its defaults.",
			"If you meant it to set something, write KEY=VALUE under [wsl2], with no # before it.")
	case len(mistakes) == 0:
		r.ok("wslconfig", "WSL reads every line as it is written.")
	}
	if r.settings.Number(config.SparseVHD) != 0 {
		r.ok("wslconfig-sparse",
			"sparseVhd is valid, but WSL has disabled sparse disks, and says so when it imports a distro.")
	}
	if s.OwnConfig && s.Linux[facts.WSLGeneration] == "2" {
		for _, mismatch := range host.Mismatches(r.settings, s.CustomKernel, s.Linux) {
			r.warn("wslconfig-not-applied",
				mismatch.Text+".",
				"WSL reads the file only when it starts: run `wsl --shutdown` from Windows.")
		}
	}
}

// configMistakes returns the file's own mistakes and its missing files, in the order of their lines.
func configMistakes(s System) []config.Mistake {
	mistakes := s.Config.Check(s.Windows.Limits)
	for _, missing := range s.MissingFiles {
		mistakes = append(mistakes, config.Mistake{
			Code:    "missing-file",
			Line:    missing.Line,
			Effect:  fmt.Sprintf("There is no file %s, so no WSL 2 distro can start.", missing.Text),
			Fix:     "Correct the path, or remove the line.",
			Serious: true,
		})
	}
	slices.SortStableFunc(mistakes, func(a, b config.Mistake) int { return a.Line - b.Line })
	return mistakes
}
