package local_test

import (
	"testing"

	"github.com/osdelta/osdelta/internal/agent"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/target"
	"github.com/osdelta/osdelta/internal/target/local"
	"github.com/osdelta/osdelta/internal/target/targettest"
)

func TestMain(m *testing.M) {
	agent.Main()
	targettest.Main(m)
}

func TestConformance(t *testing.T) {
	side, err := local.New(plan.Target{}, target.Host{})
	if err != nil {
		t.Fatal(err)
	}
	targettest.Run(t, targettest.Side{Target: side, TempDir: targettest.TempDir(t)})
}

func TestKilledController(t *testing.T) {
	targettest.KillController(t, "local", t.TempDir(), "sleep 600")
}
