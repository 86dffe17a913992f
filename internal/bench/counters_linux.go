package bench

import (
	"syscall"
	"time"
)

// Add counts a task's resource usage in.
func (c *Counters) Add(r *syscall.Rusage) {
	c.Voluntary += r.Nvcsw
	c.Involuntary += r.Nivcsw
	c.MinorFaults += r.Minflt
	c.MajorFaults += r.Majflt
	c.User += time.Duration(r.Utime.Nano()).Seconds()
	c.Sys += time.Duration(r.Stime.Nano()).Seconds()
}
