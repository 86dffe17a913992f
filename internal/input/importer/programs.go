package importer

import (
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/figure"
)

// programReader reads the well-known programs, by the table that live commands are read by.
// Go's benchmarks and perf bench come to their own readers first, which know the catalogue's names for them.
type programReader struct {
	out        *results
	session    *session
	recogniser *figure.Recogniser
}

func newProgramReader(out *results, s *session) *programReader {
	p := &programReader{out: out, session: s}
	p.recogniser = figure.NewRecogniser(p.add)
	return p
}

func (p *programReader) read(line string) (bool, error) {
	if strings.HasPrefix(line, goPrefix) || strings.HasPrefix(line, "# Running") {
		return false, nil
	}
	program := p.recogniser.Line(p.out.line, line)
	// A program prints only some of its options, so the command line must be seen to differ.
	if command := p.session.prompt.command.measured(); program != "" && strings.Contains(command, program) {
		p.out.noteFact(facts.CommandPrefix+program, redactCommand(command))
	}
	return program != "", nil
}

func (p *programReader) flush() { p.recogniser.End() }

func (p *programReader) add(printed figure.Printout) {
	p.out.blocks.dropHeadingsIn(printed.FirstLine, printed.LastLine)
	switch {
	case printed.Failure != "":
		p.out.skipAt(printed.FirstLine, record.WarnIncompleteResult, redactCommand(printed.Failure))
		return
	case len(printed.Results) == 0:
		p.out.skipAt(printed.FirstLine, record.WarnIncompleteResult,
			printed.Program+" has no figures: it was interrupted, or not all its lines were copied")
	}
	for _, result := range printed.Results {
		spec := record.Spec{Name: redactCommand(strings.TrimSuffix(printed.Program+"/"+result.Part, "/"))}
		for name, value := range printed.Settings {
			spec = spec.With(name, redactCommand(value))
		}
		s := p.out.seriesOf(seriesKey{kind: catalogueSeries, name: bench.Identity(spec)}, printed.Program)
		s.spec = spec
		var readings []reading
		for _, r := range result.Readings {
			readings = append(readings, reading{bench.MetricOf(r), number{value: r.Value, step: r.Step}})
		}
		p.out.addAt(printed.FirstLine, s, readings...)
	}
}
