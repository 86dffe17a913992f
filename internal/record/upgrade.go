package record

import "github.com/osdelta/osdelta/internal/facts"

// An Upgrade places a recording in the study that `osdelta upgrade` makes.
type Upgrade struct {
	// Study is random, and the same in all of one study's recordings. It ties them to its private plan.
	Study string `json:"study"`
	Stage Stage  `json:"stage"`
}

// A Stage is one recording of a study.
type Stage string

// The stages, in their order. The first two have one side each. The last interleaves the
// old kernel, as its first side, with the updated system.
const (
	StageBefore  Stage = "before"
	StageAfter   Stage = "after"
	StageKernels Stage = "kernels"
)

// A Study is the recordings of one upgrade. Those not yet begun are nil.
type Study struct{ Before, After, Kernels *Recording }

// StudyOf reports whether the recordings are the stages of one study so far, and nothing else.
func StudyOf(recordings []*Recording) (Study, bool) {
	stages, sides := []Stage{StageBefore, StageAfter, StageKernels}, []int{1, 1, 2}
	var found [3]*Recording
	if len(recordings) == 0 || len(recordings) > len(found) || recordings[0].Header.Upgrade == nil {
		return Study{}, false
	}
	id := recordings[0].Header.Upgrade.Study
	for i, rec := range recordings {
		if u := rec.Header.Upgrade; u == nil || *u != (Upgrade{id, stages[i]}) || len(rec.Sides) != sides[i] {
			return Study{}, false
		}
		found[i] = rec
	}
	return Study{found[0], found[1], found[2]}, true
}

// FirstFacts returns the facts of the first side.
func (r *Recording) FirstFacts() facts.Set { return r.Facts[r.Sides[0].Name] }

// SameKernel reports whether the first sides of both recordings are known to have run one kernel.
func SameKernel(x, y *Recording) bool { return sameKernel(x.FirstFacts(), y.FirstFacts()) }

// InterleavedTheUpdatesKernel is false where the last stage is known to have booted another as the new one.
func (s Study) InterleavedTheUpdatesKernel() bool {
	newer := s.Kernels.Facts[s.Kernels.Sides[len(s.Kernels.Sides)-1].Name]
	return newer == nil || sameKernel(s.After.FirstFacts(), newer)
}

func sameKernel(a, b facts.Set) bool {
	return a[facts.KernelRelease] != "" &&
		a[facts.KernelRelease] == b[facts.KernelRelease] && a[facts.KernelBuild] == b[facts.KernelBuild]
}
