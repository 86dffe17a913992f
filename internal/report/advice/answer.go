package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/text/units"
)

// answer is the sentence that opens a report. It speaks of these environments
// and these benchmarks, never of a cause that was not tested.
func answer(r *report.Report, all findings) string {
	switch {
	case r.Explanation != nil && r.Explanation.Summary != "":
		return r.Explanation.Summary
	case r.Bisection != nil && r.Bisection.Summary != "":
		return r.Bisection.Summary
	case len(r.Sides) == 0 || len(r.Rows) == 0:
		return "Nothing was measured."
	case len(r.Sides) == 1:
		return strings.Join(slices.Concat([]string{loneSide(r)}, cutShort(r)), "; ") + "."
	}
	return strings.Join(slices.Concat([]string{comparisonClause(r, all)}, caveats(r, all), cutShort(r)), "; ") + "."
}

func loneSide(r *report.Report) string {
	var measured, failed, skipped int
	for _, f := range findingsOf(r, 0) {
		switch {
		case f.cell.Value != nil:
			measured++
		case f.failed():
			failed++
		default:
			skipped++
		}
	}
	gaps := ""
	if parts := slices.Concat(tallied(failed, "failed"), tallied(skipped, "skipped")); parts != nil {
		gaps = " (" + strings.Join(parts, ", ") + ")"
	}
	if measured == 0 {
		return "Nothing could be measured on " + r.Sides[0].Name + gaps
	}
	return fmt.Sprintf("Measured %s on %s%s; a verdict needs a second side to compare it with",
		benchmarks(measured), r.Sides[0].Name, gaps)
}

func comparisonClause(r *report.Report, all findings) string {
	base, compared := r.Sides[0].Name, all.where(finding.compared)
	if len(compared) == 0 && all.any(func(f finding) bool { return f.row.DirectionUnknown && f.cell.Change != nil }) {
		return "There is no verdict on " + otherSides(
			r,
		) + " against " + base + ", since it is not known which way is better"
	}
	if len(compared) == 0 {
		return "Nothing could be compared, since no benchmark has comparable results on both " + base + " and " +
			otherSides(r)
	}
	// The control counts only where there is nothing else.
	onlyControl := compared.all(finding.isControl)
	compared = compared.where(func(f finding) bool { return f.isControl() == onlyControl })
	onlySingles := compared.all(finding.isSingle)
	lead := ""
	if onlySingles {
		lead = "In single runs, which prove nothing yet, "
		if compared.any(func(f finding) bool { return f.base.N > 1 && f.cell.N > 1 }) {
			lead = "In runs too few to prove anything yet, "
		}
	}
	var clauses []string
	for side := 1; side < len(r.Sides); side++ {
		found := compared.where(func(f finding) bool { return f.side == side })
		clause := sideClause(r, r.Sides[side].Name, found)
		if !onlySingles && len(found) > 0 && found.all(finding.isSingle) {
			clause += ", in runs too few to prove it"
		}
		clauses = append(clauses, clause)
	}
	return lead + strings.Join(clauses, "; ")
}

func otherSides(r *report.Report) string {
	if len(r.Sides) == 2 {
		return r.Sides[1].Name
	}
	return "another side"
}

// sideClause sets one side's compared findings against the baseline.
func sideClause(r *report.Report, name string, found findings) string {
	base := r.Sides[0].Name
	if len(found) == 0 {
		return name + " has nothing to compare with " + base
	}
	firm := found.where(func(f finding) bool { return !f.single })
	is, same, margin := "is", "the same", units.Percent(r.Margin, 2)
	if len(firm) == 0 {
		firm = found
		is, same, margin = "looks", "alike", units.Percent(singleRunMargin(r), 2)
	}
	if firm.any(func(f finding) bool { return f.row.Margin != 0 && !f.single }) {
		margin = "the margins set"
	}
	better, worse := firm.showing(improved), firm.showing(regressed)
	alike, open := len(firm.showing(unmoved)), len(firm.showing(unsettled))
	others := slices.Concat(
		tallied(alike, same+" within "+margin),
		tallied(open, "inconclusive"),
		tallied(len(found)-len(firm), "unconfirmed"))

	var clause string
	switch {
	case len(better) > 0 && len(worse) > 0:
		clause = fmt.Sprintf("%s %s better than %s on %s but worse on %s",
			name, is, base, extent(better, len(found)), extent(worse, 0))
	case len(better) > 0:
		clause = fmt.Sprintf("%s %s better than %s on %s", name, is, base, extent(better, len(found)))
	case len(worse) > 0:
		clause = fmt.Sprintf("%s %s worse than %s on %s", name, is, base, extent(worse, len(found)))
	case alike == len(found):
		return fmt.Sprintf("%s %s the same as %s, within %s, on %s", name, is, base, margin, portion(found, len(found)))
	case open == len(found):
		return fmt.Sprintf("%s against %s is inconclusive on %s", name, base, portion(found, len(found)))
	default:
		clause = fmt.Sprintf("%s shows no proven difference from %s on %s", name, base, benchmarks(len(found)))
	}
	if others != nil && len(r.Sides) == 2 || len(better)+len(worse) == 0 {
		clause += ", with " + inWords(others)
	}
	return clause
}

// extent counts the findings that moved one way and names the largest. A total
// of 0 stands for one that the sentence has already given.
func extent(moved findings, total int) string {
	largest := moved.largestFirst()[0]
	change := strings.TrimPrefix(largest.String(), largest.row.Label+" ")
	switch {
	case total == 1, total == 0 && len(moved) == 1:
		return fmt.Sprintf("%s (%s)", largest.row.Label, change)
	case total == 0:
		return fmt.Sprintf("%d (most of all %s)", len(moved), largest)
	case len(moved) == 1:
		return fmt.Sprintf("%s (%s)", portion(moved, total), largest)
	}
	return fmt.Sprintf("%s (most of all %s)", portion(moved, total), largest)
}

func portion(some findings, total int) string {
	switch {
	case len(some) < total:
		return fmt.Sprintf("%d of %s", len(some), benchmarks(total))
	case total == 1:
		return some[0].row.Label
	case total == 2:
		return "both benchmarks"
	}
	return "all " + benchmarks(total)
}

// caveats are what a reader of the one sentence must not miss.
func caveats(r *report.Report, all findings) []string {
	out := sideEffectClauses(r, all.where(finding.hasSideEffects))
	if failed := distinctLabels(all.where(finding.failed)); len(failed) > 2 {
		out = append(out, benchmarks(len(failed))+" failed")
	} else if len(failed) > 0 {
		out = append(out, inWords(failed)+" failed")
	}
	if all.any(func(f finding) bool { return f.compared() && f.base.Failures+f.cell.Failures > 0 }) {
		out = append(out, "some rounds failed")
	}
	for _, s := range r.Sides {
		if len(s.Dropped) > 0 {
			out = append(out, fmt.Sprintf("%d of the %d hosts of %s failed", len(s.Dropped), s.Hosts, s.Name))
		}
	}
	if r.Warns(record.WarnHostsUnpaired) {
		out = append(out, "hosts that were on only one side are left out")
	}
	if r.Warns(record.WarnDifferentCommands) {
		out = append(out, "the sides may have run different commands")
	}
	compared := all.where(finding.compared)
	left := distinctLabels(all.where(func(f finding) bool { return !f.compared() && !f.failed() }))
	if len(left) > 0 && len(compared) > 0 {
		out = append(out, benchmarks(len(left))+" could not be compared")
	}
	control := compared.where(finding.isControl)
	moved := control.where(finding.showsMachineSpeed).largestFirst()
	if len(moved) > 0 && len(control) < len(compared) {
		ran := "ran"
		if moved[0].single {
			ran = "may have run"
		}
		out = append(out, fmt.Sprintf("the machine itself %s at another speed (%s)", ran, moved[0]))
	}
	if compared.any(finding.isProvisional) {
		out = append(out, "with so few "+unitOf(r)+", this is provisional")
	} else if unsure := compared.where(func(f finding) bool { return f.rareCostCaveat() != "" }); len(unsure) > 0 {
		out = append(out, "in "+unsure[0].row.Label+", "+unsure[0].rareCostCaveat())
	}
	out = append(out, timingClauses(r, compared)...)
	if uneven := distinctLabels(compared.where(finding.dependsOnRareRounds)); len(uneven) > 0 {
		out = append(out, "a few unusual rounds move the mean of "+inWords(uneven))
	}
	if r.Warns(record.WarnCarryOver) {
		out = append(out, "the sides seem to disturb each other through a shared cache")
	}
	if r.Warns(record.WarnInstrumentsDiffer) && len(compared) > 0 {
		out = append(out, "different tools measured the sides, which alone can explain a change")
	}
	return out
}

func unitOf(r *report.Report) string {
	if r.HasFleet() {
		return "hosts"
	}
	return "rounds"
}

// sideEffectClauses names the first two workloads with side effects.
func sideEffectClauses(r *report.Report, found findings) (out []string) {
	const most = 2
	for _, f := range found[:min(len(found), most)] {
		who := f.row.Label
		if len(r.Sides) > 2 {
			who += " on " + f.cell.Name
		}
		out = append(out, who+" has "+describeSideEffects(f))
	}
	if len(found) > most {
		out[most-1] += fmt.Sprintf(", and %d more changed in such ways", len(found)-most)
	}
	return out
}

// timingClauses says what it means that the sides did not take turns.
func timingClauses(r *report.Report, compared findings) (out []string) {
	if r.Interleaved || compared.all(finding.isSingle) {
		return nil
	}
	adjusted := compared.where(func(f finding) bool { return f.cell.RestsOn == report.Adjusted })
	if len(adjusted) > 0 {
		out = append(out, "the sides were measured at different times, so changes are given at equal machine speed")
	} else {
		out = append(out, "the sides were measured at different times, which blurs small changes")
	}
	for side, s := range r.Sides {
		if s.MachineChanged == "" {
			continue
		}
		clause := "the machine itself changed (" + s.MachineChanged + ")"
		both := compared.where(func(f finding) bool { return f.side == side && f.cell.Adjusted != nil })
		if len(both) > 0 {
			f := slices.MaxFunc(both, func(x, y finding) int { return cmp.Compare(x.adjustment(), y.adjustment()) })
			clause += fmt.Sprintf(", so that %s is %s as measured and %s at equal speed", f.row.Label,
				units.Rounded(*f.measured().Change, 1), units.Rounded(f.cell.Adjusted.Change, 1))
		}
		out = append(out, clause)
	}
	if r.Warns(record.WarnOtherLoad) {
		out = append(out, "other work was running")
	}
	return out
}

func cutShort(r *report.Report) []string {
	if r.Warns(record.WarnInterrupted) {
		return []string{"the run did not finish"}
	}
	return nil
}

func distinctLabels(fs findings) []string {
	return slices.Compact(slices.Sorted(slices.Values(fs.labels())))
}

// tallied is "3 failed", or nothing for none.
func tallied(n int, what string) []string {
	if n == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%d %s", n, what)}
}

func benchmarks(n int) string {
	if n == 1 {
		return "1 benchmark"
	}
	return fmt.Sprintf("%d benchmarks", n)
}
