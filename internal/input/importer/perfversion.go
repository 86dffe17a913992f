package importer

import (
	"maps"
	"strconv"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
)

// applyPerfVersion deals with the benchmarks whose meaning depends on the perf
// that ran them. The log may print its version anywhere, so this comes last.
func applyPerfVersion(out *results) {
	version, known := out.facts[perfVersionFact]
	if marks := out.blocks.marks[perfVersionFact]; len(marks) > 1 {
		version, known = "", false
	}
	for _, s := range out.series {
		if s.key.kind != catalogueSeries || s.exported {
			continue
		}
		name := s.spec.Name
		isPipe := strings.HasPrefix(name, "sched/pipe")
		switch {
		case isPipe && !known:
			out.warn(record.WarnUnknownPerfVersion,
				"perf's version is unknown. "+
					"From perf 6.15 on, sched pipe sends both ways at once and reads about twice as fast, "+
					"so a change may come from perf alone. Keep the output of `perf --version` in each log.")
		case isPipe && versionAtLeast(version, 6, 15):
			s.spec = asPipeExchange(s.spec)
			out.warn(record.WarnPerfPipeExchange,
				"From perf 6.15 on, sched pipe sends both ways at once, "+
					"so the result of perf %s counts as sched/pipe-exchange "+
					"and is not compared with an older perf's sched/pipe. "+
					"Use one perf on both sides, or `osdelta run`.",
				version)
		case isOneOf(name, "mem/memcpy", "mem/memset"):
			out.warn(record.WarnUnknownMemcpy,
				"perf's default memcpy and memset are those of the C library it was built with, "+
					"whatever the label says, so the routine that ran is unknown. "+
					"Routines can differ twofold on one kernel; `osdelta run` uses the same one everywhere.")
		case name == "mem/memcpy-movsq" && (!known || versionAtLeast(version, 6, 4)):
			out.warn(record.WarnUnknownPerfVersion,
				"Newer versions of perf run rep movsb under the name x86-64-movsq, "+
					"so mem/memcpy-movsq may be either routine. Use one perf on both sides, or `osdelta run`.")
		}
	}
}

// asPipeExchange returns the sched/pipe-exchange that has a pipe benchmark's settings.
func asPipeExchange(pipe record.Spec) record.Spec {
	settings := params{}
	maps.Copy(settings, pipe.Params)
	if pipe.Name == "sched/pipe-1cpu" {
		settings.notePinning(1)
	}
	return importedSpec("sched/pipe-exchange", settings)
}

// versionAtLeast reports whether a version such as 6.15.3-arch1 is wantMajor.wantMinor or later.
func versionAtLeast(version string, wantMajor, wantMinor int) bool {
	majorText, rest, _ := strings.Cut(version, ".")
	major, _ := strconv.Atoi(majorText)
	if major != wantMajor {
		return major > wantMajor
	}
	afterMinor := strings.TrimLeftFunc(rest, isDigit)
	minor, _ := strconv.Atoi(strings.TrimSuffix(rest, afterMinor))
	return minor >= wantMinor
}
