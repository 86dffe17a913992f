package advice

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
)

// longestHeadline leaves room for wrapping in two lines of 80 columns.
const longestHeadline = 140

var example = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` \(most of all .*?[%×]\)`) })

func fits(text string) bool { return utf8.RuneCountInString(text) <= longestHeadline }

// headline shortens the answer, and puts the user's own work first. What would mislead if it were
// missed stays in the headline, in a word or two. The caveats have it in full.
func headline(r *report.Report, all findings) (text, rest string) {
	compared := all.where(func(f finding) bool { return f.compared() && !f.isControl() })
	verdicts := comparisonOrNone(r, all)
	if verdicts == "" || len(compared) == 0 {
		return cutToFit(r.Answer)
	}
	wordings := []string{verdicts, tallyClause(r, compared)}
	switch own := compared.where(finding.isCommand); {
	case len(r.Sides) > 2:
		wordings = slices.Insert(wordings, 1, eachSideClause(r, compared))
	case len(own) > 0 && len(own) < len(compared) && !compared.all(finding.isSingle):
		wordings = append(ownWorkClauses(r, compared), tallyClause(r, compared))
	case compared.any(finding.moved):
		// The count of the rest goes first, and then the examples.
		moves, _, _ := strings.Cut(verdicts, ", with ")
		wordings = slices.Insert(wordings, 1, moves, example().ReplaceAllString(moves, ""))
	}
	inFull := slices.Concat(caveats(r, all), cutShort(r))
	if whole := strings.Join(append(wordings[:1:1], inFull...), "; ") + "."; fits(whole) {
		return whole, ""
	}
	for _, wording := range wordings {
		if text = strings.Join(append([]string{wording}, alerts(r, all)...), "; ") + "."; fits(text) {
			break
		}
	}
	if len(inFull) > 0 {
		rest = "Note that " + strings.Join(inFull, "; ") + "."
	}
	return text, rest
}

// comparisonOrNone is empty where the answer is about something other than the sides' verdicts.
func comparisonOrNone(r *report.Report, all findings) string {
	if len(r.Sides) < 2 || len(r.Rows) == 0 {
		return ""
	}
	if clause := comparisonClause(r, all); strings.HasPrefix(r.Answer, clause) {
		return clause
	}
	return ""
}

// cutToFit moves the end of a long answer to the caveats, from the last joint that leaves it short enough.
func cutToFit(answer string) (text, rest string) {
	text = answer
	if fits(answer) {
		return text, ""
	}
	joints := []struct{ mark, opening string }{{". ", ""}, {"; ", "Note that "}, {", along with ", "It came with "}}
	longest := 0
	for _, joint := range joints {
		for at := range len(answer) {
			if at > longest && strings.HasPrefix(answer[at:], joint.mark) && fits(answer[:at]+".") {
				longest, text, rest = at, answer[:at]+".", joint.opening+answer[at+len(joint.mark):]
			}
		}
	}
	return text, rest
}

// ownWorkClauses words the user's commands and then the other benchmarks, ever more briefly.
func ownWorkClauses(r *report.Report, compared findings) (wordings []string) {
	name, base := r.Sides[1].Name, r.Sides[0].Name
	own := compared.where(finding.isCommand)
	leads := []string{fmt.Sprintf("%s against %s: of your commands, %s", name, base, countVerdicts(own))}
	moved := own.where(finding.isProven).largestFirst()
	switch {
	case len(own) == 1 && !own[0].single:
		leads = append([]string{sideClause(r, name, own)}, leads...)
	case len(moved) > 0 && !conflicts(moved):
		leads = append([]string{fmt.Sprintf("%s is %s than %s on %d of your %d commands (%s)",
			name, moved[0].cell.Verdict, base, len(moved), len(own), moved[0])}, leads...)
	}
	others := compared.where(func(f finding) bool { return !f.isCommand() })
	brief := cmp.Or(countVerdicts(others.where(finding.isProven)), "no change is proven")
	for _, lead := range leads {
		wordings = append(wordings, lead+"; elsewhere "+countVerdicts(others), lead+"; elsewhere "+brief)
	}
	return wordings
}

func eachSideClause(r *report.Report, compared findings) string {
	var clauses []string
	for side := 1; side < len(r.Sides); side++ {
		found := compared.where(func(f finding) bool { return f.side == side })
		clauses = append(clauses, r.Sides[side].Name+" has "+cmp.Or(countVerdicts(found), "no results"))
	}
	return "Against " + r.Sides[0].Name + ", " + strings.Join(clauses, "; ")
}

func tallyClause(r *report.Report, compared findings) string {
	who := r.Sides[1].Name
	if len(r.Sides) > 2 {
		who = fmt.Sprintf("%d sides", len(r.Sides)-1)
	}
	if compared.all(finding.isSingle) {
		return fmt.Sprintf("In runs too few to prove anything, %s against %s looks %s",
			who, r.Sides[0].Name, countSignals(compared, "alike", nil))
	}
	return fmt.Sprintf("%s against %s: %s", who, r.Sides[0].Name, countVerdicts(compared))
}

// countVerdicts is as "2 better, 1 worse and 9 the same".
func countVerdicts(found findings) string {
	firm := found.where(func(f finding) bool { return !f.single })
	return countSignals(firm, "the same", tallied(len(found)-len(firm), "unconfirmed"))
}

func countSignals(found findings, same string, more []string) string {
	return inWords(slices.Concat(
		tallied(len(found.showing(improved)), "better"), tallied(len(found.showing(regressed)), "worse"),
		tallied(len(found.showing(unmoved)), same), tallied(len(found.showing(unsettled)), "inconclusive"), more))
}

// alerts stand in for the caveats that could overturn a headline.
func alerts(r *report.Report, all findings) (out []string) {
	if all.any(finding.hasSideEffects) {
		out = append(out, "other figures moved")
	}
	if all.any(finding.failed) {
		out = append(out, "some work failed")
	}
	if r.Warns(record.WarnHostsUnpaired) {
		out = append(out, "some hosts are left out")
	}
	if all.any(finding.isProvisional) || r.Warns(record.WarnInterrupted) {
		out = append(out, "provisional")
	}
	if r.Warns(record.WarnInstrumentsDiffer) || r.Warns(record.WarnCarryOver) ||
		r.Warns(record.WarnDifferentCommands) {
		out = append(out, "may be unsound")
	}
	return out
}
