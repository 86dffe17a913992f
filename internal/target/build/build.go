// Package build runs the user's --build command on the controller's machine, and caches what it makes.
package build

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/target/internal/process"
)

// skipStatus is the exit status that says that this one cannot be built, as for `git bisect run`.
const skipStatus = 125

// A FailedError is the failure of the user's command, or of what it left. Another recipe may yet build.
type FailedError string

func (e FailedError) Error() string { return string(e) }

// A Builder makes recipes. It holds its cache until it is closed.
type Builder struct {
	plan.Build
	// workDir is where the run started.
	workDir string
	cache   *cache
}

// Open takes the build's cache, which lies under root.
func Open(b plan.Build, root, workDir string) (*Builder, error) {
	c, err := openCache(root, b.Cache, time.Now())
	return &Builder{Build: b, workDir: workDir, cache: c}, err
}

// Close removes all but the finished builds.
func (b *Builder) Close() error { return b.cache.close() }

// Discard removes the finished builds too.
func (b *Builder) Discard() error { return b.cache.empty() }

// Dir is where a recipe's results are, or will be.
func (b *Builder) Dir(r plan.Recipe) string {
	digest := sha256.Sum256([]byte(r.Commit + r.Config))
	return filepath.Join(b.cache.dir, fmt.Sprintf("%x", digest[:8]))
}

// Has reports whether a recipe is in the cache.
func (b *Builder) Has(r plan.Recipe) bool { return isFinished(b.Dir(r)) }

// Make builds a recipe into its Dir, unless the cache has it.
func (b *Builder) Make(ctx context.Context, r plan.Recipe) error {
	if b.Has(r) {
		return nil
	}
	out := b.Dir(r)
	if err := errors.Join(removeAll(out), os.Mkdir(out, 0o755), os.MkdirAll(b.cache.scratch(), 0o700)); err != nil {
		return err
	}
	cmd := exec.Command("sh", "-c", b.Shell)
	if _, err := exec.LookPath("sh"); err != nil && runtime.GOOS == "windows" {
		cmd = exec.Command("powershell.exe", "-NoProfile", "-Command", b.Shell+"; exit $LASTEXITCODE")
	}
	cmd.Env = append(environment(), plan.OutVariable+"="+out)
	var err error
	if r.Commit != "" {
		cmd.Dir = filepath.Join(b.cache.scratch(), "checkout")
		cmd.Env = append(cmd.Env, "OSDELTA_COMMIT="+r.Commit)
		err = checkOut(ctx, b.Repository, cmd.Dir, r.Commit)
	} else {
		config := filepath.Join(b.cache.scratch(), "config")
		cmd.Dir = b.workDir
		cmd.Env = append(cmd.Env, "OSDELTA_CONFIG="+config)
		err = os.WriteFile(config, []byte(r.Config), 0o600)
	}
	if err == nil {
		err = run(ctx, cmd)
	}
	if err == nil {
		err = checkResults(out, r)
	}
	if err != nil {
		return errors.Join(err, removeAll(out))
	}
	return markFinished(out)
}

// run ends the command, and all that it started, if ctx ends first.
func run(ctx context.Context, cmd *exec.Cmd) error {
	process.NoTerminal(cmd)
	p, err := process.StartTied(cmd)
	if err != nil {
		return fmt.Errorf("--build cannot start: %w", err)
	}
	p.CloseWrite()
	drained := make(chan struct{})
	go func() {
		_, _ = io.Copy(&p.Stderr, p)
		close(drained)
	}()
	defer p.Stop(0)
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-p.Exited():
	}
	select {
	case <-drained:
	case <-time.After(time.Second): // a daemon that it started holds its output
	}
	switch status := p.ExitCode(); {
	case status == 0:
		return nil
	case status == skipStatus:
		return FailedError(fmt.Sprintf("--build says that it cannot be built (status %d)", status))
	case p.Console() == "":
		return FailedError(fmt.Sprintf("--build ended with status %d", status))
	default:
		return FailedError(fmt.Sprintf("--build ended with status %d:\n%s", status, p.Console()))
	}
}

func checkResults(out string, r plan.Recipe) error {
	if entries, err := os.ReadDir(out); err != nil || len(entries) == 0 {
		return FailedError("--build left nothing in $" + plan.OutVariable + ": have it copy what it makes there")
	}
	if r.Config != "" {
		return arrangeKernel(out)
	}
	return nil
}
