package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

// A host is the unit of a fleet's statistics: one machine's runs of a benchmark on one side.
type host struct {
	// key is equal for the same host on two sides.
	key  string
	runs series
	stats.Host
}

func (h host) name() string { return cmp.Or(hostName(h.runs[0].member), h.runs[0].member.Group()) }

// spansMachines reports whether the results are from more than one machine.
func (s series) spansMachines() bool {
	measured := slices.DeleteFunc(slices.Clone(s), func(r *run) bool { return len(r.good) == 0 })
	return slices.ContainsFunc(measured, func(r *run) bool { return r.machine != measured[0].machine })
}

// hosts reduces each host that has the figure to one number. Targets on one machine count once,
// unless all are on one: then each counts, and a warning says what that is worth.
func (s series) hosts(read record.Reading, average stats.Average) (hosts []host) {
	byMachine := s.spansMachines()
	index := map[string]int{}
	for _, r := range s {
		key := r.rec.HostOf(r.member)
		switch {
		case byMachine:
			key = r.machine
		case r.member.Host == 0:
			key = s[0].machine
		}
		if len(read.Each(r.good)) == 0 {
			continue
		}
		if _, ok := index[key]; !ok {
			index[key] = len(hosts)
			hosts = append(hosts, host{key: key})
		}
		hosts[index[key]].runs = append(hosts[index[key]].runs, r)
	}
	for i, h := range hosts {
		hosts[i].Host = average.HostOf(h.runs.sittings(read))
	}
	return hosts
}

func (s series) isFleet() bool {
	return slices.ContainsFunc(s, func(r *run) bool { return r.member.Host > 0 })
}

func levelsOf(hosts []host) []stats.Host {
	levels := make([]stats.Host, len(hosts))
	for i, h := range hosts {
		levels[i] = h.Host
	}
	return levels
}

// hostsCompared returns the hosts that a change rests on. Where the sides share at least
// half of their hosts, those alone are used, in pairs.
func (c comparison) hostsCompared(read record.Reading) (base, other []host, paired bool) {
	base, other = c.base.hosts(read, c.average), c.other.hosts(read, c.average)
	var sharedBase, sharedOther []host
	for _, h := range base {
		if i := slices.IndexFunc(other, func(o host) bool { return o.key == h.key }); i >= 0 {
			sharedBase, sharedOther = append(sharedBase, h), append(sharedOther, other[i])
		}
	}
	if shared := len(sharedBase); shared >= 2 && 2*shared >= min(len(base), len(other)) {
		return sharedBase, sharedOther, true
	}
	return base, other, false
}

// isFleet reports whether the host is the comparison's unit.
func (c comparison) isFleet() bool {
	if !c.base.isFleet() && !c.other.isFleet() {
		return false
	}
	base, other, _ := c.hostsCompared(c.measured())
	return len(base) > 0 && len(other) > 0 && len(base)+len(other) > 2
}

// overHosts is the estimate of a fleet's change.
func (c comparison) overHosts(read record.Reading) stats.Estimate {
	base, other, paired := c.hostsCompared(read)
	if paired {
		return stats.WithinHosts(levelsOf(base), levelsOf(other))
	}
	return stats.BetweenHosts(levelsOf(base), levelsOf(other))
}

// sharedDrift is what all of a side's hosts may drift by together. The rest shows in their spread.
func (c comparison) sharedDrift(s series, whole float64) float64 {
	if s.spansMachines() {
		return min(whole, c.traits.Drift.Adjusted)
	}
	return whole
}

// summariseHosts gives a cell the figures of its hosts.
func summariseHosts(c *report.Cell, hosts []host) {
	if len(hosts) == 0 {
		return
	}
	var logs []float64
	seen := map[string]int{}
	for _, h := range hosts {
		name := h.name()
		if seen[name]++; seen[name] > 1 { // each batch numbers its hosts from 1
			name += fmt.Sprintf(" of recording %d", seen[name])
		}
		logs = append(logs, h.Mean)
		c.ByHost = append(c.ByHost, report.HostValue{Host: name, Value: math.Exp(h.Mean)})
	}
	mean, sd := stats.MeanSD(logs)
	c.Hosts, c.Value = len(hosts), new(math.Exp(mean))
	if len(hosts) > 1 {
		c.HostSpread = &sd
	}
}

// hostsCounted returns the hosts behind a side's value. Two sides count only
// their pairs, so that the values give the change.
func (a *analyzer) hostsCounted(g group, side int, m record.Metric) []host {
	if len(g) != 2 || len(g[0]) == 0 || len(g[1]) == 0 {
		return g[side].hosts(record.LogOf(m.Name), bench.AverageOf(g.first().spec(), m))
	}
	c := a.newComparison(g, 1, m)
	base, other, _ := c.hostsCompared(c.measured())
	return [][]host{base, other}[side]
}

// hostsNeeded guesses how many hosts a side would settle an inconclusive trial.
func (t trial) hostsNeeded(family int) int {
	like := t.Test
	like.DF = float64(max(t.baseCell.Hosts, t.cell.Hosts) - 1)
	return like.RoundsNeeded(t.Margin, family)
}
