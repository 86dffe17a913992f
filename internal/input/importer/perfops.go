package importer

// This file reads perf bench syscall and sched pipe, which print a latency and a rate.

import (
	"errors"
	"math"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

// pipeValueLetters lists the options of perf bench sched pipe that take a value.
const pipeValueLetters = "lGs"

// readPipeHeading reads "100000 pipe operations between two processes".
func (p *perfBenchReader) readPipeHeading(text string) {
	_, tasks := cutLastField(text)
	p.startVariant("sched/pipe", tasks)
}

// readSyscallHeading reads "10000000 getppid() calls".
func (p *perfBenchReader) readSyscallHeading(text string) {
	_, call := cutLastField(strings.TrimSuffix(text, "() calls"))
	name := "syscall/" + strings.Replace(call, "getppid", "basic", 1)
	p.startVariant(name, call)
}

func (p *perfBenchReader) startVariant(name, variant string) {
	headingDue := p.run.awaitingFigures && p.run.variant == ""
	p.startUnlessBegun(name, headingDue)
	p.run.variant = variant
}

func (p *perfBenchReader) readOps(line string) (took bool, err error) {
	run := &p.run
	if text, ok := strings.CutSuffix(line, " usecs/op"); ok {
		if run.awaitingFigures && !run.latency.present() {
			microseconds, err := parseDecimal(text, perfPlaces)
			run.latency = microseconds.dividedBy(1e6)
			return true, err
		}
		p.out.skip(record.WarnIncompleteResult, noHeadingReason)
		return true, nil
	}
	text, ok := strings.CutSuffix(line, " ops/sec")
	if !ok || !run.awaitingFigures {
		return strings.HasPrefix(line, "Total time: "), nil
	}
	rate, err := parseCount(text)
	if err != nil {
		return true, err
	}
	if disagree(run.latency, rate) {
		return true, errors.New("ops/sec and usecs/op disagree, so one of them was altered: " +
			"restore the lines, or delete that result")
	}
	p.addOps(rate)
	return true, nil
}

// disagree reports whether a latency and a rate cannot both come from one time, as perf's do.
func disagree(latency, rate number) bool {
	if latency.value == 0 {
		return false
	}
	relativeError := 0.001 + latency.step/latency.value
	tolerance := 1 + rate.value*relativeError // perf truncates the rate to a whole number
	return math.Abs(1/latency.value-rate.value) > tolerance
}

// addOps records a run from its latency, its rate, or both.
func (p *perfBenchReader) addOps(rate number) {
	name := p.run.name
	if name == "sched/pipe" {
		name = p.notePipeSettings()
	}
	s := p.finishRun(name)
	latency := p.run.latency
	tooShort := latency.value == 0 && (latency.present() || rate.value == 0)
	if tooShort {
		p.out.fail(s, bench.Latency, p.out.line, "the run was too short for perf's clock: use more loops")
		return
	}
	if !latency.present() {
		latency = number{value: 1 / rate.value, step: 1 / rate.value / rate.value}
	}
	readings := []reading{{bench.Latency, latency}}
	if rate.present() {
		readings = append(readings, reading{bench.Rate, rate})
	}
	p.out.addAt(p.run.line, s, readings...)
}

// notePipeSettings fills in the params of sched pipe, and returns osdelta's name for it.
func (p *perfBenchReader) notePipeSettings() (name string) {
	run := &p.run
	_, askedForThreads := run.options.flag('T', "threaded", pipeValueLetters)
	if run.variant == "threads" || (run.variant == "" && askedForThreads) {
		run.params["mode"] = "thread"
	}
	if _, set := run.options.flag('n', "nonblocking", pipeValueLetters); set {
		run.params["nonblocking"] = "on"
	}
	if _, set := run.options.flag('G', "cgroups", pipeValueLetters); set {
		run.params["cgroups"] = "on"
	}
	if size, set := run.options.flag('s', "write-size", pipeValueLetters); set && size != "4" {
		run.params["write-size"] = size
	}
	if run.options.pinnedCPUs == 1 {
		return "sched/pipe-1cpu"
	}
	run.params.notePinning(run.options.pinnedCPUs)
	return "sched/pipe"
}
