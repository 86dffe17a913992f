package units

import "math"

// Signed is Format for a difference, which always has its sign.
func Signed(v float64, unit string) string {
	if v < 0 {
		return "-" + Format(math.Abs(v), unit)
	}
	return "+" + Format(v, unit)
}
