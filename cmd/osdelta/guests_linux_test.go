package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/target/targettest"
	"github.com/osdelta/osdelta/internal/testrig"
)

func emulatedGuest(t *testing.T, kernel string) string {
	testrig.Program(t, "qemu-system-x86_64")
	return "qemu:" + testrig.File(t, kernel) + ",accel=tcg,vcpus=1,memory=512MB"
}

func reportOn(t *testing.T, args ...string) (r report.Report) {
	osdelta := filepath.Join(t.TempDir(), "osdelta")
	testrig.Build(t, "github.com/osdelta/osdelta/cmd/osdelta", "linux", "amd64", osdelta)
	cmd := exec.Command(osdelta, append(args, "--format", "json")...)
	var stderr strings.Builder
	cmd.Env, cmd.Stderr = append(cmd.Environ(), "XDG_STATE_HOME="+t.TempDir()), &stderr
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, &r)
	}
	if err != nil {
		t.Fatalf("%v\n%s%s", err, &stderr, out)
	}
	return r
}

// TestProfileOfGuests asks only which code ran, and not how fast.
func TestProfileOfGuests(t *testing.T) {
	t.Parallel()
	guest := emulatedGuest(t, "vmlinuz-6.12")
	r := reportOn(t, "compare", "plain="+guest, "checked="+guest+",append=slab_debug=FZPU,filp",
		"--bench", "fs/open", "--rounds", "3", "--profile")
	if len(r.Profiles) != 1 {
		t.Fatalf("got %d profiles, and %v", len(r.Profiles), r.Warnings)
	}
	want := map[string]bool{report.SlabChecks: false, "openat": true, "close": true, report.EntryAndExit: true}
	for name, isOnBoth := range want {
		parts := r.Profiles[0].Parts
		i := slices.IndexFunc(parts, func(p report.Part) bool { return p.Name == name })
		if i < 0 || parts[i].New == 0 || (parts[i].Base > 0) != isOnBoth {
			t.Errorf("%s is not where it should be in %+v", name, parts)
		}
	}
}

// TestBisectGuests has each guest print a cost from its command line. It boots the kernel that starts sooner.
func TestBisectGuests(t *testing.T) {
	t.Parallel()
	guest := emulatedGuest(t, "vmlinuz-6.1") + ",rootfs=" + targettest.BusyBoxRoot(t) + ",append=test.cost="
	r := reportOn(t, "bisect", "v1="+guest+"1000", "v2=qemu:missing", "v3="+guest+"1000", "v4="+guest+"2000",
		"--cmd", "cost=cat /proc/cmdline", "--metric", `cost:lower=test\.cost=(\d+)`)
	if len(r.Culprits) != 1 || r.Culprits[0].Before != "v3" || r.Culprits[0].After != "v4" ||
		r.Bisection.Tried[1].Skipped == "" {
		t.Errorf("got %+v", r.Bisection)
	}
}
