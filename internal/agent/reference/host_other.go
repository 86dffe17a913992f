//go:build !windows || !amd64

package reference

import (
	"time"

	"github.com/osdelta/osdelta/internal/record"
)

// OnWindows gives no speed here. That includes Windows on Arm, which need not let a program evict cache lines.
func OnWindows(func() time.Duration) record.Machine { return record.Machine{} }
