package figure

// Better says which way a figure improves.
type Better int

const (
	// Unknown rules out a verdict: hits/s and misses/s look alike.
	Unknown Better = iota
	Lower
	Higher
)

// A Printout is what one run of a well-known program printed.
type Printout struct {
	// Program is a name such as "fio", or GoTest.
	Program string
	// FirstLine and LastLine are the numbers of the first and last lines that were recognised.
	FirstLine, LastLine int
	// Settings are those that the program printed, such as its threads. Runs that differ in them are no repeats.
	Settings map[string]string
	// Results is empty if the run was cut short, or was not asked to print its figures.
	Results []Result
	// Failure is a sentence on why the figures must not be used, or "".
	Failure string
}

// A Result holds the figures of one thing that a run measured.
type Result struct {
	// Part tells a run's results apart: a stressor, a Redis command, fio's JOB/read. It is "" if there can be only one.
	Part string
	// Readings is never empty, and its first is primary. That may be zero, if the run was too short.
	Readings []Reading
}

// A Reading is a figure with its meaning.
type Reading struct {
	Name string
	// Unit is a base unit, such as s, B/s or op/s.
	Unit   string
	Better Better
	Figure
}
