package bench

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/osdelta/osdelta/internal/record"
)

func TestCatalogueEntriesAreComplete(t *testing.T) {
	seen := map[string]bool{}
	for _, b := range All() {
		if seen[b.Name] || !strings.Contains(b.Name, "/") || strings.HasPrefix(b.Name, record.CommandPrefix) {
			t.Errorf("%s: the name is taken, or is not GROUP/NAME", b.Name)
		}
		seen[b.Name] = true
		if b.Version < 1 || len(b.Metrics) == 0 || b.Timed == "" || b.Matters == "" {
			t.Errorf("%s lacks a version, metrics or prose", b.Name)
		}
		if n := utf8.RuneCountInString(b.Summary); n == 0 || n > 50 {
			t.Errorf("%s: the summary has %d characters, want 1 to 50", b.Name, n)
		}
		for _, p := range b.Params {
			if p.Help == "" {
				t.Errorf("%s: %s has no help", b.Name, p.Name)
			}
			if got, err := p.canonical(p.Default); p.Default != "" && (err != nil || got != p.Default) {
				t.Errorf("%s: the default %s=%s reads as %q, %v", b.Name, p.Name, p.Default, got, err)
			}
		}
	}
}

func TestNoticesTellOfDownloads(t *testing.T) {
	for item, want := range map[string][]string{
		"build/go":                            nil,
		"build/go:toolchain=go1.27.1":         {"go1.27.1", "MB"},
		"build/go:module=a.example/m@v1.0.0":  {"a.example/m@v1.0.0"},
		"build/goreleaser":                    {"MB", "minutes"},
		"build/goreleaser:toolchain=go1.27.1": {"minutes", "go1.27.1"},
	} {
		s := mustSelect(t, item)[0]
		b, _ := Of(s)
		got := b.Notice(s)
		if (got == "") != (want == nil) || slices.ContainsFunc(want, func(part string) bool {
			return !strings.Contains(got, part)
		}) {
			t.Errorf("%s: notice %q, want %q in it", item, got, want)
		}
	}
}

// A benchmark without traits would silently get no candidates, no advice and no allowance for drift.
func TestEveryBenchmarkDeclaresItsTraits(t *testing.T) {
	speaksForNoWork := []string{Control, "mem/fault-huge", "mem/refault"}
	for _, b := range All() {
		traits := b.Traits
		if !traits.LeansOn.Overlaps(Core) || traits.Drift.Adjusted <= 0 {
			t.Errorf("%s must say what it leans on, and its drift: %+v", b.Name, traits)
		}
		if traits.Is != "" && traits.Suggests != nil {
			t.Errorf("%s is a workload or a microbenchmark, not both", b.Name)
		}
		speaks := traits.Is != "" || traits.Suggests != nil
		if speaks == (b.FromWindows || slices.Contains(speaksForNoWork, b.Name)) {
			t.Errorf("%s must name the work that it speaks for, or be listed here", b.Name)
		}
	}
	for _, work := range Works() {
		if len(work.Workloads()) == 0 {
			t.Errorf("the standard suite has no workload for %s", work)
		}
	}
}

func TestParametersChangeTraits(t *testing.T) {
	traits := func(item string) Traits { return TraitsOf(mustSelect(t, item)[0]) }
	if traits("syscall/basic").LeansOn.Overlaps(ManyCPUs) {
		t.Error("one thread leans on many CPUs")
	}
	if !traits("syscall/basic:threads=2").LeansOn.Overlaps(ManyCPUs) {
		t.Error("two threads do not lean on many CPUs")
	}
	if got := traits("app/sqlite:mode=durable").Is; got != FileWork {
		t.Errorf("durable commits are %s", got)
	}
}
