package bench

import (
	"slices"
	"strings"
)

// A Topic is a group of benchmarks that measure like things.
type Topic struct {
	Name string
	// About says in plain words what they time.
	About string
	// families are the parts of their names before the slash.
	families []string
}

// Topics are in the order of a report. The first takes whatever the catalogue does not know.
var Topics = []Topic{
	{Name: "Your work", About: "the commands and results that you gave"},
	{"Applications", "real programs and builds", []string{"app", "build"}},
	{"Files", "finding, reading and writing them", []string{"fs"}},
	{"Processes", "calling the kernel, and starting programs", []string{"syscall", "proc"}},
	{"Scheduling", "handing work from one process to another", []string{"sched"}},
	{"Sockets", "messages within the machine", []string{"ipc", "net"}},
	{"Memory", "getting, copying and reaching it", []string{"mem"}},
	{"Windows", "crossing between Windows and Linux", []string{"win"}},
	{"The machine itself", "work that no kernel should change", []string{"control", "reference"}},
}

// TopicOf returns the index in Topics of a benchmark's name.
func TopicOf(name string) int {
	family, _, _ := strings.Cut(name, "/")
	return max(0, slices.IndexFunc(Topics, func(t Topic) bool { return slices.Contains(t.families, family) }))
}
