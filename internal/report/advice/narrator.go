package advice

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/units"
)

// fewTicks is too little CPU time to divide into user and system time, which
// kernels often sample only every 10 ms.
const fewTicks = 0.05

// A narrator puts a Split into words, calling only that a change which is one.
type narrator struct {
	report.Split
	wall   finding
	report *report.Report
	// cpus is how many the new side may use, or 0 if that is not known.
	cpus float64
	// speedFactor, if set, is what the machine's own speed did to the new side's times. It has been taken out.
	speedFactor float64
}

// atEqualSpeed rescales the new side's times, where the verdict rests on that.
func (n narrator) atEqualSpeed() narrator {
	if n.wall.cell.RestsOn != report.Adjusted || n.Base.CPU() == 0 {
		return n
	}
	n.speedFactor = (1 + n.WallChange) / (1 + *n.wall.cell.Change)
	n.New.Wall /= n.speedFactor
	n.New.User /= n.speedFactor
	n.New.Sys /= n.speedFactor
	n.WallChange = *n.wall.cell.Change
	n.CPUChange = n.New.CPU()/n.Base.CPU() - 1
	n.UserSaved = n.Base.User - n.New.User
	n.SysSaved = n.Base.Sys - n.New.Sys
	return n
}

func (n narrator) paragraph() string {
	sentences := []string{n.aboutWall()}
	// Sides can be close in wall time and still far apart in CPU time.
	changed := n.wall.moved() || n.wall.single || math.Abs(n.CPUChange) >= 0.1 && n.cpuMoved()
	switch {
	case n.Base.CPU() == 0 || n.New.CPU() == 0:
		return sentences[0] + ". There was too little CPU time to divide."
	case changed:
		sentences = append(sentences, n.aboutCPU(), n.aboutSystem(), n.aboutCores())
	case math.Abs(n.New.Cores-n.Base.Cores) > max(0.05, 0.1*n.Base.Cores):
		sentences = append(sentences, n.aboutShares(), n.aboutCores())
	default:
		sentences = append(sentences, n.aboutShares(), n.aboutMeanCores())
	}
	sentences = append(sentences, n.aboutCounters(), n.aboutOutlook())
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), ". ") + "."
}

func (n narrator) aboutWall() string {
	switch {
	case n.wall.single && n.wall.moved():
		return "Unconfirmed: wall time " + roseOrFell(n.WallChange)
	case n.wall.single:
		return fmt.Sprintf("Unconfirmed: wall time %s, which is within the %s noise of single runs",
			roseOrFell(n.WallChange), units.Percent(singleRunMargin(n.report), 2))
	case n.wall.moved() && n.speedFactor != 0:
		return "At equal machine speed, wall time " + roseOrFell(n.WallChange)
	case n.wall.moved() && n.wall.cell.RestsOn == report.Sustained:
		return "Within the CPU quota's burst, wall time " + roseOrFell(n.WallChange)
	case n.wall.moved():
		return "Wall time " + roseOrFell(n.WallChange)
	case n.wall.signal == unmoved:
		return "Wall time was the same within " + units.Percent(cmp.Or(n.wall.row.Margin, n.report.Margin), 2)
	}
	return "Whether wall time changed is not settled"
}

func (n narrator) cpuMoved() bool {
	return n.timeMoved(n.Base.CPU(), n.New.CPU(), bench.User.Name, bench.Sys.Name)
}

func (n narrator) sysMoved() bool { return n.timeMoved(n.Base.Sys, n.New.Sys, bench.Sys.Name) }

// timeMoved reports whether the sum of some CPU times differs beyond its noise.
func (n narrator) timeMoved(base, other float64, metrics ...string) bool {
	if n.wall.single {
		return math.Abs(other-base) >= max(fewTicks, singleRunMargin(n.report)*base)
	}
	noise := noiseTest{
		finding: n.wall, interleaved: n.report.Interleaved, drift: n.wall.traits.Drift.Measured,
		offset: n.Base.CPU() / 100,
	}
	if n.speedFactor != 0 {
		// Whether stolen time counts as CPU time depends on the kernel.
		stolenApart := stats.Mean(record.StolenShares(n.wall.cell.Samples)) -
			stats.Mean(record.StolenShares(n.wall.base.Samples))
		noise.drift = math.Hypot(n.wall.traits.Drift.Adjusted, stolenApart/2)
		noise.shift = math.Log(n.speedFactor)
	}
	alpha := 0.01
	if !n.wall.moved() {
		alpha = 0.001
	}
	return math.Abs(other-base) >= 0.005*n.Base.CPU() &&
		(noise.chance(sumOf(metrics...)) < alpha || n.tableShowsMove(metrics))
}

// tableShowsMove reports whether the intervals of some CPU times leave their sum no
// room to have stood still. Several recordings a side can show that where their rounds do not.
func (n narrator) tableShowsMove(metrics []string) bool {
	if n.report.Interleaved || n.speedFactor != 0 {
		return false
	}
	var least, most float64
	for _, row := range n.wall.metrics {
		base, cell := row.Sides[0], row.Sides[n.wall.side]
		switch {
		case !slices.Contains(metrics, row.Metric):
		case cell.Low == nil:
			least -= *base.Value
			most += *cell.Value
		default:
			least += *base.Value * *cell.Low
			most += *base.Value * *cell.High
		}
	}
	return least > 0 || most < 0
}

// cpuTime is the subject of a sentence about its change.
func (n narrator) cpuTime() string {
	if n.speedFactor != 0 {
		return "CPU time at equal speed"
	}
	return "CPU time"
}

func (n narrator) aboutCPU() string {
	saved := n.UserSaved + n.SysSaved
	if !n.cpuMoved() {
		sometimesIdle := n.Base.Cores < 1 && n.New.Cores < 1
		if n.wall.moved() && sometimesIdle && math.Abs(saved) < math.Abs(n.Base.Wall-n.New.Wall)/4 {
			return n.cpuTime() + " did not clearly change, so the difference is time spent waiting"
		}
		return n.cpuTime() + " did not clearly change"
	}
	text := fmt.Sprintf("%s %s (%s)", n.cpuTime(), roseOrFell(n.CPUChange), units.Format(math.Abs(saved), "s"))
	switch share := n.SysSaved / saved; {
	case n.sysMoved() && share >= 0.1:
		return text + ", " + fraction(share) + " of that from system time"
	case n.timeMoved(n.Base.User, n.New.User, bench.User.Name):
		return text + ", " + fraction(1-share) + " of that from user time"
	}
	return text
}

func (n narrator) aboutSystem() string {
	if n.Base.Sys == 0 || n.New.Sys == 0 || !n.sysMoved() {
		if math.Abs(n.New.SysShare-n.Base.SysShare) < 0.1 || n.Base.CPU() < fewTicks {
			return n.aboutShares()
		}
		return fmt.Sprintf("System time was %s of CPU time on %s and %s on %s",
			units.Percent(n.Base.SysShare, 0), n.wall.base.Name, units.Percent(n.New.SysShare, 0), n.Side)
	}
	link := "and was"
	if n.Base.SysShare <= 1.0/3 {
		link = "but was only"
	}
	if math.Abs(n.New.SysShare-n.Base.SysShare) >= 0.03 {
		return fmt.Sprintf("System time %s, from %s to %s of CPU time",
			roseOrFell(n.New.Sys/n.Base.Sys-1), units.Percent(n.Base.SysShare, 0), units.Percent(n.New.SysShare, 0))
	}
	return fmt.Sprintf("System time %s %s %s of CPU time; user time was %s",
		roseOrFell(n.New.Sys/n.Base.Sys-1), link, units.Percent(n.Base.SysShare, 0),
		units.Percent(1-n.Base.SysShare, 0))
}

func (n narrator) aboutShares() string {
	if n.Base.CPU() < fewTicks {
		return ""
	}
	// These are the new side's shares, since the outlook rests on those.
	text := fmt.Sprintf("CPU time was about %s user and %s system",
		units.Percent(1-n.New.SysShare, 0), units.Percent(n.New.SysShare, 0))
	if math.Abs(n.New.SysShare-n.Base.SysShare) >= 0.03 {
		text += " on " + n.Side
	}
	return text
}

func (n narrator) aboutCores() string {
	if math.Abs(n.New.Cores-n.Base.Cores) <= max(0.01, 0.05*n.Base.Cores) {
		return n.aboutMeanCores() + " on both sides"
	}
	return fmt.Sprintf("About %.2f cores were busy on %s and %.2f on %s",
		n.Base.Cores, n.wall.base.Name, n.New.Cores, n.Side)
}

func (n narrator) aboutMeanCores() string {
	return fmt.Sprintf("About %.2f cores were busy", (n.Base.Cores+n.New.Cores)/2)
}

func (n narrator) aboutCounters() string {
	var items []string
	for _, c := range n.Moved {
		format := func(v float64) string { return units.Count(int(math.Round(v))) }
		if c.Counter == stealCounter {
			format = func(v float64) string { return units.Format(v, "s") }
		}
		items = append(items, fmt.Sprintf("%s went from %s to %s",
			strings.ReplaceAll(c.Counter, "_", " "), format(c.Base), format(c.New)))
	}
	if items == nil {
		return ""
	}
	return "Per run, " + inWords(items)
}

// throttledShare is the part of the new side's samples for which a CPU quota held them back.
func (n narrator) throttledShare() float64 {
	var throttled, elapsed float64
	for _, s := range n.wall.cell.Samples {
		if s.Counters != nil {
			throttled += s.Counters.Throttled
			elapsed += s.Cost
		}
	}
	if elapsed == 0 {
		return 0
	}
	return throttled / elapsed
}

func (n narrator) aboutOutlook() string {
	ceiling := fmt.Sprintf("With no system time at all, %s would save about %s of its wall time",
		n.Side, units.Percent(n.Ceiling, 0))
	if n.Ceiling < 0.01 {
		ceiling = fmt.Sprintf("With no system time at all, %s would save under 1%% of its wall time", n.Side)
	}
	switch {
	case n.throttledShare() >= 0.1:
		return ceiling + "; its CPU quota holds it back, so raise that first"
	case n.New.CPU() >= fewTicks && waits(n.New) && n.report.Warns(record.WarnOtherLoad):
		return ceiling + "; it mostly waits, perhaps for a CPU that other work had"
	case n.New.CPU() >= fewTicks && waits(n.New) && n.report.Warns(record.WarnSteal):
		return ceiling + "; it mostly waits, perhaps for a CPU that the hypervisor withheld"
	case waits(n.New):
		return ceiling + "; it mostly waits, so look at what it waits for"
	case n.New.CPU() < fewTicks:
		return ""
	case n.New.SysShare >= 0.5:
		return ceiling + ", so the kernel is the place to look"
	case !computes(n.New):
		return ceiling
	case n.New.Cores >= max(1.3, 0.75*n.cpus):
		return ceiling + "; more or faster cores would help more"
	}
	return ceiling + "; faster cores would help more"
}

// roseOrFell words a change, as "fell 5.3%" or "rose 16%".
func roseOrFell(change float64) string {
	decimals := 1
	if size := math.Abs(change); size >= 0.0995 && change > -0.99 {
		decimals = 0
	}
	text := units.Rounded(change, decimals)
	switch {
	case !strings.HasSuffix(text, "%"):
		return "went to " + text
	case change < 0:
		return "fell " + strings.TrimLeft(text, "+-")
	}
	return "rose " + strings.TrimLeft(text, "+-")
}

func fraction(share float64) string {
	switch {
	case share >= 0.995:
		return "all"
	case share >= 0.9:
		return "nearly all"
	case math.Abs(share-0.5) <= 0.03:
		return "half"
	}
	return units.Percent(share, 0)
}
