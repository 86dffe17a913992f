package importer

import (
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/figure"
)

// hyperfineTextReader reads what hyperfine prints, which is only the mean of each command.
type hyperfineTextReader struct {
	out *results
	// command is that of the latest heading.
	command string
}

var (
	hyperfineHeading = lazyRegexp(`^Benchmark #?\d+: (.+)$`)
	hyperfineTimes   = lazyRegexp(
		`^Time \((?:mean|abs) [^)]*\): (\S+ \S+)[^\[]*(?:\[User: (\S+ \S+), System: (\S+ \S+)\])?$`,
	)
)

func (h *hyperfineTextReader) read(line string) (bool, error) {
	if strings.HasPrefix(line, "Benchmark ") {
		if found := hyperfineHeading().FindStringSubmatch(line); found != nil {
			h.command = found[1]
			return true, nil
		}
	}
	if strings.HasPrefix(line, "Warning: Ignoring non-zero exit code") && len(h.out.runs) > 0 {
		if last := h.out.runs[len(h.out.runs)-1]; last.series.summary && last.sample.Error == "" {
			*last.sample = record.Sample{Error: "the command failed in some of hyperfine's runs"}
			last.series.goodRuns--
			h.out.noteFailure(h.out.line, last.sample.Error)
		}
		return true, nil
	}
	if !strings.HasPrefix(line, "Time (") {
		return strings.HasPrefix(line, "Range (min "), nil
	}
	found := hyperfineTimes().FindStringSubmatch(line)
	if found == nil {
		return false, nil
	}
	var times processFigures
	for i, into := range []*number{&times.wall, &times.user, &times.sys} {
		if text := found[1+i]; text != "" {
			read, err := figure.Read(text, "s", figure.DecimalPoint)
			if err != nil {
				return true, notNumber(text)
			}
			*into = number{value: read.Value, step: read.Step}
		}
	}
	s := h.out.seriesOf(seriesKey{kind: commandSeries, name: h.command, occurrence: -1}, "hyperfine")
	s.listed, s.summary = h.command != "", true
	h.out.add(s, times.readings()...)
	h.out.warn(record.WarnMeanOnly, hyperfineMeanOnly)
	return true, nil
}

func (h *hyperfineTextReader) flush() { h.command = "" }

const hyperfineMeanOnly = "hyperfine's text has only the mean of its runs, which counts as one value. " +
	"For a verdict, use hyperfine --export-json FILE."

// dropSummaries is for a log that goes on to print the runs themselves.
func (r *results) dropSummaries() {
	for _, s := range r.series {
		s.dropped = s.dropped || s.summary
	}
	r.warnings = slices.DeleteFunc(r.warnings, func(w record.Warning) bool { return w.Message == hyperfineMeanOnly })
}
