package importer

import (
	"path"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

// cutProcs splits off the -N that gives GOMAXPROCS.
func cutProcs(name string) (stem, procs string) {
	dash := strings.LastIndexByte(name, '-')
	if dash > 0 && allDigits(name[dash+1:]) {
		return name[:dash], name[dash+1:]
	}
	return name, ""
}

// nameGoBenchmarks names each go/NAME. A GOMAXPROCS that all share becomes a
// fact, so that machines of different sizes compare, and a package appears
// only where two have the same benchmark.
func nameGoBenchmarks(out *results, sides []*side) {
	var benchmarks []*series
	procsSeen := map[string]bool{}
	packages := map[string]int{} // how many have each benchmark
	for _, s := range out.series {
		if s.key.kind != goSeries {
			continue
		}
		benchmarks = append(benchmarks, s)
		packages[s.key.name]++
		if s.goodRuns > 0 { // a failure may be reported without its -N
			_, procs := cutProcs(s.key.name)
			procsSeen[procs] = true
		}
	}
	for _, s := range benchmarks {
		name := s.key.name
		stem, procs := cutProcs(name)
		sharedByAll := len(procsSeen) == 1 && procsSeen[procs]
		if procs != "" && sharedByAll {
			name = stem
			for _, side := range sides {
				side.facts[goMaxProcsFact] = procs
			}
		}
		if packages[s.key.name] > 1 && s.key.scope != "" {
			name = path.Base(s.key.scope) + "." + name
		}
		s.spec.Name = "go/" + name
	}
}

// exportedSpec undoes the naming of --format benchfmt, which writes
// mem/memcpy:size=1GiB as Mem/memcpy/size=1GiB.
func exportedSpec(exported string) (record.Spec, bool) {
	group, rest, _ := strings.Cut(exported, "/")
	if group == "Cmd" && rest != "" {
		return record.Spec{Name: record.CommandPrefix + rest}, true
	}
	parts := strings.Split(rest, "/")
	name := strings.ToLower(group) + "/" + parts[0]
	if _, ok := bench.Lookup(name); !ok {
		return record.Spec{}, false
	}
	settings := params{}
	lastKey := ""
	for _, part := range parts[1:] {
		key, value, isSetting := strings.Cut(part, "=")
		switch {
		case isSetting:
			settings[key] = value
			lastKey = key
		case lastKey != "":
			settings[lastKey] += "/" + part // the value is a path
		default:
			return record.Spec{}, false
		}
	}
	return importedSpec(name, settings), true
}
