// Package advice says what a report's rows mean: the opening answer, where the
// time went, which differences could be the cause, and whether it is worth it.
package advice

import (
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/report"
)

// Add completes a report that has its sides, rows and warnings.
func Add(r *report.Report) {
	if r.IsTrend() {
		r.Answer = trendAnswer(r)
		r.Headline, r.Caveats = cutToFit(r.Answer)
		return
	}
	var all findings
	for side := 1; side < len(r.Sides); side++ {
		found := findingsOf(r, side)
		addSideEffects(r, found)
		differences := facts.Diff(r.Sides[0].AllFacts, r.Sides[side].AllFacts)
		r.Candidates = append(r.Candidates, candidates(found, differences)...)
		r.Advice = append(r.Advice, advise(r, side, found)...)
		all = append(all, found...)
	}
	if r.Setup.Built || r.Bisection != nil {
		r.Candidates, r.Advice = nil, nil // these would send the user back to comparing the ends
	}
	r.Splits = splits(r, all)
	r.Answer = answer(r, all)
	r.Headline, r.Caveats = headline(r, all)
	addUpgradeSplit(r)
}
