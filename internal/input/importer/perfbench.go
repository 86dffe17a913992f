package importer

import (
	"fmt"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
)

// perfBenchReader reads perf bench's default format. Each family of benchmarks
// that print alike has its methods in a file of its own.
type perfBenchReader struct {
	out     *results
	session *session
	run     perfRun
}

// A perfRun is the benchmark being read.
type perfRun struct {
	name    string // perf's; "" outside a benchmark
	line    int
	options perfOptions
	// awaitingFigures says that a heading has not had its figures yet.
	awaitingFigures bool
	// ignored says that the figures are left out, with a warning that is already given.
	ignored bool
	// variant is what a later heading adds to the name: the system call,
	// "processes" or "threads" for the pipe, or the function that copies memory.
	variant string
	params  params
	// latency waits for the rate on the next line.
	latency number
}

const (
	// perfPlaces is how many decimals perf bench's floating-point figures have.
	perfPlaces = 6

	simpleFormatReason = "perf bench's simple format does not say what was measured: run it without -f simple"
	oldPerfReason      = "this is from an old perf (before 4.4), whose mem benchmarks time other things: " +
		"use a newer one"
	noHeadingReason = `a result of perf bench lacks its heading: copy it from the "# Running" line on`
)

// A perfFamily is a group of benchmarks that print alike.
type perfFamily int

const (
	unreadFamily perfFamily = iota
	opsFamily
	memoryFamily
	threadsFamily
	messagingFamily
)

func (r *perfRun) family() perfFamily {
	switch r.name {
	case "syscall/basic", "syscall/getpgid", "syscall/fork", "syscall/execve", "sched/pipe":
		return opsFamily
	case "mem/memcpy", "mem/memset", "mem/mmap":
		return memoryFamily
	case "futex/hash", "futex/wake", "epoll/wait":
		return threadsFamily
	case "sched/messaging":
		return messagingFamily
	}
	return unreadFamily
}

// start ends the benchmark being read, and begins the named one.
func (p *perfBenchReader) start(name string) {
	p.flush()
	options, known := p.session.nextPerf(p.out.line, name)
	p.run = perfRun{name: name, line: p.out.line, options: options, awaitingFigures: true, params: params{}}
	switch {
	case !known:
		p.ignore(unknownOrderReason)
	case options.simpleFormat:
		p.ignore(simpleFormatReason)
	case p.run.family() == unreadFamily:
		asTyped := strings.Trim(quote(strings.ReplaceAll(name, "/", " ")), `"`)
		p.ignore("perf bench " + asTyped + " is not read: " +
			"osdelta reads syscall, sched pipe and messaging, mem, futex hash and wake, and epoll wait")
	}
}

// startUnlessBegun is for a later heading of the named benchmark, whose
// "# Running" line may not have been copied. headingDue says that the run being
// read has not had such a heading yet.
func (p *perfBenchReader) startUnlessBegun(name string, headingDue bool) {
	if p.run.name != name || !headingDue {
		p.start(name)
	}
}

// ignore leaves the current benchmark out.
func (p *perfBenchReader) ignore(reason string) {
	p.out.skip(record.WarnUnsupportedResult, reason)
	p.run.ignored = true
}

func (p *perfBenchReader) read(line string) (bool, error) {
	if heading, ok := strings.CutPrefix(line, "# "); ok {
		return p.readHeading(heading)
	}
	if p.run.name == "" {
		return p.noteFigureWithoutHeading(line), nil
	}
	if p.run.ignored {
		return countResults(line) > 0, nil
	}
	if strings.HasPrefix(line, "Routine ") && p.run.family() == memoryFamily {
		p.ignore(oldPerfReason)
		return true, nil
	}
	switch p.run.family() {
	case opsFamily:
		return p.readOps(line)
	case memoryFamily:
		return p.readBandwidth(line)
	case threadsFamily:
		return p.readThreads(line)
	default:
		return p.readMessaging(line)
	}
}

// noteFigureWithoutHeading warns of a line that is perf's although no benchmark has begun.
func (p *perfBenchReader) noteFigureWithoutHeading(line string) (took bool) {
	if strings.HasPrefix(line, "Total time: ") && strings.HasSuffix(line, "[sec]") {
		p.out.skip(record.WarnIncompleteResult, noHeadingReason)
		return true
	}
	if !looksNumeric(line) {
		return false
	}
	calls := p.session.prompt.command.perfCalls
	if len(calls) > 0 && !strings.Contains(line, " ") {
		if options, _ := calls[0].optionsFor(""); options.simpleFormat {
			p.out.skip(record.WarnUnsupportedResult, simpleFormatReason)
		}
	} else if strings.HasSuffix(line, " usecs/op") {
		p.out.skip(record.WarnIncompleteResult, noHeadingReason)
		return true
	}
	return false
}

// readHeading reads a line that starts with "# ".
func (p *perfBenchReader) readHeading(heading string) (took bool, err error) {
	word, rest, _ := strings.Cut(heading, " ")
	inMemoryBenchmark := p.run.family() == memoryFamily
	switch {
	case word == "Running":
		return p.readRunningHeading(rest), nil
	case word == "Executed" && strings.Contains(rest, " pipe operations between two "):
		p.readPipeHeading(rest)
	case word == "Executed" && strings.HasSuffix(rest, "() calls"):
		p.readSyscallHeading(rest)
	case strings.HasPrefix(rest, "sender and receiver "):
		// This is sched messaging's, but its next heading says more.
	case strings.Contains(heading, " groups == ") && strings.HasSuffix(heading, " run"):
		err = p.readGroupsHeading(heading)
	case word == "function" && strings.Contains(rest, " ("):
		p.readFunctionHeading(rest)
	case word == "Copying" && inMemoryBenchmark && strings.Contains(rest, " Bytes"):
		if !p.run.ignored {
			p.ignore(oldPerfReason)
		}
	case word == "Copying" && inMemoryBenchmark:
		err = p.readSizeHeading(rest)
	case strings.HasPrefix(heading, "Memory allocation failed") && inMemoryBenchmark:
		p.failAllocation()
	default:
		return false, nil
	}
	return true, err
}

// readRunningHeading reads "'sched/pipe' benchmark:".
func (p *perfBenchReader) readRunningHeading(text string) (took bool) {
	name, rest, _ := strings.Cut(text, " ")
	if !strings.HasPrefix(rest, "benchmark") || !strings.Contains(name, "/") {
		return false
	}
	name = trimQuotes(name)
	if !strings.HasSuffix(name, "/all") {
		p.start(name)
	}
	return true
}

// trimQuotes also removes the typographic quotes that a blog or an editor puts in.
func trimQuotes(text string) string { return strings.Trim(text, `'‘’"`) }

// finishRun notes that the current run has its outcome, and returns its series.
// name is osdelta's name for the benchmark.
func (p *perfBenchReader) finishRun(name string) *series {
	p.run.awaitingFigures = false
	key := seriesKey{kind: catalogueSeries, name: p.run.params.identity(name)}
	s := p.out.seriesOf(key, "perf bench")
	if s.spec.Name == "" {
		s.spec = importedSpec(name, p.run.params)
	}
	return s
}

// noteMissingFigures warns if the latest heading never got its figures.
func (p *perfBenchReader) noteMissingFigures() {
	if p.run.awaitingFigures && !p.run.ignored {
		const reason = "perf bench %s has no complete result: it was interrupted, or not all its lines were copied"
		p.out.skipAt(p.run.line, record.WarnIncompleteResult, fmt.Sprintf(reason, p.run.name))
	}
}

func (p *perfBenchReader) flush() {
	if p.run.awaitingFigures && p.run.latency.present() {
		p.addOps(number{}) // the line with the rate was not copied
	}
	p.noteMissingFigures()
	p.run = perfRun{}
}
