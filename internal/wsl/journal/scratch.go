package journal

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

const scratchPrefix = "osdelta-scratch-"

// A Scratch records that a distro is osdelta's, to be removed again. On disk this
// claim is a directory, made before the import, that has the distro's random name.
type Scratch struct {
	Name string
	dir  string
	lock lock
}

func scratchRoot(stateDir string) string { return filepath.Join(stateDir, "wsl-scratch") }

// NewScratch claims a fresh name.
func NewScratch(stateDir string) (*Scratch, error) {
	if stateDir == "" {
		return nil, errors.New("there is no state directory to keep a scratch distro in: set LOCALAPPDATA")
	}
	if err := os.MkdirAll(scratchRoot(stateDir), 0o700); err != nil {
		return nil, err
	}
	name := scratchPrefix + strings.ToLower(rand.Text()[:12])
	s, err := lockScratch(stateDir, name)
	if err != nil {
		return nil, err
	}
	if err := os.Mkdir(s.dir, 0o700); err != nil {
		s.lock.release()
		return nil, err
	}
	return s, nil
}

func lockScratch(stateDir, name string) (*Scratch, error) {
	dir := filepath.Join(scratchRoot(stateDir), name)
	held, err := tryLock(dir + ".lock")
	if err != nil {
		return nil, err
	}
	return &Scratch{Name: name, dir: dir, lock: held}, nil
}

// Abandoned takes over the claims of runs that have died.
func Abandoned(stateDir string) []*Scratch {
	entries, _ := os.ReadDir(scratchRoot(stateDir))
	var found []*Scratch
	for _, e := range entries {
		if !e.IsDir() || !strings.HasPrefix(e.Name(), scratchPrefix) {
			continue
		}
		if s, err := lockScratch(stateDir, e.Name()); err == nil {
			found = append(found, s)
		}
	}
	return found
}

// Dir is the claim itself, which may hold other files that are to go with it.
func (s *Scratch) Dir() string { return s.dir }

// DiskDir is where the distro is to be imported.
func (s *Scratch) DiskDir() string { return filepath.Join(s.dir, "disk") }

// Imported reports whether WSL has put a disk in DiskDir. That is the proof that
// the distro of this name is osdelta's; without it, none may be unregistered.
func (s *Scratch) Imported() bool {
	entries, _ := os.ReadDir(s.DiskDir())
	return len(entries) > 0
}

// Forget removes the claim, once its distro is gone.
func (s *Scratch) Forget() error {
	err := removeTree(s.dir)
	s.lock.release()
	_ = os.Remove(filepath.Dir(s.dir)) // fails, as it should, while other claims are in it
	return err
}

// Leave keeps the claim for the next osdelta to deal with.
func (s *Scratch) Leave() { s.lock.release() }
