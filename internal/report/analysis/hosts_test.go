package analysis_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report/analysis"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/testrig"
)

// A simulatedFleet has hosts that differ by 5%, and rounds that differ by 2%.
type simulatedFleet struct {
	hosts      [2]int
	sameHosts  bool
	benchmarks int
	// change is in the first benchmark.
	change float64
}

func (f simulatedFleet) record(random *rand.Rand) *record.Recording {
	rec := &record.Recording{
		Header: record.Header{Interleaved: true},
		Facts:  map[string]facts.Set{},
		End:    &record.End{},
	}
	for i := range f.benchmarks {
		spec := record.Spec{Name: "syscall/basic", Version: 2}.With("threads", fmt.Sprint(1+i*100))
		rec.Benches = append(
			rec.Benches,
			record.Bench{ID: fmt.Sprint(i), Spec: spec, Metrics: []record.Metric{bench.Wall}},
		)
	}
	luck := map[string]float64{}
	for side, group := range []string{"old", "new"} {
		for host := 1; host <= f.hosts[side]; host++ {
			s := record.Side{Name: fmt.Sprint(group, "#", host), Member: record.Member{Of: group, Host: host}}
			boot := s.Name
			if f.sameHosts {
				boot = fmt.Sprint(host)
			}
			rec.Sides, rec.Facts[s.Name] = append(rec.Sides, s), facts.Set{facts.BootID: boot}
			for i, b := range rec.Benches {
				if _, drawn := luck[boot+" "+b.ID]; !drawn {
					luck[boot+" "+b.ID] = 0.05 * random.NormFloat64()
				}
				for round := 1; round <= 3; round++ {
					value := math.Exp(luck[boot+" "+b.ID] + 0.02*random.NormFloat64())
					if side == 1 && i == 0 {
						value *= 1 + f.change
					}
					rec.Samples = append(
						rec.Samples,
						&record.Sample{
							Side:   s.Name,
							Bench:  b.ID,
							Round:  round,
							Values: record.Values{bench.Wall.Is(value)},
						},
					)
				}
			}
		}
	}
	return rec
}

func TestFleetsGiveFewFalseVerdicts(t *testing.T) {
	fleets := []simulatedFleet{
		{hosts: [2]int{100, 100}, benchmarks: 2}, {hosts: [2]int{3, 3}, benchmarks: 2},
		{hosts: [2]int{10, 1}, benchmarks: 1}, {hosts: [2]int{4, 4}, sameHosts: true, benchmarks: 2},
	}
	for _, f := range fleets {
		random := rand.New(rand.NewPCG(1, 2))
		var errors testrig.Errors
		odd := 0
		const reports = 300
		for range reports {
			r := analysis.Analyze([]*record.Recording{f.record(random)}, analysis.Options{})
			wrong := false
			for _, row := range r.Rows {
				wrong = wrong || row.Sides[1].Verdict == stats.Better || row.Sides[1].Verdict == stats.Worse
			}
			errors.Add(wrong, *r.Rows[0].Sides[1].Low > 0 || *r.Rows[0].Sides[1].High < 0)
			odd += min(len(r.OddHosts), 1)
		}
		t.Logf("%+v: %v; %d named an odd host", f, errors, odd)
		errors.Check(t, fmt.Sprint(f), len(fleets))
		if odd > reports*5/100 {
			t.Errorf("%+v: %d of %d reports name an odd host", f, odd, reports)
		}
	}
}

func TestFleetsFindASmallChange(t *testing.T) {
	for _, f := range []simulatedFleet{
		{hosts: [2]int{100, 100}, benchmarks: 1, change: 0.03},
		{hosts: [2]int{10, 10}, sameHosts: true, benchmarks: 1, change: 0.03},
	} {
		random := rand.New(rand.NewPCG(3, 4))
		found := 0
		for range 200 {
			c := analysis.Analyze([]*record.Recording{f.record(random)}, analysis.Options{}).Rows[0].Sides[1]
			if c.Verdict == stats.Worse && c.Hosts == f.hosts[1] && c.PairedHosts == f.sameHosts {
				found++
			}
		}
		t.Logf("%+v: found in %d of 200", f, found)
		if found < 170 {
			t.Errorf("%+v: found in only %d of 200", f, found)
		}
	}
}

func TestAnOddHostIsNamedWithItsFacts(t *testing.T) {
	rec := simulatedFleet{hosts: [2]int{12, 12}, benchmarks: 1}.record(rand.New(rand.NewPCG(5, 6)))
	for name, set := range rec.Facts {
		set[facts.CPUModel], set[facts.CPUGovernor], set[facts.K8sNode] = "Xeon", "performance", name
	}
	rec.Facts["new#5"][facts.CPUModel] = "EPYC"
	for _, s := range rec.Samples {
		if s.Side == "new#5" {
			s.Values[0].Number *= 1.6
		}
	}
	r := analysis.Analyze([]*record.Recording{rec}, analysis.Options{})
	if len(r.OddHosts) != 1 || r.OddHosts[0].Host != "new#5" || !warns(r, "hosts-differ") {
		t.Fatalf("odd hosts %+v, warnings %v", r.OddHosts, r.Warnings)
	}
	if got := fmt.Sprint(r.OddHosts[0].Facts); got != "[{cpu.model [Xeon EPYC] [] }]" {
		t.Errorf("facts %s", got)
	}
}
