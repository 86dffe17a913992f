package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

// hyperfineFile is the JSON of both 1.x and 2.0, which share few fields.
type hyperfineFile struct {
	Schema  *int              `json:"schema_version"`
	Results []hyperfineResult `json:"results"`
}

type hyperfineResult struct {
	Command string `json:"command"`

	// 1.x. User and System are means. memory_usage_byte is left out, because it
	// is the most that any earlier run used.
	Times     []*float64 `json:"times"`
	ExitCodes []*int     `json:"exit_codes"`
	User      *float64   `json:"user"`
	System    *float64   `json:"system"`

	// 2.0
	Name         string         `json:"name"`
	Measurements []hyperfineRun `json:"measurements"`
}

type hyperfineRun struct {
	ExitCode exitCode `json:"exit_code"`
	Wall     quantity `json:"time_wall_clock"`
	User     quantity `json:"time_user"`
	System   quantity `json:"time_system"`
	Memory   quantity `json:"memory_peak_resident"`
}

type quantity struct {
	Value *float64 `json:"value"`
	Unit  string   `json:"unit"`
}

// An exitCode tells null, for a run that was killed, from a missing field.
type exitCode struct {
	given bool
	code  *int
}

func (e *exitCode) UnmarshalJSON(data []byte) error {
	e.given = true
	return json.Unmarshal(data, &e.code)
}

// failure returns why the run failed, or "".
func (e exitCode) failure() string {
	switch {
	case !e.given:
		return ""
	case e.code == nil:
		return "the command was killed"
	case *e.code != 0:
		return fmt.Sprintf("the command exited with non-zero status %d", *e.code)
	}
	return ""
}

// mentionsHyperfine reports whether text has hyperfine's keys anywhere. That
// keeps other JSON in a log from being taken for hyperfine's.
func mentionsHyperfine(text string) bool {
	hasKey := func(key string) bool { return strings.Contains(text, `"`+key+`"`) }
	if hasKey("hyperfine_version") {
		return true
	}
	if !hasKey("results") || !hasKey("command") {
		return false
	}
	return hasKey("mean") || hasKey("times") || hasKey("measurements")
}

// startsHyperfine reports whether text starts with hyperfine's JSON. On the
// first line any object counts. Within a log, its first key must be hyperfine's.
func startsHyperfine(text string, onFirstLine bool) bool {
	start := strings.TrimLeft(text[:min(len(text), 256)], " \t")
	members, isObject := strings.CutPrefix(start, "{")
	if !isObject {
		return false
	}
	members = strings.TrimSpace(members)
	startsWith := func(prefix string) bool { return strings.HasPrefix(members, prefix) }
	if onFirstLine {
		return startsWith(`"`)
	}
	return startsWith(`"results"`) || startsWith(`"schema_version"`) || startsWith(`"metadata"`)
}

// exportAdvice ends the error for JSON that cannot be read.
const exportAdvice = "export it again with --export-json"

// readHyperfine reads the JSON at the start of text and returns its length.
func readHyperfine(text string, out *results) (size int, err error) {
	file, size, err := decodeHyperfine(text, out.line)
	if err != nil {
		return 0, err
	}
	instrument := "hyperfine"
	addRuns := addHyperfine1
	if file.Schema != nil {
		instrument = "hyperfine 2"
		addRuns = addHyperfine2
	}
	occurrences := map[string]int{}
	for _, result := range file.Results {
		words := strings.Fields(cmp.Or(result.Name, result.Command))
		name := strings.Join(words, " ")
		s := out.seriesOf(seriesKey{kind: commandSeries, name: name, occurrence: occurrences[name]}, instrument)
		occurrences[name]++
		s.listed = true
		if err := addRuns(out, s, result); err != nil {
			return 0, fmt.Errorf("line %d: hyperfine's result for %s %w: %s", out.line, quote(name), err, exportAdvice)
		}
	}
	if len(file.Results) == 0 {
		out.skip(record.WarnIncompleteResult, "hyperfine's JSON lists no results: run it again")
	} else {
		out.dropSummaries()
	}
	return size, nil
}

// decodeHyperfine decodes the JSON at the start of text, which is on that line of the file.
func decodeHyperfine(text string, line int) (file hyperfineFile, size int, err error) {
	const knownSchema = 2
	decoder := json.NewDecoder(strings.NewReader(text))
	err = decoder.Decode(&file)
	if file.Schema != nil && *file.Schema != knownSchema {
		// A later schema explains an error in decoding better than damage does.
		if err == nil || *file.Schema > knownSchema {
			return file, 0, fmt.Errorf("line %d: hyperfine's schema_version %d is unknown: "+
				"osdelta reads the JSON of hyperfine 1.x and 2.0", line, *file.Schema)
		}
	}
	if err != nil {
		return file, 0, damagedJSON(err, text, line)
	}
	return file, int(decoder.InputOffset()), nil
}

// damagedJSON words a decoder's error for JSON that starts on firstLine, and names the line at fault.
func damagedJSON(err error, text string, firstLine int) error {
	end := int64(len(text))
	offset := end
	problem := err.Error()
	if syntaxErr, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntaxErr.Offset
	} else if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = typeErr.Offset
		problem = fmt.Sprintf("%s cannot be a JSON %.40s", typeErr.Field, typeErr.Value)
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		problem = "it is cut short"
	}
	before := strings.TrimRight(text[:min(offset, end)], "\n")
	line := firstLine + strings.Count(before, "\n")
	return fmt.Errorf("line %d: hyperfine's JSON is damaged (%s): %s", line, problem, exportAdvice)
}

// plausible is false for a figure that is missing, or that no run can have.
func plausible(v *float64) bool { return v != nil && *v >= 0 && *v < 1e18 }

// exact is a figure that the tool did not round.
func exact(metric record.Metric, value float64) reading { return reading{metric, number{value: value}} }

// addHyperfine1 records the runs of a result of hyperfine 1.x. Its errors go on
// from "hyperfine's result for NAME".
func addHyperfine1(out *results, s *series, result hyperfineResult) error {
	if len(result.Times) == 0 {
		return errors.New(`has no "times"`)
	}
	hasExitCodes := len(result.ExitCodes) > 0
	if hasExitCodes && len(result.ExitCodes) != len(result.Times) {
		return fmt.Errorf("has %d times but %d exit codes", len(result.Times), len(result.ExitCodes))
	}
	anyFailed := slices.ContainsFunc(result.ExitCodes, func(code *int) bool { return code == nil || *code != 0 })
	meansUsable := plausible(result.User) && plausible(result.System) && !anyFailed
	for i, wall := range result.Times {
		var exit exitCode
		if hasExitCodes {
			exit = exitCode{given: true, code: result.ExitCodes[i]}
		}
		if reason := exit.failure(); reason != "" {
			out.fail(s, bench.Wall, out.line, reason)
			continue
		}
		if !plausible(wall) {
			return fmt.Errorf("has an impossible time for run %d", i+1)
		}
		readings := []reading{exact(bench.Wall, *wall)}
		// The means go on one run only. On every run they would look like figures
		// without spread, and earn an interval that nothing supports.
		if i == 0 && meansUsable {
			readings = append(readings, exact(bench.User, *result.User), exact(bench.Sys, *result.System))
		}
		out.add(s, readings...)
	}
	if meansUsable && len(result.Times) > 1 {
		out.warn(record.WarnMeanOnly,
			"hyperfine 1.x keeps only the means of user and system time, so each counts as one value. "+
				"Wall time has every run; hyperfine 2 keeps them all.")
	}
	return nil
}

// addHyperfine2 is addHyperfine1 for hyperfine 2.0.
func addHyperfine2(out *results, s *series, result hyperfineResult) error {
	if len(result.Measurements) == 0 {
		return errors.New(`has no "measurements"`)
	}
	for i, run := range result.Measurements {
		if reason := run.ExitCode.failure(); reason != "" {
			out.fail(s, bench.Wall, out.line, reason)
			continue
		}
		readings, err := run.readings(i + 1)
		if err != nil {
			return err
		}
		out.add(s, readings...)
	}
	return nil
}

// readings returns the figures of the run with that number. Only the wall time is required.
func (r hyperfineRun) readings(runNumber int) ([]reading, error) {
	var readings []reading
	for _, field := range []struct {
		quantity
		metric   record.Metric
		wantUnit string
	}{
		{r.Wall, bench.Wall, "second"},
		{r.User, bench.User, "second"},
		{r.System, bench.Sys, "second"},
		{r.Memory, bench.RSS, "byte"},
	} {
		if field.Value == nil && field.metric != bench.Wall {
			continue
		}
		if !plausible(field.Value) {
			return nil, fmt.Errorf("has a missing or impossible %s figure for run %d", field.metric.Name, runNumber)
		}
		if field.Unit != field.wantUnit {
			return nil, fmt.Errorf("gives %s in %s, not in %q", field.metric.Name, quote(field.Unit), field.wantUnit)
		}
		readings = append(readings, exact(field.metric, *field.Value))
	}
	return readings, nil
}
