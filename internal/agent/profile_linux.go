package agent

import (
	"errors"
	"time"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/agent/sampler"
	"github.com/osdelta/osdelta/internal/agent/wire"
)

// startSampler samples the side's CPUs. If it cannot, it returns nil and the outcome that says why.
func (s *session) startSampler(period time.Duration) (*sampler.Sampler, wire.Outcome) {
	cpus, err := measure.AllowedCPUs()
	if err != nil {
		return nil, outcomeOf(err)
	}
	started, err := sampler.Start(cpus, period)
	if err == nil && s.symbols == nil {
		// Profiles come after scored samples, which have loaded any modules that they need.
		started.Stop() // a refusal to sample says more than hidden names do, so that was tried first
		if s.symbols, err = sampler.ReadSymbols(); err == nil {
			started, err = sampler.Start(cpus, period)
		}
	}
	if denied, ok := errors.AsType[sampler.DeniedError](err); ok {
		return nil, wire.Outcome{Denied: denied.Error()}
	}
	if err != nil {
		return nil, outcomeOf(err)
	}
	return started, wire.Outcome{}
}

// withProfile adds what the sampler of a step that has ended saw.
func (s *session) withProfile(step *runningStep, out wire.Outcome) wire.Outcome {
	profile, err := step.sampler.Profile(step.worker.cmd.Process.Pid, out.Result, s.symbols)
	if err != nil {
		return outcomeOf(err)
	}
	out.Profile = profile
	return out
}

func (step *runningStep) stopSampler() {
	if step.sampler != nil {
		step.sampler.Stop()
	}
}
