package render

import (
	"bufio"
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/text/term"
)

// writeBenchfmt writes Go's benchmark format, a line for each round, of one side or of all.
//
// benchstat compares only results whose configuration lines are equal, so a file
// of one side has none. A file of several sides has a "side:" line before each.
func writeBenchfmt(w *bufio.Writer, r *report.Report, onlySide string) {
	severalSides := onlySide == "" && len(r.Sides) > 1
	if severalSides {
		fmt.Fprintln(w, "# To compare the sides in this file, run benchstat -col side FILE")
	}
	writeGoUnits(w, r.Rows)
	benches := benchmarks(r)
	names := goNames(benches)
	for i, side := range r.Sides {
		if onlySide != "" && side.Name != onlySide {
			continue
		}
		if severalSides {
			fmt.Fprintf(w, "\nside: %s\n", term.OneLine(side.Name))
		}
		for j, b := range benches {
			writeGoResults(w, names[j], b, i)
		}
	}
}

// writeGoUnits declares, once for each unit, whether higher or lower is better.
func writeGoUnits(w *bufio.Writer, rows []report.Row) {
	declared := map[string]bool{}
	for _, row := range rows {
		unit := goUnit(row)
		if row.Better == "" || row.DirectionUnknown || declared[unit] {
			continue
		}
		declared[unit] = true
		fmt.Fprintf(w, "Unit %s better=%s\n", unit, goWord(string(row.Better)))
	}
}

// writeGoResults writes a line for each of a side's samples, with all its metrics.
func writeGoResults(w *bufio.Writer, name string, b benchmark, side int) {
	units := make([]string, len(b))
	for i, row := range b {
		units[i] = goUnit(row)
	}
	for _, values := range goSamples(b, side) {
		var measurements []string
		for i, row := range b {
			if value, ok := values.Get(row.Metric); ok {
				measurements = append(measurements, exactNumber(value)+" "+units[i])
			}
		}
		if len(measurements) > 0 {
			fmt.Fprintf(w, "%s\t1\t%s\n", name, strings.Join(measurements, "\t"))
		}
	}
}

// goSamples has one for each host of a fleet, since a reader takes all lines to be independent.
func goSamples(b benchmark, side int) (all []record.Values) {
	hosts := b[0].Sides[side].ByHost
	if len(hosts) < 2 {
		for _, sample := range b[0].Sides[side].Samples {
			all = append(all, sample.Values)
		}
		return all
	}
	all = make([]record.Values, len(hosts))
	for _, row := range b {
		if byHost := row.Sides[side].ByHost; len(byHost) == len(hosts) {
			for i, h := range byHost {
				all[i] = append(all[i], record.Metric{Name: row.Metric}.Is(h.Value))
			}
		}
	}
	return all
}

// goNames returns each benchmark's goName, with #2, #3 and so on added to keep them distinct.
func goNames(benches []benchmark) []string {
	var names []string
	taken := map[string]bool{}
	for _, b := range benches {
		base := goName(b[0].Label)
		name := base
		for n := 2; taken[name]; n++ {
			name = base + "#" + strconv.Itoa(n)
		}
		taken[name] = true
		names = append(names, name)
	}
	return names
}

// goName turns mem/memcpy:size=1GiB into BenchmarkMem/memcpy/size=1GiB.
func goName(label string) string {
	name := goWord(strings.ReplaceAll(label, ":", "/"))
	// A final -N would be read as GOMAXPROCS, so it becomes _N.
	stem := strings.TrimRight(name, "0123456789")
	digits := name[len(stem):]
	if digits != "" && strings.HasSuffix(stem, "-") {
		name = strings.TrimSuffix(stem, "-") + "_" + digits
	}
	first, size := utf8.DecodeRuneInString(name)
	return "Benchmark" + string(unicode.ToUpper(first)) + name[size:]
}

// goUnit spells a row's unit as Go does. Where the unit alone would not say
// which metric it is, the metric's name comes first: user-sec/op.
func goUnit(row report.Row) string {
	unit := cmp.Or(row.Unit, "value")
	switch unit {
	case "s", "s/op":
		unit = "sec/op"
	case "op/s":
		unit = "ops/s"
	}
	if isOutputMetric(row) {
		return goWord(row.Metric + "-" + unit) // one named latency must not pass for wall
	}
	switch row.Metric {
	case bench.Latency.Name, bench.Rate.Name, bench.Bandwidth.Name, bench.Wall.Name, row.Unit:
		return goWord(unit)
	default:
		return goWord(row.Metric + "-" + unit)
	}
}

// goWord makes text a single field of a line: never empty, and with underscores for spaces.
func goWord(text string) string {
	words := strings.Fields(term.OneLine(text))
	if len(words) == 0 {
		return "_"
	}
	return strings.Join(words, "_")
}
