package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

// neighbours compares a guest's values beside a busy guest with those beside an
// idle one. Both are on one CPU of the host, so a neighbour that ran would halve its speed.
func (c *calibration) neighbours() {
	side, found := emulatedGuest()
	if !found {
		return
	}
	side = onLastCPU(side) + ",rootfs=" + c.shellRoot()
	beside := func(setup string) []report.Row {
		return c.compareGuests(stats.MinRounds, "--plan", c.neighbourPlan(side, setup))
	}
	const (
		idleSetup = "true"
		busySetup = "while :; do :; done </dev/null >/dev/null 2>&1 &"
	)
	// These hold log ratios by benchmark. The neighbour's own slowdown shows that it was busy.
	tax := map[string][]float64{}
	neighbour := map[string][]float64{}
	// The unit is a pair of short comparisons, and their order alternates.
	pairs := c.times(8)
	for pair := range pairs {
		var idle, busy []report.Row
		if pair%2 == 0 {
			idle, busy = beside(idleSetup), beside(busySetup)
		} else {
			busy, idle = beside(busySetup), beside(idleSetup)
		}
		for i, r := range busy {
			tax[r.Label] = append(tax[r.Label], math.Log(*r.Sides[0].Value / *idle[i].Sides[0].Value))
			neighbour[r.Label] = append(neighbour[r.Label], math.Log1p(*r.Sides[1].Change))
		}
	}

	table("A guest's time beside a busy guest, over that beside an idle one",
		"benchmark", "pairs", "change", "95% interval", "the busy guest's own change")
	for name := range strings.SplitSeq(guestBenches, ",") {
		e := stats.Paired(tax[name])
		own := stats.Paired(neighbour[name])
		row(name, strconv.Itoa(pairs), change(math.Expm1(e.Mean)), interval(e), change(math.Expm1(own.Mean)))
	}
}

// neighbourPlan writes a plan of two guests, the second of which has a setup command.
func (c *calibration) neighbourPlan(side, setup string) string {
	const plan = `
[[side]]
name = "measured"
target = %[1]q

[[side]]
name = "neighbour"
target = %[1]q
setup = %[2]q
`
	path := filepath.Join(c.dir, "neighbour.toml")
	check(os.WriteFile(path, fmt.Appendf(nil, plan, side, setup), 0o644))
	return path
}

// shellRoot makes a root file system whose only program is a static BusyBox, as /bin/sh.
func (c *calibration) shellRoot() string {
	root := must(os.MkdirTemp(c.dir, "rootfs"))
	busybox := must(os.ReadFile(must(exec.LookPath("busybox"))))
	check(os.MkdirAll(filepath.Join(root, "bin"), 0o755))
	check(os.WriteFile(filepath.Join(root, "bin", "sh"), busybox, 0o755))
	return root
}
