package build

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// keptFor is how long a cache outlives its last use.
const keptFor = 7 * 24 * time.Hour

// A cache is the directory of one command's builds. Each is finished once a file beside it says so.
type cache struct {
	dir  string
	lock *flock.Flock
}

const (
	lockName       = "lock"
	finishedSuffix = ".done"
)

// CacheName names the cache of a command that builds commits. It covers the
// scripts that the command names by an absolute path, so editing one starts afresh.
func CacheName(shell string) string {
	digest := sha256.New()
	digest.Write([]byte(shell))
	const largestScript = 1 << 20
	endsWord := func(r rune) bool { return strings.ContainsRune(" \t\n;&|()'\"", r) }
	for _, word := range strings.FieldsFunc(shell, endsWord) {
		if word = os.ExpandEnv(strings.Replace(word, "~/", "$HOME/", 1)); !filepath.IsAbs(word) {
			continue
		}
		if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() && info.Size() <= largestScript {
			if script, _ := os.ReadFile(word); strings.HasPrefix(string(script), "#!") || filepath.Ext(word) == ".sh" {
				digest.Write(script)
			}
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:8])
}

// openCache also removes the other caches under root that have long been unused.
func openCache(root, name string, now time.Time) (*cache, error) {
	c := cacheAt(filepath.Join(root, name))
	if err := os.MkdirAll(c.dir, 0o755); err != nil {
		return nil, err
	}
	if locked, err := c.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, errors.New("another osdelta is using the same --build: wait for it, " +
			"since two would disturb each other")
	}
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		if info, err := entry.Info(); err != nil || now.Sub(info.ModTime()) < keptFor {
			continue
		}
		if entry.Name() == name {
			_ = c.empty()
			continue
		}
		old := cacheAt(filepath.Join(root, entry.Name()))
		if locked, _ := old.lock.TryLock(); locked {
			_ = errors.Join(old.empty(), old.close()) // the next run tries again
		}
	}
	_ = os.Chtimes(c.dir, now, now) // at worst it is built again sooner
	return c, c.remove(c.isLeftover)
}

func cacheAt(dir string) *cache {
	return &cache{dir: dir, lock: flock.New(filepath.Join(dir, lockName))}
}

// scratch is for what lasts only as long as one run.
func (c *cache) scratch() string { return filepath.Join(c.dir, "scratch") }

func isFinished(out string) bool {
	_, noMark := os.Stat(out + finishedSuffix)
	_, noDir := os.Stat(out)
	return noMark == nil && noDir == nil
}

func markFinished(out string) error { return os.WriteFile(out+finishedSuffix, nil, 0o600) }

func (c *cache) isLeftover(name string) bool {
	return !isFinished(filepath.Join(c.dir, strings.TrimSuffix(name, finishedSuffix)))
}

func (c *cache) empty() error { return c.remove(func(string) bool { return true }) }

func (c *cache) remove(unwanted func(name string) bool) error {
	entries, err := os.ReadDir(c.dir)
	for _, entry := range entries {
		if entry.Name() != lockName && unwanted(entry.Name()) {
			err = errors.Join(err, removeAll(filepath.Join(c.dir, entry.Name())))
		}
	}
	return err
}

func (c *cache) close() error {
	err := errors.Join(c.remove(c.isLeftover), c.lock.Close())
	if entries, _ := os.ReadDir(c.dir); len(entries) == 1 {
		return errors.Join(err, removeAll(c.dir)) // only the lock is left
	}
	return err
}

// removeAll also removes what a build has made read-only, as Go does its modules.
func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}
