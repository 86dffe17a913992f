package workload

import "github.com/osdelta/osdelta/internal/bench"

// Measurements returns the measurement of each benchmark, by name. The key
// bench.CommandPrefix serves every cmd/NAME.
func Measurements() map[string]bench.Measurement {
	return map[string]bench.Measurement{
		bench.CommandPrefix: {Check: checkShell, Sample: sampleCommand},
	}
}
