package job

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

// longestSweep is the most that a sweep may take without a budget from the user.
const longestSweep = 4 * time.Hour

// checkPlan refuses a plan, once its benchmarks are chosen, that could not be finished or that has a slip in it.
func checkPlan(p plan.Plan) error {
	length := time.Duration(schedule.Forecast(p.Live(), p.Benches) * float64(time.Second))
	if len(p.Sweeps) > 0 && p.Rounds == 0 && p.Time == 0 && length > longestSweep {
		return Usagef("the sweep has %.0f points, and would take about %s: give fewer values, "+
			"or set its length with --time or --rounds", p.Sweeps.Points(), hours(length.Hours()))
	}
	for _, m := range p.Margins {
		covers := func(s record.Spec) bool {
			return bench.Covers(m.Match, s) || s.IsCommand() && strings.HasPrefix(m.Match, s.Name+"/")
		}
		if !slices.ContainsFunc(p.Benches, covers) && !isBenchmark(m.Match) {
			return Usagef(
				"the margin for %q matches no benchmark: name one that `osdelta list` shows, or cmd/NAME",
				m.Match,
			)
		}
	}
	return nil
}

// isBenchmark also holds for one that --bench has left out of the plan.
func isBenchmark(glob string) bool {
	return slices.ContainsFunc(bench.All(), func(b bench.Benchmark) bool { return bench.Match(glob, b.Name) })
}

// RefuseSweep words the refusal of a sweep with too many points to lay out. first is the request at its first point.
func RefuseSweep(tooMany plan.TooManyPointsError, first plan.Request) error {
	specs, _ := selectWithCommands(first)
	if len(specs) == 0 {
		specs, _ = bench.Select(bench.QuickSuite)
	}
	seconds := tooMany.Sweeps.Points() * schedule.Forecast(first.Plan().Live(), specs)
	return Usagef("%w. It would take up to about %s: give fewer values", tooMany, hours(seconds/3600))
}

func hours(h float64) string {
	if h >= 72 {
		return fmt.Sprintf("%.0f days", h/24)
	}
	return fmt.Sprintf("%.1f hours", h)
}
