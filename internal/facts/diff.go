package facts

// A Difference is a fact that is not equal on all sides.
type Difference struct {
	// Key is a fact's key, or cmdline.NAME for one boot parameter.
	Key string `json:"key"`
	// Values has one entry per side; "" where the side lacks the fact.
	Values []string `json:"values"`
	// NoEffect, if set, says why the difference changes nothing, such as a new
	// boot parameter whose effective value is equal on all sides.
	NoEffect string `json:"no_effect,omitempty"`
}

// CmdlinePrefix starts the Key of a Difference in one boot parameter.
const CmdlinePrefix = "cmdline."

// Diff returns how the sides differ, most telling first and the kernel config
// last. A side with no facts at all differs from nothing.
func Diff(sides ...Set) []Difference {
	return nil
}
