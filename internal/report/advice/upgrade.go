package advice

import (
	"fmt"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/units"
)

// addUpgradeSplit says whose the change is: in the user's first command, if there is one.
func addUpgradeSplit(r *report.Report) {
	if r.Upgrade == nil || len(r.Upgrade.Rows) == 0 {
		return
	}
	clause := splitClause(r.Upgrade)
	r.Answer = strings.TrimSuffix(r.Answer, ".") + "; " + clause + "."
	r.Caveats = strings.TrimSpace(strings.ToUpper(clause[:1]) + clause[1:] + ". " + r.Caveats)
}

func splitClause(u *report.Upgrade) string {
	switch {
	case u.SameKernel:
		return "the kernel is the same, so none of that is its doing"
	case u.Unsplit != "":
		return "the kernel's part is not known"
	}
	var kernel, rest []*report.UpgradePart
	for _, row := range u.Rows {
		if row.Kernel != nil && strings.HasPrefix(row.Bench, record.CommandPrefix) {
			return fmt.Sprintf("in %s, the kernel's part is %s and the rest of the update's %s",
				row.Bench, describePart(row.Kernel), describePart(row.Rest))
		}
		if row.Kernel != nil {
			kernel, rest = append(kernel, row.Kernel), append(rest, row.Rest)
		}
	}
	if len(kernel) == 0 {
		return "the kernel's part is not known"
	}
	return fmt.Sprintf("the kernel alone %s, and the rest of the update %s", tallyParts(kernel), tallyParts(rest))
}

func describePart(p *report.UpgradePart) string {
	if p.Provisional && p.Verdict != stats.Inconclusive {
		return fmt.Sprintf("%s (provisionally %s)", units.Rounded(p.Change, 1), p.Verdict)
	}
	return fmt.Sprintf("%s (%s)", units.Rounded(p.Change, 1), p.Verdict)
}

func tallyParts(parts []*report.UpgradePart) string {
	count := map[stats.Verdict]int{}
	makes := "makes "
	for _, p := range parts {
		count[p.Verdict]++
		if p.Provisional && p.Moved() {
			makes = "provisionally makes "
		}
	}
	moved := append(tallied(count[stats.Better], "better"), tallied(count[stats.Worse], "worse")...)
	if len(moved) == 0 {
		return "moves no result clearly"
	}
	return makes + strings.Join(moved, " and ")
}
