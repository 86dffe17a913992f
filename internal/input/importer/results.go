package importer

import (
	"fmt"
	"slices"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
)

// results gathers what the readers find.
type results struct {
	// line is the number of the line being read.
	line int
	// series and runs are in the order of the file.
	series      []*series
	runs        []run
	seriesByKey map[seriesKey]*series
	instruments []string
	facts       facts.Set
	warnings    []record.Warning
	skips       []*skipped
	blocks      blocks
	// landmarks are in the order of the file.
	landmarks []landmark
	// firstFailure gives the line and the reason of the first run that failed.
	firstFailure string
	// lineHasStrayBytes says that the line being read had bytes that are not UTF-8.
	lineHasStrayBytes bool
	// firstGarbledLine is the first line that noteGarbled was called for, or 0.
	firstGarbledLine int
}

// A run is a sample whose benchmark and round are not filled in yet.
type run struct {
	series *series
	sample *record.Sample
	// line is one of its result's.
	line int
	side *side
}

// home is the series that the run counts for.
func (r run) home() *series {
	s := r.series
	for s.mergedInto != nil {
		s = s.mergedInto
	}
	return s
}

// A seriesKey is equal for runs that are repeats of one another.
type seriesKey struct {
	kind seriesKind
	// name is a command's text, a Go benchmark's name or a spec's identity.
	name string
	// scope is a Go benchmark's package.
	scope string
	// occurrence tells apart equal commands of one hyperfine run, from 0.
	occurrence int
	// untimed marks a command of which only the figures that it printed are known.
	untimed bool
}

type seriesKind int

const (
	catalogueSeries seriesKind = iota // has its spec from the start
	commandSeries                     // named by nameCommands
	goSeries                          // named by nameGoBenchmarks
)

// A series is the runs of one benchmark.
type series struct {
	key     seriesKey
	spec    record.Spec
	metrics []record.Metric
	// goodRuns counts the runs that did not fail.
	goodRuns int
	// shortest and longest bound the wall time of a command's good runs.
	shortest, longest float64
	// listed says that the file names the command as one to be compared, as hyperfine's does.
	listed bool
	// exported says that osdelta measured it, and wrote it in Go's format.
	exported bool
	// summary says that it is from hyperfine's text, which gives way to its JSON.
	summary bool
	// mergedInto, if set, is the series that its runs count for.
	mergedInto *series
	// dropped says that its runs are left out.
	dropped bool
}

// A reading is one metric of a run.
type reading struct {
	metric record.Metric
	number
}

// skipped counts the results left out for one reason.
type skipped struct {
	code      record.WarningCode
	reason    string
	firstLine int
	count     int
}

// maxNotes bounds the distinct warnings, and reasons for skipping, of a file.
const maxNotes = 40

func newResults() *results {
	return &results{seriesByKey: map[seriesKey]*series{}, facts: facts.Set{}, blocks: blocks{marks: map[clue][]mark{}}}
}

// seriesOf finds or starts a series. instrument names the tool that measured it.
func (r *results) seriesOf(key seriesKey, instrument string) *series {
	if !slices.Contains(r.instruments, instrument) {
		r.instruments = append(r.instruments, instrument)
	}
	s := r.seriesByKey[key]
	if s == nil {
		s = &series{key: key}
		r.seriesByKey[key] = s
		r.series = append(r.series, s)
	}
	return s
}

// add records a good run. The first metric of a series is its primary one.
func (r *results) add(s *series, readings ...reading) { r.addAt(r.line, s, readings...) }

// addAt is add for a result on an earlier line.
func (r *results) addAt(line int, s *series, readings ...reading) {
	for _, figure := range readings {
		s.declare(figure.metric)
	}
	r.runs = append(r.runs, run{series: s, sample: newSample(readings), line: line})

	primary := readings[0].value
	if s.goodRuns == 0 || primary < s.shortest {
		s.shortest = primary
	}
	s.longest = max(s.longest, primary)
	s.goodRuns++
}

func newSample(readings []reading) *record.Sample {
	sample := &record.Sample{}
	for _, figure := range readings {
		sample.Values = append(sample.Values, figure.metric.Is(figure.value))
		if figure.step > 0 {
			sample.Resolution = append(sample.Resolution, figure.metric.Is(figure.step))
		}
	}
	return sample
}

// fail records a failed run of a series with that primary metric.
func (r *results) fail(s *series, primary record.Metric, line int, reason string) {
	r.noteFailure(line, reason)
	s.declare(primary)
	r.runs = append(r.runs, run{series: s, sample: &record.Sample{Error: reason}, line: line})
}

func (r *results) noteFailure(line int, reason string) {
	if r.firstFailure == "" {
		r.firstFailure = fmt.Sprintf("line %d: %s", line, reason)
	}
}

// declare adds a metric to the series, unless it has one of that name.
func (s *series) declare(metric record.Metric) {
	sameName := func(m record.Metric) bool { return m.Name == metric.Name }
	if !slices.ContainsFunc(s.metrics, sameName) {
		s.metrics = append(s.metrics, metric)
	}
}

// warn adds a warning, unless the file already has the same one. Its message is formatted as by Printf.
func (r *results) warn(code record.WarningCode, format string, args ...any) {
	warning := record.Warning{Code: code, Message: fmt.Sprintf(format, args...)}
	if len(r.warnings) < maxNotes && !slices.Contains(r.warnings, warning) {
		r.warnings = append(r.warnings, warning)
	}
}

// skip notes that the result on the current line was left out. The reason
// becomes a warning, or the error if the file has nothing else.
func (r *results) skip(code record.WarningCode, reason string) { r.skipAt(r.line, code, reason) }

// skipAt is skip for a result on an earlier line.
func (r *results) skipAt(line int, code record.WarningCode, reason string) {
	for _, s := range r.skips {
		if s.reason == reason {
			s.count++
			return
		}
	}
	if len(r.skips) < maxNotes {
		r.skips = append(r.skips, &skipped{code: code, reason: reason, firstLine: line, count: 1})
	}
}

// noteFact keeps something that the file says about its environment.
func (r *results) noteFact(key, value string) {
	r.facts[key] = value
	r.blocks.set(clue(key), r.line, value)
}

// quote makes text from the file safe and short enough for a message.
func quote(text string) string { return fmt.Sprintf("%.80q", text) }
