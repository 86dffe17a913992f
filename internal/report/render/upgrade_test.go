package render

import (
	"testing"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report/analysis"
	"github.com/osdelta/osdelta/internal/testrig"
)

func TestGoldenUpgrade(t *testing.T) {
	newKernel := facts.Set{facts.KernelRelease: "6.18.40"}
	before := newRun(10, "before").op("sched/pipe", 0.02, 10e-6).command("tests", [3]float64{10, 14, 4})
	after := newRun(10, "after").set(0, newKernel).op("sched/pipe", 0.02, 6e-6).command("tests", [3]float64{15, 14, 9})
	kernels := newRun(10, "old-kernel", "after").set(1, newKernel).op("sched/pipe", 0.02, 10e-6, 6e-6).
		command("tests", [3]float64{15, 14, 9}, [3]float64{15, 14, 9})
	var recordings []*record.Recording
	for i, stage := range []record.Stage{record.StageBefore, record.StageAfter, record.StageKernels} {
		r := []*run{before, after, kernels}[i].booted()
		r.Header.Upgrade = &record.Upgrade{Study: "s", Stage: stage}
		for range 3 {
			speed := 1e-9 * (1 + 0.01*r.random.NormFloat64() + 0.01*float64(i))
			host := record.Machine{Clock: speed, Core: speed, Branch: speed, Memory: speed}
			r.Visits = append(r.Visits, record.Visit{Side: r.Sides[0].Name, Host: host})
		}
		recordings = append(recordings, r.Recording)
	}
	r := reportOn(recordings, analysis.Options{})
	testrig.Golden(t, "testdata/upgrade.txt", []byte(rendered(t, "text", r, Options{})))
	testrig.Golden(t, "testdata/upgrade.md", []byte(rendered(t, "md", r, Options{})))
}
