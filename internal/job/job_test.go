package job

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/osdelta/osdelta/internal/agent"
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/input"
	"github.com/osdelta/osdelta/internal/job/state"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

func TestMain(m *testing.M) {
	agent.Main()
	os.Exit(m.Run())
}

// A scriptedUser refuses every question, and can interrupt a job at a round.
type scriptedUser struct {
	said, asked []string
	interruptAt int
	interrupt   context.CancelFunc
}

var errRefused = errors.New("refused")

func (u *scriptedUser) Say(format string, args ...any) {
	u.said = append(u.said, fmt.Sprintf(format, args...))
}
func (*scriptedUser) Dropping(error) {}

func (u *scriptedUser) Retrying(error) {}

func (u *scriptedUser) Confirm(_ context.Context, question string) error {
	u.asked = append(u.asked, question)
	return errRefused
}

func (u *scriptedUser) Starting(_, _ string, round int, _ time.Duration) {
	if u.interrupt != nil && round == u.interruptAt {
		u.interrupt()
	}
}

// newRunner works in a directory of its own.
func newRunner(t *testing.T) (*Runner, *scriptedUser) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("these jobs measure this machine, which must run Linux")
	}
	t.Chdir(t.TempDir())
	user := &scriptedUser{}
	return &Runner{User: user, State: state.Dir(t.TempDir())}, user
}

func request(t *testing.T, path, shell string, sides ...string) Request {
	t.Helper()
	req := Request{Output: Output{Path: path}}
	var err error
	if req.Sides, err = plan.ParseSides(sides, req.Reveals); err != nil {
		t.Fatal(err)
	}
	req.Rounds = 3
	if shell != "" {
		req.Bench = []string{bench.None}
		req.Commands = []record.Spec{bench.Command("x", shell, "")}
	}
	return req
}

func TestResumeWorksWhereTheRunStarted(t *testing.T) {
	r, user := newRunner(t)
	started, _ := os.Getwd()
	ctx, cancel := context.WithCancel(t.Context())
	user.interruptAt, user.interrupt = 2, cancel
	_, err := r.Compare(ctx, request(t, "r.jsonl", "pwd >> "+started+"/ran", "local", "exec:env"))
	if e, ok := errors.AsType[*UnfinishedError](err); !ok || !e.Interrupted || e.Err != nil {
		t.Fatalf("got %v", err)
	}

	elsewhere := t.TempDir()
	t.Chdir(elsewhere)
	user.interrupt = nil
	result, err := r.Resume(t.Context(), filepath.Join(started, "r.jsonl"), Access{})
	if err != nil || result.Recordings[0].End == nil {
		t.Fatal(err)
	}
	ran, _ := os.ReadFile(filepath.Join(started, "ran"))
	if dirs := slices.Compact(strings.Fields(string(ran))); !slices.Equal(dirs, []string{started}) {
		t.Errorf("commands ran in %q", dirs)
	}
	if here, _ := os.Getwd(); here != elsewhere {
		t.Errorf("resuming moved this process to %s", here)
	}
}

func TestOnlyForeignCommandsNeedConsent(t *testing.T) {
	r, user := newRunner(t)
	const shell = "API_TOKEN=hunter2hunter2 true"
	for path, shell := range map[string]string{"secret.jsonl": shell, "plain.jsonl": "true"} {
		if _, err := r.Run(t.Context(), RunRequest{Request: request(t, path, shell, "local")}); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := r.Compare(t.Context(), request(t, "", "", "secret.jsonl", "local")); err != nil {
		t.Errorf("its own redacted command: %v", err)
	}
	r.State = state.Dir(t.TempDir())
	_, err := r.Compare(t.Context(), request(t, "", "", "plain.jsonl", "local"))
	if !errors.Is(err, errRefused) || len(user.asked) != 1 {
		t.Errorf("another user's command: %v after %q", err, user.asked)
	}
	_, err = r.Compare(t.Context(), request(t, "", "", "secret.jsonl", "local"))
	if !errors.As(err, new(UsageError)) {
		t.Errorf("another user's redacted command: %v", err)
	}
}

func TestChoose(t *testing.T) {
	for _, c := range []struct {
		bench           string
		specs, repeated []string
	}{
		{"", nil, []string{"cmd/x", "fs/stat", "mem/memcpy"}},
		{"mem/*", nil, []string{"mem/memcpy"}},
		{"fs/stat,fs/open", []string{"fs/open"}, []string{"fs/stat"}},
		{"mem/memcpy:size=2MiB", []string{"mem/memcpy:size=2MiB"}, nil},
	} {
		rec := &record.Recording{}
		held, _ := bench.Select("mem/memcpy:size=1MiB,fs/stat")
		for _, spec := range append(held, bench.Command("x", "true", "")) {
			rec.Benches = append(rec.Benches, record.Bench{ID: bench.Label(spec), Spec: spec})
		}
		got, err := choose(plan.Request{Bench: strings.Fields(c.bench)},
			input.Set{Recordings: []*record.Recording{rec}})
		var labels []string
		for _, spec := range got.specs {
			labels = append(labels, bench.Label(spec))
		}
		repeated := slices.Sorted(maps.Keys(got.fromFiles))
		if err != nil || !slices.Equal(labels, c.specs) || !slices.Equal(repeated, c.repeated) {
			t.Errorf("--bench %q chooses %q and repeats %q: %v", c.bench, labels, repeated, err)
		}
	}
}

func TestRecordedCommandHidesHosts(t *testing.T) {
	args := []string{
		"compare", "a=ssh:me@db7.example.org", "exec:ssh -J jump box", "--cmd", "x=PASSWORD=hunter2abc make",
	}
	want := []string{
		"osdelta", "compare", "a=ssh:[host]", `exec:ssh \[host]`, "--cmd", "x=PASSWORD=[redacted] make",
	}
	if diff := cmp.Diff(want, newPrivacy(false, nil).command(args)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(args, newPrivacy(true, nil).command(args)[1:]); diff != "" {
		t.Errorf("with --no-redact: %s", diff)
	}
}

func TestOnlyCancelled(t *testing.T) {
	wrapped := fmt.Errorf("side a: %w", context.Canceled)
	if !onlyCancelled(errors.Join(wrapped, context.Canceled)) || onlyCancelled(errors.Join(wrapped, errRefused)) {
		t.Error("a failure to put things back must be told from the interruption itself")
	}
}
