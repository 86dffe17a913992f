package bench

import "github.com/osdelta/osdelta/internal/stats"

// Drift says how a benchmark's time follows the machine from one recording to the
// next. Deviations are relative. docs/accuracy.md has the measurements.
type Drift struct {
	// Measured is the deviation between recordings, as measured.
	Measured float64
	// Slopes are the usual ones of its log time: on those of the reference routines (clock, core, branch
	// and memory), and on the log of what stolen time adds to CPU time.
	Slopes stats.Covariates
	// Adjusted is the deviation that is left at equal machine speed.
	Adjusted float64
	// Cache is added to the slope on the memory routine that its rounds show, and is that slope's least doubt.
	// Neighbours that slow memory also take the shared cache, which tells over minutes and not from round to round.
	Cache float64
	// Load is the deviation that other processes would cause by taking all CPUs' time.
	Load float64
}

var (
	// Samples that are trimmed leave stolen time out.
	clockSlopes   = stats.Covariates{1, 0, 0, 0, 0}
	memorySlopes  = stats.Covariates{0.7, 0, 0.05, 0.4, 0}
	trimmedSlopes = stats.Covariates{1, 0.05, 0.48, 0.15, 0}
	wholeSlopes   = stats.Covariates{1, 0.05, 0.48, 0.15, 0.8}
)

// The classes of drift.
var (
	latencyBound = Drift{Measured: 0.03, Slopes: clockSlopes, Adjusted: 0.005, Cache: 0.02, Load: 0.08}
	// pinned work stays on one CPU and within its caches.
	pinned = Drift{Measured: 0.06, Slopes: trimmedSlopes, Adjusted: 0.012, Cache: 0.04, Load: 0.25}
	// buffering work is pinned, but goes through much of the kernel.
	buffering = Drift{Measured: 0.06, Slopes: trimmedSlopes, Adjusted: 0.02, Cache: 0.05, Load: 0.6}
	// allocating work keeps taking fresh pages from the kernel.
	allocating = Drift{Measured: 0.10, Slopes: trimmedSlopes, Adjusted: 0.035, Cache: 0.3, Load: 0.6}
	// memoryBound work takes passes so long that trimming cannot leave out a CPU's other tasks.
	memoryBound = Drift{Measured: 0.10, Slopes: memorySlopes, Adjusted: 0.04, Cache: 0.2, Load: 0.8}
	// cacheBound work fits the shared cache only while the neighbours leave room.
	cacheBound = Drift{Measured: 0.20, Slopes: trimmedSlopes, Adjusted: 0.17, Cache: 0.8, Load: 0.8}
	// compact and sprawling are the two ends of what a program can be.
	compact   = Drift{Measured: 0.10, Slopes: wholeSlopes, Adjusted: 0.01, Cache: 0.04, Load: 0.6}
	sprawling = Drift{Measured: 0.10, Slopes: wholeSlopes, Adjusted: 0.02, Cache: 0.3, Load: 1.6}
	// waking work starts or wakes tasks on any CPU, all the time.
	waking  = Drift{Measured: 0.10, Slopes: wholeSlopes, Adjusted: 0.05, Cache: 0.3, Load: 1.4}
	erratic = Drift{Measured: 0.15, Slopes: wholeSlopes, Adjusted: 0.07, Cache: 0.3, Load: 1.5}
	// roaming work is an unpinned pair. Other work can crowd it onto one CPU, where it is several times as fast.
	roaming = Drift{Measured: 0.15, Slopes: wholeSlopes, Adjusted: 0.07, Cache: 0.3, Load: 4}
)

// IsSteady reports whether so little drift is left that the rounds' own noise, unless there are many, matters more.
func (d Drift) IsSteady() bool { return d.Adjusted <= pinned.Adjusted }

// ProgramDrift is that of a command whose sprawl is known: from 0 for one that
// computes within a CPU's own caches, to 1 for one that leans on shared caches and the kernel.
func ProgramDrift(sprawl float64) Drift {
	between := func(least, most float64) float64 { return least + min(sprawl, 1)*(most-least) }
	d := sprawling
	d.Adjusted = between(compact.Adjusted, sprawling.Adjusted)
	d.Cache = between(compact.Cache, sprawling.Cache)
	d.Load = between(compact.Load, sprawling.Load)
	return d
}
