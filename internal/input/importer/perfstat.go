package importer

import (
	"strings"

	"github.com/osdelta/osdelta/internal/record"
)

// perfStatReader reads the elapsed, user and system times of perf stat.
type perfStatReader struct {
	out     *results
	session *session
	result  perfStatResult
}

// A perfStatResult is the result being read.
type perfStatResult struct {
	line    int // of the heading; 0 outside a result
	command string
	// ignored says that the figures to come are left out, with a warning that is already given.
	ignored bool
	// repeated says that the figures are means, from -r.
	repeated bool
	processFigures
	// table holds the wall time of each run, from --table. inTable is set while it is being read.
	table   []number
	inTable bool
}

const statMeanOnly = "perf stat -r printed only the mean of its runs, which counts as one value. " +
	"Add --table to keep every run."

// perfStatPlaces has parseDecimal take a comma for the decimal mark: perf stat
// prints as many places as suit, and never groups these figures.
const perfStatPlaces = 3

func (p *perfStatReader) read(line string) (took bool, err error) {
	if subject, ok := between(line, "Performance counter stats for ", ":"); ok {
		p.start(subject)
		return true, nil
	}
	result := &p.result
	if result.line == 0 {
		return result.ignored && strings.Contains(line, " seconds time elapsed"), nil
	}
	figure, rest, _ := strings.Cut(line, " ")
	switch {
	case line == "# Table of individual measurements:":
		result.inTable = true
	case line == "# Final result:":
		result.inTable = false
	case result.inTable && strings.HasPrefix(rest, "("):
		wall, err := parseDecimal(figure, perfStatPlaces)
		if err != nil {
			return true, err
		}
		result.table = append(result.table, wall)
	case strings.Contains(rest, "seconds time elapsed"):
		result.wall, err = parseDecimal(figure, perfStatPlaces)
	case rest == "seconds user":
		result.user, err = parseDecimal(figure, perfStatPlaces)
	case rest == "seconds sys":
		result.sys, err = parseDecimal(figure, perfStatPlaces)
		p.flush()
	case result.wall.present():
		// Counters come before the elapsed time; whatever follows it is not perf's.
		p.flush()
		return false, nil
	default:
		isCounter := looksNumeric(line) || strings.HasPrefix(line, "<not ")
		return isCounter, nil
	}
	return true, err
}

// start begins a result. subject is what its heading says was watched, as "'make' (10 runs)".
func (p *perfStatReader) start(subject string) {
	p.flush()
	if strings.HasSuffix(subject, " runs)") {
		p.result.repeated = true
		subject = subject[:max(strings.LastIndex(subject, " ("), 0)]
	}
	command, quoted := between(subject, "'", "'")
	if !quoted || command == "system wide" || strings.HasPrefix(command, "CPU(s) ") {
		command = p.session.prompt.command.statCommand
	}
	// A sleep only sets how long something else is watched.
	if command == "" || subject != "'"+command+"'" && strings.HasPrefix(command, "sleep ") {
		p.out.skip(record.WarnUnsupportedResult,
			"this perf stat watched CPUs or a running process, so its elapsed time is no result: "+
				"give it the command itself, and keep the prompt line")
		p.result.ignored = true
		return
	}
	p.result.line = p.out.line
	p.result.command = command
}

func (p *perfStatReader) flush() {
	result := p.result
	p.result = perfStatResult{}
	if result.line == 0 {
		return
	}
	if !result.wall.present() {
		p.out.skipAt(result.line, record.WarnIncompleteResult,
			"a result of perf stat has no elapsed time: copy all its lines")
		return
	}
	key := seriesKey{kind: commandSeries, name: result.command}
	s := p.out.seriesOf(key, perfStatFormat)
	if len(result.table) > 0 {
		for _, wall := range result.table {
			p.out.addAt(result.line, s, processFigures{wall: wall}.readings()...)
		}
		return
	}
	if result.repeated {
		p.out.warn(record.WarnMeanOnly, statMeanOnly)
	}
	p.out.addAt(result.line, s, result.readings()...)
}
