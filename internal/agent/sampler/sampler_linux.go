package sampler

import (
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/record"
)

const (
	// drainInterval is how often the rings are emptied. Nothing waits on them, so a sample wakes nobody.
	drainInterval = 50 * time.Millisecond
	// samplesPerPeriod is how many samples are taken before the period doubles, which
	// bounds the memory and the cost of a run of any length.
	samplesPerPeriod = 30_000
)

// A Sampler samples some CPUs from Start until Stop.
type Sampler struct {
	period time.Duration
	rings  []*ring
	log    eventLog
	// stop is closed to end the draining, and stopped when that is done.
	stop, stopped chan struct{}
}

// Start begins to sample. A DeniedError says that the system does not allow it.
func Start(cpus []int, period time.Duration) (*Sampler, error) {
	s := &Sampler{period: period, log: newEventLog(), stop: make(chan struct{}), stopped: make(chan struct{})}
	for _, cpu := range cpus {
		r, err := openRing(cpu, period)
		if errors.Is(err, unix.ENODEV) && len(s.rings) > 0 {
			continue // it has gone offline
		}
		if err != nil {
			s.closeRings()
			return nil, explainRefusal(err)
		}
		s.rings = append(s.rings, r)
	}
	go s.keepUp()
	return s, nil
}

func (s *Sampler) keepUp() {
	defer close(s.stopped)
	ticks := time.Tick(drainInterval)
	for slowDownAt := samplesPerPeriod; ; {
		select {
		case <-s.stop:
			s.drain()
			s.closeRings()
			return
		case <-ticks:
			s.drain()
		}
		if len(s.log.samples) >= slowDownAt {
			slowDownAt = len(s.log.samples) + samplesPerPeriod
			s.log.weight *= 2
			for _, r := range s.rings {
				r.setPeriod(s.period * time.Duration(s.log.weight))
			}
		}
	}
}

func (s *Sampler) drain() {
	for _, r := range s.rings {
		s.log.read(r.take())
	}
}

func (s *Sampler) closeRings() {
	for _, r := range s.rings {
		r.close()
	}
}

// Stop ends the sampling and frees what the kernel holds for it. Call it once.
func (s *Sampler) Stop() {
	close(s.stop)
	<-s.stopped
}

// Profile returns what a stopped sampler saw of a worker's descendants in the timed
// part of its result. The worker must have been started after the sampler.
func (s *Sampler) Profile(worker int, result *measure.Result, symbols Symbols) (*record.Profile, error) {
	// Drops come in bursts, and so would take more from some stacks than from others.
	if dropped := s.log.dropped; dropped > len(s.log.samples)/20 {
		return nil, fmt.Errorf("the kernel dropped %d samples and kept %d: measure on a quieter machine, "+
			"or raise kernel.perf_event_max_sample_rate", dropped, len(s.log.samples))
	}
	stacks, samples := s.log.stacksOf(worker, result.Timed, symbols)
	const surelySeen = 50
	if cpu := result.Counters.User + result.Counters.Sys; samples == 0 && cpu > surelySeen*s.period.Seconds() {
		return nil, errors.New("no sample fell in its processes: " +
			"it may have moved to CPUs that the side was not given, or run in a time namespace")
	}
	return &record.Profile{
		Period: s.period.Seconds(), Runs: 1, Ops: result.Counters.Ops, Bytes: result.Timed.Bytes,
		Samples: samples, Stacks: stacks.Pack(),
	}, nil
}
