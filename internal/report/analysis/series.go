package analysis

import (
	"cmp"
	"slices"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

// A run is what one recording holds of one benchmark on one side.
type run struct {
	rec   *record.Recording
	side  string
	bench record.Bench
	// member describes side, and machine names the machine that it is on.
	member  record.Side
	machine string
	// measured is the spec that measures it again. That of a part is its whole command's.
	measured record.Spec
	// printed holds those of its metrics that were recognised in a command's output.
	printed []record.Metric
	// origins is the side's.
	origins map[*record.Sample]report.Origin
	// good holds the rounds with values, one sample for each.
	good []*record.Sample
	// predecessors names, for each of good, the side that had run the benchmark last.
	predecessors []string
	// level is the share of the false-alarm budget that belongs to the look at which it stopped.
	level float64
	// failures, timeouts, lastError and skipped also cover the warm-up.
	failures, timeouts int
	lastError, skipped string
	lastRound          int
	// cutShort says that the last failure is that of the whole side.
	cutShort bool
}

func (r *run) add(s *record.Sample, predecessor string) {
	if s.Round > 0 && s.Round <= r.lastRound {
		return // a repeated line is no further evidence
	}
	r.lastRound = s.Round
	switch {
	case s.Error != "":
		r.lastError = s.Error
		r.failures++
		if s.TimedOut {
			r.timeouts++
		}
	case s.Skipped != "":
		r.skipped = s.Skipped
	case s.Round > 0:
		r.good = append(r.good, s)
		r.predecessors = append(r.predecessors, predecessor)
	}
}

// A series is one side's runs of one benchmark, in the order of the recordings.
type series []*run

func (s series) spec() record.Spec { return s[len(s)-1].bench.Spec }

func (s series) samples() []*record.Sample {
	if len(s) == 1 {
		return s[0].good
	}
	var all []*record.Sample
	for _, r := range s {
		all = append(all, r.good...)
	}
	return all
}

// A group is a benchmark's series on every side: one block of rows.
type group []series

// first returns the series of the first side that has one.
func (g group) first() series {
	return g[slices.IndexFunc(g, func(s series) bool { return len(s) > 0 })]
}

// metrics returns every metric that any run declares, the first run's primary first.
func (g group) metrics() []record.Metric {
	var all []record.Metric
	for _, r := range slices.Concat(g...) {
		for _, m := range r.bench.Metrics {
			if !slices.ContainsFunc(all, func(have record.Metric) bool { return have.Name == m.Name }) {
				all = append(all, m)
			}
		}
	}
	return all
}

// at is the group's point in a sweep over sides, as far as its benchmark's label does not show it.
func (g group) at() (point record.Point) {
	for _, r := range slices.Concat(g...) {
		point = point.And(r.at())
	}
	return point
}

func (r *run) at() record.Point { return r.member.At.Beyond(r.bench.Spec.At) }

func (g group) label() string {
	label := bench.Label(g.first().spec())
	if at := g.at(); at != "" {
		label += " at " + string(at)
	}
	return label
}

// runs sorts one side's samples by recording, benchmark and environment.
func (a *analyzer) runs(side int) (all []*run) {
	for _, rec := range a.sources[side] {
		for _, r := range a.runsIn(rec, a.Sides[side]) {
			all = append(all, r.withFigures(len(rec.Figures) > 0 && a.wantsFigures(r.bench.Spec.Name))...)
		}
	}
	return all
}

func (a *analyzer) runsIn(rec *record.Recording, side report.Side) (all []*run) {
	type place struct{ side, bench string }
	byPlace := map[place]*run{}
	levels, members := levelsAtStop(rec), rec.Members(side.Name)
	for _, b := range rec.Benches {
		for _, m := range members {
			if b.Spec.At.Agrees(m.At) {
				r := &run{
					rec: rec, side: m.Name, member: m, machine: a.hostMachines.Of(rec, m), origins: side.Origins,
					bench: b, measured: b.Spec, level: cmp.Or(levels[b.ID], stats.Alpha),
				}
				byPlace[place{m.Name, b.ID}] = r
				all = append(all, r)
			}
		}
	}
	ranLast := map[string]string{}
	for _, s := range rec.Samples {
		if r := byPlace[place{s.Side, s.Bench}]; r != nil {
			r.add(s, ranLast[s.Bench])
		}
		ranLast[s.Bench] = s.Side
	}
	sideLives := side.Hosts > len(side.Dropped)
	for _, r := range all {
		fault, dropped := rec.Dropped(r.side)
		if dropped && r.member.Host > 0 {
			r.good, r.predecessors, r.failures, r.timeouts = nil, nil, 0, 0
		}
		if dropped && !sideLives {
			r.failures, r.lastError, r.cutShort = r.failures+1, fault.Message, true
		}
	}
	return all
}

// levelsAtStop has a run's level for each benchmark that had early looks.
func levelsAtStop(rec *record.Recording) map[string]float64 {
	settled := map[string]bool{}
	for _, stop := range rec.Stops {
		settled[stop.Bench] = stop.Reason == record.Settled
	}
	levels := map[string]float64{}
	for _, schedule := range rec.Schedules {
		levels[schedule.Bench] = stats.FinalAlpha(len(schedule.Looks))
		if settled[schedule.Bench] && len(schedule.Looks) > 0 {
			levels[schedule.Bench] = stats.LookAlpha(len(schedule.Looks))
		}
	}
	return levels
}

// groups lines the sides' runs up by identity. Where no side has a benchmark
// in more than one form, its forms share a group even if they differ, so that
// the report shows them side by side, without a verdict.
func (a *analyzer) groups() []group {
	runs := make([][]*run, len(a.Sides))
	manyForms := map[string]bool{}
	for side := range a.Sides {
		runs[side] = a.runs(side)
		form := map[string]string{}
		for _, r := range runs[side] {
			name, identity := r.bench.Spec.Name, bench.Identity(r.bench.Spec)
			manyForms[name] = manyForms[name] || form[name] != "" && form[name] != identity
			form[name] = identity
		}
	}
	keyOf := func(r *run) string {
		if manyForms[r.bench.Spec.Name] {
			return bench.Identity(r.bench.Spec)
		}
		return r.bench.Spec.Name
	}
	swept := map[string][]record.Point{}
	for _, r := range slices.Concat(runs...) {
		if at := r.at(); at != "" && !slices.Contains(swept[keyOf(r)], at) {
			swept[keyOf(r)] = append(swept[keyOf(r)], at)
		}
	}

	var groups []group
	index := map[string]int{}
	for side := range runs {
		for _, r := range runs[side] {
			points := []record.Point{r.at()}
			if r.at() == "" && len(swept[keyOf(r)]) > 0 {
				points = swept[keyOf(r)] // a saved side that was not swept stands at every point
			}
			for _, at := range points {
				key := keyOf(r) + " at " + string(at)
				if _, ok := index[key]; !ok {
					index[key] = len(groups)
					groups = append(groups, make(group, len(a.Sides)))
				}
				groups[index[key]][side] = append(groups[index[key]][side], r)
			}
		}
	}
	for _, g := range groups {
		for side := range g {
			g[side] = a.poolable(g[side])
		}
	}
	return groups
}

// poolable drops the runs that measured something else than the last one did.
func (a *analyzer) poolable(s series) series {
	if len(s) < 2 {
		return s
	}
	latest := s.spec()
	return slices.DeleteFunc(s, func(r *run) bool {
		why := mismatch(r.bench.Spec, latest)
		if why != "" {
			a.warnf(record.WarnIdentityDiffers,
				"The recordings pooled as %s measured %s with %s. Only those that match the last are used.",
				r.member.Group(), latest.Name, why)
		}
		return why != ""
	})
}

// mismatch says how two specs differ in identity, or returns "".
func mismatch(x, y record.Spec) string {
	x, y = bench.WithoutAuto(x), bench.WithoutAuto(y)
	imported := x.Version == 0 || y.Version == 0
	switch {
	case bench.Identity(x) != bench.Identity(y):
		return "different parameters"
	case !slices.Equal(x.Metrics, y.Metrics):
		return "different metrics"
	case imported:
		return ""
	case x.Version != y.Version:
		return "different benchmark versions"
	case x.Command != y.Command || x.Prepare != y.Prepare:
		return "different commands"
	}
	return ""
}
