package analysis

import (
	"cmp"
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

// rankSides orders three or more sides by the benchmarks that all have, leaving out those without any.
func (a *analyzer) rankSides() {
	isJudged := func(c report.Cell) bool { return c.Verdict != "" }
	var ranked []int
	for side := 1; side < len(a.Sides); side++ {
		if slices.ContainsFunc(a.Rows, func(row report.Row) bool { return row.Primary && isJudged(row.Sides[side]) }) {
			ranked = append(ranked, side)
		}
	}
	shared := slices.DeleteFunc(slices.Clone(a.Rows), func(row report.Row) bool {
		lacks := func(side int) bool { return !isJudged(row.Sides[side]) || row.Sides[side].Low == nil }
		return !row.Primary || row.Bench == bench.Control || slices.ContainsFunc(ranked, lacks)
	})
	if len(ranked) < 2 || len(shared) == 0 {
		return
	}
	ranks := []report.Rank{{Side: a.Sides[0].Name, Speed: &report.Estimate{}, Benchmarks: len(shared)}}
	for _, side := range ranked {
		ranks = append(ranks, rankOf(shared, side))
	}
	slices.SortStableFunc(ranks, func(x, y report.Rank) int { return cmp.Compare(y.Speed.Change, x.Speed.Change) })
	for i := range ranks {
		ranks[i].Place = 1
		for _, faster := range ranks[:i] {
			beyondMargin := (1+faster.Speed.Change)/(1+ranks[i].Speed.Change) > 1+a.Margin
			if beyondMargin && faster.Speed.Low > ranks[i].Speed.High {
				ranks[i].Place++
			}
		}
	}
	for side, s := range a.Sides[1:] {
		if !slices.Contains(ranked, side+1) {
			ranks = append(ranks, report.Rank{Side: s.Name})
		}
	}
	a.Ranking = ranks
}

// rankOf averages the rows' bounds too, since their errors can all lean one way.
func rankOf(rows []report.Row, side int) report.Rank {
	rank := report.Rank{Side: rows[0].Sides[side].Name, Benchmarks: len(rows)}
	var change, low, high float64
	for _, row := range rows {
		c := row.Sides[side].Judged()
		speed, from, to := math.Log1p(*c.Change), math.Log1p(*c.Low), math.Log1p(*c.High)
		if row.Better == record.Lower {
			speed, from, to = -speed, -to, -from
		}
		change, low, high = change+speed, low+from, high+to
		switch c.Verdict {
		case stats.Better:
			rank.Better++
		case stats.Worse:
			rank.Worse++
		}
	}
	n := float64(len(rows))
	rank.Speed = &report.Estimate{Change: share(change / n), Low: share(low / n), High: share(high / n)}
	return rank
}
