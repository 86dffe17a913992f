package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A wander is one way in which a history moves without any step. Its fields are
// variances, and only their ratios matter: the scale is learned from the history.
type wander struct {
	// fresh is luck that is new in every value.
	fresh float64
	// carried is luck of which the share memory passes to the next value. At 1 it is a random walk.
	carried, memory float64
	// slope is a steady drift, of which the share straightness passes to the next value.
	slope, straightness float64
	// weekly is luck that comes back every seventh value.
	weekly float64
	// prior is its weight before the history is seen.
	prior float64
}

// wanders lists every combination of a kind of luck with a kind of drift. Random walks
// weigh most, since a short one is the hardest to tell from a step.
func wanders() (all []wander) {
	lucks := []wander{
		{fresh: 1, prior: 2},
		{fresh: 1, carried: 0.1, memory: 1, prior: 1},
		{fresh: 0.5, carried: 0.5, memory: 1, prior: 2},
		{carried: 1, memory: 0.5, prior: 1},
		{carried: 1, memory: 1, prior: 5},
		{fresh: 1, carried: 0.1, memory: 1, weekly: 4, prior: 0.3},
	}
	drifts := []wander{
		{prior: 4},
		{slope: 3, straightness: 1, prior: 1},
		{slope: 0.3, straightness: 0.8, prior: 1},
		{slope: 10, straightness: 0.95, prior: 0.5},
	}
	for _, luck := range lucks {
		for _, drift := range drifts {
			w := luck
			w.slope, w.straightness = drift.slope, drift.straightness
			w.prior *= drift.prior
			all = append(all, w)
		}
	}
	return all
}

// covariance is that of two moves that are lag apart. A move is a value less the one before it.
func (w wander) covariance(lag int) float64 {
	const week = 7
	ofValues := func(lag int) (c float64) {
		if lag == 0 {
			c += w.fresh
		}
		if lag%week == 0 {
			c += w.weekly
		}
		return c
	}
	carried := 2 / (1 + w.memory)
	if lag > 0 {
		carried = -math.Pow(w.memory, float64(lag-1)) * (1 - w.memory) / (1 + w.memory)
	}
	return 2*ofValues(lag) - ofValues(lag-1) - ofValues(lag+1) +
		w.carried*carried + w.slope*math.Pow(w.straightness, float64(lag))
}

// A precision is the inverse of the covariance of a history's moves under one wander.
type precision struct {
	// rows has a row and a column for the move into each of n values, and one
	// more. The first and the last stand for no move, and are zero.
	rows [][]float64
	// logWeight is the part of the wander's log likelihood that does not depend on the values.
	logWeight float64
}

func (w wander) precision(n int) precision {
	moves := n - 1
	covariance := mat.NewSymDense(moves, nil)
	for lag := range moves {
		c := w.covariance(lag)
		for i := lag; i < moves; i++ {
			covariance.SetSym(i-lag, i, c)
		}
	}
	var factors mat.Cholesky
	factors.Factorize(covariance) // every wander has some luck, so this is positive definite
	_ = factors.InverseTo(covariance)
	p := precision{rows: make([][]float64, n+1), logWeight: math.Log(w.prior) - factors.LogDet()/2}
	for i := range p.rows {
		p.rows[i] = make([]float64, n+1)
		if 0 < i && i < n {
			mat.Row(p.rows[i][1:n], i-1, covariance)
		}
	}
	return p
}

// A span is the values from one index up to another, all shifted by one unknown
// amount. A step's span runs to the end, and an odd value's has only that value.
type span struct{ from, to int }

// A wanderFit is a generalised least squares fit of some spans, under one wander.
type wanderFit struct {
	precision
	// pull is the precision times what the spans leave of the moves, and squares is their weighted sum of squares.
	pull    []float64
	squares float64
	// taken holds, for each span, the direction that it has taken out of the precision.
	taken [][]float64
}

// information is the inverse of the variance of a further span's shift, at a scale of 1.
func (f *wanderFit) information(s span) float64 {
	total := f.rows[s.from][s.from] - 2*f.rows[s.from][s.to] + f.rows[s.to][s.to]
	for _, direction := range f.taken {
		along := direction[s.from] - direction[s.to]
		total -= along * along
	}
	return total
}

func (f wanderFit) with(s span) wanderFit {
	information := f.information(s)
	direction := floats.SubTo(make([]float64, len(f.pull)), f.rows[s.from], f.rows[s.to])
	for _, earlier := range f.taken {
		floats.AddScaled(direction, earlier[s.to]-earlier[s.from], earlier)
	}
	floats.Scale(1/math.Sqrt(information), direction)
	explained := (f.pull[s.from] - f.pull[s.to]) / math.Sqrt(information)
	f.pull = floats.AddScaledTo(make([]float64, len(f.pull)), f.pull, -explained, direction)
	f.squares -= explained * explained
	f.logWeight -= math.Log(information) / 2
	f.taken = append(slices.Clip(f.taken), direction)
	return f
}

// try fits a further span. It returns the shift, its information, and the squares that are left.
func (f *wanderFit) try(s span) (shift, information, squares float64) {
	// leastSquares keeps a history of equal values from having no noise.
	const leastSquares = 1e-7
	information = f.information(s)
	shift = (f.pull[s.from] - f.pull[s.to]) / information
	return shift, information, max(f.squares-shift*shift*information, leastSquares)
}

// freedom is the degrees of freedom that a further span leaves.
func (f *wanderFit) freedom() float64 {
	moves := len(f.pull) - 2
	return float64(moves - len(f.taken) - 1)
}

// logLikelihood is the wander's with a further span, whatever the scale and the spans' shifts.
func (f *wanderFit) logLikelihood(s span) float64 {
	_, information, squares := f.try(s)
	return f.logWeight - (math.Log(information)+f.freedom()*math.Log(squares))/2
}

// estimate is that of a further span's shift. The other spans were put where they take the most
// noise away, so each costs a second degree of freedom.
func (f *wanderFit) estimate(s span) Estimate {
	shift, information, squares := f.try(s)
	df := max(f.freedom()-float64(len(f.taken)), 1)
	return Estimate{Mean: shift, SE: math.Sqrt(squares / df / information), DF: df}
}

// A historyFit is the fit of the same spans under every wander.
type historyFit []wanderFit

func fitHistory(logs []float64, precisions []precision) historyFit {
	moves := make([]float64, len(logs)+1)
	for i := 1; i < len(logs); i++ {
		moves[i] = logs[i] - logs[i-1]
	}
	fits := make(historyFit, len(precisions))
	for i, p := range precisions {
		pull := make([]float64, len(moves))
		for j, row := range p.rows {
			pull[j] = floats.Dot(row, moves)
		}
		fits[i] = wanderFit{precision: p, pull: pull, squares: floats.Dot(pull, moves)}
	}
	return fits
}

func (h historyFit) with(spans ...span) historyFit {
	fits := slices.Clone(h)
	for i := range fits {
		for _, s := range spans {
			fits[i] = fits[i].with(s)
		}
	}
	return fits
}

// evidence is the log likelihood of the history with a further span, over all wanders.
func (h historyFit) evidence(s span) float64 {
	each := make([]float64, len(h))
	for i := range h {
		each[i] = h[i].logLikelihood(s)
	}
	return floats.LogSumExp(each)
}

// shift estimates a further span's shift.
func (h historyFit) shift(s span) Shift {
	shift := Shift{estimates: make([]Estimate, len(h)), weights: make([]float64, len(h))}
	for i := range h {
		shift.estimates[i], shift.weights[i] = h[i].estimate(s), h[i].logLikelihood(s)
	}
	total := floats.LogSumExp(shift.weights)
	for i, logLikelihood := range shift.weights {
		shift.weights[i] = math.Exp(logLikelihood - total)
		shift.Mean += shift.weights[i] * shift.estimates[i].Mean
	}
	return shift
}
