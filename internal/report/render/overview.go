package render

import (
	"cmp"
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

// isLong reports whether a comparison has too many results to open with them all.
func isLong(r *report.Report) bool {
	count := 0
	for _, row := range r.Rows {
		if row.Primary {
			count++
		}
	}
	return count > manyBenchmarks && len(r.Sides) > 1
}

func (b benchmark) isCommand() bool { return b[0].Spec().IsCommand() }

// provenChange is the size in log units of its largest change that has a verdict, or 0.
func (b benchmark) provenChange() (size float64) {
	for _, c := range b[0].Sides {
		if c.Change != nil && (c.Verdict == stats.Better || c.Verdict == stats.Worse) {
			size = max(size, math.Abs(math.Log1p(*c.Change)))
		}
	}
	return size
}

// isUnchanged is for a benchmark with nothing to see. A workload's other figures may have moved, so it never is.
func (b benchmark) isUnchanged() bool {
	notSame := func(c report.Cell) bool { return c.Verdict != stats.Same }
	return !bench.TraitsOf(b[0].Spec()).IsWorkload() && len(troubles(b[0])) == 0 &&
		!slices.ContainsFunc(b[0].Sides[1:], notSame) &&
		!slices.ContainsFunc(b[1:], func(row report.Row) bool { return row.Judged })
}

// overview has the first line of so many benchmarks, the largest proven changes first.
func overview(title string, r *report.Report, m medium, keep func(benchmark) bool) section {
	const most = 5
	var benches []benchmark
	for _, b := range shownBenchmarks(r) {
		if keep(b) {
			benches = append(benches, b[:1])
		}
	}
	s := section{Title: title}
	if len(benches) == 0 {
		return s
	}
	largestFirst := func(x, y benchmark) int { return cmp.Compare(y.provenChange(), x.provenChange()) }
	slices.SortStableFunc(benches, largestFirst)
	shown, rest := splitAt(benches, most)
	s.add(resultsBlock(r, m, shown, false))
	if len(rest) > 0 {
		s.say(quiet, "%d more are under Results.", len(rest))
	}
	return s
}

func ownWorkSection(r *report.Report, m medium) section {
	return overview("Your work", r, m, benchmark.isCommand)
}

func largestChangesSection(r *report.Report, m medium) section {
	return overview("Largest proven changes", r, m, func(b benchmark) bool {
		return !b.isCommand() && b[0].Primary && b.provenChange() > 0
	})
}

// topic is the index of its group in bench.Topics.
func (b benchmark) topic() int {
	if b[0].Reference {
		return len(bench.Topics) - 1
	}
	return bench.TopicOf(b[0].Bench)
}

// topicHeading is what stands above the i-th benchmark, if it is the first of its topic and there are several.
func topicHeading(benches []benchmark, i int) string {
	topic := benches[i].topic()
	if i > 0 && benches[i-1].topic() == topic || benches[0].topic() == benches[len(benches)-1].topic() {
		return ""
	}
	return bench.Topics[topic].Name + ": " + bench.Topics[topic].About
}
