package analysis

import (
	"slices"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
)

// describeSetup says how to measure the sides again. buildRows adds the specs.
func (a *analyzer) describeSetup(h record.Header) {
	a.Setup = report.Setup{
		Reach: a.reach(), PlanFile: h.PlanFile, Agent: h.Agent,
		Timeout: time.Duration(h.Timeout * float64(time.Second)),
		Specs:   map[string]record.Spec{}, OneAtATime: h.OneAtATime,
	}
	if !a.Interleaved {
		a.Setup.PlanFile = "" // it names saved files
	}
	for side, s := range a.Sides {
		if !a.Setup.Live() {
			break
		}
		members := a.sources[side][len(a.sources[side])-1].Members(s.Name)
		for _, m := range members {
			if m.At == members[0].At {
				a.Setup.Sides = append(a.Setup.Sides, m)
			}
		}
		a.Setup.Sweeps = h.Sweeps
	}
}

func (a *analyzer) reach() report.Reach {
	imported := func(s report.Side) bool { return s.Target == "" || s.Instrument != "" }
	switch {
	case len(a.Sides) < 2 || slices.ContainsFunc(a.Sides, imported):
		return report.EachSide
	case a.Interleaved:
		return report.Live
	}
	base, others := a.Sides[0], a.Sides[1:]
	// A target of a saved side reaches the same environment only if it boots that, or it is still running.
	mayHaveChanged := func(s report.Side) bool {
		bothBoot := base.Facts[facts.Accel] != "" && s.Facts[facts.Accel] != ""
		return !bothBoot && s.Facts[facts.BootID] != base.Facts[facts.BootID]
	}
	isLocal := func(s report.Side) bool { return strings.HasPrefix(s.Target, "local") }
	replaces := func(s report.Side) bool {
		return s.Target == base.Target || isLocal(s) && isLocal(base) && mayHaveChanged(s)
	}
	switch {
	case slices.ContainsFunc(others, replaces):
		return report.Replaced
	case slices.ContainsFunc(others, mayHaveChanged):
		return report.EachSide
	}
	return report.Live
}
