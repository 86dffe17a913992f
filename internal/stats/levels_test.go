package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestALevelAllowsForSpells(t *testing.T) {
	const sittings = 4000
	random := rand.New(rand.NewPCG(1, 1))
	held := map[bool]int{}
	for range sittings {
		// Luck lasts for about ten rounds.
		var rounds []float64
		luck := 0.05 * random.NormFloat64()
		for range 300 {
			luck = 0.9*luck + 0.05*math.Sqrt(1-0.9*0.9)*random.NormFloat64()
			rounds = append(rounds, luck+0.02*random.NormFloat64())
		}
		for _, spells := range []bool{false, true} {
			e := Geometric.Level([]Sitting{{Logs: rounds}}, Allowance{Spells: spells})
			if math.Abs(e.Mean) < 2.26*e.SE {
				held[spells]++
			}
		}
	}
	if held[true] < sittings*88/100 || held[false] > sittings*60/100 {
		t.Errorf("of %d intervals, %d hold the truth with spells and %d without", sittings, held[true], held[false])
	}
}
