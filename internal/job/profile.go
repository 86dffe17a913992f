package job

import (
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/term"
)

// profilingBeside is what a comparison does unasked: it profiles its live sides if a saved one was.
func profilingBeside(saved []*record.Recording) record.Profiling {
	for _, rec := range saved {
		if slices.ContainsFunc(rec.Profiles, (*record.Profile).Succeeded) {
			return record.ProfileBrief
		}
	}
	return ""
}

// unprofiled says how to allow the profile that a run would have taken unasked, if it was denied.
func unprofiled(rec *record.Recording) []string {
	i := slices.IndexFunc(rec.Profiles, func(p *record.Profile) bool { return p.Denied != "" })
	if i < 0 || rec.Header.Profile != record.ProfileBrief {
		return nil
	}
	const width = 80
	text := "No profile was saved, so a later comparison cannot say where in the kernel a change is. That is because " +
		rec.Profiles[i].Denied + "."
	if strings.HasPrefix(rec.Sides[0].Target, string(plan.WSL)) {
		text += " On a wsl: side, --profile runs as root for you."
	}
	return term.Wrap(text, width)
}
