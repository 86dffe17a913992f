package report

import "github.com/osdelta/osdelta/internal/record"

// A Curve is one benchmark over the values of one key.
type Curve struct {
	// Bench is the label that its rows share, without the key.
	Bench string `json:"bench"`
	Key   string `json:"key"`
	// Metric is the primary one, or the rate of all threads where their number varies.
	Metric string `json:"metric"`
	Unit   string `json:"unit"`
	// Better is empty where that is not known.
	Better record.Direction `json:"better,omitempty"`
	// Points rise, if the values are numbers, and otherwise are as they were given.
	Points []CurvePoint `json:"points"`
	// Findings says in sentences where the sides part or cross, and where more stops helping.
	Findings []string `json:"findings"`
}

// A CurvePoint is the rows of one value.
type CurvePoint struct {
	At    string `json:"at"`
	Label string `json:"label"` // a Row.Label
	// Sides has an entry for each side, which is nil where it has no value.
	Sides []*Level `json:"sides"`
}

// A Level is a value with its 95% interval. Low and High equal Value where there is none.
type Level struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}
