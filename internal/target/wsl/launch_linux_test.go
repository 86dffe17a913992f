package wsl

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/target/wsl/wsltest"
)

func (f *fixture) writeProfile(script string) {
	check(f.t, os.WriteFile(filepath.Join(f.Home(), ".profile"), []byte(script+"\n"), 0o644))
}

func TestProfileThatPrompts(t *testing.T) {
	f := newFixture(t, "", wsltest.Options{})
	f.machine.wslExe.Timeout = 30 * time.Second
	f.writeProfile(`sh -c 'read -r password </dev/tty'; PATH=/opt/mine:/usr/bin:/bin`)
	must(f.visit(f.open(parse("wsl:")), `test "$PATH" = /opt/mine:/usr/bin:/bin`))
	if len(f.warnings) > 0 {
		t.Errorf("warnings: %v", f.warnings)
	}
}

func TestProfileThatHangs(t *testing.T) {
	f := newFixture(t, "", wsltest.Options{})
	f.machine.testLoginLimit = 2
	f.writeProfile(`sleep 600; PATH=/opt/mine`)
	must(f.visit(f.open(parse("wsl:")), `echo "$PATH" | grep -q :/usr/bin:/bin$`))
	wantIn(t, f.warnings, "wsl-no-login-path")
}

func TestWaitsForTheSystemToRest(t *testing.T) {
	cases := map[string]struct {
		startup wsltest.Startup
		uptime  int
		warning string
	}{
		"at rest":      {uptime: 2},
		"starting":     {startup: wsltest.Startup{Starting: 15}, uptime: 17},
		"then busy":    {startup: wsltest.Startup{Starting: 15, Busy: 25}, uptime: 27},
		"never up":     {startup: wsltest.Startup{Starting: 1000}, uptime: 62, warning: "still starting"},
		"always busy ": {startup: wsltest.Startup{Busy: 1000}, uptime: 30, warning: "still busy"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "", wsltest.Options{Startup: c.startup})
			must(f.visit(f.open(parse("wsl:")), ""))
			if f.Uptime() != c.uptime || (len(f.warnings) > 0) != (c.warning != "") {
				t.Errorf("started after %d s, want %d; warnings: %v", f.Uptime(), c.uptime, f.warnings)
			}
			wantIn(t, f.warnings, c.warning)
		})
	}
}

func TestKeyTooNewForThisWSL(t *testing.T) {
	const setting = "[wsl2]\nisolateDistroCgroup=false\n"
	f := newFixture(t, setting, wsltest.Options{})
	if value, ok := must(f.visit(f.open(parse("wsl:")), ""))["wslconfig.wsl2.isolatedistrocgroup"]; ok {
		t.Errorf("recorded as %s", value)
	}
	for _, option := range []string{"wslconfig=wsl2.isolateDistroCgroup=true", "config=" + f.file("whole", setting)} {
		_, err := f.machine.newSide(parse("wsl:"+option), f.controller)
		wantPermanent(t, err, "2.6.3.0", "isolateDistroCgroup", "2.9.5")
	}
	must(f.visit(f.open(parse("wsl:vcpus=2")), "")) // the user's own line does not stop a run
}

func TestKeyThatWSLWarnsAbout(t *testing.T) {
	const configText = "[wsl2]\nswap=0\nswap=0\ngpuSupport=false\n"
	f := newFixture(t, configText, wsltest.Options{Unknown: []string{"wsl2.gpuSupport"}})
	must(f.visit(f.open(parse("wsl:wslconfig=wsl2.swap=1GB")), ""))
	_, err := f.visit(f.open(parse("wsl:wslconfig=wsl2.gpusupport=true")), "")
	wantPermanent(t, err, "did not apply", "wsl2.gpuSupport")
}

func TestVersionIsReadAtEveryVisit(t *testing.T) {
	f := newFixture(t, "", wsltest.Options{})
	side := f.open(plan.Target{Kind: plan.WSL, Restart: true})
	for _, version := range []string{"2.6.3.0", "2.7.11.0"} {
		check(t, f.Install(wsltest.Release{Version: version}))
		if got := must(f.visit(side, ""))[facts.WSLVersion]; got != version {
			t.Errorf("got %q, want %s", got, version)
		}
	}
}

func TestNestedModules(t *testing.T) {
	for version, loads := range map[string]bool{"2.7.11.0": false, "3.0.2.0": true} {
		f := newFixture(t, "", wsltest.Options{Version: version})
		side := "wsl:kernel=" + f.file("kernel", "") + ",modules=" + f.file("artifacts.vhd", wsltest.NestedModules)
		if _, err := f.visit(f.open(parse(side)), ""); loads {
			check(t, err)
		} else {
			wantPermanent(t, err, "modules.dep", "layout")
		}
	}
}

func TestModulesInTheProfile(t *testing.T) {
	f := newFixture(t, "", wsltest.Options{Version: "2.7.3.0"})
	modules := filepath.Join(filepath.Dir(f.Config), "modules.vhd")
	check(t, os.WriteFile(modules, []byte("flat"), 0o644))
	side := f.open(parse("wsl:kernel=" + f.file("kernel", "") + ",modules=" + modules))
	if got := must(f.visit(side, ""))["wslconfig.wsl2.kernelmodules"]; got != modules {
		t.Errorf("recorded %s, which a resumed run would not find again", got)
	}
	wantIn(t, f.Boots(), f.machine.sharedDir)
	check(t, side.Close())
	if _, err := os.Stat(f.machine.sharedDir); err == nil {
		t.Error("the copy was left behind")
	}
}
