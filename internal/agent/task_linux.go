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
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/bench/native"
	"github.com/osdelta/osdelta/internal/bench/workload"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/wire"
)

// measurement finds how to measure spec, in exactly the version asked for.
func measurement(spec bench.Spec) (bench.Measurement, error) {
	b, known := spec.Benchmark()
	if !known || b.Version != spec.Version {
		return bench.Measurement{}, fmt.Errorf("the agent has no version %d of %s: use the agent built with this controller", spec.Version, spec.Name)
	}
	if b.Arch != "" && b.Arch != runtime.GOARCH {
		return bench.Measurement{}, bench.Skipf("runs only on %s", b.Arch)
	}
	name := spec.Name
	if spec.IsCommand() {
		name = bench.CommandPrefix
	}
	if m, ok := native.Measurements()[name]; ok {
		return m, nil
	}
	if m, ok := workload.Measurements()[name]; ok {
		return m, nil
	}
	return bench.Measurement{}, fmt.Errorf("the agent cannot measure %s", spec.Name)
}

func outcomeOf(err error) wire.Outcome {
	var skip *bench.SkipError
	switch {
	case err == nil:
		return wire.Outcome{}
	case errors.As(err, &skip):
		return wire.Outcome{Skipped: skip.Reason}
	default:
		return wire.Outcome{Error: err.Error()}
	}
}

// job makes the task's own directories, if they are not there yet.
func (s *session) job(t wire.Task) (bench.Job, error) {
	if s.readOnly != nil && !t.Spec.IsCommand() {
		return bench.Job{}, s.readOnly
	}
	name := fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(t.Spec.Label())))
	job := bench.Job{
		Spec: t.Spec, Slice: t.Slice, Dir: s.dir, Env: s.env,
		Scratch: filepath.Join(s.scratch, name), Temp: filepath.Join(s.temp, name+"t"),
	}
	if b, _ := t.Spec.Benchmark(); job.Slice == 0 {
		job.Slice = b.Slice
	}
	return job, errors.Join(os.MkdirAll(job.Scratch, 0o700), os.MkdirAll(job.Temp, 0o700))
}

func timeout(t wire.Task) time.Duration {
	b, _ := t.Spec.Benchmark()
	return cmp.Or(t.Timeout, b.Timeout, bench.DefaultTimeout)
}

func (s *session) check(t wire.Task) wire.Outcome {
	m, err := measurement(t.Spec)
	if err != nil || m.Check == nil {
		return outcomeOf(err)
	}
	job, err := s.job(t)
	if err != nil {
		return outcomeOf(err)
	}
	return outcomeOf(m.Check(job))
}

func (s *session) prepare(ctx context.Context, t wire.Task) wire.Outcome {
	if out := s.check(t); out != (wire.Outcome{}) {
		return out
	}
	if m, _ := measurement(t.Spec); m.Prepare == nil {
		return wire.Outcome{}
	}
	t.Timeout = 0 // the user's limit is for samples
	return s.work(ctx, t, prepareStep)
}

func (s *session) sample(ctx context.Context, t wire.Task) wire.Outcome {
	before := stolen()
	out := s.work(ctx, t, sampleStep)
	if out.Result != nil {
		out.Result.Counters.Steal = float64(stolen()-before) / userHZ
	}
	return out
}

// work has a fresh worker take one step, and leaves no process of it behind.
func (s *session) work(ctx context.Context, t wire.Task, step step) wire.Outcome {
	job, err := s.job(t)
	if err != nil {
		return outcomeOf(err)
	}
	w, err := startWorker(order{step, job})
	if err != nil {
		return outcomeOf(err)
	}
	out := w.outcome(ctx, timeout(t))
	out.Error = facts.Scrub(out.Error, slices.Concat(s.env, strings.Fields(t.Spec.Prepare+" "+t.Spec.Command)))
	w.finish()
	spared := 0
	if s.keeper != nil {
		spared = s.keeper.cmd.Process.Pid
	}
	sweep(spared)
	return out
}

const setupTimeout = time.Hour

func (s *session) setup(ctx context.Context, command string) error {
	w, err := startWorker(order{setupStep, bench.Job{Spec: bench.Spec{Command: command}, Dir: s.dir, Env: s.env}})
	if err != nil {
		return err
	}
	s.keeper = w
	if out := w.outcome(ctx, setupTimeout); out.Error != "" {
		return fmt.Errorf("the setup command failed: %s", out.Error)
	}
	return nil
}

// userHZ is the unit of /proc/stat on amd64 and arm64.
const userHZ = 100

// stolen returns the ticks that the hypervisor has taken from all CPUs.
func stolen() int64 {
	data, _ := os.ReadFile("/proc/stat")
	total, _, _ := strings.Cut(string(data), "\n")
	fields := strings.Fields(total)
	if len(fields) < 9 {
		return 0
	}
	ticks, _ := strconv.ParseInt(fields[8], 10, 64)
	return ticks
}
