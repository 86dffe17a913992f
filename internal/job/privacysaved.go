package job

import (
	"maps"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/facts/redact"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

// redactSaved makes recordings read as if they had been made with p. That keeps the
// secrets of a --no-redact record out of a new one, and lets their commands match.
func (p privacy) redactSaved(recordings []*record.Recording) error {
	if p.off {
		return nil
	}
	for _, rec := range recordings {
		if rec.Header.Instrument != "" {
			continue // the importer has done it
		}
		p.withHostsOf(rec).redactTexts(rec)
		if err := p.redactBenches(rec); err != nil {
			return err
		}
	}
	return nil
}

// redactEvenly redacts all recordings if only some are. Otherwise equal commands
// and facts would differ in a report.
func redactEvenly(recordings []*record.Recording) {
	isImported := func(rec *record.Recording) bool { return rec.Header.Instrument != "" }
	own := slices.DeleteFunc(slices.Clone(recordings), isImported)
	showsNoRedaction := func(rec *record.Recording) bool { return !showsRedaction(rec) }
	if slices.ContainsFunc(own, showsRedaction) && slices.ContainsFunc(own, showsNoRedaction) {
		_ = newPrivacy(false, nil).redactSaved(own) // benchmarks that would read alike stay as they are
	}
}

func showsRedaction(rec *record.Recording) bool {
	for _, set := range rec.Facts {
		if slices.ContainsFunc(slices.Collect(maps.Values(set)), redact.HasPlaceholder) {
			return true
		}
	}
	return slices.ContainsFunc(rec.Benches, func(b record.Bench) bool { return isRedacted(b.Spec) })
}

func isRedacted(s record.Spec) bool {
	inPattern := func(m record.OutputMetric) bool { return redact.HasPlaceholder(m.Pattern) }
	return redact.HasPlaceholder(s.Command+s.Prepare+bench.Identity(s)) || slices.ContainsFunc(s.Metrics, inPattern)
}

// withHostsOf also hides the hosts that a recording's targets name.
func (p privacy) withHostsOf(rec *record.Recording) privacy {
	var sides []plan.Side
	for _, s := range rec.Sides {
		if t, err := plan.ParseTarget(s.Target); err == nil {
			sides = append(sides, plan.Side{Target: &t})
		}
	}
	theirs := newPrivacy(p.off, sides)
	return privacy{off: p.off, hosts: slices.Concat(p.hosts, theirs.hosts), users: slices.Concat(p.users, theirs.users)}
}

// redactTexts covers all but the benchmarks.
func (p privacy) redactTexts(rec *record.Recording) {
	redactor, assignments := p.redactor(nil, nil), assignmentsIn(rec)
	hide := func(texts ...*string) {
		for _, text := range texts {
			if *text != "" {
				*text = redactor.Text(redact.Scrub(*text, assignments))
			}
		}
	}
	// Redaction would mangle a later release's digests and ids, so it needs a reason.
	if slices.ContainsFunc(rec.Header.Command, func(arg string) bool { return strings.HasPrefix(arg, "--no-redact") }) {
		rec.Unknown.Rewrite(func(member, text string) string {
			if !record.IsReference(member) {
				hide(&text)
			}
			return text
		})
	}
	hide(&rec.Header.PlanFile, &rec.Header.Agent)
	for i, arg := range rec.Header.Command {
		if i > 0 { // the first is the program
			rec.Header.Command[i] = p.argument(arg)
		}
	}
	for i, side := range rec.Sides {
		rec.Sides[i].Target = p.argument(side.Target)
		rec.Sides[i].Template = p.argument(side.Template)
	}
	for side, set := range rec.Facts {
		rec.Facts[side] = redactor.Facts(set)
	}
	for _, sample := range rec.Samples {
		hide(&sample.Error, &sample.Skipped)
	}
	for _, profile := range rec.Profiles {
		hide(&profile.Error)
	}
	for i := range rec.Builds {
		hide(&rec.Builds[i].Error)
	}
	for i := range rec.Faults {
		hide(&rec.Faults[i].Message)
	}
	for i := range rec.Warnings {
		hide(&rec.Warnings[i].Message)
	}
}

// assignmentsIn returns the KEY=VALUE words whose values a side's programs may have printed.
func assignmentsIn(rec *record.Recording) (words []string) {
	for _, set := range rec.Facts {
		for key, value := range set {
			if name, ok := strings.CutPrefix(key, facts.EnvPrefix); ok {
				words = append(words, name+"="+value)
			}
		}
	}
	for _, b := range rec.Benches {
		words = append(words, strings.Fields(b.Spec.Prepare+" "+b.Spec.Command)...)
	}
	return words
}

// redactBenches changes nothing if it fails.
func (p privacy) redactBenches(rec *record.Recording) error {
	benches := slices.Clone(rec.Benches)
	newIDs, taken := map[string]string{}, map[string]bool{}
	for i, b := range benches {
		benches[i].Spec = p.spec(b.Spec)
		id := b.ID
		if label := bench.Label(benches[i].Spec); label != bench.Label(b.Spec) {
			id = label
			newIDs[b.ID] = id
		}
		if taken[id] {
			return errReadAlike(id)
		}
		taken[id] = true
	}
	rec.Benches = benches
	rec.RenameBenches(newIDs)
	return nil
}

func errReadAlike(label string) error {
	return Usagef("two benchmarks both read %s once private details are redacted: pass --no-redact", label)
}

// comparableFacts returns an earlier recording's facts, by side, as far as they
// can be held against facts that are read with p.
func (p privacy) comparableFacts(rec *record.Recording) map[string]facts.Set {
	bySide := map[string]facts.Set{}
	for side, set := range rec.Facts {
		bySide[side] = p.redactor(nil, nil).Facts(set)
		if p.off {
			maps.DeleteFunc(bySide[side], func(_, value string) bool { return redact.HasPlaceholder(value) })
		}
	}
	return bySide
}
