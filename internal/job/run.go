package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/input"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/report/analysis"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/shellword"
	"github.com/osdelta/osdelta/internal/text/term"
	"github.com/osdelta/osdelta/internal/text/units"
)

// A RunRequest has one side.
type RunRequest struct {
	Request
	// Append adds a recording to the record at Path.
	Append bool
	// Boots, if set, asks for that many rounds, each on a fresh boot.
	Boots int
	// KeepKernel saves WSL's kernel first.
	KeepKernel bool
}

// Run measures one environment, to be compared with later.
func (r *Runner) Run(ctx context.Context, req RunRequest) (Result, error) {
	p, err := req.plan()
	if err != nil {
		return Result{}, UsageError{err}
	}
	var afterwards []string
	if req.KeepKernel {
		advice, err := r.keepKernel(ctx, *p.Sides[0].Target)
		if err != nil {
			return Result{}, err
		}
		afterwards = []string{advice}
	}
	var result Result
	if req.Append {
		result, err = r.appendRun(ctx, p, req)
	} else {
		result, err = r.newRun(ctx, p, req)
	}
	if err == nil && result.Saved {
		result.Next = append(afterRun(result, p), afterwards...)
		result.Next = append(result.Next, unprofiled(result.Recordings[len(result.Recordings)-1])...)
	}
	return result, err
}

func (req RunRequest) plan() (p plan.Plan, err error) {
	p = req.Plan()
	if names := plan.Groups(p.Sides); len(names) > 1 {
		return p, errors.New("run measures one side: give its hosts one name, as in web=ssh:a web=ssh:b, " +
			"or use `osdelta compare`")
	}
	if p.Sides[0].Target == nil {
		return p, fmt.Errorf("%s is a file, and run measures a target: save with -o FILE, "+
			"or show a file with `osdelta report`", p.Sides[0].Files[0])
	}
	if req.Boots != 0 {
		p.Rounds = req.Boots
		for _, s := range p.Sides {
			s.Target.Restart = s.Target.Kind == plan.WSL
			if !s.Target.Boots() {
				return p, errors.New(
					"--boots needs a target that osdelta can boot: wsl:, qemu: or ssh: with reboot=. " +
						"Otherwise reboot by hand, and use --append",
				)
			}
		}
	}
	if len(req.Bench) == 0 {
		req.Bench = []string{bench.StandardSuite}
	}
	if p.Benches, err = selectWithCommands(req.Request.Request); err != nil {
		return p, err
	}
	if len(p.Benches) == 0 {
		return p, errNothingToMeasure
	}
	return p, p.Check()
}

func (r *Runner) newRun(ctx context.Context, p plan.Plan, req RunRequest) (Result, error) {
	j, err := r.newJob(p, input.Set{}, req.Access)
	if err != nil {
		return Result{}, err
	}
	return j.startIn(ctx, req.Output)
}

// afterRun tells the user how to compare, and the one step that would sharpen
// that most, while this environment still exists.
func afterRun(result Result, p plan.Plan) []string {
	if !hasValues(result.Recordings[len(result.Recordings)-1]) {
		return nil
	}
	r := result.Report(analysis.Options{})
	step := "To sharpen it, reboot and repeat this command with --append, before the change."
	switch left := leftOut(result.Recordings); {
	case len(left) > 0:
		step = "This recording does not sharpen " + strings.Join(left, ", ") +
			": give --append the same --cmd and --bench as before."
	case r.Warns(record.WarnOtherLoad):
		step = "Other work was running. To sharpen it, stop that and measure again, into another file."
	case p.Sides[0].Target.Boots():
		step = "To sharpen it, repeat this command later with --append, before the change."
	}
	const width = 80
	compare := append([]string{"osdelta", "compare", result.Path}, sideArguments(p)...)
	return []string{
		"\nAfter your change:\n  " + shellword.Users().Line(compare...),
		strings.Join(term.Wrap(strings.TrimSpace(describeDetectable(r)+" "+step), width), "\n"),
		"Separate recordings of three or more boots on each side are best.",
	}
}

// leftOut names the first few benchmarks that earlier recordings have, and the last one lacks.
func leftOut(recordings []*record.Recording) (labels []string) {
	const most = 4
	seen := map[string]bool{}
	for i, rec := range slices.Backward(recordings) {
		for _, b := range rec.Benches {
			label := bench.Label(b.Spec)
			if i < len(recordings)-1 && !seen[label] {
				labels = append(labels, label)
			}
			seen[label] = true
		}
	}
	if len(labels) > most {
		return append(labels[:most], "and others")
	}
	return labels
}

// describeDetectable sums up what a comparison could prove: of the user's commands, if there are any.
func describeDetectable(r *report.Report) string {
	var own []string
	var all []float64
	for _, row := range r.Rows {
		if change := row.Sides[0].Detectable; change != nil {
			all = append(all, *change)
			if row.Spec().IsCommand() {
				own = append(own, units.Percent(*change, 0)+" in "+row.Label)
			}
		}
	}
	const canProve = "That comparison can prove a change of about "
	switch {
	case len(own) > 0:
		return canProve + strings.Join(own, ", ") + "."
	case len(all) > 0:
		return canProve + units.Percent(stats.Median(all), 0) + " in a typical benchmark."
	}
	return ""
}
