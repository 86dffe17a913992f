package advice

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/units"
)

// trendAnswer names the largest of the latest steps, and what changed there.
func trendAnswer(r *report.Report) string {
	recordings := r.Sides[0].Recordings + 1
	clauses := []string{fmt.Sprintf("No step shows in %d recordings of %s", recordings, benchmarks(len(r.Benchmarks())))}
	switch {
	case recordings < stats.MinHistory:
		clauses[0] = fmt.Sprintf("Finding a step takes %d recordings, and there are %d", stats.MinHistory, recordings)
	case len(r.Steps) > 0:
		clauses = stepClauses(r.Steps)
	}
	if failed := distinctLabels(findingsOf(r, 1).where(finding.failed)); len(failed) > 0 {
		clauses = append(clauses, inWords(failed)+" failed in the newest")
	}
	return strings.Join(clauses, "; ") + "."
}

func stepClauses(steps []report.Step) []string {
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
	if s.Provisional {
		clauses = append(clauses, "only the newest recording shows it so far")
	}
	if len(steps) > 1 {
		clauses = append(clauses, fmt.Sprintf("there are %d steps in all", len(steps)))
	}
	return clauses
}
