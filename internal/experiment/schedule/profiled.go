package schedule

import (
	"slices"
	"time"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// How many rounds of profiles a benchmark gets.
const (
	mostProfiles = 8
	// profileTime is the seconds a side beyond which one that was asked for gets fewer.
	profileTime = 30
	// A brief profile has briefProfiles rounds, or one where a round costs over dearProfile seconds.
	briefProfiles = 3
	dearProfile   = 0.6
	// briefShare is how much of a budget that the user gave brief profiles may add to it.
	briefShare = 0.1
	// mostProfileFailures is how often a benchmark's profile may fail on a side.
	mostProfileFailures = 2
	// mostProfiledHosts is how many of a side's hosts are profiled.
	mostProfiledHosts = 3
)

// ProfileLength is how long one round samples a benchmark, unless one run takes longer.
func ProfileLength(p record.Profiling) time.Duration {
	if p == record.ProfileBrief {
		return 120 * time.Millisecond
	}
	return 300 * time.Millisecond
}

// Profiled adds profiles to another scheduler's rounds, which it leaves as they are.
// Sides that stay up are profiled once those rounds are over. A side that boots is
// profiled at the end of its first boots, so that no further ones are needed.
type Profiled struct {
	scored Scheduler
	sides  []plan.Side
	boots  bool

	// The rest is an index of the recording.
	header            record.Header
	progress          map[sideAndBench]*profileProgress
	denied            map[string]bool
	samples, profiles int // how many of each are in the index
	// spent is the seconds that profiles took.
	spent float64
}

type sideAndBench struct{ side, bench string }

// A profileProgress is one benchmark's on one side.
type profileProgress struct {
	// scored counts the good samples, and cost is the seconds of one run in each, added up.
	scored int
	cost   float64
	// lastScored is the round of the last sample, and unrunnable says that none was good.
	lastScored int
	unrunnable bool
	taken      []int // rounds
	failures   int
}

// NewProfiled profiles the recording's benchmarks on the sides, as its header asks.
func NewProfiled(scored Scheduler, sides []plan.Side) *Profiled {
	return &Profiled{
		scored:   scored,
		sides:    slices.DeleteFunc(slices.Clone(sides), func(s plan.Side) bool { return s.Host > mostProfiledHosts }),
		boots:    slices.ContainsFunc(sides, func(s plan.Side) bool { return s.Target.Boots() }),
		progress: map[sideAndBench]*profileProgress{}, denied: map[string]bool{},
	}
}

// Next implements Scheduler.
func (s *Profiled) Next(rec *record.Recording) Step {
	step := s.scored.Next(rec)
	if !rec.Header.Profile.Wanted() {
		return step
	}
	s.catchUp(rec)
	switch {
	case step.Done:
		if visit := s.nextOwed(rec.Benches); visit != nil {
			return Step{Events: step.Events, Visit: visit, Left: s.timeLeft(rec.Benches)}
		}
		return step
	case step.Visit != nil && s.boots:
		s.addProfiles(step.Visit, rec.Benches)
		for i := range step.Visit.Then {
			s.addProfiles(&step.Visit.Then[i], rec.Benches)
		}
	}
	if step.Left > 0 {
		step.Left += s.timeLeft(rec.Benches)
	}
	return step
}

func (s *Profiled) catchUp(rec *record.Recording) {
	s.header = rec.Header
	for _, sample := range rec.Samples[s.samples:] {
		p := s.of(sample.Side, sample.Bench)
		p.lastScored = sample.Round
		if sample.Succeeded() {
			p.scored++
			p.cost += sample.Cost / float64(max(sample.Repeats, 1))
		}
		p.unrunnable = p.scored == 0
	}
	for _, profile := range rec.Profiles[s.profiles:] {
		p := s.of(profile.Side, profile.Bench)
		p.taken = append(p.taken, profile.Round)
		s.spent += profile.Cost
		if profile.Denied != "" {
			s.denied[profile.Side] = true
		} else if profile.Error != "" {
			p.failures++
		}
	}
	for _, fault := range rec.Faults {
		s.denied[fault.Side] = s.denied[fault.Side] || fault.Dropped
	}
	s.samples, s.profiles = len(rec.Samples), len(rec.Profiles)
}

func (s *Profiled) of(side, bench string) *profileProgress {
	key := sideAndBench{side, bench}
	if s.progress[key] == nil {
		s.progress[key] = &profileProgress{}
	}
	return s.progress[key]
}

// cost is the seconds that a round is expected to take on a side.
func (s *Profiled) cost(p *profileProgress) float64 {
	return max(p.cost/float64(max(p.scored, 1)), ProfileLength(s.header.Profile).Seconds())
}

// rounds is how many a benchmark gets on a side. It follows from costs, never from results.
func (s *Profiled) rounds(side string, b record.Bench) int {
	p := s.of(side, b.ID)
	switch {
	case s.denied[side] || p.unrunnable || p.failures >= mostProfileFailures:
		return 0
	case s.header.Profile == record.ProfileOn:
		return min(max(int(profileTime/s.cost(p)), stats.MinRounds), mostProfiles)
	case !bench.TraitsOf(b.Spec).LeansOn.Overlaps(bench.KernelEntry):
		return 0 // all of its time is in user space
	case s.cost(p) > dearProfile:
		return 1
	}
	return briefProfiles
}

// owes reports whether a side is still to take a round of a benchmark's profile.
func (s *Profiled) owes(side string, b record.Bench, round int) bool {
	p := s.of(side, b.ID)
	if round > s.rounds(side, b) || slices.Contains(p.taken, round) {
		return false
	}
	limited := s.header.Profile == record.ProfileBrief && s.header.Budget > 0
	return !limited || s.spent+s.cost(p) <= briefShare*s.header.Budget
}

// addProfiles has a boot end with the profiles of its round.
func (s *Profiled) addProfiles(visit *Visit, benches []record.Bench) {
	if s.header.Profile == record.ProfileBrief && s.header.Budget > 0 && visit.Round == 1 {
		return // the costs are not known yet
	}
	for _, b := range benches {
		applies := b.Spec.At.Agrees(visit.Side.At) && visit.Side.Host <= mostProfiledHosts
		if applies && s.owes(visit.Side.Name, b, visit.Round) {
			visit.Profiles = append(visit.Profiles, b.ID)
		}
	}
}

// nextOwed returns a visit that the first incomplete round lacks, once the scored rounds are over.
func (s *Profiled) nextOwed(benches []record.Bench) *Visit {
	if s.boots && s.header.Profile == record.ProfileBrief {
		return nil // nothing that is unasked is worth a boot
	}
	// If the budget runs out, the user's own commands have come first.
	own := slices.DeleteFunc(slices.Clone(benches), func(b record.Bench) bool { return !b.Spec.IsCommand() })
	others := slices.DeleteFunc(slices.Clone(benches), func(b record.Bench) bool { return b.Spec.IsCommand() })
	benches = slices.Concat(own, others)
	for round := 1; round <= mostProfiles; round++ {
		for _, i := range Order(s.header.Seed, "profiles", round, len(s.sides)) {
			visit := Visit{Side: s.sides[i], Round: round, Alone: s.boots}
			for _, b := range benches {
				p := s.of(visit.Side.Name, b.ID)
				// A side boots again only for a round that an interruption cut short.
				if p.scored > 0 && (!s.boots || round <= p.lastScored) && s.owes(visit.Side.Name, b, round) {
					visit.Profiles = append(visit.Profiles, b.ID)
				}
			}
			if !s.boots {
				visit.Profiles = visit.Profiles[:min(1, len(visit.Profiles))]
			}
			if len(visit.Profiles) > 0 {
				return &visit
			}
		}
	}
	return nil
}

// timeLeft is about how long the remaining profiles will take.
func (s *Profiled) timeLeft(benches []record.Bench) time.Duration {
	left := 0.0
	for _, side := range s.sides {
		for _, b := range benches {
			p := s.of(side.Name, b.ID)
			left += float64(max(s.rounds(side.Name, b)-len(p.taken), 0)) * s.cost(p)
		}
	}
	if s.header.Profile == record.ProfileBrief && s.header.Budget > 0 {
		left = min(left, max(briefShare*s.header.Budget-s.spent, 0))
	}
	return seconds(left)
}
