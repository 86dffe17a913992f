package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

// CommandsAsSides returns a recording in which the commands of an imported one
// are the sides of one benchmark, Timed; the first is the baseline. It is false
// unless rec holds several commands and nothing else. The result takes over
// rec's samples, so rec must not be used again.
func CommandsAsSides(rec *record.Recording) (*record.Recording, bool) {
	if !isImportedSide(rec) || len(rec.Benches) < 2 || len(commandsOf(rec)) != len(rec.Benches) {
		return rec, false
	}
	out := &record.Recording{
		Header:   rec.Header,
		Samples:  rec.Samples,
		Warnings: slices.Clone(rec.Warnings),
		End:      rec.End,
	}
	sharedFacts, hasFacts := rec.Facts[rec.Sides[0].Name]
	timed := &series{}
	sideOfBench := map[string]string{}
	for _, b := range rec.Benches {
		name := strings.TrimPrefix(b.Spec.Name, record.CommandPrefix)
		sideOfBench[b.ID] = name
		out.Sides = append(out.Sides, record.Side{Name: name})
		if hasFacts {
			out.Apply(record.Event{Facts: &record.Facts{Side: name, Facts: maps.Clone(sharedFacts)}})
		}
		for _, metric := range b.Metrics {
			timed.declare(metric)
		}
	}
	spec := record.Spec{Name: Timed, Metrics: rec.Benches[0].Spec.Metrics}
	out.Benches = []record.Bench{{ID: Timed, Spec: spec, Metrics: timed.metrics}}
	for _, sample := range out.Samples {
		sample.Side = sideOfBench[sample.Bench]
		sample.Bench = Timed
	}
	return out, true
}

// isImportedSide reports whether rec is another tool's output for one side.
func isImportedSide(rec *record.Recording) bool {
	return rec.Header.Instrument != "" && len(rec.Sides) == 1
}

func commandsOf(rec *record.Recording) []*record.Bench {
	var commands []*record.Bench
	for i, b := range rec.Benches {
		if b.Spec.IsCommand() {
			commands = append(commands, &rec.Benches[i])
		}
	}
	return commands
}

// MatchCommands prepares recordings, imported or not, to be compared. An
// imported Timed takes the name that another recording gives the same command,
// or else the name of the only command that the others have. A match between
// commands that are not known to be the same gets a warning.
func MatchCommands(recs ...*record.Recording) {
	var unnamed []*record.Recording // those whose only command is an imported Timed
	names := map[string]bool{}      // of the other recordings' commands
	nameOfText := map[string]string{}
	for _, rec := range recs {
		commands := commandsOf(rec)
		if isImportedSide(rec) && len(commands) == 1 && commands[0].Spec.Name == Timed {
			unnamed = append(unnamed, rec)
			continue
		}
		for _, b := range commands {
			names[b.Spec.Name] = true
			nameOfText[strings.TrimPrefix(b.Spec.Name, record.CommandPrefix)] = b.Spec.Name
			if b.Spec.Command != "" {
				nameOfText[commandName(b.Spec.Command)] = b.Spec.Name
			}
		}
	}
	firstText := "" // of the commands that stay Timed
	for _, rec := range unnamed {
		text := rec.Facts[rec.Sides[0].Name][timedCommandFact]
		name, known := nameOfText[text]
		switch {
		case known:
			renameCommand(rec, name)
		case len(names) == 1 && !names[Timed]:
			onlyName := slices.Collect(maps.Keys(names))[0]
			renameCommand(rec, onlyName)
			warnOfMatch(rec, "An imported command is compared with %s because each side has only one", quote(onlyName))
		case firstText != "" && text != "" && text != firstText:
			warnOfMatch(rec, "%s compares different commands, %s and %s", Timed, quote(firstText), quote(text))
		default:
			firstText = cmp.Or(firstText, text)
		}
	}
}

func warnOfMatch(rec *record.Recording, format string, args ...any) {
	message := fmt.Sprintf(format, args...) + ". Check that they did the same work."
	rec.Warnings = append(rec.Warnings, record.Warning{Code: record.WarnDifferentCommands, Message: message})
}

// renameCommand renames the only command of rec.
func renameCommand(rec *record.Recording, name string) {
	b := commandsOf(rec)[0]
	for _, sample := range rec.Samples {
		if sample.Bench == b.ID {
			sample.Bench = name
		}
	}
	b.ID = name
	b.Spec.Name = name
}

// SidesAsBenches makes one side of an imported recording's several, with a benchmark for each.
// It is for files that all have the same sides, such as two directories before and after a change.
func SidesAsBenches(rec *record.Recording) {
	whole := *rec
	rec.Sides, rec.Benches, rec.Facts = []record.Side{{}}, nil, nil
	shared := maps.Clone(whole.Facts[whole.Sides[0].Name])
	for _, side := range whole.Sides {
		maps.DeleteFunc(shared, func(key, value string) bool { return whole.Facts[side.Name][key] != value })
	}
	for _, s := range rec.Samples {
		b := whole.Benches[slices.IndexFunc(whole.Benches, func(b record.Bench) bool { return b.ID == s.Bench })]
		if text := whole.Facts[s.Side][timedCommandFact]; b.Spec.Name == Timed && text != "" {
			b.Spec.Name = record.CommandPrefix + text
		}
		b.Spec.Name += " (" + s.Side + ")"
		b.ID = bench.Label(b.Spec)
		if !slices.ContainsFunc(rec.Benches, func(have record.Bench) bool { return have.ID == b.ID }) {
			rec.Benches = append(rec.Benches, b)
		}
		s.Side, s.Bench = "", b.ID
	}
	if delete(shared, timedCommandFact); len(shared) > 0 {
		rec.Apply(record.Event{Facts: &record.Facts{Facts: shared}})
	}
}
