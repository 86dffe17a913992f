package bench

import (
	"slices"
	"testing"
	"time"
)

func TestIdentity(t *testing.T) {
	identity := func(item string) string { return mustSelect(t, item)[0].Identity() }
	if a, b := identity("syscall/basic"), identity("syscall/basic:loops=9"); a != b {
		t.Errorf("a tuning loop count changes the identity: %s, %s", a, b)
	}
	if a, b := identity("sched/messaging"), identity("sched/messaging:loops=999"); a == b {
		t.Errorf("the amount of work is no part of the identity %s", a)
	}
	// Defaults are spelt out, so that changing one cannot pool unlike results.
	if got, want := identity("app/rpc"), "app/rpc:clients=16:size=4KiB"; got != want {
		t.Errorf("identity %s, want %s", got, want)
	}
	foreign := Spec{Name: "other/tool", Params: map[string]string{"b": "2", "a": "1"}}
	if want := "other/tool:a=1:b=2"; foreign.Identity() != want || foreign.Label() != want {
		t.Errorf("identity %s and label %s, want %s", foreign.Identity(), foreign.Label(), want)
	}
}

func TestSetLeavesTheOriginal(t *testing.T) {
	original := mustSelect(t, "app/rpc")[0]
	changed, err := original.Set("size", "1k")
	if err != nil || changed.Size("size") != 1024 || original.Size("size") != 4096 || changed.Count("clients") != 16 {
		t.Errorf("original %v, changed %v, %v", original, changed, err)
	}
}

func TestUnsetParametersReadAsZero(t *testing.T) {
	s := Spec{}.With("idle", "1.5s")
	if s.Period("idle") != 1500*time.Millisecond || s.Period("x") != 0 || s.Count("x") != 0 || s.Size("x") != 0 {
		t.Errorf("%v reads wrongly", s)
	}
}

func TestTextParams(t *testing.T) {
	s := mustSelect(t, "build/go:package=./cmd/x:dir=/src")[0]
	if got := s.TextParams(); !slices.Equal(got, []string{"dir", "package"}) {
		t.Errorf("TextParams() = %q", got)
	}
	if got := mustSelect(t, "app/sqlite")[0].TextParams(); got != nil {
		t.Errorf("TextParams() = %q", got)
	}
}

func TestCommandSpec(t *testing.T) {
	s := Command("tests", "make test", "make clean")
	b, ok := s.Benchmark()
	if !ok || !s.IsCommand() || s.Label() != "cmd/tests" || b.Name != s.Name || b.Version != s.Version || b.Metrics[0] != Wall {
		t.Errorf("%+v is described as %+v", s, b)
	}
	if _, err := s.Set("loops", "1"); err == nil {
		t.Error("a command took a parameter")
	}
}
