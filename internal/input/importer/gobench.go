package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/figure"
)

// goReader reads Go's benchmark format. It hands benchfmt one line at a time,
// so that the format can share a log with others and with lines of any length.
type goReader struct {
	out *results

	// parser reads from queue. linesQueued counts all lines ever put there.
	parser      *benchfmt.Reader
	queue       bytes.Buffer
	linesQueued int

	// config holds the configuration lines, such as "goos: linux".
	// noted holds those that results have been under.
	config, noted map[string]string
	// pendingName is a benchmark whose own output came between its name and figures.
	pendingName string
	// hasUnitLines says that the file declares units, as osdelta's export does.
	hasUnitLines bool
	metrics      map[goUnit]goMetric
}

const (
	goPrefix = "Benchmark"
	// maxGoLine is within benchfmt's limit.
	maxGoLine = 32 << 10
	// maxGoUnits bounds the metrics of one benchmark.
	maxGoUnits = 100
	// maxGoConfig bounds the configuration keys, since any "word: text" looks like one.
	maxGoConfig = 20
	// localeMarks are in a figure only if something other than Go has rewritten it.
	localeMarks = ",'’"
)

func newGoReader(out *results) *goReader {
	g := &goReader{
		out:     out,
		config:  map[string]string{},
		noted:   map[string]string{},
		metrics: map[goUnit]goMetric{},
	}
	g.parser = benchfmt.NewReader(&g.queue, "")
	return g
}

func (g *goReader) flush() {
	if g.pendingName != "" {
		g.out.skip(record.WarnIncompleteResult,
			quote(g.pendingName)+" has no figures: it was interrupted, or not all its lines were copied")
	}
	g.pendingName = ""
}

func (g *goReader) read(line string) (bool, error) {
	if len(line) > maxGoLine {
		return false, nil
	}
	if _, failed, ok := strings.Cut(line, "--- FAIL: "+goPrefix); ok {
		name, _, _ := strings.Cut(failed, " ")
		g.pendingName = ""
		g.out.fail(g.seriesOf(name, false), bench.Latency, g.out.line, "the benchmark failed")
		return true, nil
	}
	first, afterFirst, _ := strings.Cut(line, " ")
	second, afterSecond, _ := strings.Cut(afterFirst, " ")
	isName := strings.HasPrefix(first, goPrefix) && first != goPrefix
	switch {
	case isName && looksNumeric(second) && looksNumeric(afterSecond) && !strings.ContainsAny(second[1:], "/:-"):
		return true, g.readResult(line)
	case isName:
		g.awaitFigures(first, afterFirst)
	case g.pendingName != "" && allDigits(first) && strings.HasPrefix(afterSecond, "ns/op"):
		return true, g.readResult(g.pendingName + " " + line)
	case first == "Unit" && strings.Contains(afterSecond, "=") && g.queue.Len() < maxGoLine:
		g.enqueue(line) // parsed with the next result
		g.hasUnitLines = true
		return true, nil
	case isGoConfigKey(first):
		// The line is not taken, since it may as well be any program's output.
		g.noteConfig(strings.TrimSuffix(first, ":"), afterFirst)
	}
	return false, nil
}

// awaitFigures notes a benchmark's name that is followed by output of its own.
func (g *goReader) awaitFigures(name, output string) {
	// Only go test puts -N after a name, which tells it from prose.
	_, procs := cutProcs(name)
	if procs != "" && output != "" && !strings.HasPrefix(output, "--- SKIP") {
		g.flush()
		g.pendingName = name
	}
}

// isGoConfigKey reports whether a word starts a configuration line, as "goos:" does.
func isGoConfigKey(word string) bool {
	return strings.HasSuffix(word, ":") && word[0] >= 'a' && word[0] <= 'z'
}

func (g *goReader) noteConfig(key, value string) {
	if _, known := g.config[key]; known || isOneOf(key, "pkg", "cpu", "goos", "goarch") || len(g.config) < maxGoConfig {
		g.config[key] = value
	}
}

func (g *goReader) enqueue(line string) {
	g.queue.WriteString(line)
	g.queue.WriteByte('\n')
	g.linesQueued++
}

// parse returns benchfmt's reading of a result line, valid until the next.
func (g *goReader) parse(line string) (*benchfmt.Result, error) {
	const advice = "restore the line, or delete it"
	g.enqueue(line)
	for g.parser.Scan() {
		switch parsed := g.parser.Result().(type) {
		case *benchfmt.Result:
			return parsed, nil
		case *benchfmt.SyntaxError:
			if parsed.Line == g.linesQueued {
				return nil, fmt.Errorf("this Go benchmark line is damaged (%s): %s", parsed.Msg, advice)
			}
			g.out.warn(record.WarnUnitConflict,
				"A Unit line is ignored (%.200q). Correct it, if it says which way is better.", parsed.Msg)
		}
	}
	return nil, errors.New("this Go benchmark line is damaged: " + advice)
}

// readResult reads a line of the form NAME ITERATIONS FIGURE UNIT [FIGURE UNIT]...
func (g *goReader) readResult(line string) error {
	g.pendingName = ""
	fields := strings.Split(line, " ")
	name := fields[0]
	if strings.ContainsAny(line[len(name):], localeMarks) {
		if err := delocalise(fields); err != nil {
			return err
		}
		line = strings.Join(fields, " ")
	}
	result, err := g.parse(line)
	if err != nil {
		return err
	}
	if g.out.lineHasStrayBytes && !hasOnlyGoTestUnits(fields) {
		// Without its first character, µs/op would be read as s/op.
		g.out.skip(record.WarnUnsupportedResult, "a unit of this Go benchmark may have lost a character")
		return nil
	}
	mayBeExport := g.hasUnitLines && result.Iters == 1
	s := g.seriesOf(strings.TrimPrefix(name, goPrefix), mayBeExport)
	var readings []reading
	for i, parsed := range result.Values {
		text := fields[2+2*i]
		metric := g.metricOf(fields[3+2*i], s)
		figure := number{value: printedValue(parsed)}
		if !isPossibleFigure(figure.value, i == 0) {
			return notNumber(text)
		}
		if len(s.metrics)+i > 2*maxGoUnits { // a repeat of the same units counts each twice
			return fmt.Errorf("%s has over %d units: keep those that you need", quote(name), maxGoUnits)
		}
		if !s.exported { // an export is not rounded
			figure.step = printedStep(text)
		}
		sameName := func(r reading) bool { return r.metric.Name == metric.Name }
		if !slices.ContainsFunc(readings, sameName) {
			readings = append(readings, reading{metric.Metric, metric.toBaseUnit(figure)})
		}
	}
	if !s.exported {
		makeLatencyPrimary(readings)
	}
	g.out.add(s, readings...)
	return nil
}

// hasOnlyGoTestUnits reports whether a result's fields have no unit of the benchmark's own.
func hasOnlyGoTestUnits(fields []string) bool {
	for i := 3; i < len(fields); i += 2 {
		if !isOneOf(fields[i], "ns/op", "MB/s", "B/op", "allocs/op") {
			return false
		}
	}
	return true
}

// printedValue returns a figure in its printed unit, which benchfmt may have converted.
func printedValue(v benchfmt.Value) float64 {
	if v.OrigUnit != "" {
		return v.OrigValue
	}
	return v.Value
}

// isPossibleFigure reports whether a benchmark can have measured a value. Only
// the first of a line may not be negative: the others may be metrics of its own.
func isPossibleFigure(value float64, isFirst bool) bool {
	if isFirst && value < 0 {
		return false
	}
	return !math.IsNaN(value) && math.Abs(value) <= 1e100
}

// makeLatencyPrimary moves the latency, if there is one, to the front.
func makeLatencyPrimary(readings []reading) {
	i := slices.IndexFunc(readings, func(r reading) bool { return r.metric == bench.Latency })
	if i > 0 {
		readings[0], readings[i] = readings[i], readings[0]
	}
}

// delocalise rewrites the figures among a result's fields as Go prints them.
func delocalise(fields []string) error {
	iterations, ok := figure.Ungroup(fields[1])
	if !ok {
		return notNumber(fields[1])
	}
	fields[1] = iterations
	for i := 2; i < len(fields); i += 2 {
		if !strings.ContainsAny(fields[i], localeMarks) {
			continue
		}
		parsed, err := parseDecimal(fields[i], 0)
		if err != nil {
			return err
		}
		places := int(math.Round(-math.Log10(parsed.step)))
		fields[i] = strconv.FormatFloat(parsed.value, 'f', places, 64)
	}
	return nil
}

// printedStep is the size of a figure's last digit, or 0 if it has an exponent.
func printedStep(text string) float64 {
	if strings.ContainsAny(text, "eEpP") {
		return 0
	}
	_, fraction, _ := strings.Cut(text, ".")
	return math.Pow10(-len(fraction))
}

// seriesOf returns the series for a run of the named benchmark, and notes the run's configuration.
func (g *goReader) seriesOf(name string, mayBeExport bool) *series {
	key := seriesKey{kind: goSeries, name: name, scope: g.config["pkg"]}
	s := g.out.seriesByKey[key]
	if s == nil {
		s = g.startSeries(key, mayBeExport)
	}
	for _, key := range slices.Sorted(maps.Keys(g.config)) {
		switch value := g.config[key]; {
		case key == "pkg" || value == "":
		case key == "side" && g.hasUnitLines:
			g.out.blocks.set(sideClue, g.out.line, value)
		default:
			g.noteConfigAsFact(key, value)
		}
	}
	return s
}

func (g *goReader) noteConfigAsFact(key, value string) {
	if g.noted[key] != value {
		g.noted[key] = value
		g.out.noteFact(cmp.Or(goFacts[key], "go."+key), redactCommand(value))
	}
}

// goFacts names the facts that osdelta's own recordings have too.
var goFacts = map[string]string{"cpu": facts.CPUModel, "goarch": facts.Arch, "goos": goOSFact}

func (g *goReader) startSeries(key seriesKey, mayBeExport bool) *series {
	if mayBeExport && key.scope == "" {
		if spec, ok := exportedSpec(key.name); ok {
			s := g.out.seriesOf(key, Export)
			s.key.kind = catalogueSeries
			s.spec = spec
			s.exported = true
			return s
		}
	}
	return g.out.seriesOf(key, "go test")
}
