package wsl

import (
	"testing"

	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/target/targettest"
	"github.com/osdelta/osdelta/internal/target/wsl/wsltest"
)

func TestConformance(t *testing.T) {
	for name, side := range map[string]func(*fixture) plan.Target{
		"plain":   func(*fixture) plan.Target { return parse("wsl:") },
		"swapped": func(f *fixture) plan.Target { return plan.Target{Kind: plan.WSL, RootFS: f.rootfs(), VCPUs: 2} },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, own, wsltest.Options{UTF16: true})
			settings := side(f)
			targettest.Run(t, targettest.Side{Target: f.open(settings), Boots: settings.Boots(), TempDir: targettest.TempDir(t)})
			wantRestored(t, f.Config, own)
		})
	}
}
