package job

import (
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts/redact"
	"github.com/osdelta/osdelta/internal/input"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

// privacy spells things for a record, without the names of this machine, its
// user and the sides' hosts, and without secrets.
type privacy struct {
	off          bool
	hosts, users []string
}

func newPrivacy(off bool, sides []plan.Side) privacy {
	p := privacy{off: off}
	p.hosts, p.users = redact.Identity()
	for _, s := range sides {
		if s.Target == nil || s.Target.Host == "" {
			continue
		}
		at := strings.LastIndex(s.Target.Host, "@")
		p.hosts = append(p.hosts, s.Target.Host[at+1:])
		p.users = append(p.users, s.Target.Host[:max(at, 0)])
	}
	return p
}

// Reveals reports whether text holds something that a record would hide.
func (a Access) Reveals(text string) bool { return newPrivacy(a.NoRedact, nil).text(text) != text }

// redactor also hides the names that a side reports. It is nil under --no-redact.
func (p privacy) redactor(hosts, users []string) *redact.Redactor {
	if p.off {
		return nil
	}
	return redact.New(slices.Concat(p.hosts, hosts), slices.Concat(p.users, users))
}

func (p privacy) text(text string) string { return p.redactor(nil, nil).Text(text) }

func (p privacy) spec(s record.Spec) record.Spec {
	s.Command = p.text(s.Command)
	s.Prepare = p.text(s.Prepare)
	s.Metrics = p.metrics(s.Metrics)
	for _, name := range bench.TextParams(s) {
		s = s.With(name, p.text(s.Params[name]))
	}
	return s
}

func (p privacy) metrics(metrics []record.OutputMetric) []record.OutputMetric {
	public := slices.Clone(metrics)
	for i, m := range metrics {
		public[i].Pattern = p.text(m.Pattern)
	}
	return public
}

// redactImported redacts the patterns that other tools' files were read with.
func (p privacy) redactImported(saved input.Set) {
	for _, rec := range saved.Recordings {
		if rec.Header.Instrument == "" {
			continue
		}
		for i, b := range rec.Benches {
			rec.Benches[i].Spec.Metrics = p.metrics(b.Spec.Metrics)
		}
	}
}

// target hides a host whatever its name, and all that follows an ssh in a command prefix.
func (p privacy) target(t plan.Target) string {
	if p.off {
		return t.String()
	}
	if t.Host != "" {
		t.Host = "[host]"
	}
	if t.Context != "" {
		t.Context = redact.Redacted // those of clouds hold an account's number
	}
	isSSH := func(word string) bool { return strings.HasSuffix(strings.TrimSuffix(word, ".exe"), "ssh") }
	if i := slices.IndexFunc(t.Prefix, isSSH); i >= 0 {
		t.Prefix = append(slices.Clone(t.Prefix[:i+1]), "[host]")
	}
	return p.text(t.String())
}

func namesAHost(t plan.Target) bool { return t.Kind == plan.SSH || t.Kind == plan.Exec }

// command returns a command line without private details.
func (p privacy) command(args []string) []string {
	out := []string{"osdelta"}
	for _, arg := range args {
		out = append(out, p.argument(arg))
	}
	return out
}

// argument redacts one word of a command line, which may be a side.
func (p privacy) argument(arg string) string {
	if side, err := plan.ParseSide(arg); err == nil && side.Target != nil &&
		(namesAHost(*side.Target) || side.Target.Context != "") {
		arg = p.target(*side.Target)
		if side.Named {
			arg = side.Name + "=" + arg
		}
	}
	return p.text(arg)
}
