package advice

import (
	"strconv"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/report"
)

// splits says where the time of each build and command went.
func splits(r *report.Report, all findings) []report.Split {
	var narrators []narrator
	for _, f := range all {
		if split, ok := splitOf(f); ok {
			cpus, _ := strconv.ParseFloat(r.Sides[f.side].Facts[facts.CPUCount], 64)
			narrators = append(narrators, narrator{Split: split, wall: f, report: r, cpus: cpus})
		}
	}
	var out []report.Split
	for _, n := range narrators {
		n.Moved = movedCounters(n.wall, r.Interleaved, len(narrators))
		n.Text = n.atEqualSpeed().paragraph() + systemTimeByPart(r, n.Split)
		out = append(out, n.Split)
	}
	return out
}

// splitOf returns the figures of a build or command that has its CPU times on both sides.
func splitOf(f finding) (report.Split, bool) {
	buildOrCommand := f.traits.Is == bench.ComputeBuilds || f.isCommand()
	if !f.compared() || !buildOrCommand || f.row.Metric != bench.Wall.Name {
		return report.Split{}, false
	}
	base, hasBase := report.CPUTimesOf(f.metrics, 0)
	other, hasOther := report.CPUTimesOf(f.metrics, f.side)
	s := report.Split{
		Bench: f.row.Label, Side: f.cell.Name, Base: base, New: other, WallChange: *f.measured().Change,
		UserSaved: base.User - other.User, SysSaved: base.Sys - other.Sys,
		// System time shortens the wall only while a CPU is busy.
		Ceiling: other.SysShare * min(1, other.Cores),
	}
	if base.CPU() > 0 {
		s.CPUChange = other.CPU()/base.CPU() - 1
	}
	return s, hasBase && hasOther
}

// waits reports whether the work is off the CPU for most of its time.
func waits(t report.CPUTimes) bool { return t.Cores < 0.5 }

// computes reports whether the work keeps a core busy, mostly in user space.
func computes(t report.CPUTimes) bool { return t.Cores >= 0.8 && t.SysShare <= 1.0/3 }

func computeBound(f finding) bool {
	base, _ := report.CPUTimesOf(f.metrics, 0)
	other, _ := report.CPUTimesOf(f.metrics, f.side)
	return computes(base) && computes(other)
}
