package stats

import (
	"math/rand/v2"
	"testing"
)

// followed returns n observations of a value that follows its first covariate one for one.
// The covariate holds for 16 observations at a time, and each reading of it is off by misread.
func followed(random *rand.Rand, n int, misread float64) (observations []Observation) {
	var truth float64
	for i := range n {
		if i%16 == 0 {
			truth = 0.1 * random.NormFloat64()
		}
		observations = append(observations, Observation{
			X: Covariates{truth + misread*random.NormFloat64()}, Y: truth + 0.02*random.NormFloat64(),
		})
	}
	return observations
}

var vague = Expected{
	Usual: Covariates{0.5}, Doubt: Covariates{0.3, 0.3, 0.3, 0.3, 0.3}, SlowDoubt: Covariates{0.3, 0.3, 0.3, 0.3, 0.3},
}

func TestNoisyReadingsDoNotFlattenASlope(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	// Readings as noisy as the covariate varies halve a plain regression's slope. Means of eight leave 8/9 of it.
	slopes := FitSlopes([][]Observation{followed(random, 1600, 0.1)}, vague)
	near(t, "the slope", slopes.Predict(Covariates{1}), 8.0/9, 0.06)
}

func TestASlopeKeepsSomeDoubtAfterAnyNumberOfRounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	few := FitSlopes([][]Observation{followed(random, 63, 0)}, vague)
	many := FitSlopes([][]Observation{followed(random, 3200, 0)}, vague)
	near(t, "the doubt after too few rounds for spells", few.Error(Covariates{1}), 0.3, 0.02)
	near(t, "the doubt after many", many.Error(Covariates{1}), 0.15, 0.01)
}

func TestTheLevelsOfGroupsTakeNoPartInASlope(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	before, after := followed(random, 200, 0.01), followed(random, 200, 0.01)
	want := FitSlopes([][]Observation{before, after}, vague)
	for i := range after {
		after[i].X[0] -= 0.3
		after[i].Y += 0.5
	}
	got := FitSlopes([][]Observation{before, after}, vague)
	near(t, "the slope", got.Predict(Covariates{1}), want.Predict(Covariates{1}), 1e-9)
}
