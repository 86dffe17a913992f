package build

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/testrig"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, root, shell string) *Builder {
	b, err := Open(plan.Build{Shell: shell, Cache: "c"}, root, t.TempDir())
	check(t, err)
	return b
}

func TestRangeFollowsFirstParents(t *testing.T) {
	testrig.Program(t, "git")
	dir := t.TempDir()
	script := exec.Command("sh", "-ec", `git init -qb main
		git config user.name a; git config user.email a@example.org
		c() { git commit -q --allow-empty -m "$1"; git tag "$1"; }
		c root; git checkout -qb topic; c t1; c t2; git checkout -q main
		c m1; git merge -q --no-ff -m merge topic; c m2`)
	script.Dir, script.Env = dir, environment()
	if out, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, test := range []struct{ good, bad, want string }{
		{"root", "main", "root m1 merge* m2"},
		{"m1", "main^^2", "m1 root t1 t2 forked"},
		{"main", "root", "--good is the older one"},
		{"root", "--all", `has no commit "--all"`},
	} {
		r, err := ReadRange(t.Context(), dir, test.good, test.bad)
		var words []string
		for _, c := range r.Commits {
			words = append(words, c.Subject+map[bool]string{true: "*"}[c.IsMerge])
		}
		if r.Forked {
			words = append(words, "forked")
		}
		if got := strings.Join(
			words,
			" ",
		); err == nil && got != test.want ||
			err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s..%s: got %q and %v, want %q", test.good, test.bad, got, err, test.want)
		}
	}
}

func TestConfigIsReadBack(t *testing.T) {
	b := open(t, t.TempDir(), `cd "$OSDELTA_OUT"; echo image >bzImage; grep -v ITEM "$OSDELTA_CONFIG" >.config`)
	defer b.Close()
	recipe := plan.Recipe{Config: "CONFIG_A=y\nCONFIG_ITEM=y\n"}
	check(t, b.Make(t.Context(), recipe))
	built, err := b.BuiltConfig(recipe)
	image, _ := os.ReadFile(strings.Replace(Kernel, plan.Out, b.Dir(recipe), 1))
	if err != nil || built.String() != "CONFIG_A=y\n" || string(image) != "image\n" {
		t.Errorf("got %q, %q and %v", built, image, err)
	}
}

func TestFailuresSayWhyAndLeaveNothing(t *testing.T) {
	for shell, want := range map[string]string{
		`touch "$OSDELTA_OUT/x"; exit 125`: "cannot be built",
		`echo no rule; exit 2`:             "status 2:\nno rule",
		`read -r answer; true`:             "left nothing",
		`touch "$OSDELTA_OUT/bzImage"`:     "no config to read back",
	} {
		root := t.TempDir()
		b := open(t, root, shell)
		err := b.Make(t.Context(), plan.Recipe{Config: "CONFIG_A=y\n"})
		if _, failed := errors.AsType[FailedError](err); !failed || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", shell, err, want)
		}
		check(t, b.Close())
		if left, _ := os.ReadDir(root); len(left) > 0 {
			t.Errorf("%s leaves %v", shell, left)
		}
	}
}

func TestInterruptionEndsTheBuildsChildren(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	check(t, exec.Command("mkfifo", pipe).Run())
	b := open(t, t.TempDir(), "sleep 1000 >"+pipe+" & wait")
	defer b.Close()
	ctx, cancel := context.WithCancel(t.Context())
	made := make(chan error)
	go func() { made <- b.Make(ctx, plan.Recipe{Config: "x"}) }()
	held, err := os.Open(pipe)
	check(t, err)
	defer held.Close()
	cancel()
	if err := <-made; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	_, _ = held.Read(make([]byte, 1)) // this returns only once the child is gone
}

func TestCacheIsLockedAndExpires(t *testing.T) {
	root, now := t.TempDir(), time.Now()
	for _, name := range []string{"mine", "other"} {
		c, err := openCache(root, name, now)
		check(t, err)
		if _, err := openCache(root, name, now); err == nil {
			t.Error("a cache was opened twice")
		}
		check(
			t,
			errors.Join(
				os.Mkdir(c.dir+"/a", 0o700),
				os.Mkdir(c.dir+"/half", 0o700),
				markFinished(c.dir+"/a"),
				c.close(),
			),
		)
	}
	for _, test := range []struct {
		later time.Duration
		kept  int
	}{{time.Hour, 2}, {2 * keptFor, 0}} {
		c, err := openCache(root, "mine", now.Add(test.later))
		check(t, errors.Join(err, c.close()))
		kept, _ := filepath.Glob(root + "/*/a")
		if halves, _ := filepath.Glob(root + "/*/half"); len(kept) != test.kept || len(halves) > 0 {
			t.Errorf("after %v there are %q and %q", test.later, kept, halves)
		}
	}
}

func TestEditingAScriptChangesTheCache(t *testing.T) {
	script := filepath.Join(t.TempDir(), "make.sh")
	var names []string
	for _, text := range []string{"make", "make", "make -O2"} {
		check(t, os.WriteFile(script, []byte(text), 0o600))
		names = append(names, CacheName("sh '"+script+"'"))
	}
	if len(slices.Compact(names)) != 2 {
		t.Errorf("got %q", names)
	}
}

func FuzzParseCommits(f *testing.F) {
	f.Add("commit a\na b c\x00Merge it\n")
	f.Fuzz(func(t *testing.T, out string) {
		for _, c := range parseCommits(out) {
			if c.Hash == "" || strings.Contains(c.Hash+c.Subject, "\n") {
				t.Errorf("got %+v", c)
			}
		}
	})
}
