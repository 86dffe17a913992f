package native

import "github.com/osdelta/osdelta/internal/bench"

// Measurements returns the measurement of each benchmark, by name.
func Measurements() map[string]bench.Measurement { return map[string]bench.Measurement{} }
