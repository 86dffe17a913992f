package analysis

import (
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

// analyzeUpgrade reports on before and after, and splits that change by the interleaved kernels.
// The two comparisons share no sample, so their errors are independent.
func analyzeUpgrade(study record.Study, o Options) *report.Report {
	o.Order = []string{study.Before.Sides[0].Name, study.After.Sides[0].Name}
	whole := analyze([]*record.Recording{study.Before, study.After}, o)
	u := &report.Upgrade{
		SameKernel: record.SameKernel(study.Before, study.After),
		Rows:       []report.UpgradeRow{},
		Windows:    whole.changesOnWindows(),
	}
	whole.Upgrade = u
	for _, t := range whole.trials {
		row := report.UpgradeRow{
			Bench:  t.label,
			Metric: t.metric.Name,
			Better: t.metric.Better,
			Whole:  upgradePartOf(t),
		}
		if u.SameKernel {
			row.Rest = new(row.Whole)
		}
		u.Rows = append(u.Rows, row)
	}
	switch {
	case u.SameKernel:
	case study.Kernels == nil || study.Kernels.FirstFacts() == nil:
		u.Unsplit = "the old kernel has not been interleaved with the new"
	case !record.SameKernel(study.Before, study.Kernels):
		u.Unsplit = "the kernel that was kept is not the one that ran before the update"
	case !study.InterleavedTheUpdatesKernel():
		u.Unsplit = "the new kernel that was interleaved is not the one that ran after the update"
	default:
		o.Order = []string{study.Kernels.Sides[0].Name, study.Kernels.Sides[1].Name}
		whole.splitBy(analyze([]*record.Recording{study.Kernels}, o))
	}
	return whole.Report
}

func upgradePartOf(t trial) report.UpgradePart {
	return report.UpgradePart{
		Estimate: *estimateOf(t.Test), Verdict: t.cell.Verdict, Provisional: t.cell.Provisional, Note: t.cell.Note,
	}
}

// splitBy adds the kernel's part and the rest to each row that both comparisons have.
func (a *analyzer) splitBy(kernels *analyzer) {
	var rests []trial
	var rows []*report.UpgradeRow
	for i, whole := range a.trials {
		isSame := func(t trial) bool { return t.label == whole.label && t.metric == whole.metric }
		if k := slices.IndexFunc(kernels.trials, isSame); k >= 0 {
			a.Upgrade.Rows[i].Kernel = new(upgradePartOf(kernels.trials[k]))
			rests = append(rests, a.restOf(whole, kernels.trials[k]))
			rows = append(rows, &a.Upgrade.Rows[i])
		}
	}
	a.judge(rests)
	for i, rest := range rests {
		rows[i].Rest = new(upgradePartOf(rest))
		rows[i].Rest.Provisional = rows[i].Whole.Provisional || rows[i].Kernel.Provisional
	}
	for _, row := range kernels.Rows {
		for _, cell := range row.Sides {
			if row.Primary && cell.Error != "" {
				a.warnf(record.WarnRoundsFailed, "%s cannot be split, since it failed on %s: %s",
					row.Label, cell.Name, cell.Error)
			}
		}
	}
	for _, w := range kernels.Warnings {
		if !slices.Contains(a.Warnings, w) {
			w.Message = "Between the kernels: " + w.Message
			a.warn(w)
		}
	}
}

// restOf takes the kernel's part out of the whole change. The result has the errors of both.
func (a *analyzer) restOf(whole, kernel trial) trial {
	rest := whole
	rest.cell = &report.Cell{Samples: whole.cell.Samples}
	rest.barred = map[stats.Verdict]string{}
	rest.Estimate = whole.Over(kernel.Estimate)
	rest.Alpha = min(whole.Alpha, kernel.Alpha)

	if whole.cell.RestsOn == report.Adjusted {
		// Whatever the kernel does to the reference routines is in its own part, but not in the whole.
		if kernel.base.hasSpeed() && kernel.other.hasSpeed() {
			hidden := whole.traits.Drift.Slopes.Dot(kernel.other.meanSpeed().Less(kernel.base.meanSpeed()))
			rest.Estimate = rest.Widened(math.Abs(hidden))
		}
		if a.machines[1].any() {
			rest.barUnlessMeasuredToo(a.testMeasured(whole.comparison, whole.measured()).Mean - kernel.Mean)
		}
	}
	if reason := whole.barred[stats.Same]; reason != "" {
		rest.bar(reason, stats.Same)
	}
	for _, t := range []trial{whole, kernel} {
		if t.cell.TimedOut+t.baseCell.TimedOut > 0 {
			rest.bar("rounds that timed out are missing", stats.Same, stats.Better, stats.Worse)
		}
	}
	return rest
}
