package analysis

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
)

const syscallEntry = "entry_SYSCALL_64_after_hwframe;do_syscall_64;"

func TestPartOf(t *testing.T) {
	for stack, want := range map[string]string{
		record.UserFrame:                                                 report.UserSpace,
		record.ReturnFrame:                                               report.EntryAndExit,
		syscallEntry + "x64_sys_call":                                    report.EntryAndExit,
		syscallEntry + "ksys_read;vfs":                                   "read",
		syscallEntry + "__do_sys_newstat":                                "stat",
		syscallEntry + "unheard_of":                                      report.OtherCalls,
		syscallEntry + "__x64_sys_send;__sys_sendto":                     "send",
		syscallEntry + "ksys_read;asm_exc_page_fault;blamed_page":        report.PageFaults,
		syscallEntry + "ksys_read;schedule;finish_task_switch":           report.Scheduler,
		syscallEntry + "ksys_read;asm_sysvec_apic_timer_interrupt;rcu":   report.Interrupts,
		"el0t_64_sync;el0_svc;invoke_syscall;__arm64_sys_openat;walk":    "openat",
		"ret_from_fork_asm;ret_from_fork;kthread":                        report.OtherKernel,
		syscallEntry + "__x64_sys_close;kmem_cache_free;set_track;stack": report.SlabChecks,
	} {
		if got, _ := partOf(strings.Split(stack, ";")); got != want {
			t.Errorf("%s is in %q, want %q", stack, got, want)
		}
	}
}

// costs holds the microseconds an operation of each stack. That of "" is spent off the CPU.
type costs map[string]float64

// profiled makes up 8 rounds of two kernels. A boot has 3% noise, and sampling slows the work by a third.
func profiled(seed uint64, sides ...costs) *report.Report {
	random := rand.New(rand.NewPCG(seed, 1))
	specs, _ := bench.Select("fs/stat")
	rec := &record.Recording{
		Header:  record.Header{Interleaved: true, Profile: record.ProfileOn},
		Benches: []record.Bench{{ID: "fs/stat", Spec: specs[0], Metrics: bench.OpMetrics}},
		Facts:   map[string]facts.Set{}, End: &record.End{},
	}
	for i, side := range sides {
		name := string(rune('a' + i))
		rec.Sides = append(rec.Sides, record.Side{Name: name})
		rec.Facts[name] = facts.Set{facts.KernelRelease: name}
		var stacks []string
		for stack := range side {
			stacks = append(stacks, stack)
		}
		slices.Sort(stacks)
		for round := 1; round <= 8; round++ {
			speed, cpu, ticks := 1e-6*math.Exp(0.03*random.NormFloat64()), 0.0, record.Stacks{}
			for _, stack := range stacks {
				if expected := 100 * side[stack]; stack != "" {
					cpu += speed * side[stack]
					ticks[stack] = int64(max(1, math.Round(expected+math.Sqrt(expected)*random.NormFloat64())))
				}
			}
			samples := 0
			for _, n := range ticks {
				samples += int(n)
			}
			rec.Samples = append(rec.Samples, &record.Sample{
				Side:     name,
				Bench:    "fs/stat",
				Round:    round,
				Values:   record.Values{bench.Latency.Is(cpu + speed*side[""])},
				Counters: &record.Counters{Ops: 1000, Sys: 1000 * cpu},
			})
			rec.Profiles = append(rec.Profiles, &record.Profile{
				Side:    name,
				Bench:   "fs/stat",
				Round:   round,
				Period:  1.33e-5,
				Runs:    1,
				Ops:     1000,
				Samples: samples,
				Stacks:  ticks.Pack(),
			})
		}
	}
	return Analyze([]*record.Recording{rec}, Options{})
}

func TestPartsAddUpAndCoverTheTruth(t *testing.T) {
	const runs = 200
	before := costs{syscallEntry + "ksys_read;vfs_read": 5, record.UserFrame: 3, record.ReturnFrame: 1, "": 2}
	after := costs{syscallEntry + "ksys_read;vfs_read": 9, record.UserFrame: 3, record.ReturnFrame: 1, "": 1}
	truth := map[string]float64{"read": 4e-6, report.NotOnACPU: -1e-6}
	covered := map[string]int{}
	for seed := range uint64(runs) {
		r := profiled(seed, before, after)
		parts, sum := r.Profiles[0].Parts, 0.0
		for _, part := range parts {
			sum += part.Difference
			if part.Low <= truth[part.Name] && truth[part.Name] <= part.High {
				covered[part.Name]++
			}
		}
		measured := *r.Rows[0].Sides[1].Value - *r.Rows[0].Sides[0].Value
		if math.Abs(sum/measured-1) > 1e-9 || parts[0].Name != "read" || !parts[0].Clear || !parts[1].Clear {
			t.Fatalf("seed %d: %g of %g in %+v", seed, sum, measured, parts)
		}
	}
	t.Logf("of %d intervals, these held the truth: %v", runs, covered)
	for _, name := range []string{"read", report.UserSpace, report.EntryAndExit, report.NotOnACPU} {
		if covered[name] < runs*92/100 {
			t.Errorf("too few for %s", name)
		}
	}
}

func TestEqualSidesNameNothing(t *testing.T) {
	const runs = 200
	same := costs{syscallEntry + "ksys_read": 5, syscallEntry + "ksys_write": 0.2, record.UserFrame: 3, "": 1}
	alarms := 0
	for seed := range uint64(runs) {
		if slices.ContainsFunc(
			profiled(seed, same, same).Profiles[0].Parts,
			func(p report.Part) bool { return p.Clear },
		) {
			alarms++
		}
	}
	t.Logf("%d false alarms in %d runs", alarms, runs)
	if alarms > runs*5/100 {
		t.Error("want at most 5%")
	}
}

func TestBlindSpotsAreNotBlamed(t *testing.T) {
	const read = syscallEntry + "ksys_read;vfs_read;"
	r := profiled(
		1,
		costs{
			read + "pipe_read":                   4,
			read + "kmalloc":                     1,
			read + "schedule;finish_task_switch": 1,
			read + "wake;_raw_spin_unlock_irq":   1,
		},
		costs{
			read + "anon_pipe_read":              4,
			read + "kmalloc_noprof":              1,
			read + "schedule;finish_task_switch": 5,
			read + "wake;_raw_spin_unlock_irq":   3,
		},
	)
	var named, blamed []string
	for _, part := range r.Profiles[0].Parts {
		for _, f := range part.Functions {
			if f.Name == "vfs_read" && !slices.Equal(f.Includes, []string{"anon_pipe_read", "pipe_read"}) {
				t.Errorf("vfs_read includes %q", f.Includes)
			}
			if named = append(named, f.Name); f.Clear {
				blamed = append(blamed, f.Name)
			}
		}
	}
	slices.Sort(named)
	if !slices.Equal(named, []string{"kmalloc", "schedule", "vfs_read", "wake"}) ||
		!slices.Equal(blamed, []string{"schedule", "wake"}) {
		t.Errorf("it names %q, and blames %q", named, blamed)
	}
}

func TestWaitingAndParallelWorkAreTwoParts(t *testing.T) {
	s := timeSplit{base: profiledSide{wall: 3, cpu: 1}, other: profiledSide{wall: 1, cpu: 4}}
	s.Base, s.New = 3, 1
	parts := s.rest(1)
	if len(parts) != 2 || parts[0].Name != report.NotOnACPU || parts[0].Difference != -2 ||
		parts[1].Name != report.InParallel || parts[1].Difference != -3 {
		t.Errorf("%+v", parts)
	}
}

func TestSamplesOfUnmeasuredWorkAreNoticed(t *testing.T) {
	saw := func(sampled float64) profiledSide { return profiledSide{cpu: 1, sampled: sampled} }
	if !saw(1.75).sawMoreThan(saw(1.05)) || saw(1.5).sawMoreThan(saw(1.4)) || saw(1).sawMoreThan(saw(0.5)) {
		t.Error("only a side that saw well beyond its own time, and beyond the other's share, is suspect")
	}
}
