package workload

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/figure"
)

// sampleCommand times the user's own command, with its shell's start-up.
func sampleCommand(job measure.Job) (measure.Result, error) {
	script := func(text string) program {
		return program{args: []string{shell, "-c", text}, dir: job.Dir, env: job.Env}
	}
	if job.Spec.Prepare != "" {
		if err := script(job.Spec.Prepare).run(job.Temp); err != nil {
			return measure.Result{}, fmt.Errorf("the --prepare command failed: %w", err)
		}
	}
	timeIt := func(p program) (measure.Result, error) {
		t, err := p.time(job)
		return t.processResult(), err
	}
	switch command := script(job.Spec.Command); {
	case record.IsAuto(job.Spec.Metrics):
		return command.readFigures(timeIt)
	case len(job.Spec.Metrics) > 0:
		return command.readMetrics(job.Spec.Metrics, timeIt)
	default:
		return command.noticeFigures(job, timeIt)
	}
}

// readingMemory is the size at which a worker that reads output collects its
// garbage. It otherwise never does, and every match leaves some.
const readingMemory = 48 << 20

// readMetrics has execute run the program, and puts the figures that it printed first in the result.
func (p program) readMetrics(metrics []record.OutputMetric, execute func(program) (measure.Result, error),
) (measure.Result, error) {
	rules := record.Rules(metrics)
	run := figure.NewRun(rules)
	// Each stream has a scanner of its own, or a line of one could land inside a number of the other.
	stdout, err := figure.NewScanner(rules, run.Add)
	if err != nil {
		return measure.Result{}, err
	}
	stderr, err := figure.NewScanner(rules, run.Add)
	if err != nil {
		return measure.Result{}, err
	}
	result, err := p.scan(stdout, stderr, execute)
	if err != nil {
		return measure.Result{}, err
	}
	figures, err := run.Figures()
	if errors.Is(err, figure.ErrNoMatch) {
		return measure.Result{}, explainNoMatch(err, stdout, stderr)
	}
	if err != nil {
		return measure.Result{}, err
	}
	if err := figures[0].CheckPrimary(metrics[0].Name); err != nil {
		return measure.Result{}, err
	}
	var values record.Values
	for i, f := range figures {
		metric := metrics[i].Metric()
		values = append(values, metric.Is(f.Value))
		if f.Step > 0 {
			result.Resolution = append(result.Resolution, metric.Is(f.Step))
		}
	}
	result.Values = slices.Concat(values, result.Values)
	return result, nil
}

// scan has execute run the program, and gives all that it prints to the scanners.
func (p program) scan(stdout, stderr *figure.Scanner, execute func(program) (measure.Result, error),
) (measure.Result, error) {
	debug.SetMemoryLimit(readingMemory)
	output, err := follow(stdout, stderr)
	if err != nil {
		return measure.Result{}, err
	}
	p.stdout, p.stderr = output.stdout.writeEnd, output.stderr.writeEnd
	result, err := execute(p)
	output.finish()
	stdout.Flush()
	stderr.Flush()
	if err != nil {
		return measure.Result{}, withEndOfOutput(err, stdout, stderr)
	}
	return result, nil
}

// endOfOutput returns the last lines of standard output, and then those of standard error.
func endOfOutput(stdout, stderr *figure.Scanner) string {
	return strings.Trim(stdout.LastLines(8)+"\n"+stderr.LastLines(8), "\n")
}

func withEndOfOutput(err error, stdout, stderr *figure.Scanner) error {
	if lines := endOfOutput(stdout, stderr); lines != "" {
		return &outputError{err: err, lastLines: lines}
	}
	return err
}

func explainNoMatch(err error, stdout, stderr *figure.Scanner) error {
	if lines := endOfOutput(stdout, stderr); lines != "" {
		return fmt.Errorf("%w: check it against what the command prints, which ends:\n%s", err, lines)
	}
	return fmt.Errorf("%w, which is empty: have the command print the figure", err)
}
