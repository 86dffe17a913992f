package record

import "slices"

// A Machine is how the machine itself ran beside a sample.
type Machine struct {
	// Clock, Core, Branch and Memory are the seconds that one step of each reference routine
	// took. They are zero where the routines were not timed.
	Clock  float64 `json:"clock,omitempty"`
	Core   float64 `json:"core,omitempty"`
	Branch float64 `json:"branch,omitempty"`
	Memory float64 `json:"memory,omitempty"`
	// Load is the share of all CPUs' time that other processes took. Kernels count
	// in ticks of 10 ms, so for a short sample it is rough, and may be negative.
	Load float64 `json:"load,omitempty"`
	// Steal is the share of the CPU time that was asked for, and that the hypervisor gave
	// to others. It is counted in the same ticks.
	Steal float64 `json:"steal,omitempty"`
}

// HasSpeed reports whether the reference routines were timed, and the readings can be used.
func (m Machine) HasSpeed() bool {
	return m.Clock > 0 && m.Core > 0 && m.Branch > 0 && m.Memory > 0 && 0 <= m.Steal && m.Steal < 1
}

// AverageMachine averages each figure over the readings that have a speed. It is zero unless most have.
func AverageMachine(readings []Machine, average func([]float64) float64) Machine {
	timed := slices.DeleteFunc(slices.Clone(readings), func(m Machine) bool { return !m.HasSpeed() })
	if 2*len(timed) <= len(readings) {
		return Machine{}
	}
	of := func(figure func(Machine) float64) float64 {
		values := make([]float64, len(timed))
		for i, m := range timed {
			values[i] = figure(m)
		}
		return average(values)
	}
	return Machine{
		Clock:  of(func(m Machine) float64 { return m.Clock }),
		Core:   of(func(m Machine) float64 { return m.Core }),
		Branch: of(func(m Machine) float64 { return m.Branch }),
		Memory: of(func(m Machine) float64 { return m.Memory }),
		Load:   of(func(m Machine) float64 { return m.Load }),
		Steal:  of(func(m Machine) float64 { return m.Steal }),
	}
}

// StolenShares returns the Steal of each sample that has a speed.
func StolenShares(samples []*Sample) []float64 {
	return Reading(func(s *Sample) (float64, bool) { return s.Machine.Steal, s.Machine.HasSpeed() }).Each(samples)
}
