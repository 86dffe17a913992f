package schedule_test

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

func TestOrderIsALatinSquare(t *testing.T) {
	for n := 1; n <= 5; n++ {
		for block := range 20 {
			places := map[[2]int]bool{}
			for round := block*n + 1; round <= block*n+n; round++ {
				for place, side := range schedule.Order(3, "x", round, n) {
					places[[2]int{place, side}] = true
				}
			}
			if len(places) != n*n {
				t.Fatalf("%d sides, block %d: not every side had every place", n, block)
			}
		}
	}
}

func TestOrderIsRandom(t *testing.T) {
	bySeed, byBlock := 0, 0
	for i := range 1000 {
		bySeed += schedule.Order(uint64(i), "x", 1, 2)[0]
		byBlock += schedule.Order(1, "x", 2*i+1, 2)[0]
	}
	if min(bySeed, byBlock) < 450 || max(bySeed, byBlock) > 550 {
		t.Errorf("the second side went first for %d seeds and in %d blocks of 1000", bySeed, byBlock)
	}
}

func rounds(rec *record.Recording, side, bench string) (taken []int) {
	for _, s := range rec.Samples {
		if s.Side == side && s.Bench == bench {
			taken = append(taken, s.Round)
		}
	}
	return taken
}

func spent(rec *record.Recording) (seconds float64) {
	for _, s := range rec.Samples {
		seconds += s.Cost
	}
	for _, v := range rec.Visits {
		seconds += v.Cost
	}
	return seconds
}

func TestExactRounds(t *testing.T) {
	for boots, want := range map[bool][]int{false: {0, 1, 2, 3, 4, 5, 6, 7}, true: {1, 2, 3, 4, 5, 6, 7}} {
		rec := world{sides: 3, rows: 2, boots: boots, header: record.Header{Rounds: 7}, measure: normal(0)}.run(t)
		for _, side := range rec.Sides {
			if got := rounds(rec, side.Name, "b1"); !slices.Equal(got, want) {
				t.Errorf("boots=%v, %s took rounds %v", boots, side.Name, got)
			}
		}
		if boots && len(rec.Visits) != 21 {
			t.Errorf("%d boots, want one a side and round", len(rec.Visits))
		}
	}
}

func TestBudgetHolds(t *testing.T) {
	for _, boots := range []bool{false, true} {
		rec := world{sides: 2, rows: 5, boots: boots, header: record.Header{Budget: 60}, measure: normal(0.1)}.run(t)
		if got := spent(rec); got < 48 || got > 61 || len(rec.Warnings) > 0 {
			t.Errorf("boots=%v: spent %.1f s of 60, with warnings %v", boots, got, rec.Warnings)
		}
	}
}

func TestThreeRoundsEvenPastTheBudget(t *testing.T) {
	for _, boots := range []bool{false, true} {
		rec := world{sides: 2, rows: 2, boots: boots, header: record.Header{Budget: 0.1}, measure: normal(0.1)}.run(t)
		if got := rounds(rec, "s1", "b0"); slices.Max(got) != 3 || len(rec.Warnings) != 1 ||
			rec.Warnings[0].Code != "over-budget" {
			t.Errorf("boots=%v: rounds %v, warnings %v", boots, got, rec.Warnings)
		}
	}
}

func TestTimeMovesFromSettledRowsToOpenOnes(t *testing.T) {
	rec := world{sides: 2, rows: 4, header: record.Header{Budget: 80},
		measure: func(w *world, s *record.Sample) float64 {
			if s.Bench == "b0" {
				return 0.3 * w.random.NormFloat64()
			}
			return 0.001 * w.random.NormFloat64()
		}}.run(t)
	quiet, _ := rec.Stop("b1")
	noisy, _ := rec.Stop("b0")
	if quiet.Reason != record.Settled || quiet.Rounds > 24 || noisy.Rounds < 250 {
		t.Errorf("an even share is 99 rounds; got %+v and %+v", quiet, noisy)
	}
}

func TestBootsStopEarlyOnlyTogether(t *testing.T) {
	for sd, want := range map[float64]int{0.001: 6, 0.3: schedule.DefaultBoots} {
		rec := world{sides: 2, rows: 2, boots: true, measure: func(w *world, s *record.Sample) float64 {
			if s.Bench == "b0" {
				return sd * w.random.NormFloat64()
			}
			return 0
		}}.run(t)
		if got := len(rounds(rec, "s0", "b1")); got != want {
			t.Errorf("noise %v in one row: the other took %d rounds, want %d", sd, got, want)
		}
	}
}

func TestSkipsAndFailuresAreNotRepeatedForEver(t *testing.T) {
	for _, boots := range []bool{false, true} {
		rec := world{sides: 2, rows: 4, boots: boots, header: record.Header{Rounds: 8},
			measure: func(_ *world, s *record.Sample) float64 {
				switch {
				case s.Bench == "b0" && s.Side == "s0":
					s.Skipped = "one CPU"
				case s.Bench == "b1", s.Bench == "b3" && s.Round == 4:
					s.Error = "exit status 1"
				case s.Bench == "b2":
					s.Error, s.TimedOut = "timed out", true
				}
				return 0
			}}.run(t)
		got := []int{
			len(rounds(rec, "s0", "b0")), slices.Max(rounds(rec, "s1", "b0")), len(rounds(rec, "s0", "b1")),
			len(rounds(rec, "s0", "b2")), slices.Max(rounds(rec, "s0", "b3")),
		}
		if want := []int{1, 8, 2, 1, 8}; !slices.Equal(got, want) {
			t.Errorf("boots=%v: got %v, want %v", boots, got, want)
		}
	}
}

func TestResumeTakesTheSameSteps(t *testing.T) {
	for _, boots := range []bool{false, true} {
		w := world{sides: 3, rows: 3, boots: boots, header: record.Header{Seed: 5, Budget: 90}, measure: normal(0.02)}
		want := w.run(t)
		for _, w.stopEvery = range []int{1, 2, 7} {
			got := w.run(t)
			got.End = want.End
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("boots=%v, interrupted every %d visits:\n%s", boots, w.stopEvery, diff)
			}
		}
	}
}

func TestAWorkloadGetsRoundsEnoughToShowARareStall(t *testing.T) {
	rec := world{sides: 2, rows: 1, commands: 1, measure: func(_ *world, s *record.Sample) float64 {
		if s.Side == "s1" && s.Round%10 == 9 {
			return math.Log(10)
		}
		return 0
	}}.run(t)
	if c := verdicts(rec)[0]; c.Verdict != stats.Worse {
		t.Errorf("%s after %d rounds", c.Verdict, c.N)
	}
}

func TestCommandsComeFirstForRounds(t *testing.T) {
	for _, budget := range []float64{0, 20, 120} {
		w := world{sides: 1, rows: 12, commands: 1, header: record.Header{Budget: budget}}
		w.measure = func(_ *world, s *record.Sample) float64 {
			if s.Bench == "b1" {
				s.Cost = 18
			}
			return 0
		}
		if got := len(rounds(w.run(t), "s0", "b0")); got < 50 {
			t.Errorf("a budget of %v s gives a 0.1 s command %d rounds", budget, got)
		}
	}
}

func TestACommandWithNoLiveBaselineIsSpreadFinely(t *testing.T) {
	rec := world{sides: 1, rows: 12, commands: 2, measure: normal(0.02)}.run(t)
	longest, streak := 0, 0
	for _, s := range rec.Samples {
		if streak++; s.Bench != "b0" {
			streak = 0
		}
		longest = max(longest, streak)
	}
	// Eight stints would have 37 rounds each. Two of the short ones can meet.
	if all := len(rounds(rec, "s0", "b0")); all < 280 || longest > 12 {
		t.Errorf("%d of its %d rounds came in a row", longest, all)
	}
}

func TestOnlyAnUnpairedSteadyBenchmarkGetsMoreRounds(t *testing.T) {
	for name, c := range map[string]struct {
		world
		times float64
	}{
		"alone":       {world{sides: 1}, 4},
		"in a budget": {world{sides: 1, header: record.Header{Budget: 30}}, 1},
		"paired":      {world{sides: 2}, 1},
	} {
		c.rows, c.steady, c.measure = 12, 1, normal(0.02)
		planned := map[string]float64{}
		for _, s := range c.run(t).Schedules {
			planned[s.Bench] = s.Time
		}
		if math.Abs(planned["b0"]/planned["b1"]-c.times) > 0.01 {
			t.Errorf("%s: it has %.1f s, beside %.1f s", name, planned["b0"], planned["b1"])
		}
	}
}

func TestAnUnpairedSteadyBenchmarkIsSpreadOverTheRun(t *testing.T) {
	rec := world{sides: 1, rows: 12, steady: 1, commands: 1, measure: normal(0.02)}.run(t)
	for quarter := range slices.Chunk(rec.Samples, (len(rec.Samples)+3)/4) {
		got := len(slices.DeleteFunc(slices.Clone(quarter), func(s *record.Sample) bool { return s.Bench != "b1" }))
		// The last also has the rounds that fit into the time that others left.
		if all := len(rounds(rec, "s0", "b1")); got < all/8 || got > 3*all/8 {
			t.Errorf("a quarter of the run has %d of its %d rounds", got, all)
		}
	}
}

func TestASlowFirstRoundDoesNotCostAnUnpairedRowItsTime(t *testing.T) {
	w := world{sides: 1, rows: 12, commands: 1, steady: 1}
	w.measure = func(_ *world, s *record.Sample) float64 {
		if s.Cost = 0.2; s.Round == 0 && (s.Bench == "b0" || s.Bench == "b1") {
			s.Cost = 1.9
		}
		return 0
	}
	rec := w.run(t)
	for id, want := range map[string]int{"b0": 150, "b1": 30} {
		if got := len(rounds(rec, "s0", id)); got < want || got > want+5 {
			t.Errorf("%s has %d rounds, and its share holds %d", id, got, want)
		}
	}
}

func TestAColdWarmUpDoesNotChangeACommandsRounds(t *testing.T) {
	for _, sides := range []int{1, 2} {
		for _, usual := range []float64{0.5, 10} {
			taken := func(warmUp float64) int {
				w := world{sides: sides, rows: 1, commands: 1}
				w.measure = func(w *world, s *record.Sample) float64 {
					if s.Cost = usual; s.Round == 0 {
						s.Cost = warmUp
					}
					return 0.2 * w.random.NormFloat64() // too noisy to settle
				}
				return len(rounds(w.run(t), "s0", "b0")) - 1
			}
			if cold, warm := taken(600), taken(usual); cold != warm || float64(warm)*usual != 30 {
				t.Errorf("%d sides, %v s a round, in a share of 30 s: %d rounds after a cold warm-up, and otherwise %d",
					sides, usual, cold, warm)
			}
		}
	}
}

func TestTheFirstEstimateOfARunsLengthHolds(t *testing.T) {
	for _, c := range []struct {
		name            string
		sides, commands int
		warmUp          float64
	}{
		{"no command", 1, 0, sampleTime},
		{"a command", 1, 1, sampleTime},
		{"a command with a cold warm-up", 1, 1, 20},
		{"two sides", 2, 2, sampleTime},
	} {
		var ran *world
		w := world{sides: c.sides, rows: 20, commands: c.commands, steady: 10}
		w.measure = func(w *world, s *record.Sample) float64 {
			ran = w
			if s.Cost = sampleTime; s.Bench == "b0" && s.Round == 0 {
				s.Cost = c.warmUp
			}
			return w.random.NormFloat64() // too noisy to settle
		}
		w.run(t)
		if math.Abs(ran.announced/ran.now-1) > 0.2 {
			t.Errorf("%s: announced %.0f s, and took %.0f s", c.name, ran.announced, ran.now)
		}
	}
}
