package importer

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/units"
)

// A side is the runs that agree in every clue that matters.
type side struct {
	name  string
	facts facts.Set
}

// mostSides is the most values that a clue can have and still tell sides apart, and not just count runs.
const mostSides = 8

// tellingClues returns the clues in which the runs of some benchmark differ.
func (r *results) tellingClues() (telling []clue) {
	for _, c := range r.blocks.order {
		first, values := map[*series]string{}, map[string]bool{}
		for _, run := range r.runs {
			s, value := run.home(), r.blocks.at(c, run.line)
			if earlier, seen := first[s]; !seen {
				first[s] = value
			} else if earlier != value && !s.dropped {
				values[earlier], values[value] = true, true
			}
		}
		switch {
		case len(values) > mostSides && c != sideClue:
			r.warn(record.WarnMixedEnvironments, "The %s changes from run to run, but they all count as repeats. "+
				"If the file covers both before and after, split it in two.", quote(string(c)))
		case len(values) > 0:
			telling = append(telling, c)
		}
	}
	return telling
}

// assignSides gives every run its side. A file without telling clues has one, named "".
func (r *results) assignSides() (sides []*side) {
	r.blocks.markHeadings(max(len(r.runs), 2))
	r.blocks.markPrecedingCommands()
	telling := r.tellingClues()
	byValues, names := map[string]*side{}, uniqueNames{}
	for i, run := range r.runs {
		if run.home().dropped {
			continue
		}
		var values, words []string
		for _, c := range telling {
			value := r.blocks.at(c, run.line)
			values = append(values, value)
			if word := r.blocks.describe(c, value); word != "" && !slices.Contains(words, word) {
				words = append(words, word)
			}
		}
		key := strings.Join(values, "\n")
		if byValues[key] == nil {
			s := &side{facts: facts.Set{}}
			if len(telling) > 0 {
				s.name = names.claim(cmp.Or(commandName(strings.Join(words, ", ")), describeAbsent(telling[0])))
			}
			byValues[key], sides = s, append(sides, s)
		}
		r.runs[i].side = byValues[key]
		r.addFacts(byValues[key], run.line, telling)
	}
	return baselineFirst(sides)
}

// baselineFirst keeps the file's order, unless just one side has a name such as "before".
func baselineFirst(sides []*side) []*side {
	isBaseline := func(s *side) bool { return namesBaseline().MatchString(s.name) }
	i := slices.IndexFunc(sides, isBaseline)
	if i <= 0 || slices.ContainsFunc(sides[i+1:], isBaseline) {
		return sides
	}
	return slices.Concat(sides[i:i+1], sides[:i], sides[i+1:])
}

// addFacts gives a side the facts on one of its lines. A fact that the file states once holds for all of it.
func (r *results) addFacts(s *side, line int, telling []clue) {
	for key, value := range r.facts {
		if slices.Contains(telling, clue(key)) {
			value = r.blocks.at(clue(key), line)
		}
		if value != "" {
			s.facts[key] = value
		}
	}
}

// warnOfGroups looks for runs that count as repeats, and yet fall into two groups.
func (r *results) warnOfGroups() {
	type cell struct {
		*series
		*side
	}
	var order []cell
	values, printed := map[cell][]float64{}, map[cell][]float64{}
	for _, run := range r.runs {
		c := cell{run.home(), run.side}
		if len(run.sample.Values) == 0 || c.dropped || c.listed || c.exported {
			continue
		}
		// Adding the last printed digit keeps rounding from making groups.
		step, _ := run.sample.Resolution.Get(run.sample.Values[0].Metric)
		if values[c] == nil {
			order = append(order, c)
		}
		values[c] = append(values[c], math.Log(math.Abs(run.sample.Values[0].Number)+10*step))
		printed[c] = append(printed[c], run.sample.Values[0].Number)
	}
	for _, c := range order {
		if fallIntoGroups(values[c]) {
			r.warn(record.WarnMixedCommands, "The runs of %s fall into groups, between %s and %s, and all count as "+
				"repeats. If they are of different things, put a heading such as \"Before:\" above each, "+
				"or give each its own file.", quote(c.spec.Name),
				units.Format(slices.Min(printed[c]), c.metrics[0].Unit),
				units.Format(slices.Max(printed[c]), c.metrics[0].Unit))
		}
	}
}

// fallIntoGroups reports whether logs are an earlier and a later group, or their extremes are far apart.
func fallIntoGroups(logs []float64) bool {
	const farApart, leastGap, gapInRanges = 3, 1.05, 5
	if slices.Max(logs)-slices.Min(logs) > math.Log(farApart) {
		return true
	}
	type extremes struct{ least, most float64 }
	later := make([]extremes, len(logs)+1)
	later[len(logs)] = extremes{math.Inf(1), math.Inf(-1)}
	for i, l := range slices.Backward(logs) {
		later[i] = extremes{min(l, later[i+1].least), max(l, later[i+1].most)}
	}
	earlier := extremes{logs[0], logs[0]}
	for i := 1; i < len(logs)-2; i++ {
		earlier = extremes{min(logs[i], earlier.least), max(logs[i], earlier.most)}
		rest := later[i+1]
		gap := max(rest.least-earlier.most, earlier.least-rest.most)
		if gap > max(math.Log(leastGap), gapInRanges*(earlier.most-earlier.least), gapInRanges*(rest.most-rest.least)) {
			return true
		}
	}
	return false
}
