//go:build unix

package host

import "time"

var started = time.Now()

// Now reads a fine monotonic clock.
func Now() time.Duration { return time.Since(started) }
