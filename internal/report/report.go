// Package report is the one model that every format renders. Package analysis
// fills in the rows and warnings, package advice says what they mean, and
// package render writes them.
package report

import (
	"slices"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
)

// Schema is the version of the JSON report.
const Schema = 1

// DefaultMargin is the relative change that counts as the same.
const DefaultMargin = 0.02

// A Report is a pure function of recordings. Its JSON form is a contract.
// Every string in it may hold users' text, which renderers must keep as text.
type Report struct {
	Schema int `json:"schema"`
	// Title is the user's heading, if they gave one.
	Title string `json:"title,omitempty"`
	// Answer is the whole result in one sentence.
	Answer string `json:"answer"`
	// Headline opens the report, and fits two lines. Caveats has what else a reader of it must know.
	Headline string `json:"headline"`
	Caveats  string `json:"caveats,omitempty"`
	// Interleaved says that all sides took turns in one run.
	Interleaved bool `json:"interleaved"`
	// Turns says how closely they did. It is empty unless Interleaved.
	Turns Turns `json:"turns,omitempty"`
	// Margin is the relative change that still counts as the same.
	Margin float64 `json:"margin"`
	// Command repeats the run; it may be empty.
	Command []string `json:"command,omitempty"`
	// Setup is what a Rerun starts from.
	Setup Setup `json:"-"`
	// Sides starts with the baseline. A single run has just one.
	Sides []Side `json:"sides"`
	// Differences can hold thousands of kernel config options, at its end.
	Differences []facts.Difference `json:"differences"`
	// Rows has each benchmark's primary metric followed by its others, and then any reference rows.
	Rows   []Row   `json:"rows"`
	Curves []Curve `json:"curves,omitempty"`
	// Ranking is for three or more sides, best first.
	Ranking  []Rank    `json:"ranking,omitempty"`
	OddHosts []OddHost `json:"odd_hosts,omitempty"`
	// Histories and Steps are set by `osdelta trend`. Sides are then the past and the newest recording.
	Histories  []History        `json:"histories,omitempty"`
	Steps      []Step           `json:"steps,omitzero"`
	Splits     []Split          `json:"splits,omitempty"`
	Candidates []Candidates     `json:"candidates,omitempty"`
	Advice     []Advice         `json:"advice,omitempty"`
	Warnings   []record.Warning `json:"warnings"`
	// Upgrade is set by `osdelta upgrade`.
	Upgrade *Upgrade `json:"upgrade,omitempty"`

	Profiles []Profile `json:"profiles,omitempty"`
	// Explanation is set by `osdelta explain`. Causes repeats its causes, and
	// is then present even when empty.
	Explanation *record.Explanation `json:"explanation,omitempty"`
	Causes      []record.Cause      `json:"causes,omitzero"`
	// Bisection and Culprits are the same for `osdelta bisect`.
	Bisection *record.Bisection `json:"bisection,omitempty"`
	Culprits  []record.Culprit  `json:"culprits,omitzero"`
}

// A Side is one environment.
type Side struct {
	Name string `json:"name"`
	// Target is how a measured side was reached.
	Target string `json:"target,omitempty"`
	// Instrument names the other tools that measured an imported side.
	Instrument string    `json:"instrument,omitempty"`
	Measured   time.Time `json:"measured,omitzero"`
	Recordings int       `json:"recordings"`
	// Hosts counts those of a side that has several, and Dropped names the ones among them that failed.
	Hosts   int      `json:"hosts,omitempty"`
	Dropped []string `json:"dropped,omitempty"`
	// FreshBoots says that each round was a boot, not only a fresh process.
	FreshBoots bool `json:"fresh_boots"`
	// Facts leaves out the kernel config, of which Differences has what differs.
	// Of several hosts it has the usual ones.
	Facts facts.Set `json:"facts"`
	// MachineChanged says, in a few words, why this side's machine may itself run at
	// another speed than the baseline's. Adjusting for speed would then hide a real change.
	MachineChanged string `json:"machine_changed,omitempty"`
	// Origins says where each of its samples is from.
	Origins map[*record.Sample]Origin `json:"-"`
	// AllFacts has the kernel config too.
	AllFacts facts.Set `json:"-"`
}

// An Origin is the recording and the host of a sample.
type Origin struct {
	// Side is set where the report's side is not the one that was measured.
	Side string
	// Recording counts from 0, among the side's recordings or those of a history.
	Recording int
	// Host is empty on a side that has just one.
	Host string
	Date time.Time
}

// A Row is one metric of one benchmark, on every side.
type Row struct {
	Bench string `json:"bench"`
	// Label is Bench with the parameters that are not at their default. It is
	// the same for all rows of a benchmark, and unique to them.
	Label   string            `json:"label"`
	Params  map[string]string `json:"params,omitempty"`
	Metric  string            `json:"metric"`
	Unit    string            `json:"unit"`
	Better  record.Direction  `json:"better"`
	Primary bool              `json:"primary"`
	// Judged marks a row that is not Primary and still gets verdicts, since the gate names its metric.
	Judged bool `json:"judged,omitempty"`
	// Printed marks a figure that was recognised in a command's output.
	Printed bool `json:"printed,omitempty"`
	// At is the row's point in a sweep.
	At record.Point `json:"at,omitempty"`
	// Margin is set where it is not the report's.
	Margin float64 `json:"margin,omitempty"`
	// Reference marks a row that is no benchmark, but the machine's own speed. It is not Primary.
	Reference bool `json:"reference,omitempty"`
	// DirectionUnknown says that Better is only a guess, so that the row has no verdict.
	DirectionUnknown bool `json:"direction_unknown,omitempty"`
	// Sides has a cell for each of Report.Sides, in order.
	Sides []Cell `json:"sides"`
}

// A Cell is one side's result in a row. It has a Value, an Error, or a reason
// for being Skipped.
type Cell struct {
	Name string `json:"name"`
	// Value is the rounds' mean cost for a workload, and otherwise their geometric mean.
	Value *float64 `json:"value,omitempty"`
	// N counts the rounds behind Value.
	N int `json:"n"`
	// Spread is the rounds' relative standard deviation, from two rounds up.
	Spread *float64 `json:"spread,omitempty"`
	// Hosts counts those behind Value, on a side that has several. Value is then the geometric mean
	// of ByHost, and HostSpread their relative standard deviation.
	Hosts      int         `json:"hosts,omitempty"`
	HostSpread *float64    `json:"host_spread,omitempty"`
	ByHost     []HostValue `json:"by_host,omitempty"`
	// PairedHosts says that Change is within hosts that the baseline was on too.
	PairedHosts bool `json:"paired_hosts,omitempty"`
	// HostsNeeded is roughly how many hosts a side would settle an inconclusive verdict.
	HostsNeeded int `json:"hosts_needed,omitempty"`
	// Change is this side over the baseline, less 1. It is nil on the baseline,
	// and where the results cannot be compared.
	Change *float64 `json:"change,omitempty"`
	// Difference is this side less the baseline, where a zero rules out a ratio.
	Difference *float64 `json:"difference,omitempty"`
	// Low and High bound Change, where there are rounds enough.
	Low  *float64 `json:"low,omitempty"`
	High *float64 `json:"high,omitempty"`
	// Adjusted is the change at equal machine speed, for sides measured at different times.
	Adjusted *Estimate `json:"adjusted,omitempty"`
	// Sustained is the change that work would see which goes on for longer than a CPU quota lasts.
	Sustained *Estimate `json:"sustained,omitempty"`
	// RestsOn says which change the verdict rests on, where there is more than one.
	RestsOn Basis `json:"rests_on,omitempty"`
	// MedianChange is the change in a typical round. It is set where some rounds are unlike the rest.
	MedianChange *float64 `json:"median_change,omitempty"`
	// Detectable, in a single run, is the smallest change that a later comparison
	// with a run like it would prove four times in five.
	Detectable *float64 `json:"detectable,omitempty"`
	// CouldMiss, on a workload with a verdict, is the share of runs in which a cost
	// could come and yet have shown in none of the rounds.
	CouldMiss float64 `json:"could_miss,omitempty"`
	// Verdict is set on primary and judged rows that have an interval.
	Verdict stats.Verdict `json:"verdict,omitempty"`
	// Provisional marks a verdict from under six rounds or hosts, which leans on normality.
	Provisional bool `json:"provisional,omitempty"`
	// RoundsNeeded is roughly how many rounds would settle an inconclusive
	// verdict, or 0 where more rounds cannot.
	RoundsNeeded int `json:"rounds_needed,omitempty"`
	// Note says in a few words why there is no verdict, or why an interval
	// that excludes zero is still inconclusive.
	Note    string `json:"note,omitempty"`
	Error   string `json:"error,omitempty"`
	Skipped string `json:"skipped,omitempty"`
	// Failures counts failed rounds. With some good ones left there is a Value
	// and a warning, not an Error.
	Failures int `json:"failures,omitempty"`
	// TimedOut counts those of the failures that ran into the time limit.
	TimedOut int `json:"timed_out,omitempty"`
	// WithheldByDrift says that only an assumption keeps the cell from a verdict, so its Note must not be missed.
	WithheldByDrift bool `json:"-"`
	// CarriesOver says that there is no verdict because the sides disturb each other.
	CarriesOver bool `json:"-"`
	// Tool is the measured program and its version.
	Tool string `json:"tool,omitempty"`
	// Counters, on primary rows, are means per operation.
	Counters *Counters `json:"counters,omitempty"`
	// Samples are the side's good samples in run order, shared by all rows of
	// the benchmark; one may lack this row's metric.
	Samples []*record.Sample `json:"-"`
}

// NotMeasured is the Skipped of a cell whose side was never asked for the benchmark.
const NotMeasured = "not measured on this side"

// An Estimate is a relative change with its interval.
type Estimate struct {
	Change float64 `json:"change"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

// A Basis names one of a cell's changes.
type Basis string

const (
	AsMeasured Basis = "measured"
	Adjusted   Basis = "adjusted"
	Sustained  Basis = "sustained"
)

// Judged returns the cell with Change, Low and High set to those that its verdict rests on.
func (c Cell) Judged() Cell {
	var e *Estimate
	switch c.RestsOn {
	case Adjusted:
		e = c.Adjusted
	case Sustained:
		e = c.Sustained
	}
	if e != nil {
		c.Change, c.Low, c.High = &e.Change, &e.Low, &e.High
	}
	return c
}

// MayMissRareCost reports whether a cost that too few rounds could have missed would overturn the verdict.
func (c Cell) MayMissRareCost() bool {
	// Thirty rounds rule out this share.
	const worthSaying = 0.1
	return c.CouldMiss >= worthSaying && c.Verdict != stats.Worse
}

// Counters are record.Counters per operation, or per run of a build or command.
type Counters struct {
	Voluntary   float64 `json:"voluntary_switches"`
	Involuntary float64 `json:"involuntary_switches"`
	MinorFaults float64 `json:"minor_faults"`
	MajorFaults float64 `json:"major_faults"`
	User        float64 `json:"user"`
	Sys         float64 `json:"sys"`
	Steal       float64 `json:"steal"`
}

// Warns reports whether the report has a warning of this kind.
func (r *Report) Warns(code record.WarningCode) bool {
	return slices.ContainsFunc(r.Warnings, func(w record.Warning) bool { return w.Code == code })
}

// Benchmarks returns the rows of each benchmark, its primary one first.
func (r *Report) Benchmarks() (all [][]Row) {
	for rows := r.Rows; len(rows) > 0; {
		n := 1
		for n < len(rows) && rows[n].Label == rows[0].Label {
			n++
		}
		all = append(all, rows[:n:n])
		rows = rows[n:]
	}
	return all
}

// Spec returns the benchmark's name and parameters.
func (r *Row) Spec() record.Spec { return record.Spec{Name: r.Bench, Params: r.Params} }

// HasName reports whether the row is of a metric. A printed figure has its part's name before that.
func (r *Row) HasName(metric string) bool {
	return r.Metric == metric || r.Printed && strings.HasSuffix(r.Metric, " "+metric)
}

// HasFleet reports whether some side has several hosts.
func (r *Report) HasFleet() bool {
	return slices.ContainsFunc(r.Sides, func(s Side) bool { return s.Hosts > 0 })
}
