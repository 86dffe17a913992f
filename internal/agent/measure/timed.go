package measure

// Timed says when and where the work was done that a sample's Counters cover, so
// that a profile can leave out set-up, warm-up and checks.
type Timed struct {
	// Spans are in order, and do not overlap.
	Spans []Span `json:"spans,omitempty"`
	// InWorker says that the worker did some of the work. Otherwise only its descendants did.
	InWorker bool `json:"in_worker,omitempty"`
	// Bytes is as in record.Profile.
	Bytes float64 `json:"bytes,omitempty"`
}

// A Span is a stretch of CLOCK_MONOTONIC, in nanoseconds.
type Span struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// During returns the Timed of descendants that worked in one span.
func During(span Span) Timed { return Timed{Spans: []Span{span}} }
