package job

import (
	"maps"
	"slices"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
)

// PrivateSetup returns a report's setup with what the record has redacted put
// back, as far as the run was made here. It is for the user's eyes only.
func (r *Runner) PrivateSetup(result Result, public report.Setup) report.Setup {
	private := result.private
	if private == nil {
		kept, err := r.State.Load(result.Recordings[len(result.Recordings)-1].Header.ID)
		if err != nil {
			return public
		}
		private = &kept
	}
	privacy := newPrivacy(false, private.Plan.Sides)
	setup := public
	setup.Sides = slices.Clone(public.Sides)
	setup.Specs = maps.Clone(public.Specs)
	if privacy.text(private.Plan.File) == public.PlanFile {
		setup.PlanFile = private.Plan.File
	}
	if privacy.text(private.Agent) == public.Agent {
		setup.Agent = private.Agent
	}
	for _, side := range private.Plan.Live() {
		recorded := func(s record.Side) bool { return s.Name == side.Name && s.Target == privacy.target(*side.Target) }
		if i := slices.IndexFunc(setup.Sides, recorded); i >= 0 {
			setup.Sides[i].Target, setup.Sides[i].Template = side.Target.String(), side.Template
		}
	}
	for _, own := range private.Plan.Benches {
		redacted := privacy.spec(own)
		for label, spec := range public.Specs {
			if sameWork(redacted, spec) {
				setup.Specs[label] = own
			}
		}
	}
	return setup
}
