package advice

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/units"
)

// trendAnswer names the largest of the latest steps, and what changed there.
func trendAnswer(r *report.Report) string {
	recordings := r.Sides[0].Recordings + 1
	clauses := []string{
		fmt.Sprintf("No step shows in %d recordings of %s", recordings, benchmarks(len(r.Benchmarks()))),
	}
	switch acrossZero := acrossZeroClauses(r); {
	case recordings < stats.MinHistory:
		clauses[0] = fmt.Sprintf("Finding a step takes %d recordings, and there are %d", stats.MinHistory, recordings)
	case len(r.Steps) > 0:
		clauses = append(stepClauses(r), acrossZero...)
	case len(acrossZero) > 0:
		clauses = acrossZero
	}
	if r.Warns(record.WarnGradualChange) {
		clauses = append(clauses, "some results have moved gradually")
	}
	if failed := distinctLabels(findingsOf(r, 1).where(finding.failed)); len(failed) > 0 {
		clauses = append(clauses, inWords(failed)+" failed in the newest")
	}
	return strings.Join(clauses, "; ") + "."
}

// acrossZeroClauses names the counts that have left zero or come to it, which is no step.
func acrossZeroClauses(r *report.Report) (clauses []string) {
	for _, row := range r.Rows {
		if c := row.Sides[1]; c.Difference != nil && (c.Verdict == stats.Worse || c.Verdict == stats.Better) {
			clauses = append(clauses, fmt.Sprintf("%s has %s %s %s (%s, from %s)", row.Label, c.Verdict, row.Metric,
				c.Note, units.Format(*c.Value, row.Unit), units.Format(*row.Sides[0].Value, row.Unit)))
		}
	}
	return clauses
}

// standingClause says where the newest recording stands, if a step would suggest otherwise.
func standingClause(r *report.Report, s report.Step) string {
	for _, f := range findingsOf(r, 1).where(finding.isProven).largestFirst() {
		if f.cell.Verdict != s.Verdict && (f.signal == regressed || f.row.Label == s.Bench) {
			return fmt.Sprintf("The newest recording is %s than its past (%s, %s)", f.cell.Verdict, f, f.cell.Note)
		}
	}
	return ""
}

func stepClauses(r *report.Report) []string {
	steps := r.Steps
	last := steps[len(steps)-1].Index
	latest := slices.DeleteFunc(slices.Clone(steps), func(s report.Step) bool { return s.Index != last })
	s := slices.MaxFunc(latest, func(x, y report.Step) int {
		return cmp.Compare(math.Abs(math.Log1p(x.Change)), math.Abs(math.Log1p(y.Change)))
	})
	text := fmt.Sprintf("%s got %s at %s (%s %s)", s.Bench, cmp.Or(string(s.Verdict), "a new level"),
		report.When(s.Index, s.Date), s.Metric, units.Rounded(s.Change, 1))
	if len(s.Facts) > 0 {
		text += ", along with " + briefChanges(s.Facts)
	}
	clauses := []string{text}
	if standing := standingClause(r, s); standing != "" {
		clauses = []string{standing, text}
	}
	if s.Provisional {
		clauses = append(clauses, "only the newest recording shows it so far")
	}
	if len(steps) > 1 {
		clauses = append(clauses, fmt.Sprintf("there are %d steps in all", len(steps)))
	}
	return clauses
}
