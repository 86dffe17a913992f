package advice

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/units"
)

// A sideEffect is a large, proven change in something that a workload's verdict is not about.
type sideEffect struct {
	what string
	// ratio is 0 where a side is zero.
	ratio float64
}

func (e sideEffect) String() string {
	if e.ratio == 0 {
		return e.what
	}
	return e.what + " " + units.Rounded(e.ratio-1, 0)
}

const (
	// largeRatio is the least factor that makes a side effect, and provenRatio the least that its interval must show.
	largeRatio  = 1.5
	provenRatio = 1.2
	// leastMemory is less than anyone would miss.
	leastMemory = 8 << 20
	cpuTime     = "CPU time"
)

// addSideEffects fills them in, and warns of programs that seem to run for a fixed time.
func addSideEffects(r *report.Report, found findings) {
	for i, f := range found {
		found[i].sideEffects = judgedEffects(f)
		if !f.compared() || f.single || !f.traits.IsWorkload() {
			continue
		}
		effects := slices.Concat(found[i].sideEffects, secondaryEffects(f))
		printed, printedMoved := printedEffect(f, r.Margin)
		if printedMoved {
			effects = append(effects, printed)
			r.Warnings = append(r.Warnings, record.Warning{Code: record.WarnFixedTime, Message: fmt.Sprintf(
				"%s on %s printed %s, which its wall time does not show. To judge it by its own figures, "+
					"add `--metric auto`, here or to `osdelta report`.", f.row.Label, f.cell.Name, printed)})
		}
		if cpu, moved := cpuEffect(f, r.Interleaved); moved {
			stillWall := f.row.Metric == bench.Wall.Name && math.Abs(*f.measured().Change) <= r.Margin
			if stillWall && f.isCommand() && !printedMoved {
				r.Warnings = append(r.Warnings, fixedTimeWarning(f, cpu))
			}
			// CPU time that only follows the verdict's own change is no news.
			beyond := cpu.ratio / (1 + *f.measured().Change)
			if stillWall || f.row.Metric == bench.Wall.Name && isLarge(cpu.ratio, largeRatio) &&
				isLarge(beyond, largeRatio) {
				effects = append(effects, cpu)
			}
		}
		found[i].sideEffects = effects
	}
}

// judgedEffects covers the further rows that have a verdict of better or worse.
func judgedEffects(f finding) (effects []sideEffect) {
	for _, row := range f.metrics[1:] {
		switch cell := row.Sides[f.side].Judged(); {
		case cell.Verdict != stats.Better && cell.Verdict != stats.Worse:
		case cell.Change == nil:
			effects = append(effects, sideEffect{what: string(cell.Verdict) + " " + row.Metric})
		default:
			effects = append(effects, sideEffect{what: row.Metric, ratio: 1 + *cell.Change})
		}
	}
	return effects
}

// printedEffect finds a figure of a command's own that moved beyond doubt, while the wall time that is judged did not.
func printedEffect(f finding, margin float64) (sideEffect, bool) {
	if f.row.Metric != bench.Wall.Name || f.moved() {
		return sideEffect{}, false
	}
	for _, row := range f.metrics[1:] {
		cell := row.Sides[f.side]
		if !row.Printed || row.Judged || cell.Low == nil {
			continue
		}
		// These intervals are not corrected for their number, so they must clear the margin by their own width.
		low, high := math.Log1p(*cell.Low), math.Log1p(*cell.High)
		if max(low, -high)-(high-low)/2 > math.Log1p(cmp.Or(row.Margin, margin)) {
			return sideEffect{what: row.Metric, ratio: 1 + *cell.Change}, true
		}
	}
	return sideEffect{}, false
}

func isLarge(ratio, factor float64) bool { return ratio >= factor || ratio <= 1/factor }

// secondaryEffects covers the rows after the first, but for those that restate a time.
func secondaryEffects(f finding) (effects []sideEffect) {
	restatements := []string{bench.Wall.Name, bench.User.Name, bench.Sys.Name, bench.Rate.Name, bench.P50.Name}
	for _, row := range f.metrics[1:] {
		base, cell := row.Sides[0], row.Sides[f.side]
		if cell.Low == nil || row.Judged || row.Printed || slices.Contains(restatements, row.Metric) {
			continue
		}
		proven := 1+*cell.Low >= provenRatio || 1+*cell.High <= 1/provenRatio
		effect := sideEffect{what: row.Metric, ratio: 1 + *cell.Change}
		if row.Metric == bench.RSS.Name {
			effect.what = "peak memory"
			proven = proven && math.Abs(*cell.Value-*base.Value) >= leastMemory
		}
		// A server's tail latency moves with its rate.
		follows := row.Metric == bench.P99.Name && !isLarge(effect.ratio*(1+*f.measured().Change), largeRatio)
		if proven && isLarge(effect.ratio, largeRatio) && !follows {
			effects = append(effects, effect)
		}
	}
	return effects
}

// cpuEffect reports whether user and system time together moved beyond doubt,
// and by enough to matter beside the wall time.
func cpuEffect(f finding, interleaved bool) (sideEffect, bool) {
	const alpha, leastCores = 0.001, 0.1
	base, hasBase := report.CPUTimesOf(f.metrics, 0)
	other, hasOther := report.CPUTimesOf(f.metrics, f.side)
	if !hasBase || !hasOther || base.CPU() == 0 {
		return sideEffect{}, false
	}
	effect := sideEffect{what: cpuTime, ratio: other.CPU() / base.CPU()}
	matters := isLarge(effect.ratio, provenRatio) && math.Abs(other.CPU()-base.CPU()) >= leastCores*base.Wall
	noise := noiseTest{finding: f, interleaved: interleaved, drift: f.traits.Drift.Measured, offset: base.CPU() / 100}
	return effect, matters && noise.chance(sumOf(bench.User.Name, bench.Sys.Name)) < alpha
}

func fixedTimeWarning(f finding, cpu sideEffect) record.Warning {
	return record.Warning{Code: record.WarnFixedTime, Message: fmt.Sprintf(
		"%s took the same wall time on %s, with %s. If it runs for a fixed time, wall time cannot show its speed: "+
			"read its own figure with `--metric 'NAME:higher=REGEX'`.", f.row.Label, f.cell.Name, cpu)}
}

// describeSideEffects words them, as "peak memory 24× and CPU time +80%".
func describeSideEffects(f finding) string {
	var items []string
	for _, e := range f.sideEffects {
		items = append(items, e.String())
	}
	return inWords(items)
}

func (f finding) hasSideEffects() bool { return len(f.sideEffects) > 0 }
