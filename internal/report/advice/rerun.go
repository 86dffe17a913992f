package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/report"
)

// rerunFor returns what to measure in order to decide a subject. It is nil if no
// command could, and obstacles says what stands in the way.
func rerunFor(r *report.Report, s subject) (rerun *report.Rerun, obstacles []string) {
	if r.Setup.Reach == report.Replaced {
		return nil, nil
	}
	// Where workloads disagree, only the user's own can tell.
	if s.examples == nil || conflicts(s.workloads) {
		return &report.Rerun{OwnWork: true}, nil
	}
	undecided := s.workloads.where(func(f finding) bool { return f.signal == unsettled || f.single || f.failed() })
	if undecided.any(func(f finding) bool { return f.cell.CarriesOver }) {
		return nil, []string{"give each side its own cache, or reset it with --prepare"}
	}
	if open := undecided.showing(unsettled); len(open) > 0 && r.HasFleet() {
		return nil, []string{moreHosts(open)}
	}
	labels := undecided.labels()
	if len(labels) == 0 {
		labels, obstacles = untried(r, s)
	}
	if len(labels) == 0 {
		return nil, obstacles
	}
	rerun = &report.Rerun{Benches: labels}
	rerun.MoreTime = undecided.any(func(f finding) bool { return f.cell.TimedOut+f.base.TimedOut > 0 })
	if rerun.MoreTime {
		obstacles = append(obstacles, "it needs a longer --timeout")
	}
	if r.Setup.Live() {
		rerun.Rounds = roundsToSettle(undecided.showing(unsettled))
	}
	return rerun, obstacles
}

// untried returns the subject's examples that have no result yet and could get one.
func untried(r *report.Report, s subject) (labels, obstacles []string) {
	for _, spec := range s.examples {
		label := bench.Label(spec)
		i := slices.IndexFunc(s.workloads, func(f finding) bool { return f.row.Label == label })
		if i >= 0 && (s.workloads[i].compared() || s.workloads[i].wasSkipped()) {
			continue
		}
		if lack := lacksProgram(r, bench.TraitsOf(spec)); lack != "" {
			obstacles = append(obstacles, lack)
			continue
		}
		labels = append(labels, label)
	}
	return labels, slices.Compact(obstacles)
}

// wasSkipped reports whether a side was asked for the benchmark, and could not run it.
func (f finding) wasSkipped() bool {
	refused := func(c *report.Cell) bool { return c.Skipped != "" && c.Skipped != report.NotMeasured }
	return refused(f.base) || refused(f.cell)
}

// lacksProgram says why a side is known not to have what a workload runs, or returns "".
func lacksProgram(r *report.Report, traits bench.Traits) string {
	for _, side := range r.Sides {
		// Only osdelta's own capture names its agent, and would have named these.
		if side.Facts[facts.AgentHash] == "" {
			continue
		}
		bareGuest := side.Facts[facts.Accel] != "" && !strings.Contains(side.Target, "rootfs=")
		switch {
		case bareGuest && traits.LeansOn.Overlaps(bench.InstalledPrograms|bench.GoToolchain):
			return "its programs need a rootfs="
		case side.Facts[facts.GoVersion] == "" && traits.LeansOn.Overlaps(bench.GoToolchain):
			return "it needs Go on " + side.Name
		}
	}
	return ""
}

// roundsToSettle at least doubles the rounds, since the guess leans on a noisy estimate.
func roundsToSettle(open findings) int {
	rounds := 0
	for _, f := range open {
		rounds = max(rounds, f.cell.RoundsNeeded, 2*f.cell.N)
	}
	return rounds
}

// moreHosts stands in for a rerun, since more rounds on the same hosts would settle little.
func moreHosts(open findings) string {
	needed := 0
	for _, f := range open {
		needed = max(needed, f.cell.HostsNeeded)
	}
	if needed == 0 {
		return "it needs more hosts"
	}
	return fmt.Sprintf("about %d hosts a side may settle it", needed)
}
