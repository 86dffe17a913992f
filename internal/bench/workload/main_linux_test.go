package workload_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/osdelta/osdelta/internal/agent"
	"github.com/osdelta/osdelta/internal/agent/agenttest"
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/target/process"
	"github.com/osdelta/osdelta/internal/wire"
)

func TestMain(m *testing.M) {
	agent.Main()
	os.Exit(m.Run())
}

type session struct{ *process.Process }

func (session) Inspect(facts.Set) (facts.Set, error) { return nil, nil }

// sideAfter opens an agent that a shell, started through prefix, execs after setup.
func sideAfter(t *testing.T, prefix []string, setup string) *agenttest.Agent {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	args := slices.Concat(prefix, []string{"/bin/sh", "-ec", setup + `; exec "$0" "$1"`, self, wire.AgentArg})
	p, err := process.Start(exec.Command(args[0], args[1:]...))
	if err != nil {
		t.Fatal(err)
	}
	return agenttest.Attach(t, session{p}, wire.Open{})
}

// spec reads one benchmark as --bench does.
func spec(t *testing.T, text string) bench.Spec {
	t.Helper()
	specs, err := bench.Select(text)
	if err != nil || len(specs) != 1 {
		t.Fatalf("Select(%q) = %v, %v", text, specs, err)
	}
	return specs[0]
}

// measure takes a sample that must succeed, and give the catalogue's metrics.
func measure(t *testing.T, a *agenttest.Agent, s bench.Spec) bench.Result {
	t.Helper()
	return complete(t, s, a.Measure(s, 0))
}

func complete(t *testing.T, s bench.Spec, out wire.Outcome) bench.Result {
	t.Helper()
	if out.Result == nil {
		t.Fatalf("%s: %+v", s.Label(), out)
	}
	r := *out.Result
	b, _ := s.Benchmark()
	for _, m := range b.Metrics {
		if v, ok := r.Values.Get(m.Name); !ok || v < 0 {
			t.Errorf("%s: no %s in %v", s.Label(), m.Name, r.Values)
		}
	}
	if len(r.Values) != len(b.Metrics) || r.Counters.Ops < 1 {
		t.Errorf("%s: %+v", s.Label(), r)
	}
	return r
}

func value(r bench.Result, m bench.Metric) float64 {
	v, _ := r.Values.Get(m.Name)
	return v
}

func wantFailure(t *testing.T, out wire.Outcome, parts ...string) {
	t.Helper()
	wantText(t, out, out.Error, parts)
}

func wantSkip(t *testing.T, out wire.Outcome, parts ...string) {
	t.Helper()
	wantText(t, out, out.Skipped, parts)
}

func wantText(t *testing.T, out wire.Outcome, text string, parts []string) {
	t.Helper()
	for _, part := range parts {
		if out.Result != nil || !strings.Contains(text, part) {
			t.Errorf("want %q in %+v", part, out)
		}
	}
}
