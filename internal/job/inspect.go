package job

import (
	"context"
	"fmt"
	"slices"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/experiment"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/input"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

// Facts returns the name and the facts of each side, saved or live.
func (r *Runner) Facts(ctx context.Context, sides []plan.Side, access Access) ([]string, []facts.Set, error) {
	saved, err := load(ctx, sides, nil)
	if err != nil {
		return nil, nil, err
	}
	byName := map[string]facts.Set{}
	for _, rec := range saved.Recordings {
		for _, side := range slices.Backward(rec.Sides) {
			if found, ok := rec.Facts[side.Name]; ok {
				byName[side.Group()] = found
			}
		}
	}
	if plan.IsFleet(sides) {
		return nil, nil, Usagef("env shows one host a side: give each host a name of its own")
	}
	privacy := newPrivacy(access.NoRedact, sides)
	for _, s := range (plan.Plan{Sides: sides}).Live() {
		err := r.visit(ctx, *s.Target, access, func(c *experiment.Connection) error {
			found, err := c.Facts(ctx, true)
			byName[s.Name] = privacy.redactor(c.Hello.Hosts, c.Hello.Users).Facts(found)
			return err
		})
		if err != nil {
			return nil, nil, fmt.Errorf("side %s: %w", s.Name, err)
		}
	}
	var sets []facts.Set
	for _, name := range saved.Order {
		sets = append(sets, byName[name])
	}
	return saved.Order, sets, nil
}

// Unrunnable says, by name, why benchmarks cannot run on a target.
func (r *Runner) Unrunnable(ctx context.Context, t plan.Target, access Access) (map[string]string, error) {
	reasons := map[string]string{}
	return reasons, r.visit(ctx, t, access, func(c *experiment.Connection) error {
		for _, b := range bench.All() {
			out, err := c.Check(ctx, b.Default())
			if err != nil {
				return err
			}
			if reason := out.Skipped + out.Error; reason != "" {
				reasons[b.Name] = reason
			}
		}
		return nil
	})
}

// Show opens a record, or another tool's output, for a report.
// metrics, if any, are the figures to find in the latter.
func Show(path string, metrics ...record.OutputMetric) (Result, error) {
	saved, err := input.Load([]plan.Side{plan.FileSide(path)}, metrics)
	if err == nil && !wereRead(metrics, saved) {
		return Result{}, UsageError{plan.ErrMetricUnused}
	}
	preferFigures(metrics, saved)
	return Result{Recordings: saved.Recordings, Order: saved.Order}, err
}
