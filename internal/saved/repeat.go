package saved

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/record"
)

// A Repeat is how to measure again what files hold.
type Repeat struct {
	Specs []bench.Spec
	// Foreign holds those of Specs that run a command or build code named by a
	// record that was not made here. The user must see them first.
	Foreign []bench.Spec
	// Impossible says what cannot be measured again, and why.
	Impossible []string
}

// RunsUsersCode reports whether a spec names a command, a directory or a module.
func RunsUsersCode(s bench.Spec) bool {
	b, _ := s.Benchmark()
	return s.IsCommand() || slices.ContainsFunc(s.TextParams(), func(name string) bool { return s.Params[name] != b.Default().Params[name] })
}

// Redact returns a spec as a record may hold it.
func Redact(s bench.Spec, r *facts.Redactor) bench.Spec {
	s.Command, s.Prepare = r.Text(s.Command), r.Text(s.Prepare)
	for _, name := range s.TextParams() {
		s = s.With(name, r.Text(s.Params[name]))
	}
	return s
}

// Repeat returns the wanted benchmarks with the files' parameters, in today's
// versions. original returns the unredacted specs of a recording made here.
func (s Set) Repeat(wanted func(bench.Spec) bool, original func(id string) []bench.Spec, r *facts.Redactor) Repeat {
	var out Repeat
	seen := map[string]bool{}
	// osdelta's own recordings go first, since only they know their commands.
	ownFirst := slices.SortedStableFunc(slices.Values(s.Recordings), func(x, y *record.Recording) int {
		return min(len(x.Header.Instrument), 1) - min(len(y.Header.Instrument), 1)
	})
	for _, rec := range ownFirst {
		own := original(rec.Header.ID)
		for _, b := range rec.Benches {
			if seen[b.Spec.Identity()] || !wanted(b.Spec) {
				continue
			}
			seen[b.Spec.Identity()] = true
			spec, foreign, err := restore(b, own, r)
			if err != nil {
				out.Impossible = append(out.Impossible, fmt.Sprintf("%s: %v", b.ID, err))
				continue
			}
			if slices.ContainsFunc(out.Specs, func(have bench.Spec) bool { return have.Identity() == spec.Identity() }) {
				continue
			}
			out.Specs = append(out.Specs, spec)
			if foreign {
				out.Foreign = append(out.Foreign, spec)
			}
		}
	}
	return out
}

func restore(b record.Bench, own []bench.Spec, r *facts.Redactor) (spec bench.Spec, foreign bool, err error) {
	stored := b.Spec
	// An id proves nothing by itself: the record must also still say what was run.
	i := slices.IndexFunc(own, func(s bench.Spec) bool { return same(s, stored) || same(Redact(s, r), stored) })
	if i >= 0 {
		stored = own[i]
	}
	entry, known := stored.Benchmark()
	switch {
	case !known:
		return spec, false, fmt.Errorf("osdelta has no such benchmark")
	case stored.IsCommand() && stored.Command == "":
		return spec, false, fmt.Errorf("its command is unknown; give it with --cmd '%s=SHELL'", strings.TrimPrefix(stored.Name, bench.CommandPrefix))
	case i < 0 && facts.HasPlaceholder(stored.Command+stored.Prepare+stored.Identity()):
		return spec, false, fmt.Errorf("private parts of it were redacted; give it with --cmd or --bench")
	}
	spec = entry.Default()
	if stored.IsCommand() {
		spec.Command, spec.Prepare = stored.Command, stored.Prepare
	}
	for _, name := range slices.Sorted(maps.Keys(stored.Params)) {
		if spec, err = spec.Set(name, stored.Params[name]); err != nil {
			return spec, false, err
		}
	}
	return spec, i < 0 && RunsUsersCode(spec), nil
}

func same(x, y bench.Spec) bool {
	return x.Identity() == y.Identity() && x.Command == y.Command && x.Prepare == y.Prepare
}
