package job

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/input"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

// A Request is what to measure, how to reach it, and where the record goes.
type Request struct {
	plan.Request
	Access
	Output
}

// Compare measures the live sides in turns, beside the saved ones.
func (r *Runner) Compare(ctx context.Context, req Request) (Result, error) {
	return r.compare(ctx, req, nil)
}

// compare adds warnings to the report.
func (r *Runner) compare(ctx context.Context, req Request, warnings []record.Warning) (Result, error) {
	saved, err := load(ctx, req.Sides, req.FileMetrics(), req.Commands...)
	if err != nil {
		return Result{}, err
	}
	if len(req.Commands) == 0 && !wereRead(req.Metrics, saved) {
		return Result{}, UsageError{plan.ErrMetricUnused}
	}
	newPrivacy(req.NoRedact, req.Sides).redactImported(saved)
	if len(saved.Order) < 2 && len(req.Sweeps) == 0 {
		return Result{}, Usagef("compare needs two sides or more, as in `osdelta compare before.jsonl local`; " +
			"`osdelta report` shows a single file")
	}
	if err := refuseOverwrite(req.Path, req.Sides); err != nil {
		return Result{}, err
	}
	choice, err := choose(req.Request, saved)
	if err != nil {
		return Result{}, UsageError{err}
	}
	p := req.Plan()
	p.Profile = cmp.Or(p.Profile, profilingBeside(saved.Recordings))
	if len(p.Live()) == 0 {
		preferFigures(req.Metrics, saved)
		last := saved.Recordings[len(saved.Recordings)-1]
		last.Warnings = append(last.Warnings, warnings...)
		return r.compareSaved(req, saved, choice)
	}
	if p.Benches, err = r.toMeasure(ctx, p.Live(), saved, choice, req.Access); err != nil {
		return Result{}, err
	}
	for i, spec := range p.Benches {
		if record.IsAuto(req.Metrics) && hasFigures(saved, spec) {
			p.Benches[i] = bench.WithMetrics(spec, req.Metrics)
		}
	}
	j, err := r.newJob(p, saved, req.Access)
	if err != nil {
		return Result{}, err
	}
	j.rec.Warnings = warnings
	warnOfDirectories(append(r.locate(saved.Recordings), locatedBy(j.rec, j.Private)), j.privacy())
	if err := j.privacy().redactSaved(saved.Recordings); err != nil {
		return Result{}, err
	}
	return j.startIn(ctx, req.Output)
}

// load reads the files among the sides. One may be a pipe that never ends, so it gives up with ctx.
func load(ctx context.Context, sides []plan.Side, metrics []record.OutputMetric, commands ...record.Spec,
) (input.Set, error) {
	var saved input.Set
	done := make(chan error, 1)
	go func() {
		var err error
		saved, err = input.Load(sides, metrics, commands...)
		done <- err
	}()
	select {
	case err := <-done:
		return saved, err
	case <-ctx.Done():
		return input.Set{}, ctx.Err()
	}
}

// wereRead reports whether metrics, if there are any, are those of a benchmark in the files.
func wereRead(metrics []record.OutputMetric, saved input.Set) bool {
	hasThem := func(b record.Bench) bool { return slices.Equal(b.Spec.Metrics, metrics) }
	holdsThem := func(rec *record.Recording) bool {
		return slices.ContainsFunc(rec.Benches, hasThem) ||
			record.IsAuto(metrics) && (len(rec.Figures) > 0 || rec.Header.Instrument != "")
	}
	return len(metrics) == 0 || slices.ContainsFunc(saved.Recordings, holdsThem)
}

// hasFigures reports whether the files show a command without metrics to print figures.
func hasFigures(saved input.Set, command record.Spec) bool {
	return len(command.Metrics) == 0 && slices.ContainsFunc(saved.Recordings, func(rec *record.Recording) bool {
		return len(rec.FiguresOf(bench.Label(command))) > 0
	})
}

// preferFigures applies --metric auto to the figures that records hold beside their commands' times.
func preferFigures(metrics []record.OutputMetric, saved input.Set) {
	for _, rec := range saved.Recordings {
		for i, b := range rec.Benches {
			if record.IsAuto(metrics) && hasFigures(saved, b.Spec) {
				rec.Benches[i].Spec = bench.WithMetrics(b.Spec, metrics)
			}
		}
	}
}

// refuseOverwrite keeps --force from replacing a side's own file, which cannot be measured again.
func refuseOverwrite(output string, sides []plan.Side) error {
	out, _ := os.Stat(output)
	for _, s := range sides {
		for _, path := range s.Files {
			if in, _ := os.Stat(path); out != nil && os.SameFile(in, out) {
				return Usagef("-o %s is one of the sides: choose another name", output)
			}
		}
	}
	return nil
}

// compareSaved measures nothing, and writes a record only if one is asked for.
func (r *Runner) compareSaved(req Request, saved input.Set, c choice) (Result, error) {
	if len(saved.Names()) == 0 && !c.empty() {
		return Result{}, Usagef("the files hold none of the benchmarks asked for, and no side is live to measure them")
	}
	privacy := newPrivacy(req.NoRedact, nil)
	warnOfDirectories(r.locate(saved.Recordings), privacy)
	if err := privacy.redactSaved(saved.Recordings); err != nil {
		return Result{}, err
	}
	result := Result{
		Recordings: saved.Recordings,
		Order:      saved.Order,
		Command:    privacy.command(r.Args),
		Margin:     req.Margin,
		Margins:    req.Margins,
	}
	if req.Path == "" {
		return result, nil
	}
	last := &saved.Recordings[len(saved.Recordings)-1].Header
	last.Order = result.Order
	last.Command = result.Command
	last.Margin = cmp.Or(req.Margin, last.Margin)
	if len(req.Margins) > 0 {
		last.Margins = req.Margins
	}
	file, err := r.createRecord(req.Output, "", saved.Recordings)
	if err != nil {
		return Result{}, err
	}
	if err := file.flush(); err != nil && (file.Created() || !file.Written()) {
		return Result{}, file.abandon(err)
	}
	if result.Path, err = file.close(); err != nil {
		remedy := ShowReport
		if _, err := input.Read(result.Path); err != nil {
			remedy = RunAgain
		}
		return result, &UnfinishedError{Path: result.Path, Err: err, Remedy: remedy}
	}
	result.Saved = true
	_ = r.State.RememberCommand(result.Command) // otherwise a later report does not offer it
	return result, nil
}
