package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/osdelta/osdelta/internal/job"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/suggest"
)

// A gate is what --fail-on asks for.
type gate []condition

// A condition is a verdict in the primary rows, or in those of one metric.
type condition struct {
	verdict stats.Verdict
	metric  string
}

func (g *gate) register(cmd *cobra.Command) {
	verdicts := []string{string(stats.Worse), string(stats.Inconclusive)}
	cmd.Flags().Var(checkedFlag{kind: "verdict", set: func(text string) error {
		verdict, metric, hasMetric := strings.Cut(text, ":")
		if !slices.Contains(verdicts, verdict) || hasMetric && metric == "" {
			return fmt.Errorf("%s Use worse, worse:METRIC or inconclusive", suggest.Hint(verdict, verdicts))
		}
		*g = append(*g, condition{stats.Verdict(verdict), metric})
		return nil
	}}, "fail-on", "exit with 4 on worse, worse:METRIC or inconclusive")
	_ = cmd.RegisterFlagCompletionFunc("fail-on", cobra.FixedCompletions(verdicts, cobra.ShellCompDirectiveNoFileComp))
}

// metrics lists those that the gate names, which then get verdicts.
func (g gate) metrics() (names []string) {
	for _, c := range g {
		if c.metric != "" && !slices.Contains(names, c.metric) {
			names = append(names, c.metric)
		}
	}
	return names
}

// watches reports whether a condition is about a row. Inconclusive is about every row that is judged.
func (c condition) watches(row report.Row) bool {
	if c.metric != "" {
		return row.HasName(c.metric) && !row.Reference
	}
	return row.Primary || c.verdict == stats.Inconclusive && row.Judged
}

// isMet counts a result that could not be judged at all as inconclusive.
func (c condition) isMet(row report.Row) bool {
	return c.watches(row) && slices.ContainsFunc(row.Sides[1:], func(cell report.Cell) bool {
		return cell.Verdict == c.verdict || c.verdict == stats.Inconclusive && isUnjudged(row.Sides[0], cell)
	})
}

func isUnjudged(base, cell report.Cell) bool {
	failed := base.Failures+cell.Failures > 0
	return cell.Verdict == "" && (base.Value != nil || cell.Value != nil) && !failed
}

// status turns a report into an exit status.
func (g gate) status(r *report.Report, say func(string, ...any)) error {
	anyCell := func(rows []report.Row, match func(report.Cell) bool) bool {
		return slices.ContainsFunc(rows, func(row report.Row) bool { return slices.ContainsFunc(row.Sides, match) })
	}
	for _, c := range g {
		if slices.ContainsFunc(r.Rows, c.isMet) {
			return exitStatus(exitMatched)
		}
	}
	if anyCell(r.Rows, func(c report.Cell) bool { return c.Failures > 0 }) {
		return exitStatus(exitBenchFailed)
	}
	if len(g) > 0 && r.Bisection != nil && r.Bisection.Gap == (record.Effect{}) {
		return errors.New("--fail-on has nothing to judge, since the two ends were not compared: see the report")
	}
	unjudged := false
	for _, c := range g {
		watched := slices.DeleteFunc(slices.Clone(r.Rows), func(row report.Row) bool { return !c.watches(row) })
		switch {
		case len(watched) == 0 && c.metric != "":
			return unknownMetric(c.metric, r)
		case len(r.Sides) < 2, r.Sides[0].Recordings == 0:
		case !anyCell(watched, func(c report.Cell) bool { return c.Change != nil || c.Verdict != "" }):
			if anyCell(watched, func(c report.Cell) bool { return c.Difference != nil }) {
				return errors.New("--fail-on has nothing to judge, since its figure is zero or negative in places, " +
					"and so has no ratio: gate on one that stays above zero")
			}
			// A gate must not turn green for good because a command was edited.
			return errors.New("--fail-on has nothing to judge, since no benchmark could be compared: " +
				"see the report, and record the baseline again")
		case anyCell(watched, func(c report.Cell) bool { return c.Name != r.Sides[0].Name && isUnjudged(c, c) }):
			unjudged = true
		}
	}
	if unjudged {
		say("Some results have no verdict, so --fail-on could not judge them.")
	}
	return nil
}

func unknownMetric(name string, r *report.Report) error {
	var names []string
	for _, row := range r.Rows {
		names = append(names, row.Metric)
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	return job.Usagef("--fail-on names the metric %q, which no benchmark has: %s The report has %s",
		name, suggest.Hint(name, names), strings.Join(names, ", "))
}
