package job

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

// runsUsersCode reports whether a spec names a command, a directory or a module.
func runsUsersCode(s record.Spec) bool {
	b, _ := bench.Of(s)
	isGiven := func(name string) bool { return s.Params[name] != b.Default().Params[name] }
	return s.IsCommand() || slices.ContainsFunc(bench.TextParams(s), isGiven)
}

// needsConsent reports whether a record alone may not start a benchmark: it runs
// code that the record names, or downloads some.
func needsConsent(s record.Spec) bool { return runsUsersCode(s) || notice(s) != "" }

// notice is what the user should hear before a benchmark runs, or "".
func notice(s record.Spec) string {
	if b, _ := bench.Of(s); b.Notice != nil {
		return b.Notice(s)
	}
	return ""
}

// restore turns a record's benchmark into one that can be measured. own holds the
// unredacted specs of a recording that was made here. A spec is foreign if it needs
// consent and is not one of those.
func restore(stored record.Spec, own []record.Spec, p privacy) (spec record.Spec, foreign bool, err error) {
	// An id proves nothing by itself: the record must also still say what was run.
	i := slices.IndexFunc(own, func(s record.Spec) bool {
		return sameWork(s, stored) || isRedacted(stored) && sameWork(p.spec(s), p.spec(stored))
	})
	isOwn := i >= 0
	if isOwn {
		stored = own[i]
	}
	entry, known := bench.Of(stored)
	switch {
	case !known:
		return spec, false, errors.New("osdelta has no such benchmark")
	case stored.IsCommand() && stored.Command == "":
		name := strings.TrimPrefix(stored.Name, record.CommandPrefix)
		return spec, false, fmt.Errorf("its command is unknown; give it with --cmd '%s=SHELL'", name)
	case !isOwn && isRedacted(stored):
		return spec, false, errors.New("private parts of it were redacted; give it with --cmd or --bench")
	}
	if err := bench.CheckMetrics(stored.Metrics); err != nil {
		return spec, false, err
	}
	spec = entry.Default()
	if stored.IsCommand() {
		spec.Command, spec.Prepare = stored.Command, stored.Prepare
		spec.Metrics, spec.Params, spec.At = stored.Metrics, stored.Params, stored.At
		return spec, !isOwn, nil
	}
	spec.At = stored.At
	for _, name := range slices.Sorted(maps.Keys(stored.Params)) {
		if spec, err = bench.Set(spec, name, stored.Params[name]); err != nil {
			return spec, false, err
		}
	}
	return spec, !isOwn && needsConsent(spec), nil
}

func sameWork(x, y record.Spec) bool {
	return bench.Identity(x) == bench.Identity(y) && x.Command == y.Command && x.Prepare == y.Prepare &&
		slices.Equal(x.Metrics, y.Metrics)
}
