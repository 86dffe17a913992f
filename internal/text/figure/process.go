package figure

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// maxPrintouts bounds what is kept of one stream.
const maxPrintouts = 5000

// ErrUnrecognised reports output without the results of any well-known program.
var ErrUnrecognised = errors.New("the output has no figures of a program that osdelta knows")

// A Process gathers what well-known programs print in one run of a command, in bounded memory.
type Process struct {
	// Stdout and Stderr take its streams.
	Stdout, Stderr *Scanner
	streams        [2]stream
}

type stream struct {
	recogniser *Recogniser
	printouts  []Printout
	results    int
}

// NewProcess returns a Process that has printed nothing yet.
func NewProcess() *Process {
	p := &Process{}
	p.Stdout, p.Stderr = p.streams[0].start(), p.streams[1].start()
	return p
}

func (s *stream) start() *Scanner {
	s.recogniser = NewRecogniser(func(found Printout) {
		if s.results += max(len(found.Results), 1); s.results <= maxPrintouts {
			s.printouts = append(s.printouts, found)
		}
	})
	lines := 0
	return &Scanner{sawLine: func(line string) {
		lines++
		s.recogniser.Line(lines, line)
	}}
}

// Results ends the streams, and returns their results under distinct names.
// manyCPUs says that Go would have added their number to its benchmarks' names.
func (p *Process) Results(manyCPUs bool) ([]Result, error) {
	p.Stdout.Flush()
	p.Stderr.Flush()
	var printouts []Printout
	for i := range p.streams {
		s := &p.streams[i]
		s.recogniser.End()
		if s.results > maxPrintouts {
			return nil, fmt.Errorf("the command printed over %d results: have it print fewer", maxPrintouts)
		}
		printouts = append(printouts, s.printouts...)
	}
	if i := slices.IndexFunc(printouts, func(p Printout) bool { return p.Failure != "" }); i >= 0 {
		return nil, errors.New(printouts[i].Failure)
	}
	var goLines, others []Printout
	for _, printout := range printouts {
		if printout.Program == GoTest {
			goLines = append(goLines, printout)
		} else if len(printout.Results) > 0 {
			others = append(others, printout)
		}
	}
	results := append(goResults(goLines, manyCPUs), programResults(others)...)
	if len(results) == 0 {
		return nil, ErrUnrecognised
	}
	return results, nil
}

// StdoutHadResults reports whether Results found any on standard output.
func (p *Process) StdoutHadResults() bool { return p.streams[0].results > 0 }

// programResults numbers the runs of one program, which may do different work, and does not average them.
func programResults(printouts []Printout) (results []Result) {
	runs := map[string]int{}
	for _, printout := range printouts {
		runs[printout.Program]++
		for _, result := range printout.Results {
			if len(printouts) > 1 {
				run := strings.ReplaceAll(printout.Program, " ", "-")
				if n := runs[printout.Program]; n > 1 {
					run += "#" + strconv.Itoa(n)
				}
				result.Part = strings.TrimSuffix(run+"/"+result.Part, "/")
			}
			results = append(results, result)
		}
	}
	return results
}

// goResults averages the lines that -count repeats, and adds the package to a name that two have.
func goResults(lines []Printout, manyCPUs bool) (results []Result) {
	type benchmark struct{ pkg, name string }
	var order []benchmark
	repeats := map[benchmark][]Result{}
	packages := map[string]int{}
	for _, line := range lines {
		b := benchmark{line.Settings["pkg"], line.Results[0].Part}
		if repeats[b] == nil {
			order = append(order, b)
			packages[b.name]++
		}
		repeats[b] = append(repeats[b], line.Results[0])
	}
	suffix := sharedCPUSuffix(slices.Collect(maps.Keys(packages)), manyCPUs)
	for _, b := range order {
		name := strings.TrimSuffix(b.name, suffix)
		if packages[b.name] > 1 {
			name = path.Join(b.pkg, name)
		}
		results = append(results, Result{Part: name, Readings: meanReadings(repeats[b])})
	}
	return results
}

// sharedCPUSuffix returns the -N that Go has put after every name, or "". Sides may differ in it.
func sharedCPUSuffix(names []string, manyCPUs bool) string {
	if len(names) == 0 || !manyCPUs {
		return ""
	}
	dash := strings.LastIndex(names[0], "-")
	if dash < 0 || !allDigits(names[0][dash+1:]) {
		return ""
	}
	suffix := names[0][dash:]
	if slices.ContainsFunc(names, func(name string) bool { return !strings.HasSuffix(name, suffix) }) {
		return ""
	}
	return suffix
}

func meanReadings(repeats []Result) []Reading {
	means := slices.Clone(repeats[0].Readings)
	for i, first := range means {
		var sum, count float64
		for _, repeat := range repeats {
			if j := slices.IndexFunc(repeat.Readings, func(r Reading) bool { return r.Name == first.Name }); j >= 0 {
				sum += repeat.Readings[j].Value
				count++
			}
		}
		means[i].Value = sum / count
	}
	return means
}

// Programs lists the well-known programs.
func Programs() (names []string) {
	for _, p := range knownPrograms() {
		names = append(names, p.name)
	}
	return append(names, GoTest)
}

// NamesProgram reports whether a shell command seems to run a well-known program that reports on standard output.
func NamesProgram(command string) bool {
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()/='\"", r) })
	text := " " + strings.Join(words, " ") + " "
	return slices.ContainsFunc(append(Programs(), "-bench", "-test.bench"), func(name string) bool {
		// dd's standard output is its data, and go test prints figures only with -bench.
		return name != "dd" && name != GoTest && strings.Contains(text, " "+name+" ")
	})
}
