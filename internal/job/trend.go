package job

import (
	"slices"

	"github.com/osdelta/osdelta/internal/input"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

// Trend reads the recordings of a history, and puts them in order of time. Other tools'
// files have no dates, so with any of those the order is that of the paths.
func Trend(paths []string, metrics ...record.OutputMetric) (Result, error) {
	var all input.Set
	seen := map[string]bool{}
	for _, path := range paths {
		saved, err := input.Load([]plan.Side{plan.FileSide(path)}, metrics)
		if err != nil {
			return Result{}, err
		}
		for _, rec := range saved.Recordings {
			// A nightly comparison with one baseline has a copy of that in every file.
			if !seen[rec.Header.ID] && len(rec.Sides) > 0 {
				all.Recordings = append(all.Recordings, rec)
			}
			seen[rec.Header.ID] = true
		}
	}
	if !wereRead(metrics, all) {
		return Result{}, UsageError{plan.ErrMetricUnused}
	}
	preferFigures(metrics, all)
	all.MatchCommands()
	if !slices.ContainsFunc(all.Recordings, func(rec *record.Recording) bool { return rec.Header.Started.IsZero() }) {
		slices.SortStableFunc(all.Recordings, func(x, y *record.Recording) int {
			return x.Header.Started.Compare(y.Header.Started)
		})
	}
	return Result{Recordings: all.Recordings, isHistory: true}, nil
}
