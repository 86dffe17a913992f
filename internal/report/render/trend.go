package render

import (
	"slices"
	"strconv"
	"strings"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/units"
)

// stepsSection has a table for each recording at which there are steps, the latest first, with what changed there.
func stepsSection(r *report.Report) section {
	s := section{Title: "Steps"}
	for rest := r.Steps; len(rest) > 0; {
		last := rest[len(rest)-1]
		first := slices.IndexFunc(rest, func(step report.Step) bool { return step.Index == last.Index })
		addSteps(&s, rest[first:])
		rest = rest[:first]
	}
	return s
}

func addSteps(s *section, steps []report.Step) {
	at := steps[0]
	title := "Recording " + strconv.Itoa(at.Index+1)
	if !at.Date.IsZero() {
		title += ", " + at.Date.UTC().Format("2006-01-02 15:04 UTC")
	}
	s.say(strong, "%s", title)
	t := &table{Columns: append([]column{{Head: "benchmark"}}, comparisonColumns()...)}
	var changed []facts.Difference
	for _, step := range steps {
		tone := verdictTone(step.Verdict)
		line := row{Cells: []cell{
			{Text: step.Bench + " " + step.Metric}, {Text: units.Change(step.Change), Tone: tone},
			{Text: units.Interval(step.Low, step.High)}, {Text: string(step.Verdict), Tone: tone},
		}}
		if step.Provisional {
			line.Notes = []string{"Only the newest recording shows it so far."}
		} else if step.Earliest < step.Latest {
			line.Notes = []string{"It may have come at any recording from " + strconv.Itoa(step.Earliest+1) + " to " +
				strconv.Itoa(step.Latest+1) + "."}
		}
		t.Rows = append(t.Rows, line)
		if len(step.Facts) > len(changed) {
			changed = step.Facts
		}
	}
	s.add(block{Table: t.tidy()})
	addChangedFacts(s, changed)
}

func addChangedFacts(s *section, changed []facts.Difference) {
	if len(changed) == 0 {
		s.say(quiet, "No recorded fact changed there.")
		return
	}
	plain := slices.DeleteFunc(slices.Clone(changed), func(d facts.Difference) bool { return isConfig(d.Key) })
	shown, _ := splitAt(plain, tellingFacts)
	env := environments{names: []string{"before", "after"}, sets: make([]facts.Set, 2)}
	if len(shown) > 0 {
		t := env.table(shown)
		t.Columns[0].Head = "what changed there"
		s.add(block{Table: t})
	}
	if rest := changed[len(shown):]; len(rest) > 0 {
		s.say(quiet, "Also changed: %s. `--format json` has them all.", series(keysOf(rest), 3))
		s.add(block{Table: env.table(rest), Fold: plural(len(rest), "more change")})
	}
}

// sparkline draws a history's latest values in one line, with better up.
func sparkline(h report.History) string {
	const most = 14
	bars := []rune("▁▂▃▄▅▆▇█")
	h.Points = slices.Clone(h.Points[max(len(h.Points)-most, 0):])
	for i, p := range h.Points {
		h.Points[i].Low, h.Points[i].High = p.Value, p.Value
	}
	axis := historyPlot(h, nil).axis()
	var line []rune
	for _, p := range h.Points {
		line = append(line, bars[int((1-axis.depth(p.Value))*float64(len(bars)-1)+0.5)])
	}
	return string(line)
}

func newestSection(r *report.Report) section {
	s := section{Title: "The newest recording, against its past"}
	t := &table{Columns: []column{
		{Head: "benchmark"}, {Head: "lately"}, {Head: "newest", Right: true}, {Head: "change", Right: true},
		{Head: "interval", Right: true}, {Head: "verdict"},
	}}
	var notes groups[string]
	adjusted := false
	for i, metric := range r.Rows {
		compared, label := comparisonCells(metric, 1), heading(metric)
		if !metric.Primary {
			label = metric.Label + " " + metric.Metric
		}
		newest := metric.Sides[1]
		if newest.Verdict == stats.Inconclusive {
			compared[2] = cell{Text: "no step"}
		}
		if newest.Note != "" {
			notes.add(newest.Note, label)
		}
		line := append(
			[]cell{{Text: label}, {Text: sparkline(r.Histories[i]), Tone: quiet}, valueCell(metric, 1)},
			compared...)
		t.Rows = append(t.Rows, row{Cells: line, Notes: troubles(metric)})
		adjusted = adjusted || r.Histories[i].AtEqualSpeed
	}
	if len(t.Rows) == 0 {
		return s
	}
	s.add(block{Table: t.tidy()})
	s.say(
		quiet,
		"A change is against the level before any step in the last %d recordings, or else against what the latest "+
			"ones lead one to expect. Its interval comes from the history's own drift. \"No step\" means that none is "+
			"proven, and the interval shows how large a one could hide.",
		stats.RecentValues,
	)
	if adjusted {
		s.say(quiet, "Where it made a history steadier, the machine's own speed was taken out of the changes.")
	}
	for _, note := range notes.keys {
		s.say(quiet, "%s: %s.", series(notes.members[note], 5), note)
	}
	return s
}

// historySection plots every history on a page, and in text those that have steps, unless there are only a few.
func historySection(r *report.Report, m medium) section {
	const few = 4
	s := section{Title: "Over time"}
	for _, h := range r.Histories {
		steps := slices.DeleteFunc(slices.Clone(r.Steps), func(step report.Step) bool {
			return step.Bench != h.Bench || step.Metric != h.Metric
		})
		if len(h.Points) > 1 && (m == onPage || len(steps) > 0 || len(r.Histories) <= few) {
			s.add(block{Lines: historyPlot(h, steps)})
		}
	}
	return s
}

func historyPlot(h report.History, steps []report.Step) *linePlot {
	p := &linePlot{Title: h.Bench, Metric: h.Metric, Unit: h.Unit, Better: h.Better, Series: make([]plotSeries, 1)}
	for i, point := range h.Points {
		label := strconv.Itoa(point.Index + 1)
		if !point.Date.IsZero() {
			label = point.Date.UTC().Format("2 Jan")
		}
		p.X = append(p.X, label)
		p.Series[0].Points = append(p.Series[0].Points, &point.Level)
		for _, step := range steps {
			if step.Index == point.Index {
				text := strings.TrimSpace(units.Rounded(step.Change, 0) + " " + string(step.Verdict))
				p.Dividers = append(p.Dividers, divider{Before: i, Label: text, Tone: verdictTone(step.Verdict)})
			}
		}
	}
	// Recordings of one day are better told apart by their numbers.
	if len(slices.Compact(slices.Clone(p.X))) < len(p.X) {
		p.XName = "recording"
		for i, point := range h.Points {
			p.X[i] = strconv.Itoa(point.Index + 1)
		}
	}
	return p
}
