package record

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Profiling says whether a recording also samples where the CPU time goes.
type Profiling string

const (
	// ProfileOn is what --profile asks for.
	ProfileOn Profiling = "on"
	// ProfileBrief is taken unasked. It is short, and gains no privileges.
	ProfileBrief Profiling = "brief"
	ProfileOff   Profiling = "off"
)

// Wanted reports whether profiles are to be taken.
func (p Profiling) Wanted() bool { return p == ProfileOn || p == ProfileBrief }

// A Profile is where one benchmark spent its CPU time on one side, in one round
// that is not scored. It has Stacks, an Error, or the reason why sampling is Denied.
type Profile struct {
	Side  string `json:"side"`
	Bench string `json:"bench"`
	// Round counts a benchmark's profiles from 1.
	Round int `json:"round"`
	// Period is the seconds of CPU time that one tick in Stacks stands for.
	Period float64 `json:"period,omitempty"`
	// Runs is how many runs of the benchmark it covers, and Ops how many operations those made.
	Runs int     `json:"runs,omitempty"`
	Ops  float64 `json:"ops,omitempty"`
	// Bytes, for a bandwidth, is what all tasks move while each makes one operation.
	Bytes float64 `json:"bytes,omitempty"`
	// Samples is how many were taken. In a long run one stands for several ticks.
	Samples int          `json:"samples,omitempty"`
	Stacks  PackedStacks `json:"stacks,omitempty"`
	Error   string       `json:"error,omitempty"`
	// Denied holds for the whole side, and says how to allow sampling.
	Denied string `json:"denied,omitempty"`
	// Cost is the seconds that the controller waited for it.
	Cost float64 `json:"cost,omitempty"`
}

// Succeeded reports whether the profile has stacks.
func (p *Profile) Succeeded() bool { return p.Error == "" && p.Denied == "" }

// Add adds a further run of the same benchmark, sampled at the same period.
func (p *Profile) Add(run *Profile) error {
	ours, err := p.Stacks.Unpack()
	if err != nil {
		return err
	}
	theirs, err := run.Stacks.Unpack()
	if err != nil {
		return err
	}
	for stack, ticks := range theirs {
		ours[stack] += ticks
	}
	p.Stacks, p.Period, p.Bytes = ours.Pack(), run.Period, run.Bytes
	p.Runs += run.Runs
	p.Ops += run.Ops
	p.Samples += run.Samples
	return nil
}

// Stacks counts ticks by call stack. A stack is the names of kernel functions,
// outermost first and joined by semicolons, or one of UserFrame and ReturnFrame.
type Stacks map[string]int64

// These frames are no kernel functions.
const (
	UserFrame = "[user]"
	// ReturnFrame is the instruction after a system call. It gets the ticks that fell due
	// while the kernel was leaving, with interrupts off.
	ReturnFrame = "[return]"
	// UnknownFrame is kernel code that has no name.
	UnknownFrame = "[unknown]"
)

// PackedStacks is gzip of a line for each stack, "STACK TICKS", as flame graph tools read them.
type PackedStacks []byte

// Pack sorts the stacks, which makes equal ones pack alike, and small.
func (s Stacks) Pack() PackedStacks {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	for _, stack := range slices.Sorted(maps.Keys(s)) {
		fmt.Fprintf(w, "%s %d\n", stack, s[stack])
	}
	_ = w.Close() // a buffer takes every write
	return packed.Bytes()
}

// These bound what an edited record can make a reader hold, or add up.
const (
	mostUnpacked = 32 << 20
	mostTicks    = 1 << 36
)

// Unpack undoes Pack.
func (p PackedStacks) Unpack() (Stacks, error) {
	stacks := Stacks{}
	if len(p) == 0 {
		return stacks, nil
	}
	r, err := gzip.NewReader(bytes.NewReader(p))
	if err != nil {
		return nil, err
	}
	text := &io.LimitedReader{R: r, N: mostUnpacked}
	lines := bufio.NewScanner(text)
	for lines.Scan() {
		stack, count, _ := strings.Cut(lines.Text(), " ")
		ticks, err := strconv.ParseInt(count, 10, 64)
		if stack == "" || err != nil || ticks <= 0 || ticks > mostTicks-stacks[stack] {
			return nil, fmt.Errorf("%.40q is not a stack and its count", lines.Text())
		}
		stacks[stack] += ticks
	}
	if text.N == 0 {
		return nil, errors.New("there are too many stacks")
	}
	return stacks, lines.Err()
}
