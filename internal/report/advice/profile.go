package advice

import (
	"strings"

	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/text/units"
)

// systemTimeByPart is the sentence that says where a split's system time went, or "" if no profile shows that.
func systemTimeByPart(r *report.Report, split report.Split) string {
	const most = 4
	var named []string
	for _, p := range r.Profiles {
		for _, part := range p.Parts {
			if p.Bench == split.Bench && p.Side == split.Side && part.Clear && part.IsSystemTime() &&
				len(named) < most {
				named = append(named, part.Name+" "+units.Signed(part.Difference, "s"))
			}
		}
	}
	if len(named) == 0 {
		return ""
	}
	return " By the profile, time in the kernel changed in " + strings.Join(named, ", ") + "."
}
