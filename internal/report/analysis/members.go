package analysis

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// hostName is empty on a side that has one host.
func hostName(s record.Side) string {
	if s.Host == 0 {
		return ""
	}
	return s.Of + "#" + strconv.Itoa(s.Host)
}

// countHosts returns 0 for a side that has one.
func countHosts(rec *record.Recording, members []record.Side) (hosts int, dropped []string) {
	for _, m := range members {
		hosts = max(hosts, m.Host)
		if _, gone := rec.Dropped(m.Name); gone && m.Host > 0 && !slices.Contains(dropped, hostName(m)) {
			dropped = append(dropped, hostName(m))
		}
	}
	return hosts, dropped
}

// deadBaselineLast has the next side take the place of a baseline that never came up.
func (a *analyzer) deadBaselineLast(names []string) []string {
	isDead := func(name string) bool {
		return !slices.ContainsFunc(a.recordings, func(rec *record.Recording) bool {
			return slices.ContainsFunc(rec.Members(name), func(m record.Side) bool {
				_, dropped := rec.Dropped(m.Name)
				hasRounds := func(s *record.Sample) bool { return s.Side == m.Name && s.Round >= stats.MinRounds }
				return !dropped || m.Host == 0 && slices.ContainsFunc(rec.Samples, hasRounds)
			})
		})
	}
	first := max(slices.IndexFunc(names, func(name string) bool { return !isDead(name) }), 0)
	return slices.Concat(names[first:], names[:first])
}

// factsOf gives a side the usual facts of its hosts. A fact that a sweep varies has all its values, as "1, 2".
func factsOf(rec *record.Recording, members []record.Side) facts.Set {
	var points []record.Point
	atPoint := map[record.Point][]facts.Set{}
	for _, m := range members {
		if set := rec.Facts[m.Name]; len(set) > 0 {
			if atPoint[m.At] == nil {
				points = append(points, m.At)
			}
			atPoint[m.At] = append(atPoint[m.At], set)
		}
	}
	var sets []facts.Set
	for _, point := range points {
		sets = append(sets, usualFacts(atPoint[point]))
	}
	switch len(sets) {
	case 0:
		return nil
	case 1:
		return sets[0]
	}
	joined := maps.Clone(sets[0])
	for _, d := range facts.Diff(sets...) {
		if !strings.HasPrefix(d.Key, facts.CmdlinePrefix) {
			joined[d.Key] = strings.Join(slices.Compact(d.Values), ", ")
		}
	}
	return joined
}

// usualFacts has each fact's commonest value. It leaves out those that only a minority has, but for the
// kernel config, which just one host records.
func usualFacts(hosts []facts.Set) facts.Set {
	if len(hosts) == 1 {
		return hosts[0]
	}
	usual := facts.Set{}
	for _, host := range hosts {
		for key := range host {
			if _, done := usual[key]; done || key == facts.K8sNode {
				continue
			}
			if strings.HasPrefix(key, facts.ConfigPrefix) {
				usual[key] = host[key]
			} else if value := tallyOf(hosts, key)[0].value; value != "" {
				usual[key] = value
			}
		}
	}
	return usual
}

type tally struct {
	value string
	count int
}

// tallyOf counts the values of one fact, the commonest first.
func tallyOf(hosts []facts.Set, key string) (tallies []tally) {
	for _, host := range hosts {
		i := slices.IndexFunc(tallies, func(t tally) bool { return t.value == host[key] })
		if i < 0 {
			i, tallies = len(tallies), append(tallies, tally{value: host[key]})
		}
		tallies[i].count++
	}
	slices.SortStableFunc(tallies, func(x, y tally) int { return y.count - x.count })
	return tallies
}
