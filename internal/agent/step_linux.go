package agent

import (
	"context"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/agent/sampler"
	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/facts/redact"
)

// A runningStep is a task's preparation, or one of its samples, whose worker has been started.
type runningStep struct {
	worker *worker
	task   wire.Task
	before cpuUse
	// sampler is nil unless the task asks for a profile.
	sampler *sampler.Sampler
}

// startStep runs a step in a fresh worker, until it ends or first pauses.
func (s *session) startStep(ctx context.Context, task wire.Task, step step) wire.Outcome {
	job, err := s.job(task)
	if err != nil {
		return outcomeOf(err)
	}
	job.Unscored = task.Unscored
	running := &runningStep{task: task}
	if task.Profile > 0 {
		var refusal wire.Outcome
		if running.sampler, refusal = s.startSampler(task.Profile); running.sampler == nil {
			return refusal
		}
	}
	running.before = s.readCPUUse()
	request := workerRequest{Step: step, Job: job, InTurns: task.Sides > 1, NoReference: task.NoReference}
	if running.worker, err = startWorker(request, timeout(task)); err != nil {
		running.stopSampler()
		return outcomeOf(err)
	}
	s.running = running
	return s.awaitStep(ctx)
}

// resumeStep runs a paused sample until it ends or pauses again.
func (s *session) resumeStep(ctx context.Context) wire.Outcome {
	if s.running == nil {
		return wire.Outcome{Error: "the agent has no paused sample to resume"}
	}
	s.running.worker.resume()
	return s.awaitStep(ctx)
}

func (s *session) awaitStep(ctx context.Context) wire.Outcome {
	running := s.running
	out := running.worker.await(ctx)
	if out.Paused {
		return out
	}
	s.endStep()
	spec := running.task.Spec
	assignments := slices.Concat(s.env, strings.Fields(spec.Prepare), strings.Fields(spec.Command))
	out.Error = redact.Scrub(out.Error, assignments)
	if out.Result == nil {
		return out
	}
	result := out.Result
	s.readCPUUse().describe(result, running.before, max(running.task.Sides, 1))
	if running.sampler != nil {
		out = s.withProfile(running, out)
	}
	result.Timed = measure.Timed{}
	return out
}

// endStep ends every process of the running step, if there is one.
func (s *session) endStep() {
	if s.running == nil {
		return
	}
	s.running.stopSampler()
	s.running.worker.kill()
	s.running = nil
	spared := spareNone
	if s.setupWorker != nil {
		spared = s.setupWorker.cmd.Process.Pid
	}
	endDescendants(spared)
}
