package wsl

import (
	"cmp"
	"context"
	"time"

	"github.com/osdelta/osdelta/internal/agent/reference"
	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/target/wsl/boundary"
	"github.com/osdelta/osdelta/internal/wsl/config"
	"github.com/osdelta/osdelta/internal/wsl/host"
)

// A windowsSession is one that osdelta.exe drives. It is a target.Hosted.
type windowsSession struct{ *session }

func (windowsSession) TimeHost() record.Machine { return reference.OnWindows(host.Now) }

func (s windowsSession) Straddle(ctx context.Context, req wire.Request, agent wire.Caller) (wire.Outcome, error) {
	side := s.side
	if side.distro.Generation == 1 {
		return wire.Outcome{Skipped: "needs a WSL 2 distro"}, nil
	}
	visit := boundary.Visit{
		Agent: agent, Now: host.Now, Sleep: time.Sleep, WorkingSet: host.VMWorkingSet,
		Networking: cmp.Or(side.networking, side.setup.Settings.Text(config.NetworkingMode), "nat"),
		Root:       `\\wsl$\` + side.distro.Name,
		Run: func(ctx context.Context, argv ...string) (string, error) {
			return side.machine.wslExe.Run(ctx, side.distro.Name, argv...)
		},
	}
	if side.Boots() {
		visit.BootTime = s.FirstOutput
	}
	if side.runsAsRoot() && side.RootFS == "" {
		visit.NoFiles = "Windows opens files as the distro's default user, and with set= the agent's are root's"
	}
	return visit.Answer(ctx, req)
}
