// Package explain is the scheduler that turns candidates into causes. It boots
// mixtures of two sides to find which of their differences move a benchmark.
//
// The search is plain sequential code that is replayed against the record at
// every step, and halts at the first boot that the record lacks. So it keeps no
// state of its own, and resumes like any run. For the same reason, a change to
// the sequence of boots for a given seed breaks the resuming of older records.
package explain

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/facts/kconfig"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

// Budgets, in boots.
const (
	DefaultBudget = 100
	// LeastBudget allows for finding a difference and confirming one cause.
	LeastBudget = 2*firstLook + 4*minTrialRounds
)

// The values of record.Explanation.Outcome.
const (
	outcomeCauses       = "causes"
	outcomeNoDifference = "no-difference"
	outcomeUnexplained  = "unexplained"
	outcomeOutOfBudget  = "out-of-budget"
	outcomeUnmeasured   = "unmeasured"
)

// A Scheduler explains the recording's one benchmark.
type Scheduler struct {
	first, second plan.Side
	factors       []factor
	// all is the mixture that is the second side.
	all mixture
	// config is the first side's, if the sides are built.
	config        kconfig.Config
	budget, spent int
	public        schedule.Public
	// sides caches the side that boots each mixture.
	sides map[mixture]plan.Side
}

// Options are what a Scheduler needs besides its sides.
type Options struct {
	// Budget is in boots, of which Spent have gone before it starts.
	Budget, Spent int
	// Defaults are from ChangedDefaults.
	Defaults []plan.Default
	Public   schedule.Public
}

// Untestable says why the sides' differences cannot be tried one by one, or returns "".
func Untestable(a, b plan.Side) string {
	for _, side := range []plan.Side{a, b} {
		if side.Target == nil {
			return fmt.Sprintf("%s is a saved file, which cannot be booted again with other settings", side.Name)
		}
		if kind := side.Target.Kind; kind != plan.QEMU && kind != plan.WSL {
			return fmt.Sprintf("osdelta cannot set the kernel or boot parameters of a side reached by %s", kind)
		}
	}
	if a.Target.Kind != b.Target.Kind {
		return "a qemu side and a wsl side cannot be mixed"
	}
	return ""
}

// CheckBudget refuses one that is too small for any result.
func CheckBudget(boots int) error {
	if boots < LeastBudget {
		return fmt.Errorf("%d boots cannot confirm a cause: allow %d or more", boots, LeastBudget)
	}
	return nil
}

// New returns the scheduler for two sides that are not Untestable.
func New(a, b plan.Side, o Options) (*Scheduler, error) {
	s := &Scheduler{first: a, second: b, budget: o.Budget, spent: o.Spent, public: o.Public}
	if s.factors, s.config = listFactors(a, b, o.Defaults); len(s.factors) == 0 {
		return nil, errors.New("the two sides have the same settings, so there is nothing to explain: " +
			"use compare to see their noise")
	}
	for i := range s.factors {
		s.all = s.all.with(only(i))
	}
	s.sides = map[mixture]plan.Side{noFactors: a, s.all: b}
	return s, CheckBudget(o.Budget)
}

// Forecast says what will be tested, and in how many boots.
func (s *Scheduler) Forecast() string {
	const mostListed = 30
	lines := []string{fmt.Sprintf("The sides differ in %d factor(s):", len(s.factors))}
	for _, factor := range s.factors[:min(len(s.factors), mostListed)] {
		lines = append(lines, "  "+factor.name)
	}
	if more := len(s.factors) - mostListed; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	if len(s.factors) == 1 {
		lines = append(lines, "With one factor there is nothing to split, so this can show no more than compare does.",
			"To look inside it, use `osdelta compare --profile`. For a kernel, --build tests",
			"its config options, and `osdelta bisect` its commits.")
	} else if s.first.Recipe != nil {
		lines = append(lines, fmt.Sprintf("One option takes about %d more builds, and each that it needs twice that.",
			bits.Len(uint(len(s.factors)-1))+2))
	}
	oneCause := min(s.spent+s.typicalBoots(), s.budget)
	noDifference := s.spent + 2*maxGapRounds
	lines = append(lines,
		fmt.Sprintf("One large cause takes about %d boots, and no difference at most %d.", oneCause, noDifference),
		fmt.Sprintf("The budget is %d boots (--max-boots).", s.budget),
	)
	return strings.Join(lines, "\n")
}

// typicalBoots is what it takes to find and confirm one large cause.
func (s *Scheduler) typicalBoots() int {
	const gapBoots = 2 * firstLook
	if len(s.factors) == 1 {
		// There is nothing to search, and the trial boots only the two sides.
		return gapBoots + 2*usualTrialRounds
	}
	const (
		// The suspect is measured again, and checked for partners.
		checkBoots = 4
		// The trial boots both sides, the suspect added and the suspect removed.
		trialBoots = 4 * usualTrialRounds
	)
	halvings := bits.Len(uint(len(s.factors) - 1))
	return gapBoots + halvings + checkBoots + trialBoots
}

// Next implements schedule.Scheduler.
func (s *Scheduler) Next(rec *record.Recording) schedule.Step {
	if rec.Explanation != nil {
		return schedule.Step{Done: true}
	}
	r := newReplay(s, rec)
	explanation := r.explain()
	if r.next == nil {
		return schedule.Step{Events: []record.Event{{Explanation: explanation}}, Done: true}
	}
	if len(rec.Visits) > 0 {
		seconds := secondsPerBoot(rec) * float64(r.bootsLeft())
		r.next.Left = time.Duration(seconds * float64(time.Second))
	}
	return *r.next
}

// secondsPerBoot is the mean cost of a boot with its sample. The record must have a visit.
func secondsPerBoot(rec *record.Recording) float64 {
	var spent float64
	for _, visit := range rec.Visits {
		spent += visit.Cost
	}
	for _, sample := range rec.Samples {
		spent += sample.Cost
	}
	return spent / float64(len(rec.Visits))
}
