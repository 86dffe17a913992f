package report

import "github.com/osdelta/osdelta/internal/facts"

// A HostValue is one host's average.
type HostValue struct {
	Host  string  `json:"host"`
	Value float64 `json:"value"`
}

// An OddHost stands apart from the other hosts of its side. It still counts in the side's values.
type OddHost struct {
	Side string `json:"side"`
	Host string `json:"host"`
	// Results holds the benchmarks in which it does, the largest change first.
	Results []OddResult `json:"results"`
	// Facts are those in which it differs from most of the others. Their value is first.
	Facts []facts.Difference `json:"facts"`
}

// An OddResult is a host's value over the median of its side's, less 1.
type OddResult struct {
	Bench  string  `json:"bench"` // a Row.Label
	Metric string  `json:"metric"`
	Change float64 `json:"change"`
}

// A Rank is a side's place among all, by the benchmarks that all of them have.
type Rank struct {
	Side string `json:"side"`
	// Place is 1 more than the number of sides that are clearly faster. It is 0 for a side without results.
	Place int `json:"place"`
	// Speed is the geometric mean of its speeds over the baseline's, less 1.
	Speed *Estimate `json:"speed,omitempty"`
	// Benchmarks counts those behind Speed, and the others its verdicts in them.
	Benchmarks int `json:"benchmarks"`
	Better     int `json:"better"`
	Worse      int `json:"worse"`
}
