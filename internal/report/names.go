package report

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/osdelta/osdelta/internal/facts"
)

// madeUpName matches what a side is called for want of anything better: its kind, a default record's
// name, or the number of a pipe.
var madeUpName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:local|ssh|exec|qemu|wsl|k8s)(?:-\d+)?|\d{8}-\d{6}-\w{4}|6\d)$`)
})

// TellingNames returns better names to show for the sides that the user did not name, by their present ones.
func (r *Report) TellingNames() map[string]string {
	if len(r.Sides) < 2 || r.IsTrend() || r.Explanation != nil || r.Bisection != nil || r.Upgrade != nil {
		return nil
	}
	for _, names := range [][]string{r.namesByCounterpart(), r.namesByFact(), r.namesByTime()} {
		renamed, shown := map[string]string{}, []string{}
		for i, name := range names {
			if madeUpName().MatchString(r.Sides[i].Name) {
				renamed[r.Sides[i].Name] = name
			} else {
				name = r.Sides[i].Name
			}
			shown = append(shown, name)
		}
		if len(renamed) > 0 && areDistinct(shown) {
			return renamed
		}
	}
	return nil
}

func areDistinct(names []string) bool {
	return !slices.Contains(names, "") && len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names)
}

func (r *Report) secondCameLater() bool {
	return len(r.Sides) == 2 && !r.Interleaved && !r.Sides[0].Measured.IsZero() &&
		r.Sides[1].Measured.After(r.Sides[0].Measured)
}

func (r *Report) namesByCounterpart() []string {
	if !r.secondCameLater() {
		return nil
	}
	return []string{"", map[string]string{"before": "after", "old": "new"}[r.Sides[0].Name]}
}

func (r *Report) namesByTime() []string {
	switch {
	case !r.secondCameLater() || r.Sides[0].Target != r.Sides[1].Target:
		return nil
	case madeUpName().MatchString(r.Sides[0].Name):
		return []string{"before", "after"}
	default:
		return []string{"", "later"}
	}
}

// namesByFact uses the first fact in which every side differs.
func (r *Report) namesByFact() []string {
	const longest = 28
	upstream := func(release string) string {
		version, _, _ := strings.Cut(strings.ReplaceAll(release, "+", "-"), "-")
		return "Linux " + version
	}
	for _, way := range []struct {
		key  string
		name func(value string) string
	}{
		{facts.WSLVersion, func(version string) string { return "WSL " + strings.TrimSuffix(version, ".0") }},
		{facts.KernelRelease, upstream},
		{facts.KernelRelease, strings.TrimSpace},
		{facts.Distro, strings.TrimSpace},
		{facts.CPUCount, func(count string) string { return count + "-CPU" }},
		{facts.CPUModel, strings.TrimSpace},
	} {
		var names []string
		for _, side := range r.Sides {
			if value := side.Facts[way.key]; value != "" && len(way.name(value)) <= longest {
				names = append(names, way.name(value))
			}
		}
		if len(names) == len(r.Sides) && areDistinct(names) {
			return names
		}
	}
	return nil
}
