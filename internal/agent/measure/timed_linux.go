package measure

import (
	"time"

	"golang.org/x/sys/unix"
)

// SpanSince returns the span from start until now.
func SpanSince(start time.Time) Span {
	length := time.Since(start)
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // every Linux has this clock
	return Span{Start: now.Nano() - length.Nanoseconds(), End: now.Nano()}
}
