package analysis

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

const (
	// mostFunctions is how many are kept beneath a part.
	mostFunctions = 10
	// leastPart is the share of an operation's time under which no change in a part is worth naming.
	leastPart = 0.005
	// shareAllowance is the assumed deviation of a part's log odds where rounds cannot show it:
	// between recordings, between hosts, and with under three rounds.
	shareAllowance = 0.1
)

// buildProfiles splits every benchmark that was profiled on the baseline and on another side.
func (a *analyzer) buildProfiles() {
	a.warnOfProfiles()
	benchmarks := a.Benchmarks()
	for _, rows := range benchmarks {
		g := a.groupOf[rows[0].Label]
		if len(g) == 0 {
			continue // a reference row
		}
		for side := min(1, len(g)-1); side < len(g); side++ {
			if split, ok := a.newTimeSplit(g, rows, side); ok {
				a.Profiles = append(a.Profiles, split.profile(len(benchmarks)*len(g)))
			}
		}
	}
}

// warnOfProfiles says what kept a profile from being made.
func (a *analyzer) warnOfProfiles() {
	last := a.recordings[len(a.recordings)-1]
	asked := last.Header.Profile == record.ProfileOn
	if !asked && len(a.Sides) == 1 {
		return // the run itself has said so
	}
	for _, p := range last.Profiles {
		if p.Denied != "" {
			a.warnf(record.WarnNoProfile, "%s has timings but no profile, because %s.", p.Side, p.Denied)
		} else if p.Error != "" {
			a.warnf(record.WarnNoProfile, "A profile of %s failed on %s: %s", p.Bench, p.Side, p.Error)
		}
	}
	hasProfile := func(rec *record.Recording) bool {
		return slices.ContainsFunc(rec.Profiles, (*record.Profile).Succeeded)
	}
	for side, sources := range a.sources {
		if asked && !slices.Contains(sources, last) && !slices.ContainsFunc(sources, hasProfile) {
			a.warnf(record.WarnNoProfile, "%s was saved without a profile, so no change from it can be split "+
				"into parts. If that environment still exists, record it again with --profile.", a.Sides[side].Name)
		}
	}
}

// A profiledSide is one benchmark's profile rounds on one side, and what its scored rounds took.
type profiledSide struct {
	rounds []profileRound
	// ticks and samples are totals over the rounds.
	ticks, samples float64
	// These are seconds an operation. wall is measured, cpu is the part of the measured time
	// that the stacks share out, and sampled is what the profile itself saw.
	wall, cpu, sampled float64
	// cpuError is the relative error of cpu, and restError the error of wall less cpu.
	cpuError, restError stats.Estimate
}

// sawMoreThan reports whether the samples hold work that the measured time lacks, and the other side's do not.
func (p profiledSide) sawMoreThan(other profiledSide) bool {
	const farMore = 1.3
	return p.sampled/p.cpu > farMore*max(1, other.sampled/other.cpu)
}

type profileRound struct {
	stacks record.Stacks
	ticks  float64
}

// An operation reads the seconds of one operation from scored samples.
type operation struct {
	metric record.Metric
	// bytes is as in record.Profile.
	bytes float64
}

func (o operation) isRun() bool { return o.metric.Name == bench.Wall.Name }

func (o operation) seconds(value float64) float64 {
	if o.metric.Better == record.Higher {
		return cmp.Or(o.bytes, 1) / value
	}
	return value
}

// logCPU reads the time on a CPU. Only a whole run may have more of that than it took: an
// operation of a few microseconds that keeps two CPUs busy is shared out as it is.
func (o operation) logCPU(s *record.Sample) (float64, bool) {
	value, _ := s.Values.Get(o.metric.Name)
	if value <= 0 || s.Counters == nil || s.Counters.Ops <= 0 {
		return 0, false
	}
	cpu := s.Counters.User + s.Counters.Sys
	if o.isRun() {
		cpu /= float64(max(s.Repeats, 1))
	} else {
		cpu = min(cpu/s.Counters.Ops, o.seconds(value))
	}
	return math.Log(cpu), cpu > 0
}

// readProfiles gathers a side's rounds. It reports false if there is nothing to share out.
func (a *analyzer) readProfiles(s series, cell report.Cell, op *operation) (side profiledSide, ok bool) {
	var seconds, operations float64
	for _, r := range s {
		for _, p := range r.rec.Profiles {
			if p.Side != r.side || p.Bench != r.bench.ID || p.Ops <= 0 || p.Runs <= 0 || p.Period <= 0 {
				continue
			}
			stacks, err := p.Stacks.Unpack()
			if err != nil {
				a.warnf(record.WarnNoProfile, "A profile of %s on %s is damaged, and is left out: %v.",
					p.Bench, p.Side, err)
				continue
			}
			round := profileRound{stacks: stacks}
			for _, ticks := range stacks {
				round.ticks += float64(ticks)
			}
			seconds += round.ticks * p.Period
			if op.isRun() {
				operations += float64(p.Runs)
			} else {
				operations += p.Ops
			}
			if round.ticks > 0 {
				side.rounds = append(side.rounds, round)
				side.ticks += round.ticks
				side.samples += float64(max(p.Samples, 1))
				op.bytes = p.Bytes
			}
		}
	}
	if len(side.rounds) == 0 || cell.Value == nil || *cell.Value <= 0 {
		return side, false
	}
	var logs, busy, rests []float64
	for _, sample := range cell.Samples {
		if log, ok := op.logCPU(sample); ok {
			value, _ := sample.Values.Get(op.metric.Name)
			logs = append(logs, log)
			busy = append(busy, math.Exp(log))
			rests = append(rests, op.seconds(value)-math.Exp(log))
		}
	}
	if len(logs) < stats.MinRounds {
		return side, false
	}
	side.wall, side.sampled = op.seconds(*cell.Value), seconds/operations
	side.cpu = side.wall * stats.Mean(busy) / (stats.Mean(busy) + stats.Mean(rests))
	side.cpuError, side.restError = stats.Paired(logs), stats.Paired(rests)
	return side, side.sampled > 0 && !math.IsInf(side.wall+side.sampled+side.cpu+side.restError.SE, 0)
}

// A timeSplit shares out the measured times of the baseline and of one other side.
type timeSplit struct {
	report.Profile
	base, other profiledSide
	// cpuRatio and wallRatio are the errors of the log ratios, with any allowance for drift.
	cpuRatio, wallRatio stats.Estimate
	// paired says that the rounds show all of the variation between the sides.
	paired, sameKernel bool
}

func (a *analyzer) newTimeSplit(g group, rows []report.Row, side int) (*timeSplit, bool) {
	row, ok := timeRow(rows)
	if !ok || side > 0 && row.Sides[side].Low == nil {
		return nil, false
	}
	op := operation{metric: record.Metric{Name: row.Metric, Unit: row.Unit, Better: row.Better}}
	verdict := rows[0].Sides[side].Verdict
	s := &timeSplit{paired: true, sameKernel: true, Profile: report.Profile{
		Bench: row.Label, Side: a.Sides[side].Name, Per: "operation",
		Changed: verdict == stats.Better || verdict == stats.Worse,
	}}
	if op.isRun() {
		s.Per = "run"
	}
	if s.other, ok = a.readProfiles(g[side], row.Sides[side], &op); !ok {
		return nil, false
	}
	if side == 0 {
		s.cpuRatio = s.other.cpuError
		return s, g[0][len(g[0])-1].rec.Header.Profile == record.ProfileOn
	}
	if s.base, ok = a.readProfiles(g[0], row.Sides[0], &op); !ok {
		return nil, false
	}
	if op.isRun() && (s.base.sawMoreThan(s.other) || s.other.sawMoreThan(s.base)) {
		a.warnf(record.WarnNoProfile, "The profile of %s is left out, since on one side it saw far more CPU time than "+
			"was measured. The command may leave processes running that it does not wait for.", row.Label)
		return nil, false
	}
	c := a.newComparison(g, side, op.metric)
	if c.paired && !c.fleet {
		if base, _ := c.pairedLogs(op.logCPU); len(base) < stats.MinRounds {
			return nil, false
		}
	}
	s.cpuRatio, s.wallRatio = a.testMeasured(c, op.logCPU).Estimate, a.testMeasured(c, c.measured()).Estimate
	s.paired = c.paired && !c.fleet
	for _, key := range []string{facts.KernelRelease, facts.KernelBuild} {
		s.sameKernel = s.sameKernel && a.Sides[0].Facts[key] == a.Sides[side].Facts[key]
	}
	return s, !math.IsNaN(s.cpuRatio.SE + s.wallRatio.SE)
}

// timeRow returns the row from which an operation's time follows.
func timeRow(rows []report.Row) (report.Row, bool) {
	for _, m := range []record.Metric{bench.Wall, bench.Latency, bench.Bandwidth, bench.Rate} {
		isIt := func(r report.Row) bool { return r.Metric == m.Name && r.Unit == m.Unit && !r.Printed }
		if i := slices.IndexFunc(rows, isIt); i >= 0 {
			return rows[i], true
		}
	}
	return report.Row{}, false
}

// A tickCount holds a part's or a function's ticks in each round of the baseline and of the other side.
type tickCount struct {
	ticks     [2][]float64
	functions map[string]*tickCount
	// oneSided holds the change in seconds that came from each function which only one kernel showed.
	oneSided map[string]float64
}

func (s *timeSplit) sides() [2]profiledSide { return [2]profiledSide{s.base, s.other} }

func (s *timeSplit) countOf(in map[string]*tickCount, name string) *tickCount {
	if in[name] == nil {
		in[name] = &tickCount{functions: map[string]*tickCount{}, oneSided: map[string]float64{}}
		for i, side := range s.sides() {
			in[name].ticks[i] = make([]float64, len(side.rounds))
		}
	}
	return in[name]
}

// profile works out the parts. profiles is the most that the report can hold.
func (s *timeSplit) profile(profiles int) report.Profile {
	s.Base, s.New, s.SampledBase, s.SampledNew = s.base.wall, s.other.wall, s.base.sampled, s.other.sampled
	counts := s.countStacks()
	// Where the benchmark itself has not changed, a false alarm could come from any profile.
	family := len(counts) + 1
	if !s.Changed {
		family *= profiles
	}
	s.Parts = s.rest(family)
	for name, t := range counts {
		part := s.partOf(name, t, family)
		part.Functions = []report.Part{}
		for function, ft := range t.functions {
			part.Functions = append(part.Functions, s.partOf(function, ft, family*len(t.functions)))
		}
		slices.SortFunc(part.Functions, largestChangeFirst)
		part.Functions = part.Functions[:min(len(part.Functions), mostFunctions)]
		s.Parts = append(s.Parts, part)
	}
	slices.SortFunc(s.Parts, largestChangeFirst)
	return s.Profile
}

func largestChangeFirst(x, y report.Part) int {
	return cmp.Or(cmp.Compare(math.Abs(y.Difference), math.Abs(x.Difference)), cmp.Compare(x.Name, y.Name))
}

// countStacks fills in Stacks, and returns the count of each part.
func (s *timeSplit) countStacks() map[string]*tickCount {
	// seenOn has a bit for each side on which a function was sampled.
	seenOn, all := map[string]int{}, map[string]bool{}
	for i, side := range s.sides() {
		for _, round := range side.rounds {
			for stack := range round.stacks {
				all[stack] = true
				for frame := range strings.SplitSeq(stack, ";") {
					seenOn[stableName(frame)] |= 1 << i
				}
			}
		}
	}
	counts := map[string]*tickCount{}
	for _, text := range slices.Sorted(maps.Keys(all)) {
		stack := report.Stack{Frames: strings.Split(text, ";")}
		var beneath []string
		stack.Part, beneath = partOf(stack.Frames)
		// A name that one kernel lacks may be a renaming, or inlined there. Its time is then its caller's.
		oneSided := ""
		for _, frame := range beneath {
			switch name := stableName(frame); {
			case isBlameless(name):
			case s.sameKernel || seenOn[name] == 0b11:
				stack.Comparable, oneSided = append(stack.Comparable, name), ""
			default:
				oneSided = cmp.Or(oneSided, name)
			}
		}
		counted := []*tickCount{s.countOf(counts, stack.Part)}
		if n := len(stack.Comparable); n > 0 {
			counted = append(counted, s.countOf(counted[0].functions, stack.Comparable[n-1]))
		}
		var seconds [2]float64
		for i, side := range s.sides() {
			for n, round := range side.rounds {
				ticks := float64(round.stacks[text])
				seconds[i] += side.cpu * ticks / side.ticks
				for _, t := range counted {
					t.ticks[i][n] += ticks
				}
			}
		}
		stack.Base, stack.New = seconds[0], seconds[1]
		s.Stacks = append(s.Stacks, stack)
		if oneSided != "" && len(stack.Comparable) > 0 {
			counted[1].oneSided[oneSided] += stack.New - stack.Base
		}
	}
	return counts
}

// shareOf estimates the share of a side's CPU time that some ticks are. Rounds that agree by luck
// cannot make it surer than counting does.
func (s *timeSplit) shareOf(side profiledSide, ticks []float64) stats.Estimate {
	if len(ticks) == 0 {
		return stats.Estimate{DF: math.Inf(1)}
	}
	shares, total := make([]float64, len(ticks)), 0.0
	for n, round := range side.rounds {
		shares[n] = ticks[n] / round.ticks
		total += ticks[n]
	}
	share := total / side.ticks
	// The two added samples keep a share that was never seen from being certain.
	smoothed := (share*side.samples + 1) / (side.samples + 2)
	e := stats.Estimate{Mean: share, SE: math.Sqrt(smoothed * (1 - smoothed) / side.samples), DF: math.Inf(1)}
	if rounds := stats.Paired(shares); len(shares) >= stats.MinRounds && rounds.SE > e.SE {
		e.SE, e.DF = rounds.SE, rounds.DF
	}
	if !s.paired || len(shares) < stats.MinRounds {
		e = e.Widened(shareAllowance * share * (1 - share))
	}
	return e
}

// errorOf is an estimate's error, times a factor, about a mean of zero.
func errorOf(e stats.Estimate, factor float64) stats.Estimate {
	if e.SE*factor == 0 {
		return stats.Estimate{DF: math.Inf(1)}
	}
	return stats.Estimate{SE: e.SE * math.Abs(factor), DF: e.DF}
}

func (s *timeSplit) partOf(name string, t *tickCount, family int) report.Part {
	baseShare, otherShare := s.shareOf(s.base, t.ticks[0]), s.shareOf(s.other, t.ticks[1])
	part := report.Part{Name: name, Base: baseShare.Mean * s.base.cpu, New: otherShare.Mean * s.other.cpu}
	const muchOfIt = 0.25
	for _, function := range slices.Sorted(maps.Keys(t.oneSided)) {
		if math.Abs(t.oneSided[function]) > muchOfIt*math.Abs(part.New-part.Base) {
			part.Includes = append(part.Includes, function)
		}
	}
	return s.judged(part, family, errorOf(baseShare, s.base.cpu), errorOf(otherShare, s.other.cpu),
		errorOf(s.cpuRatio, part.New), errorOf(s.base.cpuError, part.New-part.Base))
}

// rest returns the part that makes the CPU time up to the measured time, if there is any.
func (s *timeSplit) rest(family int) []report.Part {
	part := report.Part{Name: report.NotOnACPU, Base: s.base.wall - s.base.cpu, New: s.other.wall - s.other.cpu}
	if math.Abs(part.Base)+math.Abs(part.New) < 1e-9*s.New {
		return nil
	}
	part.Functions = []report.Part{}
	parts := []report.Part{part}
	// One side may wait while the other keeps several CPUs busy. A trace of either is not worth a part.
	if part.Base*part.New < 0 && min(math.Abs(part.Base), math.Abs(part.New)) > 0.05*s.New {
		parts = append(parts, part)
		parts[0].Base, parts[0].New = max(part.Base, 0), max(part.New, 0)
		parts[1].Base, parts[1].New = min(part.Base, 0), min(part.New, 0)
	}
	for i, p := range parts {
		if p.Base+p.New < 0 {
			p.Name = report.InParallel
		}
		parts[i] = s.judged(p, family,
			errorOf(s.base.restError, 1), errorOf(s.other.restError, 1), errorOf(s.wallRatio, p.New))
	}
	return parts
}

// judged gives a part its difference, and the interval that some independent errors make.
func (s *timeSplit) judged(part report.Part, family int, errors ...stats.Estimate) report.Part {
	part.Difference = part.New - part.Base
	part.Low, part.High = part.Difference, part.Difference
	e := stats.Estimate{Mean: part.Difference, DF: math.Inf(1)}
	for _, term := range errors {
		if term.SE > 0 {
			e = e.Over(term)
			part.Low, part.High = e.Interval(stats.Alpha)
		}
	}
	part.Clear = e.P()*float64(family) <= stats.Alpha && math.Abs(part.Difference) > leastPart*max(s.Base, s.New)
	return part
}
