package report

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/osdelta/osdelta/internal/facts"
)

func TestTellingNames(t *testing.T) {
	side := func(name string, day int64, key, value string) Side {
		return Side{Name: name, Measured: time.Unix(day*86400, 0), Facts: facts.Set{key: value}}
	}
	const kernel, wsl = facts.KernelRelease, facts.WSLVersion
	for _, c := range []struct {
		first, second Side
		want          map[string]string
	}{
		{side("before", 1, kernel, "6.1"), side("local", 2, kernel, "6.12"), map[string]string{"local": "after"}},
		{side("base", 1, wsl, "2.6.3.0"), side("local", 2, wsl, "2.7.1.0"), map[string]string{"local": "WSL 2.7.1"}},
		{side("ssh-1", 1, kernel, "6.1.0-9-amd64"), side("ssh-2", 1, kernel, "6.12.1+deb13"),
			map[string]string{"ssh-1": "Linux 6.1.0", "ssh-2": "Linux 6.12.1"}},
		{side("ssh-1", 1, kernel, "6.1.0-8"), side("ssh-2", 1, kernel, "6.1.0-9"),
			map[string]string{"ssh-1": "6.1.0-8", "ssh-2": "6.1.0-9"}},
		{side("local-1", 1, kernel, "6.1"), side("local-2", 2, kernel, "6.1"),
			map[string]string{"local-1": "before", "local-2": "after"}},
		{side("local-1", 1, kernel, "6.1"), side("local-2", 1, kernel, "6.1"), nil},
		{side("mine", 1, kernel, "6.1"), side("yours", 2, kernel, "6.12"), nil},
		{side("Linux 6.12", 1, kernel, "6.1"), side("local", 1, kernel, "6.12"), nil},
	} {
		r := Report{Sides: []Side{c.first, c.second}}
		if diff := cmp.Diff(c.want, r.TellingNames()); diff != "" {
			t.Errorf("%s and %s: %s", c.first.Name, c.second.Name, diff)
		}
	}
}
