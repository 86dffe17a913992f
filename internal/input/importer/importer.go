// Package importer turns other tools' output into a recording. docs/import.md describes what is read.
//
// It works in three steps. Each line is cleaned to what a terminal showed, without
// quotation marks (noise.go, terminal.go, unwrap.go). It is then offered to the
// readers, one for each format; what none takes may be a prompt or a heading, and
// those cut the log into labelled blocks (blocks.go). Last, results whose blocks'
// labels differ become different sides (sides.go), and the rest are repeats.
package importer

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/figure"
)

// ErrNoResults is Import's error for text in which it recognises nothing.
var ErrNoResults = errors.New("no results found: osdelta reads its own records and CSV, tables with a column for " +
	"each side, and the output of time, perf stat, hyperfine, " + strings.Join(figure.Programs(), ", ") + ". " +
	"time and perf stat print to standard error, so save them with 2>FILE. " +
	"For any other program's output, name its figures with --metric")

// Import reads the results in text that textfile has decoded. The recording
// has one side, named "", unless the file shows several. Errors name the line, but not the file.
// With metrics, the file's commands are those that printed these figures.
func Import(data []byte, metrics ...record.OutputMetric) (*record.Recording, error) {
	if err := checkSignature(data); err != nil {
		return nil, err
	}
	out := newResults()
	rec, err := readResults(data, metrics, out)
	switch {
	case err == nil:
		return rec, nil
	case len(out.runs) == 0 && looksBinary(data):
		return nil, errBinary
	case out.firstGarbledLine > 0:
		return nil, fmt.Errorf("%w. %s", err, out.garbledNotice())
	}
	return nil, err
}

func readResults(data []byte, metrics []record.OutputMetric, out *results) (*record.Recording, error) {
	if len(metrics) > 0 {
		data = withoutRedrawn(data)
	}
	text := WithoutNoise(data)
	if err := CheckOneEncoding(text); err != nil {
		return nil, err
	}
	s := newScanner(out, len(metrics) == 0)
	s.hadNULs = bytes.IndexByte(data, 0) >= 0
	if err := s.scanWithTables(string(text)); err != nil {
		return nil, err
	}
	if len(metrics) > 0 {
		if err := readMetrics(string(text), metrics, out); err != nil {
			return nil, err
		}
	}
	return out.recording()
}

// A reader knows one format. It is offered, in order, each line that no
// earlier reader took.
type reader interface {
	// read reports whether the line belongs to the format, and an error if it does but is damaged.
	read(line string) (took bool, err error)
	// flush ends the result being read, at a prompt or the end of the file.
	flush()
}

// A scanner takes one file through the readers.
type scanner struct {
	out     *results
	session *session
	readers []reader
	// timeReader is one of readers. It is also told of prompts and of other
	// output, which may show that a command failed.
	timeReader *timeReader
	// tableLines are those that a table has taken.
	tableLines map[int]bool
	// output is the latest line that was no result and no prompt. The next shows what it is.
	output outputLine
	// afterBlank says that a blank line has come since the last that was not.
	afterBlank bool
	// hadNULs says that NULs were dropped from the text. It may then have been
	// UTF-16 without a mark, of which only the ASCII characters survive.
	hadNULs bool
}

type outputLine struct {
	number     int
	text       string
	afterBlank bool
}

// newScanner reads well-known programs only if asked to, since --metric has the same lines read its way.
func newScanner(out *results, programs bool) *scanner {
	s := &scanner{out: out, session: newSession(), tableLines: map[int]bool{}}
	s.timeReader = &timeReader{out: out, session: s.session}
	s.readers = []reader{
		&perfStatReader{out: out, session: s.session},
		s.timeReader,
		&perfBenchReader{out: out, session: s.session},
		&hyperfineTextReader{out: out},
		newGoReader(out),
		&environmentReader{out: out, session: s.session},
		refusalReader{out: out},
	}
	if programs {
		s.readers = append(s.readers, newProgramReader(out, s.session))
	}
	return s
}

// scanWithTables takes a table for the file's results if it is osdelta's or holds times. Any other
// may be some program's output, and so counts only in a file that has nothing else.
func (s *scanner) scanWithTables(text string) error {
	var certain, doubtful []table
	for _, t := range findTables(text) {
		if !t.isOwnCSV() && !t.isOfTime() {
			doubtful = append(doubtful, t)
			continue
		}
		certain = append(certain, t)
		for _, row := range append(t.rows, t.header) {
			s.tableLines[row.line] = true
		}
	}
	if err := s.scan(text); err != nil {
		return err
	}
	if len(s.out.runs)+len(s.out.skips)+len(certain) == 0 {
		certain = doubtful
	}
	for _, t := range certain {
		if !t.isOwnCSV() {
			s.out.readTable(t)
		} else if err := s.out.readOwnCSV(t); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) scan(text string) error {
	mayHoldHyperfine := mentionsHyperfine(text)
	s.session.findStatCalls(text)
	s.out.line = 1
	for text != "" {
		// hyperfine's JSON spans lines, so it has no reader.
		if mayHoldHyperfine && startsHyperfine(text, s.out.line == 1) {
			s.flush()
			size, err := readHyperfine(text, s.out)
			if err != nil {
				return err
			}
			s.out.line += strings.Count(text[:size], "\n")
			text = text[size:]
			continue
		}
		line, rest, hasNewline := strings.Cut(text, "\n")
		if err := s.scanLine(line); err != nil {
			if hasNewline || len(s.out.runs) == 0 {
				return fmt.Errorf("line %d: %w", s.out.line, err)
			}
			s.out.skip(record.WarnIncompleteResult, "the last line is cut short")
		}
		s.out.line++
		text = rest
	}
	s.settleOutput(false)
	s.flush()
	return nil
}

func (s *scanner) scanLine(raw string) error {
	line := visible(raw)
	if line == "" || s.tableLines[s.out.line] {
		s.afterBlank = true
		return nil
	}
	defer func() { s.afterBlank = false }()
	s.out.lineHasStrayBytes = !utf8.ValidString(raw)
	recognised, err := s.offer(line)

	// Lost characters do no harm in a program's own output. But they may be why
	// a prompt or a Go benchmark was taken for such output.
	maybeMissedPrompt := !recognised && mentionsMeasuring(line)
	matters := recognised || maybeMissedPrompt || strings.Contains(line, goPrefix)
	if (s.out.lineHasStrayBytes && matters) || (s.hadNULs && maybeMissedPrompt) {
		s.out.noteGarbled()
	}
	return err
}

// offer hands a line to the session and the readers. recognised is false for a program's own output.
func (s *scanner) offer(line string) (recognised bool, err error) {
	if s.session.continueCommand(line) {
		return true, nil
	}
	line, remark := unwrap(line)
	if line == "" {
		return true, nil
	}
	if strings.Count(line, "# Running '") > 1 || strings.Count(line, "real ") > 1 && countResults(line) > 1 {
		return true, errors.New("this is two columns of results side by side: put one below the other, " +
			"each under a heading such as \"Before:\"")
	}
	s.out.blocks.noteRemark(s.out.line, remark)
	for _, r := range s.readers {
		if took, err := r.read(line); took || err != nil {
			s.settleOutput(false)
			_, isFact := r.(*environmentReader)
			if !isFact {
				s.out.blocks.noteResult(s.out.line)
			}
			s.session.sawResult = true
			if !isFact && s.session.prompted {
				s.out.blocks.noteMeasurement(s.session.promptLine, s.session.prompt)
			}
			return true, err
		}
	}
	if p, ok := s.session.recognisePrompt(line); ok {
		s.flush()
		if p.dir != "" || !s.out.blocks.noteUpperPrompt(s.output.text) {
			s.settleOutput(true)
		}
		s.output = outputLine{}
		s.session.startCommand(s.out.line, p)
		s.out.notePrompt(p)
		s.out.blocks.notePrompt(s.out.line, p)
		s.timeReader.forgetOutput()
		return true, nil
	}
	if countResults(line) > 0 {
		s.out.skip(record.WarnUnsupportedResult, unreadReason)
	}
	s.settleOutput(false)
	s.output = outputLine{s.out.line, line, s.afterBlank}
	s.timeReader.noteOutput(line)
	return false, nil
}

// settleOutput passes on the line of output above, now that it is known whether a prompt follows it.
func (s *scanner) settleOutput(beforePrompt bool) {
	o := s.output
	s.output = outputLine{}
	// Between a prompt and its result, nobody writes a heading.
	if o.text != "" && (beforePrompt || !s.session.awaitsFirstResult()) {
		s.out.blocks.noteOutput(o.number, o.text, beforePrompt && (o.afterBlank || !s.session.prompted))
	}
}

func (s *scanner) flush() {
	for _, r := range s.readers {
		r.flush()
	}
}
