package importer

import (
	"cmp"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/units"
)

const timeInstrument = "time"

// timeReader reads the output of time, as a shell's keyword or a program.
// timelayouts.go reads the lines, and timefailure.go tells which runs failed.
type timeReader struct {
	out     *results
	session *session
	run     timeRun
	// announced is a failure that time itself reported, ahead of the run's figures.
	announced failure
	// lastOutput is the command's latest line of output, and lastOutputLine its number.
	lastOutput     string
	lastOutputLine int
}

// A timeRun is the run being read.
type timeRun struct {
	// line is where it starts, or 0 for no run, and lastLine where it ends so far.
	line, lastLine int
	// label is the command as time printed it, if it did.
	label string
	processFigures
	failure failure
	// doubtful says that other output ran into its first line, which may then be
	// prose. A user or sys line after it removes the doubt.
	doubtful bool
	// instrument is set where it is not time itself.
	instrument string
	// stages counts the lines of a zsh pipeline so far.
	stages int
	// verbose says that it is in the layout of time -v, and busybox that BusyBox printed that.
	verbose bool
	busybox bool
}

// start ends the run being read, and begins another on the current line.
func (t *timeReader) start(label string) {
	t.flush()
	t.run = timeRun{line: t.out.line, lastLine: t.out.line, label: label, failure: t.precedingFailure()}
	t.forgetOutput()
}

func (t *timeReader) read(line string) (bool, error) {
	landmarks := len(t.out.landmarks)
	took, err := t.readLine(line)
	if err != nil && !t.run.wall.present() {
		t.run = timeRun{} // the error says all there is to say of this run
	}
	switch {
	case !took || t.announced.reason != "":
	case t.run.line > 0:
		t.run.lastLine = t.out.line
	case len(t.out.landmarks) > landmarks: // the line has completed its run
		t.out.landmarks[landmarks].line = t.out.line
	}
	return took, err
}

func (t *timeReader) flush() {
	run := t.run
	t.run = timeRun{}
	if run.doubtful && run.wall.step < 0.01 { // as only bash prints it
		t.out.skipAt(run.line, record.WarnUnsupportedResult, unreadReason)
	}
	if run.line == 0 || run.doubtful {
		return
	}
	failed := run.failure.reason != ""
	if !run.wall.present() && !failed {
		t.out.skipAt(run.line, record.WarnIncompleteResult, "a result of time has no elapsed time: copy all its lines")
		return
	}
	if run.sys.present() && !run.user.present() {
		t.out.skipAt(run.line, record.WarnIncompleteResult,
			"a result of time has no readable user time: copy all its lines")
	}
	command, known := t.nextCommand(run.label)
	if !known {
		t.out.skip(record.WarnUnsupportedResult, unknownOrderReason)
		return
	}
	s := t.out.seriesOf(seriesKey{kind: commandSeries, name: command}, cmp.Or(run.instrument, timeInstrument))
	if failed {
		t.out.fail(s, bench.Wall, run.failure.line, run.failure.reason)
		t.out.noteTimed(run.lastLine)
		return
	}
	// Some BusyBox versions report four times the real peak memory.
	if run.busybox || run.rss.value == 0 {
		run.rss = number{}
	}
	if run.wall.value <= 2*run.wall.step {
		t.out.warn(record.WarnShortRun, "A command is too short for the %s step in which its time is printed, so its "+
			"figures say little. Time a loop of it, or use `osdelta run --cmd`.", units.Format(run.wall.step, "s"))
	}
	t.out.addAt(run.line, s, run.readings()...)
	t.out.noteTimed(run.lastLine)
}

// nextCommand returns the command that a finished run is about, from the prompt
// and from time's label. known is false where it may be any of several.
func (t *timeReader) nextCommand(label string) (command string, known bool) {
	typed, known := t.session.nextTimed()
	if label == "" {
		if known && t.session.prompt.command.hasLoop && strings.Contains(typed, "$") {
			t.out.warn(record.WarnMixedCommands,
				"The runs of %s count as repeats, although its variable may have changed the work. "+
					"If it did, time each value on its own line.",
				quote(redactCommand(typed)))
		}
		return typed, known
	}
	// The prompt adds what time cannot see, such as a taskset before it.
	promptSaysMore := strings.HasSuffix(typed, " "+label)
	// Output that lacks its newline runs into zsh's label.
	labelHasOutput := t.session.askedForLatestTime() && strings.HasSuffix(label, typed)
	if known && (promptSaysMore || labelHasOutput) {
		return typed, true
	}
	return label, true
}
