package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/agent/native"
	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/agent/workload"
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

// findMeasurement finds how to measure spec, in exactly the version asked for.
func findMeasurement(spec record.Spec) (measure.Measurement, error) {
	b, known := bench.Of(spec)
	if !known || b.Version != spec.Version {
		const advice = "use the agent built with this controller"
		err := fmt.Errorf("the agent has no version %d of %s: %s", spec.Version, spec.Name, advice)
		return measure.Measurement{}, err
	}
	if b.Arch != "" && b.Arch != runtime.GOARCH {
		return measure.Measurement{}, measure.Skipf("runs only on %s", b.Arch)
	}
	if b.FromWindows {
		return measure.Measurement{}, measure.Skipf("needs osdelta.exe, on Windows, and a wsl: side")
	}
	name := spec.Name
	if spec.IsCommand() {
		name = record.CommandPrefix
	}
	if m, ok := native.Measurements()[name]; ok {
		return m, nil
	}
	if m, ok := workload.Measurements()[name]; ok {
		return m, nil
	}
	return measure.Measurement{}, fmt.Errorf("the agent cannot measure %s", spec.Name)
}

func outcomeOf(err error) wire.Outcome {
	var skip *measure.SkipError
	switch {
	case err == nil:
		return wire.Outcome{}
	case errors.As(err, &skip):
		return wire.Outcome{Skipped: skip.Reason}
	default:
		return wire.Outcome{Error: err.Error()}
	}
}

// job describes a task for a worker. It makes the task's own directories, if they are not there yet.
func (s *session) job(t wire.Task) (measure.Job, error) {
	if s.dirs.scratchErr != nil && !t.Spec.IsCommand() {
		return measure.Job{}, s.dirs.scratchErr
	}
	b, _ := bench.Of(t.Spec)
	dirName := fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(bench.Label(t.Spec))))
	job := measure.Job{
		Spec:    t.Spec,
		Slice:   cmp.Or(t.Slice, b.Slice),
		Dir:     s.dirs.commands,
		Env:     s.env,
		Scratch: filepath.Join(s.dirs.scratch, dirName),
		Temp:    filepath.Join(s.dirs.temp, dirName+"t"), // the two may have the same parent
	}
	return job, errors.Join(os.MkdirAll(job.Scratch, 0o700), os.MkdirAll(job.Temp, 0o700))
}

func timeout(t wire.Task) time.Duration {
	b, _ := bench.Of(t.Spec)
	return cmp.Or(t.Timeout, b.Timeout, bench.DefaultTimeout)
}

// check returns nil if the task can run here.
func (s *session) check(t wire.Task) error {
	m, err := findMeasurement(t.Spec)
	if err != nil {
		return err
	}
	if t.Sides > 1 {
		if err := native.CheckTurns(t.Spec, t.Sides); err != nil {
			return err
		}
	}
	if m.Check == nil {
		return nil
	}
	job, err := s.job(t)
	if err != nil {
		return err
	}
	return m.Check(job)
}

func (s *session) prepare(ctx context.Context, t wire.Task) wire.Outcome {
	if err := s.check(t); err != nil {
		return outcomeOf(err)
	}
	if m, _ := findMeasurement(t.Spec); m.Prepare == nil {
		return wire.Outcome{}
	}
	t.Timeout = 0 // the user's limit is for samples
	return s.startStep(ctx, t, prepareStep)
}
