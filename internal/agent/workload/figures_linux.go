package workload

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/text/figure"
)

// readFigures is for --metric auto: the program must print the figures of a well-known one.
func (p program) readFigures(execute func(program) (measure.Result, error)) (measure.Result, error) {
	printed := figure.NewProcess()
	result, err := p.scan(printed.Stdout, printed.Stderr, execute)
	if err != nil {
		return result, err
	}
	results, err := printed.Results(p.hasManyCPUs())
	if errors.Is(err, figure.ErrUnrecognised) {
		err = fmt.Errorf("%w (%s): give --metric a pattern", err, strings.Join(figure.Programs(), ", "))
		err = withEndOfOutput(err, printed.Stdout, printed.Stderr)
	}
	result.Figures = figuresOf(results)
	return result, err
}

// hasManyCPUs reports whether a Go program would run with a GOMAXPROCS above 1.
func (p program) hasManyCPUs() bool {
	many := runtime.NumCPU() > 1
	for _, variable := range p.env {
		if value, ok := strings.CutPrefix(variable, "GOMAXPROCS="); ok {
			many = value != "1"
		}
	}
	return many
}

func figuresOf(results []figure.Result) (figures []measure.Figure) {
	for _, result := range results {
		for _, r := range result.Readings {
			figures = append(figures,
				measure.Figure{Part: result.Part, Metric: bench.MetricOf(r), Value: r.Value, Step: r.Step})
		}
	}
	return figures
}

// mostNoticed is the most output that is searched unasked. Keeping so little costs no measurable time.
const mostNoticed = 256 << 10

// noticeFigures times a command that has no metrics, and adds any figures that it prints.
//
// Such a command writes to /dev/null, which can be far cheaper than any other file. So
// its standard output is kept only where it is known, or likely, to be a short report.
func (p program) noticeFigures(job measure.Job, execute func(program) (measure.Result, error),
) (measure.Result, error) {
	stdout, err := newCapture(job.Temp)
	if err != nil {
		return measure.Result{}, err
	}
	defer stdout.close()
	stderr, err := newCapture(job.Temp)
	if err != nil {
		return measure.Result{}, err
	}
	defer stderr.close()

	memo := stdoutMemo(filepath.Join(job.Temp, "stdout-has-figures"))
	listen, known := memo.recall()
	if !known {
		listen = job.Unscored || figure.NamesProgram(job.Spec.Command)
	}
	if listen {
		p.stdout = stdout.File
	}
	p.stderr = stderr.File
	result, err := execute(p)
	if err != nil {
		return result, stderr.withLastLines(err)
	}

	printed := figure.NewProcess()
	stdout.copyIfShort(printed.Stdout)
	stderr.copyIfShort(printed.Stderr)
	results, _ := printed.Results(p.hasManyCPUs()) // nobody asked for them, so their lack is no failure
	result.Figures = figuresOf(results)
	if !known && listen {
		memo.note(printed.StdoutHadResults())
	}
	return result, nil
}

func (c *capture) copyIfShort(to io.Writer) {
	if c.size() <= mostNoticed {
		_, _ = io.WriteString(to, c.lastBytes(mostNoticed))
	}
}

// A stdoutMemo is a file that tells a command's later workers whether its standard output has figures.
type stdoutMemo string

func (m stdoutMemo) recall() (hasFigures, known bool) {
	text, err := os.ReadFile(string(m))
	return string(text) == "true", err == nil
}

func (m stdoutMemo) note(hasFigures bool) {
	_ = os.WriteFile(string(m), fmt.Append(nil, hasFigures), 0o600) // without it, the next worker guesses
}
