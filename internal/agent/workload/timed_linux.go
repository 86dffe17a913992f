package workload

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

const shell = "/bin/sh"

func checkShell(measure.Job) error {
	if unix.Access(shell, unix.X_OK) != nil {
		return measure.Skipf("needs %s: install a shell, or give a guest a rootfs= that has one", shell)
	}
	return nil
}

// A timing is one successful run of a program, from exec until it was reaped.
type timing struct {
	wall     time.Duration
	span     measure.Span
	counters record.Counters
	// peakRSS is that of the largest process in KiB, or 0 if it is not known.
	peakRSS int64
}

// processResult reports the run as bench.ProcessMetrics.
func (t timing) processResult() measure.Result {
	r := measure.Result{Counters: t.counters, Timed: measure.During(t.span)}
	r.Counters.Ops = 1
	r.Values = record.Values{
		bench.Wall.Is(t.wall.Seconds()),
		bench.User.Is(r.Counters.User),
		bench.Sys.Is(r.Counters.Sys),
	}
	if t.peakRSS > 0 {
		r.Values = append(r.Values, bench.RSS.Is(float64(t.peakRSS)*1024))
	}
	return r
}

// appResult reports the run as bench.AppMetrics, for a program that did ops operations.
func (t timing) appResult(ops int) measure.Result {
	t.peakRSS = 0
	r := t.processResult()
	r.Counters.Ops = float64(ops)
	return r
}

// timeExpecting times the program once, and checks what it prints.
func (p program) timeExpecting(job measure.Job, want string) (t timing, err error) {
	got, err := p.captureStdout(job.Temp, func(p program) error {
		t, err = p.time(job)
		return err
	})
	if err == nil && got != want {
		err = fmt.Errorf("self-check failed: %s printed %.200q in place of %q", p.args[0], got, want)
	}
	return t, err
}

// time times one run of the program, and the machine beside it.
func (p program) time(job measure.Job) (timing, error) {
	stderr, err := newCapture(job.Temp)
	if err != nil {
		return timing{}, err
	}
	defer stderr.close()
	var t timing
	job.Around(func() { t, err = p.launch(stderr, job.Meter) })
	if err != nil {
		return timing{}, stderr.withLastLines(err)
	}
	return t, nil
}
