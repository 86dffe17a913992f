package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

const (
	guestBenches = "control/cpu,syscall/basic,sched/pipe-1cpu,fs/stat"
	guestBoots   = 10
	// guestHalfWidth is the target for equal guests in turns.
	guestHalfWidth = 0.06
)

// guests measures how sharp a comparison of emulated guests is.
func (c *calibration) guests() {
	if side, found := emulatedGuest(); found {
		c.equalGuests(side)
	}
}

// guestKernel returns the path of the rigs' kernel, or says why there is none.
func guestKernel() (path string, found bool) {
	kernel := filepath.Join(os.Getenv("OSDELTA_RIGS"), "vmlinuz-6.12")
	if _, err := os.Stat(kernel); err != nil {
		log.Print("guests are left out: set OSDELTA_RIGS to a directory that .ci/rigs-qemu.sh has filled")
		return "", false
	}
	return must(filepath.Abs(kernel)), true
}

// emulatedGuest returns a side that boots the rigs' kernel.
func emulatedGuest() (side string, found bool) {
	kernel, found := guestKernel()
	return "qemu:" + kernel + ",accel=tcg,vcpus=1,memory=512MiB", found
}

// fewTimes scales a count of comparisons that take minutes each, and so may come down to one.
func (c *calibration) fewTimes(n int) int { return max(int(float64(n)*c.effort), 1) }

// onLastCPU confines a guest to one CPU of the host.
func onLastCPU(side string) string { return side + ",cpus=" + strconv.Itoa(runtime.NumCPU()-1) }

// A guestMode is one way to compare equal guests, with what its comparisons gave.
type guestMode struct {
	name string
	args []string
	runs int

	// halfWidths has an entry for each comparison, by benchmark.
	halfWidths map[string][]float64
	seconds    []float64
	alarms     int
	held       coverage
}

func (c *calibration) equalGuests(side string) {
	pinned := onLastCPU(side)
	modes := []*guestMode{
		{name: "in turns", args: []string{"a=" + side, "b=" + side}, runs: c.fewTimes(10)},
		{name: "in turns, on one `cpus=`", args: []string{"a=" + pinned, "b=" + pinned}, runs: c.fewTimes(3)},
		{name: "one at a time", args: []string{"a=" + side, "b=" + side, "--one-at-a-time"}, runs: c.fewTimes(3)},
	}
	// The modes alternate, so that they meet the same moods of the machine.
	for run := range modes[0].runs {
		for _, mode := range modes {
			if run < mode.runs {
				c.compareEqualGuests(mode)
			}
		}
	}

	title := fmt.Sprintf("Equal guests, %d boots a side: median half-width, and the widest", guestBoots)
	table(title, "benchmark", modes[0].name, modes[1].name, modes[2].name, "target, in turns")
	for name := range strings.SplitSeq(guestBenches, ",") {
		cells := []string{name}
		for _, mode := range modes {
			widths := mode.halfWidths[name]
			cells = append(cells, fmt.Sprintf("±%s (±%s)", percent(stats.Median(widths)), percent(slices.Max(widths))))
		}
		row(append(cells, met(stats.Median(modes[0].halfWidths[name]) <= guestHalfWidth))...)
	}

	table("Equal guests: time and false alarms", "guests", "median seconds", "comparisons with a false verdict",
		"95% interval", "intervals that hold zero")
	for _, mode := range modes {
		runs := len(mode.seconds)
		row(mode.name, fmt.Sprintf("%.0f", stats.Median(mode.seconds)), fmt.Sprintf("%d of %d", mode.alarms, runs),
			binomial(mode.alarms, runs), fmt.Sprintf("%d of %d", mode.held.hits, mode.held.intervals))
	}
}

func (c *calibration) compareEqualGuests(mode *guestMode) {
	began := time.Now()
	rows := c.compareGuests(guestBoots, mode.args...)
	mode.seconds = append(mode.seconds, time.Since(began).Seconds())
	mode.held.add(rows)
	if slices.ContainsFunc(rows, decided) {
		mode.alarms++
	}
	if mode.halfWidths == nil {
		mode.halfWidths = map[string][]float64{}
	}
	var widths []string
	for _, r := range rows {
		halfWidth := (*r.Sides[1].High - *r.Sides[1].Low) / 2
		mode.halfWidths[r.Label] = append(mode.halfWidths[r.Label], halfWidth)
		widths = append(widths, r.Label+" ±"+percent(halfWidth))
	}
	log.Printf("guests %s: %s", mode.name, strings.Join(widths, ", "))
}

// compareGuests returns the rows, each of which has an interval.
func (c *calibration) compareGuests(boots int, args ...string) []report.Row {
	rows, rec := c.compare(slices.Concat(args, []string{"--bench", guestBenches, "--rounds", strconv.Itoa(boots)})...)
	for _, w := range rec.Warnings {
		if w.Code == record.WarnGuestsDoNotFit {
			check(errors.New(w.Message))
		}
	}
	for _, r := range rows {
		if r.Sides[1].Low == nil {
			check(fmt.Errorf("%s has no interval: %s", r.Label, r.Sides[1].Error+r.Sides[1].Skipped))
		}
	}
	return rows
}
