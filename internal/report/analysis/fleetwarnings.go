package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

// warnOfFleets covers the sides and hosts that failed, and hosts that are unlike their fellows.
func (a *analyzer) warnOfFleets() {
	for side, s := range a.Sides {
		for _, rec := range a.sources[side] {
			members := rec.Members(s.Name)
			a.warnOfDropped(rec, members)
			if members[0].Host > 0 {
				first := members[0].At
				members = slices.DeleteFunc(members, func(m record.Side) bool {
					return m.At != first || len(rec.Facts[m.Name]) == 0
				})
				a.warnOfMixedHosts(rec, s.Name, members)
			}
		}
	}
}

func (a *analyzer) warnOfDropped(rec *record.Recording, members []record.Side) {
	var hosts []string
	for _, m := range members {
		fault, dropped := rec.Dropped(m.Name)
		cause, _, _ := strings.Cut(fault.Message, "\n")
		switch {
		case !dropped:
		case m.Host > 0:
			hosts = append(hosts, m.Name+": "+cause)
		default:
			a.warnf(record.WarnSideDropped, "%s failed in round %d, and the run went on without it: %s",
				m.Name, max(fault.Round, 1), cause)
		}
	}
	if len(hosts) > 0 {
		all, dropped := countHosts(rec, members)
		a.warnf(record.WarnHostsDropped, "%d of the %d hosts of %s failed, and are left out. If they failed because "+
			"they were slow, that flatters the side.\n%s", len(dropped), all, members[0].Of, strings.Join(hosts, "\n"))
	}
}

func (a *analyzer) warnOfMixedHosts(rec *record.Recording, side string, members []record.Side) {
	var sets []facts.Set
	machines := map[string]bool{}
	for _, m := range members {
		sets = append(sets, rec.Facts[m.Name])
		machines[a.hostMachines.Of(rec, m)] = true
	}
	for _, key := range []string{facts.CPUModel, facts.CPUCount, facts.KernelRelease} {
		var kinds []string
		for _, t := range tallyOf(sets, key) {
			kinds = append(kinds, fmt.Sprintf("%s on %d", cmp.Or(t.value, "unknown"), t.count))
		}
		if len(kinds) > 1 {
			a.warnf(record.WarnHostsDiffer, "The hosts of %s differ in %s (%s). That widens its intervals, and a mix "+
				"that differs between the sides counts as part of the change. Compare like with like.",
				side, key, strings.Join(kinds, "; "))
		}
	}
	switch {
	case len(machines) == len(members):
	case len(machines) == 1:
		a.warnf(record.WarnHostsShareMachine, "The %d hosts of %s share one running kernel, so they worked one at a "+
			"time, and the results hold for that machine alone.", len(members), side)
	default:
		a.warnf(record.WarnHostsShareMachine, "The %d hosts of %s are on %d machines, and each machine counts once.",
			len(members), side, len(machines))
	}
}

// findOddHosts adds the hosts that stand apart in a primary row. tests is how many such searches the report has.
func (a *analyzer) findOddHosts(row report.Row, side int, hosts []host, tests int) {
	// leastOdd passes over what hosts of one kind usually differ by.
	const leastOdd = 0.05
	// alpha is low because the test names hosts more often than its level says, where there are very many.
	const alpha = 0.02
	var logs []float64
	var sets []facts.Set
	for _, h := range hosts {
		logs = append(logs, h.Mean)
		sets = append(sets, h.facts())
	}
	for _, i := range stats.Outliers(levelsOf(hosts), alpha/float64(tests)) {
		apart := hosts[i].Mean - stats.Median(logs)
		if math.Abs(apart) < math.Log1p(leastOdd) {
			continue
		}
		j := slices.IndexFunc(a.OddHosts, func(o report.OddHost) bool { return o.Host == hosts[i].name() })
		if j < 0 {
			j = len(a.OddHosts)
			a.OddHosts = append(a.OddHosts,
				report.OddHost{Side: a.Sides[side].Name, Host: hosts[i].name(), Facts: setApart(sets[i], sets)})
		}
		odd := &a.OddHosts[j]
		odd.Results = append(odd.Results, report.OddResult{Bench: row.Label, Metric: row.Metric, Change: share(apart)})
		slices.SortStableFunc(odd.Results, func(x, y report.OddResult) int {
			return cmp.Compare(math.Abs(math.Log1p(y.Change)), math.Abs(math.Log1p(x.Change)))
		})
	}
}

func (h host) facts() facts.Set {
	last := h.runs[len(h.runs)-1]
	return last.rec.Facts[last.side]
}

// setApart returns the facts in which a host differs from the usual one, as most hosts do not.
func setApart(odd facts.Set, all []facts.Set) []facts.Difference {
	usual := usualFacts(all)
	differing := map[string]int{}
	for _, set := range all {
		for _, d := range facts.Diff(usual, set) {
			differing[d.Key]++
		}
	}
	return slices.DeleteFunc(append([]facts.Difference{}, facts.Diff(usual, odd)...), func(d facts.Difference) bool {
		return d.NoEffect != "" || 2*differing[d.Key] >= len(all)
	})
}

// warnOfUnpaired says how many hosts a paired comparison leaves out.
func (a *analyzer) warnOfUnpaired() {
	for _, row := range a.Rows {
		for side, cell := range row.Sides {
			if !row.Primary || !cell.PairedHosts {
				continue
			}
			c := a.newComparison(a.groupOf[row.Label], side, record.Metric{Name: row.Metric, Better: row.Better})
			pairs, _, _ := c.hostsCompared(c.measured())
			base, other := len(c.base.hosts(c.measured(), c.average)), len(c.other.hosts(c.measured(), c.average))
			if base > len(pairs) || other > len(pairs) {
				a.warnf(record.WarnHostsUnpaired, "Only the %d hosts that were measured on both sides count, of %d on "+
					"%s and %d on %s. `osdelta report` on a side's own record shows them all.",
					len(pairs), base, a.Sides[0].Name, other, cell.Name)
			}
		}
	}
}
