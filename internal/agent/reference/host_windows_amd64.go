package reference

import (
	"runtime"
	"time"
	"unsafe"

	"github.com/osdelta/osdelta/internal/agent/raw"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// OnWindows times the routines in this process, for about a tenth of a second. now must be a fine clock.
func OnWindows(now func() time.Duration) record.Machine {
	// The first repeats only bring an idle processor up to speed.
	const leadIn, repeats = 200, 400
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	type link struct {
		next uintptr
		_    [linkSize - unsafe.Sizeof(uintptr(0))]byte
	}
	chain := new([linkCount]link)
	var pinner runtime.Pinner
	pinner.Pin(chain)
	defer pinner.Unpin()
	for i := range chain {
		chain[i].next = uintptr(unsafe.Pointer(&chain[nextLink(i)]))
	}
	perStep := func(steps int, run func(int)) float64 {
		start := now()
		run(steps)
		return (now() - start).Seconds() / float64(steps)
	}
	readings := make([]record.Machine, leadIn+repeats)
	for i := range readings {
		m := &readings[i]
		m.Clock = perStep(clockSteps, raw.RunClock)
		m.Core = perStep(coreSteps, raw.RunCore)
		m.Branch = perStep(branchSteps, raw.RunBranch)
		raw.RunEvict(linkCount, &chain[0].next, linkSize)
		m.Memory = perStep(linkCount, func(steps int) { raw.RunMemory(steps, &chain[0].next) })
	}
	return record.AverageMachine(readings[leadIn:], stats.TrimmedMean)
}
