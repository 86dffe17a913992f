package state

import (
	"crypto/rand"
	"os"
	"path/filepath"
)

// Salt returns the user's lasting secret for digests of host names. Where it cannot be kept, it is new every time.
func (d Dir) Salt() string {
	dir, err := d.make("private")
	path := filepath.Join(dir, "salt")
	if err != nil {
		return rand.Text()
	}
	if salt, _ := os.ReadFile(path); len(salt) > 0 {
		return string(salt)
	}
	salt := rand.Text()
	_ = os.WriteFile(path, []byte(salt), 0o600)
	return salt
}

// RememberNode keeps the name behind a node's digest, so that an interrupted run can go back there.
func (d Dir) RememberNode(digest, name string) {
	if dir, err := d.make("nodes"); err == nil {
		_ = os.WriteFile(filepath.Join(dir, digest), []byte(name), 0o600)
	}
}

// Node returns the name that RememberNode was given, or "".
func (d Dir) Node(digest string) string {
	name, _ := os.ReadFile(filepath.Join(string(d), "nodes", filepath.Base(digest)))
	return string(name)
}
