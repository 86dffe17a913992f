// Package state is the user's private directory: records made without -o, and
// the unredacted plans that records leave out.
package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

// A Dir is the state directory. It is made when first written to.
type Dir string

// Locate follows the XDG rules, or uses the local application data on Windows.
func Locate() (Dir, error) {
	base := os.Getenv("XDG_STATE_HOME")
	if runtime.GOOS == "windows" {
		base = os.Getenv("LOCALAPPDATA")
	}
	if !filepath.IsAbs(base) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("no state directory: %w; set HOME or XDG_STATE_HOME", err)
		}
		base = filepath.Join(home, ".local", "state")
	}
	return Dir(filepath.Join(base, "osdelta")), nil
}

func (d Dir) make(sub string) (string, error) {
	path := filepath.Join(string(d), sub)
	if d == "" {
		return "", errors.New("no state directory: set HOME or XDG_STATE_HOME")
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", fmt.Errorf("%w; set XDG_STATE_HOME to a directory that you can write to", err)
	}
	return path, nil
}

// Records returns the directory of records, which may not exist yet, or "" if d is empty.
func (d Dir) Records() string {
	if d == "" {
		return ""
	}
	return filepath.Join(string(d), "records")
}

// Builds returns the directory that caches what --build makes.
func (d Dir) Builds() (string, error) { return d.make("builds") }

// Holds reports whether path is among the Records.
func (d Dir) Holds(path string) bool { return filepath.Dir(path) == d.Records() }

// RecordPath names a new record.
func (d Dir) RecordPath(id string, now time.Time) (string, error) {
	dir, err := d.make("records")
	return filepath.Join(dir, now.Format("20060102-150405-")+id[:4]+".jsonl"), err
}

// Private is what a recording needs, beyond its record, to be resumed or repeated.
type Private struct {
	Plan plan.Plan `json:"plan"`
	// WorkDir is where the run was started, for relative paths and commands.
	WorkDir  string `json:"work_dir"`
	Agent    string `json:"agent,omitempty"`
	NoRedact bool   `json:"no_redact,omitempty"`
	// Upgrade is set in the plan of a whole study.
	Upgrade *Upgrade `json:"upgrade,omitempty"`
	// MaxBoots is the budget of an explain or bisect run. ProbeBoots of it went to reading kernels' facts.
	MaxBoots   int            `json:"max_boots,omitempty"`
	ProbeBoots int            `json:"probe_boots,omitempty"`
	Defaults   []plan.Default `json:"defaults,omitempty"`
	Series     *plan.Series   `json:"series,omitempty"`
	Build      *plan.Build    `json:"build,omitempty"`
}

// privatePath refuses an id that is not one of ours, since ids come from records.
func (d Dir) privatePath(id string) (string, error) {
	if d == "" || id == "" || strings.Trim(id, "abcdefghijklmnopqrstuvwxyz234567") != "" {
		return "", fs.ErrNotExist
	}
	return filepath.Join(string(d), "private", id+".json"), nil
}

// Save keeps p, readable only by the user, for the recording with this id.
func (d Dir) Save(disk record.Disk, id string, p Private) error {
	if _, err := d.make("private"); err != nil {
		return err
	}
	path, err := d.privatePath(id)
	if err != nil {
		return err
	}
	data, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return disk.Create(path, data, 0o600)
}

// Load returns fs.ErrNotExist for a recording that was not made here.
func (d Dir) Load(id string) (p Private, err error) {
	path, err := d.privatePath(id)
	if err != nil {
		return p, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return p, err
	}
	if err := json.Unmarshal(data, &p); err != nil {
		return p, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return p, nil
}

// Forget removes what Save kept.
func (d Dir) Forget(id string) {
	if path, err := d.privatePath(id); err == nil {
		_ = os.Remove(path)
	}
}
