package importer

import (
	"strings"

	"github.com/osdelta/osdelta/internal/record"
)

// readLine hands a line to the method for its layout.
func (t *timeReader) readLine(line string) (took bool, err error) {
	has := func(part string) bool { return strings.Contains(line, part) }
	if _, command, ok := strings.Cut(line, "Command being timed: "); ok {
		label, _ := strings.CutPrefix(command, `"`)
		t.start(strings.TrimSuffix(label, `"`))
		t.run.verbose = true
		return true, nil
	}
	if found, ok := matchFormat(line); ok {
		return true, t.readOneLine(found)
	}
	word, rest, _ := strings.Cut(line, " ")
	switch {
	case isOneOf(word, "user", "sys") && looksLikeDuration(rest):
		return true, t.readCPUTime(word, rest)
	case has("inputs+") && strings.HasSuffix(line, "swaps"): // GNU's second line
		return true, nil
	case has("real "):
		return t.readReal(line)
	}
	if reason := announcedFailure(line); reason != "" {
		t.flush()
		t.announced = failure{reason: reason, line: t.out.line}
		return true, nil
	}
	if name, value, ok := strings.Cut(line, ": "); ok {
		return t.readVerbose(name, value)
	}
	return false, nil
}

// readReal starts the three lines of bash, BusyBox and -p.
func (t *timeReader) readReal(line string) (took bool, err error) {
	start := strings.LastIndex(line, "real ")
	text := line[start+len("real "):]
	if !looksLikeDuration(text) {
		return false, nil
	}
	followsOutput := start > 0
	wall, err := parseDuration(text)
	if err != nil && followsOutput {
		return false, nil
	}
	t.start("")
	t.run.wall = wall
	t.run.doubtful = followsOutput
	return true, err
}

// readCPUTime reads the "user" or "sys" line after a "real" one.
func (t *timeReader) readCPUTime(name, text string) (err error) {
	figure := &t.run.user
	if name == "sys" {
		figure = &t.run.sys
	}
	lacksReal := t.run.line == 0 || t.run.verbose || figure.present()
	if lacksReal {
		if name == "user" {
			t.flush()
			t.out.skip(record.WarnIncompleteResult,
				`a result of time has no readable "real" line: copy all three lines`)
		}
		return nil
	}
	*figure, err = parseDuration(text)
	if err != nil {
		return err
	}
	t.run.doubtful = false
	if name == "sys" {
		t.flush()
	}
	return nil
}

// parseKibibytes reads a count of KiB, and returns it in bytes.
func parseKibibytes(text string) (number, error) {
	count, err := parseCount(text)
	return count.times(1024), err
}

// readVerbose reads a "name: value" line of time -v.
func (t *timeReader) readVerbose(name, value string) (took bool, err error) {
	isUser := name == "User time (seconds)"
	isElapsed := strings.HasPrefix(name, "Elapsed (wall clock) time")

	// Lines that were picked out with grep lack the "Command being timed" that starts a run.
	awaitsElapsed := t.run.verbose && !t.run.wall.present()
	awaitsUser := awaitsElapsed && !t.run.user.present()
	if (isUser && !awaitsUser) || (isElapsed && !awaitsElapsed) {
		t.start("")
		t.run.verbose = true
	}
	switch {
	case !t.run.verbose:
		return false, nil
	case isUser:
		t.run.user, err = parseDuration(value)
	case name == "System time (seconds)":
		t.run.sys, err = parseDuration(value)
	case isElapsed:
		t.run.wall, err = parseDuration(value)
		t.run.busybox = strings.HasSuffix(value, "s")
	case name == "Maximum resident set size (kbytes)":
		t.run.rss, err = parseKibibytes(value)
	case name == "Exit status":
		if value != "0" && t.run.failure.reason == "" {
			status := strings.Trim(quote(value), `"`)
			t.run.failure = failure{reason: "the command exited with status " + status, line: t.out.line}
		}
		t.flush()
	default:
		return false, nil
	}
	return true, err
}
