package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

// leastApart is the time between the two sides of a before-and-after comparison.
const leastApart = 10 * time.Minute

// drift compares saved runs of this one machine, as a user does around an upgrade.
func (c *calibration) drift() {
	runs := c.savedRuns()
	quiet, loaded := pairsOf(runs)
	if len(quiet) == 0 {
		fmt.Printf("\nNo two quiet runs are %v apart.\n", leastApart)
		return
	}
	span := runs[len(runs)-1].Header.Started.Sub(runs[0].Header.Started).Round(time.Minute)
	unchanged := comparePairs(quiet, withNoChange)
	driftTable(fmt.Sprintf("Drift: %d quiet pairs from %d saved runs over %v", len(quiet), len(runs), span), unchanged)

	table("False verdicts between saved runs", "pairs", "reports with one", "intervals that hold zero", "target")
	for _, kind := range []struct {
		name  string
		pairs [][2]savedRun
	}{{"quiet", quiet}, {"a load on one side", loaded}} {
		falseVerdictRow(kind.name, comparePairs(kind.pairs, withNoChange))
		falseVerdictRow(kind.name+", with no reference in the first",
			comparePairs(kind.pairs, func(before, after savedRun) []report.Row {
				return primaryRows(withoutReference(before.as("before", 0)), after.as("after", 0))
			}))
	}
	if len(loaded) > 0 {
		verdictTable("A command that sleeps, with a load on one side")
		verdictRow("cmd/sleep", comparePairs(loaded, withNoChange), stats.Better, stats.Worse)
	}
	plantedWork(runs, quiet)
}

func withNoChange(before, after savedRun) []report.Row {
	return primaryRows(before.as("before", 0), after.as("after", 0))
}

// pairsOf returns the pairs that are far enough apart: of two quiet runs, and with one loaded.
func pairsOf(runs []savedRun) (quiet, loaded [][2]savedRun) {
	for i, before := range runs {
		for _, after := range runs[i+1:] {
			switch {
			case after.Header.Started.Sub(before.End.Finished) < leastApart, before.loaded && after.loaded:
			case before.loaded || after.loaded:
				loaded = append(loaded, [2]savedRun{before, after})
			default:
				quiet = append(quiet, [2]savedRun{before, after})
			}
		}
	}
	return quiet, loaded
}

func comparePairs(pairs [][2]savedRun, compare func(before, after savedRun) []report.Row) (reports [][]report.Row) {
	for _, pair := range pairs {
		reports = append(reports, compare(pair[0], pair[1]))
	}
	return reports
}

// withoutReference makes a recording like one of the first release.
func withoutReference(rec *record.Recording) *record.Recording {
	for _, s := range rec.Samples {
		s.Machine = record.Machine{}
	}
	return rec
}

// driftTable gives each benchmark's deviation from one run to the next, and the intervals that it gets.
func driftTable(title string, reports [][]report.Row) {
	table(title, "benchmark", "deviation, as measured", "at equal speed", "median interval", "as measured",
		"intervals that hold zero")
	for _, first := range reports[0] {
		var measured, judged, measuredWidths, widths []float64
		var held coverage
		for _, rows := range reports {
			if i := slices.IndexFunc(rows, func(r report.Row) bool { return r.Label == first.Label }); i >= 0 {
				cell := rows[i].Sides[1]
				measured = append(measured, math.Log1p(*cell.Change))
				judged = append(judged, math.Log1p(*cell.Judged().Change))
				measuredWidths = append(measuredWidths, halfWidth(cell))
				widths = append(widths, halfWidth(cell.Judged()))
				held.add(rows[i : i+1])
			}
		}
		row(first.Label, percent(perSide(measured)), percent(perSide(judged)), "±"+percent(stats.Median(widths)),
			"±"+percent(stats.Median(measuredWidths)), percent(float64(held.hits)/float64(held.intervals)))
	}
}

func halfWidth(c report.Cell) float64 { return (*c.High - *c.Low) / 2 }

// perSide is the deviation of one side that gives these differences, whose true value is zero.
func perSide(differences []float64) float64 {
	squares := 0.0
	for _, d := range differences {
		squares += d * d
	}
	return math.Sqrt(squares / float64(2*len(differences)))
}

func falseVerdictRow(name string, reports [][]report.Row) {
	var held coverage
	alarms := 0
	for _, rows := range reports {
		held.add(rows)
		if slices.ContainsFunc(rows, decided) {
			alarms++
		}
		for _, r := range rows {
			if decided(r) {
				log.Printf("%s: %s is falsely %s, by %s", name, r.Label, r.Sides[1].Verdict,
					change(*r.Sides[1].Judged().Change))
			}
		}
	}
	row(name, fmt.Sprintf("%d of %d", alarms, len(reports)), percent(float64(held.hits)/float64(held.intervals)),
		met(20*alarms <= len(reports)))
}

// plantedWork gives the second side's commands more work, in a report that has all the other rows too.
func plantedWork(runs []savedRun, pairs [][2]savedRun) {
	table("More work in a command", "recordings a side", "planted", "command", "`worse`", "target")
	count := func(recordings, planted int, target float64, reports [][]report.Row) {
		for _, label := range scalable {
			found := 0
			for _, rows := range reports {
				isFound := func(r report.Row) bool { return r.Label == label && r.Sides[1].Verdict == stats.Worse }
				if slices.ContainsFunc(rows, isFound) {
					found++
				}
			}
			row(strconv.Itoa(recordings), fmt.Sprintf("+%d%%", planted), label,
				fmt.Sprintf("%d of %d", found, len(reports)), met(float64(found) >= target*float64(len(reports))))
		}
	}
	count(1, 10, 0.9, comparePairs(pairs, func(before, after savedRun) []report.Row {
		return primaryRows(before.as("before", 0), after.as("after", 10))
	}))

	quiet := slices.DeleteFunc(slices.Clone(runs), func(r savedRun) bool { return r.loaded })
	if len(quiet) < 6 {
		return
	}
	// Three runs come before a moment drawn at random, and three after it.
	random := rand.New(rand.NewPCG(1, 1))
	var more, unchanged [][]report.Row
	for range 100 {
		drawn := slices.Sorted(slices.Values(random.Perm(len(quiet))[:6]))
		sides := func(planted int) (recordings []*record.Recording) {
			for _, i := range drawn[:3] {
				recordings = append(recordings, quiet[i].as("before", 0))
			}
			for _, i := range drawn[3:] {
				recordings = append(recordings, quiet[i].as("after", planted))
			}
			return recordings
		}
		more = append(more, primaryRows(sides(5)...))
		unchanged = append(unchanged, primaryRows(sides(0)...))
	}
	count(3, 5, 0.8, more)
	table("Three unchanged recordings a side", "draws", "reports with a false verdict", "intervals that hold zero",
		"target")
	falseVerdictRow("quiet", unchanged)
}
