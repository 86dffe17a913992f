package render

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/units"
)

// footnotes says how the results were measured and how far to trust them.
func footnotes(r *report.Report, benches []benchmark) []string {
	var notes groups[string]
	var needed []string
	compared, provisional, judged, spreads := 0, false, false, false
	benches = slices.DeleteFunc(slices.Clone(benches), func(b benchmark) bool { return b[0].Reference })
	for _, b := range benches {
		for i, c := range b[0].Sides {
			spreads = spreads || c.Spread != nil
			label := onSide(r, b[0].Label, c.Name)
			if c.Note != "" && !c.WithheldByDrift {
				notes.add(c.Note, label)
			}
			if i == 0 || c.Value == nil {
				continue
			}
			compared++
			provisional = provisional || isProvisional(c)
			judged = judged || c.Verdict != ""
			switch {
			case c.Verdict != stats.Inconclusive:
			case c.HostsNeeded > 0:
				needed = append(needed, label+" (about "+units.Count(roughly(c.HostsNeeded))+")")
			case c.RoundsNeeded > 0:
				needed = append(needed, label+" (about "+units.Count(roughly(c.RoundsNeeded))+")")
			case r.Interleaved && c.Note == "" && !r.HasFleet():
				notes.add("more rounds are unlikely to settle it", label)
			}
		}
	}
	how := method(r, benches)
	if how != "" && r.Turns != "" && !r.HasFleet() {
		how += " " + aboutTurns(r)
	}
	if len(r.Sides) > 2 {
		how += " Changes are against " + r.Sides[0].Name + "."
	}
	if judged {
		how += " Intervals are 95% or wider; same means within ±" + units.Percent(r.Margin, 2) + "."
	}
	if len(r.Sides) == 1 && spreads {
		how += " Spread is the rounds' standard deviation."
	}
	var out []string
	if how = strings.TrimSpace(how); how != "" {
		out = append(out, how)
	}
	out = append(out, hostNotes(r, benches)...)
	out = append(out, marginNotes(benches)...)
	out = append(out, basisNotes(benches)...)
	out = append(out, rareCostNotes(r, benches)...)
	if provisional {
		out = append(out, "* Provisional: from fewer than six "+independentValues(r)+".")
	}
	if len(needed) > 0 {
		out = append(out, "More "+moreOf(r)+" may settle "+series(needed, 8)+".")
	}
	for _, note := range notes.keys {
		labels := notes.members[note]
		who := series(labels, 5)
		if len(labels) == compared && compared > 1 && !judged {
			who = "No verdicts"
		}
		out = append(out, who+": "+strings.TrimSuffix(note, ".")+".")
	}
	return out
}

// independentValues names what a verdict counts.
func independentValues(r *report.Report) string {
	if r.HasFleet() {
		return "hosts"
	}
	pooled := slices.ContainsFunc(r.Sides, func(s report.Side) bool { return s.Recordings >= stats.MinRounds })
	if pooled && !r.Interleaved {
		return "recordings, or rounds"
	}
	return "rounds"
}

// moreOf names what it takes more of to settle a verdict.
func moreOf(r *report.Report) string {
	if r.HasFleet() {
		return "hosts a side"
	}
	return "rounds"
}

func marginNotes(benches []benchmark) (notes []string) {
	var labels groups[float64]
	for _, b := range benches {
		if b[0].Margin != 0 {
			labels.add(b[0].Margin, b[0].Label)
		}
	}
	for _, margin := range labels.keys {
		notes = append(
			notes,
			"For "+series(labels.members[margin], 5)+", same means within ±"+units.Percent(margin, 2)+".",
		)
	}
	return notes
}

// basisNotes explains each kind of figure that is not simply as measured.
func basisNotes(benches []benchmark) (notes []string) {
	has := func(match func(report.Cell) bool) bool {
		return slices.ContainsFunc(benches, func(b benchmark) bool { return slices.ContainsFunc(b[0].Sides, match) })
	}
	if has(func(c report.Cell) bool { return c.RestsOn == report.Adjusted }) {
		notes = append(notes, "A line above \"as measured\" is at equal machine speed: it takes out what the "+
			"reference routines and steal time, read beside every sample, show the machine itself to have done.")
	}
	if has(func(c report.Cell) bool { return c.RestsOn == report.Sustained }) {
		notes = append(notes, "A line above \"as measured\" is what sustained work would get within its CPU quota.")
	}
	if has(func(c report.Cell) bool { return c.Detectable != nil }) {
		notes = append(
			notes, "Detectable is the smallest change that a later comparison would prove, four times in five.")
	}
	return notes
}

// rareCostNotes says what a workload's few rounds could have missed, where that would overturn good news.
func rareCostNotes(r *report.Report, benches []benchmark) (notes []string) {
	var labels groups[string]
	for _, b := range benches {
		for _, c := range b[0].Sides {
			if c.MayMissRareCost() {
				labels.add(units.Percent(c.CouldMiss, 0), onSide(r, b[0].Label, c.Name))
			}
		}
	}
	for _, share := range labels.keys {
		notes = append(notes, series(labels.members[share], 5)+": so few rounds could miss a cost that comes in up to "+
			share+" of runs.")
	}
	return notes
}

// roughly rounds a guess up to two significant digits.
func roughly(n int) int {
	if n < 100 {
		return n
	}
	return 10 * roughly((n+9)/10)
}

// method says what a round was, how many there were and whether the sides took turns.
func method(r *report.Report, benches []benchmark) string {
	least, most := math.MaxInt, 0
	for _, b := range benches {
		for _, c := range b[0].Sides {
			if c.Value != nil {
				least, most = min(least, c.N), max(most, c.N)
			}
		}
	}
	if most == 0 {
		return ""
	}
	text := plural(most, "round")
	if least < most {
		text = units.Count(least) + " to " + text
	}
	switch {
	case len(r.Sides) == 1:
	case r.Interleaved:
		text += " a side, interleaved"
	default:
		text += " a side, not interleaved"
	}
	var kinds groups[string]
	for _, s := range r.Sides {
		kinds.add(roundKind(s), s.Name)
	}
	if len(kinds.keys) == 1 {
		return fmt.Sprintf("%s; a round is %s.", text, kinds.keys[0])
	}
	var parts []string
	for _, kind := range kinds.keys {
		parts = append(parts, kind+" on "+all(kinds.members[kind]))
	}
	return fmt.Sprintf("%s; a round is %s.", text, all(parts))
}

// aboutTurns says how closely interleaved sides took turns.
func aboutTurns(r *report.Report) string {
	guests := r.Sides[0].FreshBoots
	switch {
	case r.Turns == report.OneAtATime:
		return "The sides ran one at a time."
	case r.Turns == report.MixedTurns:
		return "The guests were up together in some rounds, and ran one at a time in others."
	case r.Turns == report.ShortTurns && guests:
		return "The guests were up together, and took short turns where a benchmark allows."
	case r.Turns == report.ShortTurns:
		return "The sides took short turns where a benchmark allows."
	case guests:
		return "The guests were up together, and alternated whole samples."
	default:
		return "The sides alternated whole samples."
	}
}

func roundKind(s report.Side) string {
	switch {
	case s.Instrument != "":
		return "one imported result (" + s.Instrument + ")"
	case s.FreshBoots:
		return "a fresh boot"
	default:
		return "a fresh process, not a boot"
	}
}
