package importer

import (
	"regexp"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
)

// A format is a result of time, or its like, on one line.
type format struct {
	name string
	// sign spares most lines the pattern.
	sign string
	// pattern has the groups wall, user and sys, and may have rss in KiB, the command's label, and a remark.
	pattern func() *regexp.Regexp
}

const (
	zshFormat      = "zsh"
	perfStatFormat = "perf stat"
	labelled       = `^(?:(?P<remark>[^:]{1,40}): )?`
)

var formats = []format{
	{zshFormat, " cpu ", lazyRegexp(
		`^(?:(?P<label>.*) )?(?P<user>\S+) user (?P<sys>\S+) system \S+ cpu (?P<wall>\S+) total$`)},
	// Output that lacks its newline runs into the first figure, as in "done...0.00user".
	{"GNU", "elapsed ", lazyRegexp(`(?:^(?P<remark>[^:]{1,40}): )?(?P<user>\d[\d.,]*)user (?P<sys>\S+)system ` +
		`(?P<wall>\S+)elapsed (?:.*avgdata (?P<rss>\S+)maxresident)?`)},
	{"BSD", " real ", lazyRegexp(labelled + `(?P<wall>\d\S*) real (?P<user>\S+) user (?P<sys>\S+) sys\w*$`)},
	{"bash, joined", " user ", lazyRegexp(labelled + `real (?P<wall>\d\S*) user (?P<user>\d\S*) sys (?P<sys>\d\S*)$`)},
	{"csh", "u ", lazyRegexp(labelled + `(?P<user>\d[\d.,]*)u (?P<sys>\d[\d.,]*)s (?P<wall>\d+:[\d:.,]+) \S+%`)},
	// With its heading, perfStatReader has taken it.
	{perfStatFormat, " seconds time elapsed", lazyRegexp(
		labelled + `(?P<wall>\d[\d.,]*)(?: \+- \S+)? seconds time elapsed`)},
}

// A oneLine is a line taken apart by its format.
type oneLine struct {
	format string
	groups map[string]string
}

func matchFormat(line string) (oneLine, bool) {
	for _, f := range formats {
		if !strings.Contains(line, f.sign) {
			continue
		}
		if texts := f.pattern().FindStringSubmatch(line); texts != nil {
			found := oneLine{format: f.name, groups: map[string]string{}}
			for i, name := range f.pattern().SubexpNames() {
				found.groups[name] = texts[i]
			}
			return found, true
		}
	}
	return oneLine{}, false
}

func (l oneLine) figures() (f processFigures, err error) {
	wall := l.groups["wall"]
	if l.format == zshFormat && !strings.Contains(wall, ":") || l.format == perfStatFormat {
		wall = "0:" + wall // so that 1,712 is read as decimals
	}
	for _, field := range []struct {
		into  *number
		text  string
		parse func(string) (number, error)
	}{
		{&f.user, l.groups["user"], parseDuration}, {&f.sys, l.groups["sys"], parseDuration},
		{&f.wall, wall, parseDuration}, {&f.rss, l.groups["rss"], parseKibibytes},
	} {
		if field.text != "" && err == nil {
			if l.format == "csh" && field.into != &f.wall {
				field.text = "0:" + field.text
			}
			*field.into, err = field.parse(field.text)
		}
	}
	return f, err
}

// label is the command as zsh printed it, spelled as a prompt's is.
func (l oneLine) label() string {
	label := l.groups["label"]
	if strings.ContainsAny(label, `'"\<>;`) && len(label) <= maxPrompt {
		label = commandText(tokenize(label))
	}
	return strings.ReplaceAll(label, " ; )", " )") // zsh adds a semicolon to a subshell
}

func (t *timeReader) readOneLine(l oneLine) error {
	if isOneOf(l.groups["label"], "shell", "children") { // zsh's bare time prints totals since it started
		return nil
	}
	figures, err := l.figures()
	if l.format == zshFormat && err == nil && t.continuesPipeline(l.label(), figures) {
		t.run.addStage(l.label(), figures)
		return nil
	}
	t.start(l.label())
	t.run.processFigures = figures
	t.out.blocks.noteRemark(t.out.line, l.groups["remark"])
	switch l.format {
	case zshFormat:
		t.run.stages = 1
		t.noteRedirection(l.groups["label"])
	case perfStatFormat:
		t.run.instrument = perfStatFormat
		if strings.Contains(l.groups[""], "+-") {
			t.out.warn(record.WarnMeanOnly, statMeanOnly)
		}
	}
	return err
}

// noteRedirection takes it from zsh's label, where no prompt shows it.
func (t *timeReader) noteRedirection(label string) {
	if !t.session.prompted && len(label) <= maxPrompt {
		t.out.blocks.set(redirectClue, t.out.line, placeOf(outputOf(tokenize(label))))
	}
}

// continuesPipeline reports whether a line of zsh's is another stage of the run above it. Without
// a prompt to say so, it must be a filter that ended with the stage before it, or soon after.
func (t *timeReader) continuesPipeline(label string, stage processFigures) bool {
	if t.run.stages == 0 || t.run.lastLine != t.out.line-1 {
		return false
	}
	if due := t.session.stagesDue(); due > 0 {
		return t.run.stages < due
	}
	program, _, _ := strings.Cut(label, " ")
	isFilter := isOneOf(program, "tee", "sort", "wc", "grep", "head", "tail", "awk", "sed", "uniq", "cut", "tr", "cat",
		"xargs", "gzip", "zstd", "xz", "jq", "less", "md5sum", "sha256sum", "pv")
	isAnother := !strings.HasPrefix(t.run.label+" ", program+" ")
	return isFilter && isAnother && stage.wall.value >= 0.98*t.run.wall.value-0.01
}

// addStage makes the run last as long as its longest stage, and cost what they all did.
func (r *timeRun) addStage(label string, stage processFigures) {
	r.stages++
	r.wall.value = max(r.wall.value, stage.wall.value)
	r.user.value += stage.user.value
	r.sys.value += stage.sys.value
	if program, _, _ := strings.Cut(label, " "); !isOneOf(program, "tee", "tail") {
		r.label += " | " + label
	}
}
