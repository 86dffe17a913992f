package analysis_test

import (
	"math"
	"strings"
	"testing"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/report/analysis"
	"github.com/osdelta/osdelta/internal/stats"
)

// An update has log factors on the work's time: the kernel's, the rest's, and one
// that slows all that runs in WSL after it, the reference routines included.
type update struct{ kernel, rest, slowsWSL float64 }

// study records ten boots a side, on a machine whose speed wanders by 5% between and within the stages.
func (u update) study(seed int) []*record.Recording {
	m := newMachine(seed, "")
	m.sitting, m.boot, m.round, m.wander, m.slope = 0.01, 0.02, 0.015, 0.05, 0.55
	stage := func(stage record.Stage, side, kernel string, work, speed float64) *record.Recording {
		m.work, m.speed = work, speed
		rec := m.record(side, shape{1, 10, bootEachRound})[0]
		rec.Header.Upgrade = &record.Upgrade{Study: "s", Stage: stage}
		rec.Facts[side][facts.KernelRelease] = kernel
		for _, s := range rec.Samples {
			host := s.Machine
			host.Core, host.Branch = host.Core/math.Exp(speed), host.Branch/math.Exp(speed)
			rec.Visits = append(rec.Visits, record.Visit{Side: side, Round: s.Round, Host: host})
		}
		return rec
	}
	if u.slowsWSL != 0 {
		m.wander = 0.005
	}
	before := stage(record.StageBefore, "before", "6.6", 0, 0)
	after := stage(record.StageAfter, "after", "6.18", u.kernel+u.rest, u.slowsWSL)

	// Sides that take turns share their sitting, and most of the machine's wandering.
	m.sitting, m.wander = 0, 0.001
	kernels := stage(record.StageKernels, "old-kernel", "6.6", u.rest, u.slowsWSL)
	newer := stage(record.StageKernels, "after", "6.18", u.kernel+u.rest, u.slowsWSL)
	kernels.Header.Interleaved = true
	kernels.Sides = append(kernels.Sides, newer.Sides...)
	kernels.Samples = append(kernels.Samples, newer.Samples...)
	kernels.Facts["after"] = newer.Facts["after"]
	return []*record.Recording{before, after, kernels}
}

// A score counts how one part came out over many studies.
type score struct{ covered, right, wrong int }

func (s *score) add(p *report.UpgradePart, planted float64) {
	if truth := math.Expm1(planted); p.Low <= truth && truth <= p.High {
		s.covered++
	}
	switch {
	case p.Verdict == stats.Worse && planted > 0, p.Verdict == stats.Better && planted < 0:
		s.right++
	case p.Moved(), p.Verdict == stats.Same && planted != 0:
		s.wrong++
	}
}

func TestPlantedEffectsLandInTheirPart(t *testing.T) {
	for name, u := range map[string]update{
		"nothing":        {},
		"kernel":         {kernel: 0.15},
		"rest":           {rest: 0.15},
		"both":           {kernel: -0.15, rest: -0.15},
		"they cancel":    {kernel: -0.15, rest: 0.15},
		"WSL slows down": {slowsWSL: 0.8},
	} {
		var kernel, rest score
		plantedRest := u.rest + 0.55*u.slowsWSL
		for seed := range *comparisons {
			row := analysis.Analyze(u.study(seed), analysis.Options{}).Upgrade.Rows[0]
			kernel.add(row.Kernel, u.kernel)
			rest.add(row.Rest, plantedRest)
			if product := (1 + row.Kernel.Change) * (1 + row.Rest.Change); math.Abs(product-1-row.Whole.Change) > 1e-9 {
				t.Fatalf("%s: the parts make %v, and the whole is %v", name, product-1, row.Whole.Change)
			}
		}
		t.Logf("%s, of %d: kernel %+v, rest %+v", name, *comparisons, kernel, rest)
		for planted, s := range map[*float64]score{&u.kernel: kernel, &plantedRest: rest} {
			n := float64(*comparisons)
			missed := *planted != 0 && float64(s.right) < 0.8*n
			// One in twenty is promised, and a count of that has its own deviation.
			allowed := stats.Alpha*n + 3*math.Sqrt(stats.Alpha*(1-stats.Alpha)*n)
			if n-float64(s.covered) > allowed || float64(s.wrong) > allowed || missed {
				t.Errorf("%s: a part of %v came out as %+v", name, *planted, s)
			}
		}
	}
}

func TestUpgradesThatAreNotSplit(t *testing.T) {
	analyze := func(recordings []*record.Recording) *report.Upgrade {
		return analysis.Analyze(recordings, analysis.Options{}).Upgrade
	}
	study := update{rest: 0.2}.study(1)
	if u := analyze(study[:1]); u != nil {
		t.Errorf("before alone gives %+v", u)
	}
	if u := analyze(study[:2]); u.Unsplit == "" || u.Rows[0].Rest != nil {
		t.Errorf("without the kernels: %+v", u)
	}
	study[2].Facts["old-kernel"][facts.KernelRelease] = "6.12"
	if u := analyze(study); !strings.Contains(u.Unsplit, "not the one") || u.Rows[0].Kernel != nil {
		t.Errorf("with another old kernel: %+v", u)
	}
	study[1].Facts["after"][facts.KernelRelease] = "6.6"
	if u := analyze(study[:2]); !u.SameKernel || *u.Rows[0].Rest != u.Rows[0].Whole {
		t.Errorf("with one kernel: %+v", u)
	}
}
