package explain

import (
	"cmp"
	"encoding/hex"
	"strings"
)

// A mixture is the first side with a set of the factors applied. Bit i stands for
// Scheduler.factors[i], so a single factor is a mixture too. It holds a number of any
// length, highest byte first and with no leading zero, so that equal sets are equal.
type mixture string

// noFactors is the mixture that is the first side.
const noFactors mixture = ""

// only returns the mixture of one factor.
func only(index int) mixture {
	bytes := make([]byte, index/8+1)
	bytes[0] = 1 << (index % 8)
	return mixture(bytes)
}

// byteAt counts from the lowest.
func (m mixture) byteAt(i int) byte {
	if i >= len(m) {
		return 0
	}
	return m[len(m)-1-i]
}

func (m mixture) has(index int) bool { return m.byteAt(index/8)>>(index%8)&1 == 1 }

func combine(x, y mixture, operation func(x, y byte) byte) mixture {
	bytes := make([]byte, 0, max(len(x), len(y)))
	for i := cap(bytes) - 1; i >= 0; i-- {
		if b := operation(x.byteAt(i), y.byteAt(i)); b != 0 || len(bytes) > 0 {
			bytes = append(bytes, b)
		}
	}
	return mixture(bytes)
}

// inOrder compares mixtures as numbers.
func inOrder(x, y mixture) int { return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y)) }

// sideName is the name that records have for the mixture.
func (m mixture) sideName() string {
	return "mixture/" + strings.TrimPrefix(hex.EncodeToString([]byte(m)), "0")
}

// members returns each factor of m as a mixture of its own, lowest bit first.
func (m mixture) members() []mixture {
	var members []mixture
	for index := range 8 * len(m) {
		if m.has(index) {
			members = append(members, only(index))
		}
	}
	return members
}

func (m mixture) with(factors mixture) mixture {
	return combine(m, factors, func(x, y byte) byte { return x | y })
}

func (m mixture) without(factors mixture) mixture {
	return combine(m, factors, func(x, y byte) byte { return x &^ y })
}

// toggled returns m with each of the factors removed if m has it, and added if not.
func (m mixture) toggled(factors mixture) mixture {
	return combine(m, factors, func(x, y byte) byte { return x ^ y })
}

func (m mixture) hasAny(factors mixture) bool { return factors.without(m) != factors }
func (m mixture) hasAll(factors mixture) bool { return factors.without(m) == noFactors }

// join returns the mixture of all the given factors.
func join(factors []mixture) mixture {
	joined := noFactors
	for _, factor := range factors {
		joined = joined.with(factor)
	}
	return joined
}

// A contrast is the step from one mixture to another.
type contrast struct{ from, to mixture }

// adding returns the step that adds factors to a background mixture.
func adding(factors, background mixture) contrast {
	return contrast{from: background, to: background.with(factors)}
}
