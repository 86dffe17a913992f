package report

import (
	"strconv"
	"time"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// A History is one metric of one benchmark, in each recording that has it.
type History struct {
	Bench  string `json:"bench"` // a Row.Label
	Metric string `json:"metric"`
	Unit   string `json:"unit"`
	// Better is empty where that is not known.
	Better record.Direction `json:"better,omitempty"`
	// AtEqualSpeed says that steps were sought with the machine's own speed taken out. Points are as measured.
	AtEqualSpeed bool `json:"at_equal_speed,omitempty"`
	// Noise is the relative deviation from one recording to the next, steps aside.
	Noise  float64        `json:"noise"`
	Points []HistoryPoint `json:"points"`
}

// A HistoryPoint is one recording's value.
type HistoryPoint struct {
	// Index counts recordings from 0, oldest first.
	Index int       `json:"index"`
	Date  time.Time `json:"date,omitzero"`
	Level
	// Odd marks a value that stands apart from those on both sides of it.
	Odd bool `json:"odd,omitempty"`
}

// A Step is a lasting change in a History.
type Step struct {
	Bench  string `json:"bench"`
	Metric string `json:"metric"`
	// Index is the first recording after the step. The values alone place it from Earliest to Latest.
	Index    int       `json:"index"`
	Earliest int       `json:"earliest"`
	Latest   int       `json:"latest"`
	Date     time.Time `json:"date,omitzero"`
	Estimate
	// Verdict is empty where it is not known which way is better.
	Verdict stats.Verdict `json:"verdict,omitempty"`
	// Provisional marks a step at the newest recording, which may yet prove a single odd value.
	Provisional bool `json:"provisional,omitempty"`
	// Facts are those that changed there. Each has the value before, and then the one after.
	Facts []facts.Difference `json:"facts"`
}

// IsTrend reports whether the report is on a history.
func (r *Report) IsTrend() bool { return r.Steps != nil }

// When names a recording by its date, or else by its number.
func When(index int, date time.Time) string {
	if date.IsZero() {
		return "recording " + strconv.Itoa(index+1)
	}
	return date.UTC().Format(time.DateOnly)
}
