package build

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/target/internal/process"
	"github.com/osdelta/osdelta/internal/text/tail"
)

// environment leaves out the variables by which a git hook would point git at the user's own work tree.
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
	})
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	options := []string{"-C", dir, "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr = environment(), &stderr
	process.NoTerminal(cmd)
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("--git needs git: install it")
	case err != nil:
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(tail.Lines(stderr.String(), 3), err.Error()))
	}
	return strings.TrimSpace(string(out)), nil
}

// A Range is a line of history, oldest first, in which each commit is the first parent of the next.
type Range struct {
	// Repository is the git directory.
	Repository string
	Commits    []plan.Commit
	// Forked says that the first commit is off that line. The second is then where the line leaves its history.
	Forked bool
}

// ReadRange lists the commits from good to bad. It changes nothing in dir.
func ReadRange(ctx context.Context, dir, good, bad string) (r Range, err error) {
	if r.Repository, err = git(ctx, dir, "rev-parse", "--absolute-git-dir"); err != nil {
		return r, fmt.Errorf("--git %s is no repository that can be read: %w", dir, err)
	}
	var hashes [2]string
	for i, revision := range []string{good, bad} {
		hashes[i], err = git(ctx, dir, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
		if err != nil {
			return r, cmp.Or(
				ctx.Err(),
				fmt.Errorf("%s has no commit %q: give a hash, a tag or a branch", dir, revision),
			)
		}
	}
	list := func(args ...string) ([]plan.Commit, error) {
		out, err := git(ctx, dir, append([]string{"rev-list", "--first-parent", "--format=%H %P%x00%s"}, args...)...)
		return parseCommits(out), err
	}
	if r.Commits, err = list(hashes[0] + ".." + hashes[1]); err != nil {
		return r, err
	}
	if len(r.Commits) == 0 {
		return r, fmt.Errorf("%s has no commit that %s lacks: --good is the older one, whichever is faster", bad, good)
	}
	start, err := list("--max-count=1", r.Commits[len(r.Commits)-1].Hash+"^")
	if err != nil || len(start) == 0 {
		return r, cmp.Or(ctx.Err(), fmt.Errorf("%s and %s share no history here: "+
			"choose others, or deepen a shallow clone with `git fetch --unshallow`", good, bad))
	}
	r.Commits, r.Forked = append(r.Commits, start[0]), start[0].Hash != hashes[0]
	if r.Forked {
		given, err := list("--max-count=1", hashes[0])
		if err != nil {
			return r, err
		}
		r.Commits = append(r.Commits, given...)
	}
	slices.Reverse(r.Commits)
	return r, nil
}

// parseCommits reads the lines that have a commit's hash and parents, a zero byte and its subject.
func parseCommits(out string) (commits []plan.Commit) {
	for line := range strings.Lines(out) {
		ids, subject, ok := strings.Cut(line, "\x00")
		if hashes := strings.Fields(ids); ok && len(hashes) > 0 {
			commits = append(commits, plan.Commit{
				Hash: hashes[0], Subject: strings.TrimSpace(subject), IsMerge: len(hashes) > 2,
			})
		}
	}
	return commits
}

// checkOut puts a commit in a clone of its own, which borrows the repository's objects and
// writes nothing there. Files that earlier builds left stay, so that builds are incremental.
func checkOut(ctx context.Context, repository, dir, commit string) error {
	if _, err := os.Stat(dir); err != nil {
		if _, err := git(ctx, ".", "clone", "--quiet", "--shared", "--no-checkout", "--", repository, dir); err != nil {
			return err
		}
	}
	_, err := git(ctx, dir, "checkout", "--quiet", "--force", "--detach", commit)
	return err
}
