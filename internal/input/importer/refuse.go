package importer

import (
	"strings"

	"github.com/osdelta/osdelta/internal/record"
)

// refusalReader names the formats that hold too little to compare, or that
// are a near miss for one that is read.
type refusalReader struct{ out *results }

func (r refusalReader) read(line string) (bool, error) {
	reason := refusal(line)
	if reason != "" {
		r.out.skip(record.WarnUnsupportedResult, reason)
	}
	return reason != "", nil
}

func (refusalReader) flush() {}

// unreadReason is for a line that no reader took.
const unreadReason = "it looks like a result, but is in no form that osdelta reads: " +
	"put each result on a line of its own, as its tool printed it"

// refusal returns why the format that a line belongs to is not read, or "".
func refusal(line string) string {
	starts := func(prefix string) bool { return strings.HasPrefix(line, prefix) }
	has := func(part string) bool { return strings.Contains(line, part) }
	switch {
	case (starts("command") || starts(`"command"`)) && has("mean") && has("stddev"):
		return "hyperfine's CSV holds only a summary, not the runs: use hyperfine --export-json FILE"
	case starts("Command | Mean"):
		return "hyperfine's Markdown holds only a summary, not the runs: use hyperfine --export-json FILE"
	case starts(`{"counter-value"`):
		return "perf stat's JSON (-j) has no elapsed time: use plain perf stat -r 10 --table"
	case has("task-clock") && has("msec") && !has("msec task-clock"):
		return "perf stat's CSV (-x) has no elapsed time: use plain perf stat -r 10 --table"
	case starts(`{"Time":`) && has(`"Action":`):
		return "go test -json is not read: use go test -bench without -json"
	case has("│") && has("sec/op"):
		return "benchstat's table holds only a summary, not the runs: give the output of go test -bench itself"
	case starts("Executed in ") && has("fish"):
		return "fish's own time is not read: use `command time -p`"
	case starts("<PhoronixTestSuite"):
		return "Phoronix Test Suite results are not read: measure with `osdelta run`"
	case has(`{"header":{"osdelta":`), has(`{"header": {"osdelta":`):
		return "an osdelta record must start with this header, and have one event a line: " +
			"delete whatever was put around it"
	case line == `"schema": 1,`, starts(`{"schema":1,`), starts(`{"schema": 1,`):
		return "osdelta's JSON report holds only a summary, not the runs: " +
			"give the record (.jsonl) that it was made from"
	}
	return ""
}
