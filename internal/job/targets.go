package job

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/experiment"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/target"
	"github.com/osdelta/osdelta/internal/target/agentfile"
	"github.com/osdelta/osdelta/internal/target/exec"
	"github.com/osdelta/osdelta/internal/target/k8s"
	"github.com/osdelta/osdelta/internal/target/local"
	"github.com/osdelta/osdelta/internal/target/qemu"
	"github.com/osdelta/osdelta/internal/target/ssh"
	"github.com/osdelta/osdelta/internal/target/wsl"
)

// opener is the one place that knows every kind of target.
func (r *Runner) opener(host target.Host) func(plan.Target) (target.Target, error) {
	cluster := k8s.NewFleet(host)
	return func(t plan.Target) (target.Target, error) {
		if host.WorkDir != "" {
			t = t.Under(host.WorkDir)
		}
		switch t.Kind {
		case plan.Local:
			return local.New(t, host)
		case plan.SSH:
			return ssh.New(t, host)
		case plan.Exec:
			return exec.New(t, host)
		case plan.QEMU:
			return qemu.New(t, host)
		case plan.K8s:
			return cluster.New(t)
		case plan.WSL:
			side, err := wsl.New(t, host)
			return side, r.pointToWindows(err)
		}
		return nil, fmt.Errorf("unknown target %q", t.Kind)
	}
}

// host is what targets may ask of the controller.
func (r *Runner) host(ctx context.Context, access Access, warn func(record.Warning)) target.Host {
	answers := map[string]error{}
	return target.Host{
		StateDir: string(r.State),
		Warn:     warn,
		Agent: func(goarch string) (string, error) {
			self, _ := os.Executable()
			path, err := agentfile.Find(goarch, access.Agent, self)
			if err != nil {
				return "", target.Permanent(err)
			}
			return filepath.Abs(path)
		},
		Confirm: func(question string) error {
			if _, asked := answers[question]; !asked && !access.Yes {
				answers[question] = r.User.Confirm(ctx, question)
			}
			if refusal := answers[question]; refusal != nil {
				return target.Refused(refusal)
			}
			return nil
		},
	}
}

// visit brings a target up for one use, outside any record.
func (r *Runner) visit(ctx context.Context, settings plan.Target, access Access,
	use func(*experiment.Connection) error,
) (err error) {
	host := r.host(ctx, access, func(w record.Warning) { r.User.Say("Warning: %s", w.Message) })
	t, err := r.opener(host)(settings)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.Close()) }()
	c, err := experiment.Connect(ctx, t, settings, rand.Text()[:12], wire.DefaultSilence)
	if err != nil {
		return err
	}
	if err := use(c); err != nil {
		return c.Abort(err)
	}
	return c.Close(ctx)
}
