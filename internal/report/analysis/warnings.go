package analysis

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/tail"
)

// Thresholds for warnings, as shares.
const (
	// memoryTolerance passes over what kernels reserve differently.
	memoryTolerance = 0.05
	clockTolerance  = 0.01
	loadTolerance   = 0.15
)

func (a *analyzer) warnf(code record.WarningCode, format string, args ...any) {
	a.warn(record.Warning{Code: code, Message: fmt.Sprintf(format, args...)})
}

func (a *analyzer) warn(w record.Warning) {
	if !a.warned[w] {
		a.warned[w] = true
		a.Warnings = append(a.Warnings, w)
	}
}

// warnOfGroup covers what is amiss with one benchmark.
func (a *analyzer) warnOfGroup(g group) {
	first := g.first().spec()
	var tools []string
	for side, s := range g {
		if len(s) == 0 {
			continue
		}
		name := a.Sides[side].Name
		if why := mismatch(first, s.spec()); why != "" {
			a.warnf(record.WarnIdentityDiffers,
				"%s was measured with %s on %s (%s) than on %s (%s), so it gets no verdict. Measure the same on both.",
				first.Name, why, name, describeSpec(s.spec()), g.first()[0].member.Group(), describeSpec(first))
		}
		for _, r := range s {
			if r.failures > 0 && !r.cutShort && (len(r.good) > 0 || r.member.Host > 0 && len(s.samples()) > 0) {
				a.warnf(record.WarnRoundsFailed, "%s failed in %d of %d samples on %s, and those are left out, "+
					"which can flatter that side. The last error: %s",
					bench.Label(r.measured), r.failures, r.failures+len(r.good), r.side, tail.Lines(r.lastError, 3))
			}
			for _, sample := range r.good {
				if sample.Tool != "" && !slices.Contains(tools, sample.Tool) {
					tools = append(tools, sample.Tool)
				}
			}
		}
	}
	if len(tools) > 1 {
		a.warnf(record.WarnToolDiffers, "%s ran different programs (%s), which can explain a change by itself. "+
			"Install the same version on every side.",
			bench.Label(first), strings.Join(tools, "; "))
	}
}

func describeSpec(s record.Spec) string {
	text := describeWork(s)
	for _, m := range s.Metrics {
		text += ", metric " + m.String()
	}
	return text
}

func describeWork(s record.Spec) string {
	if s.Command != "" {
		return strings.TrimPrefix(s.Prepare+"; "+s.Command, "; ")
	}
	if s.Version == 0 {
		return bench.Identity(s)
	}
	return fmt.Sprintf("%s, version %d", bench.Identity(s), s.Version)
}

// warnOfEnvironments covers differences that make a comparison unfair.
func (a *analyzer) warnOfEnvironments() {
	for side, s := range a.Sides {
		if s.Facts[facts.Accel] == "tcg" {
			a.warnf(record.WarnEmulated, "The guests were emulated (accel=tcg), "+
				"so these timings do not predict real hardware. Use KVM for figures that do.")
		}
		for _, rec := range a.sources[side] {
			for _, d := range facts.Diff(factsOf(rec, rec.Members(s.Name)), s.AllFacts) {
				if d.NoEffect == "" && d.Key != facts.AgentHash {
					a.warnf(record.WarnPooledDiffer, "The recordings pooled as %s differ in %s (%q and %q), "+
						"so its values mix environments. Pool only recordings of one.",
						s.Name, d.Key, d.Values[0], d.Values[1])
					break
				}
			}
		}
		if side > 0 {
			a.warnOfHardware(a.Sides[0], s)
		}
	}
}

func (a *analyzer) warnOfHardware(base, other report.Side) {
	differ := func(key string) (x, y string, ok bool) {
		x, y = base.Facts[key], other.Facts[key]
		return x, y, x != "" && y != "" && x != y
	}
	if x, y, ok := differ(facts.CPUModel); ok {
		a.warnf(record.WarnCPUModelDiffers, "The CPU model differs (%s: %s; %s: %s), "+
			"so changes reflect the hardware too. To judge software alone, use one machine.", base.Name, x, other.Name,
			y)
	}
	if x, y, ok := differ(facts.CPUCount); ok {
		a.warnf(record.WarnCPUCountDiffers, "The CPU count differs (%s: %s; %s: %s), "+
			"which alone moves scheduler benchmarks and builds. Make it equal unless that is what you are testing.",
			base.Name, x, other.Name, y)
	}
	if x, y, ok := differ(facts.Clocksource); ok {
		a.warnf(record.WarnClocksourceDiffers, "The clocksource differs (%s: %s; %s: %s), "+
			"which alone moves whatever reads the time: files, scheduling and many programs. "+
			"Unless that is what you are testing, boot both with `%s`.",
			base.Name, x, other.Name, y, equalClocksource(x, y))
	}
	x, y := usableMemory(base.Facts), usableMemory(other.Facts)
	if x > 0 && y > 0 && math.Abs(y/x-1) > memoryTolerance {
		a.warnf(record.WarnMemoryDiffers, "Memory differs (%s: %.1f GiB; %s: %.1f GiB), "+
			"which can move builds and file work. Make it equal unless that is what you are testing.", base.Name,
			x/(1<<30), other.Name, y/(1<<30))
	}
	if (base.Instrument == "") != (other.Instrument == "") || !sameTools(base.Instrument, other.Instrument) {
		a.warnf(record.WarnInstrumentsDiffer, "%s was measured by %s and %s by %s. "+
			"Different instruments can disagree by several percent on one machine, "+
			"so measure both sides with the same one before trusting a small change.",
			base.Name, instrument(base), other.Name, instrument(other))
	}
}

// equalClocksource returns boot parameters that give both sides one of their two clocksources.
func equalClocksource(x, y string) string {
	if x == "tsc" || y == "tsc" {
		// Without the second, a kernel that doubts the TSC falls back from it again.
		return "clocksource=tsc tsc=reliable"
	}
	return "clocksource=" + x
}

func sameTools(x, y string) bool {
	return slices.Equal(slices.Sorted(strings.SplitSeq(x, ", ")), slices.Sorted(strings.SplitSeq(y, ", ")))
}

func instrument(s report.Side) string {
	if s.Instrument == "" {
		return "osdelta"
	}
	return s.Instrument
}

func usableMemory(f facts.Set) float64 {
	total, _ := strconv.ParseFloat(f[facts.MemoryTotal], 64)
	if limit, err := strconv.ParseFloat(f[facts.CgroupMemory], 64); err == nil {
		return min(total, limit)
	}
	return total
}

// warnOfRun covers how the measuring went.
func (a *analyzer) warnOfRun() {
	a.warnOfTiming()
	a.warnOfMachineSpeed()
	a.warnOfLoad()
	a.warnOfSteal()
	a.warnOfQuotas()
	for _, rec := range a.recordings {
		if rec.End == nil {
			a.warnf(record.WarnInterrupted, "The run did not finish, so these results are partial, "+
				"and their error rates hold only if it was not stopped because of them. `osdelta resume` finishes it.")
		}
		a.warnOfFaults(rec)
		a.warnOfClocks(rec)
	}
	a.passOnWarnings()
}

// passOnWarnings adds the recordings' own. One that concerns only some sides' files names those sides.
func (a *analyzer) passOnWarnings() {
	var order []record.Warning
	sides := map[record.Warning][]string{}
	for side, sources := range a.sources {
		for _, rec := range sources {
			for _, w := range rec.Warnings {
				if sides[w] == nil {
					order = append(order, w)
				}
				sides[w] = append(sides[w], a.Sides[side].Name)
			}
		}
	}
	for _, w := range order {
		if names := slices.Compact(sides[w]); len(names) < len(a.Sides) {
			w.Message = strings.Join(names, ", ") + ": " + w.Message
		}
		a.warn(w)
	}
}

func (a *analyzer) warnOfTiming() {
	if len(a.Sides) < 2 || a.Interleaved {
		return
	}
	var adjusted, unadjusted, singles bool
	for _, row := range a.Rows {
		for _, c := range row.Sides[1:] {
			adjusted = adjusted || c.Adjusted != nil
			unadjusted = unadjusted || c.Verdict != ""
			singles = singles || row.Primary && c.Change != nil && min(c.N, row.Sides[0].N) == 1
		}
	}
	if singles {
		a.warnf(record.WarnSingleRun, "Single runs prove nothing yet: two runs of one command on one machine often "+
			"differ by over 4%%. Repeat each side at least three times.")
	}
	message := "The sides were measured at different times, so anything else that changed in between counts as part " +
		"of the change."
	if unadjusted && !adjusted {
		message += " These results cannot be given at equal machine speed, so their intervals allow for its " +
			"usual drift; on a steady machine, --drift can lower that."
	}
	a.warnf(record.WarnNotInterleaved,
		"%s Recordings from three or more boots a side sharpen the comparison, and interleaving beats both.", message)
}

func (a *analyzer) warnOfMachineSpeed() {
	for side, s := range a.Sides {
		if s.MachineChanged != "" {
			a.warnf(record.WarnMachineSpeedDiffers, "The machine itself may run at another speed on %s (%s). "+
				"If your change did that, the measured figures are the ones that count. If not, "+
				"check power settings, heat and other load, and go by any at equal speed.", s.Name, s.MachineChanged)
		}
		for _, row := range a.Rows {
			if row.Bench == bench.Control && row.Primary {
				a.warnOfControl(row.Sides[side])
			}
		}
	}
}

// warnOfControl speaks for the machine where the reference routines do not.
func (a *analyzer) warnOfControl(c report.Cell) {
	if c.Change == nil || c.Adjusted != nil || c.Sustained != nil {
		return
	}
	decided := c.Verdict == stats.Better || c.Verdict == stats.Worse
	if decided || !a.Interleaved && math.Abs(*c.Change) > a.Margin {
		a.warnf(record.WarnMachineSpeedDiffers, "%s, which never enters the kernel, changed by %+.1f%% on %s: "+
			"the machine itself ran at another speed, and other rows move with it. Check power settings, "+
			"heat and other load.",
			bench.Control, 100**c.Change, c.Name)
	}
}

func (a *analyzer) warnOfLoad() {
	for side, s := range a.Sides {
		if taken := load(slices.Collect(a.samplesOf(side))); taken > loadTolerance {
			a.warnf(record.WarnOtherLoad, "Other processes took %.0f%% of the CPU time while %s was measured. "+
				"That slows its results, and can blur or hide a change. Unless they are part of your work, "+
				"measure again on an idle machine.", 100*taken, s.Name)
		}
	}
}

func (a *analyzer) warnOfFaults(rec *record.Recording) {
	for _, side := range rec.Sides {
		retried, last := 0, ""
		for _, f := range rec.Faults {
			fatal := slices.ContainsFunc(rec.Faults, func(g record.Fault) bool {
				return g.Final && g.Side == f.Side && g.Round == f.Round
			})
			if f.Side == side.Name && !fatal {
				retried, last = retried+1, f.Message
			}
		}
		if retried > 0 {
			first, _, _ := strings.Cut(last, "\n")
			a.warnf(record.WarnRetried,
				"%s had %d passing fault(s), each retried; an unsteady side may also be a noisy one. The last: %s",
				side.Name, retried, first)
		}
	}
}

func (a *analyzer) warnOfClocks(rec *record.Recording) {
	for _, side := range rec.Sides {
		worst := 0.0
		for _, v := range rec.Visits {
			if v.Side == side.Name && math.Abs(v.Skew)-v.SkewError > clockTolerance &&
				math.Abs(v.Skew) > math.Abs(worst) {
				worst = v.Skew
			}
		}
		if worst != 0 {
			a.warnf(record.WarnClockSkew, "The clock of %s was off by up to %+.1f%% against the controller's, "+
				"and its timings are off by as much. Restart it, or try another clocksource.", side.Name, 100*worst)
		}
	}
}

// warnOfOtherCommands is for logs whose prompts show that a program was run in two ways.
func (a *analyzer) warnOfOtherCommands() {
	for _, d := range a.Differences {
		if program, ok := strings.CutPrefix(d.Key, facts.CommandPrefix); ok && !slices.Contains(d.Values, "") {
			a.warnf(record.WarnDifferentCommands, "The sides ran %s with different arguments, which alone can "+
				"explain a change.", program)
		}
	}
}
