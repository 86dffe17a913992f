package job

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/job/state"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/target"
	"github.com/osdelta/osdelta/internal/target/wsl"
	"github.com/osdelta/osdelta/internal/wsl/exe"
)

// An UpgradeRequest has one wsl: side. Its Rounds are the boots of each side in each stage.
type UpgradeRequest struct {
	Request
	// PreRelease and StopsBeforeUpdate are as in state.Upgrade.
	PreRelease, StopsBeforeUpdate bool
	// Doctor shows the machine's checks. An error ends the job before it has changed anything.
	Doctor func(context.Context) error
}

// An installation is the WSL that is updated: a wsl.Installation, or a test's stand-in.
type installation interface {
	Version(context.Context) (string, error)
	Newest(ctx context.Context, preRelease bool) (string, error)
	BootsOwnKernel(context.Context) bool
	KeepKernel(context.Context) (wsl.KeptKernel, error)
	AskToRestart(context.Context, target.Host) error
	AwaitsRestart() bool
	Update(ctx context.Context, preRelease bool) (string, error)
}

func (r *Runner) installation() (installation, error) {
	if r.testWSL != nil {
		return r.testWSL, nil
	}
	installed, err := wsl.Installed()
	return installed, r.pointToWindows(err)
}

// Upgrade measures WSL, updates it, measures it again, and interleaves the old kernel with the new.
func (r *Runner) Upgrade(ctx context.Context, req UpgradeRequest) (Result, error) {
	s, err := r.newStudy(ctx, req)
	if err != nil {
		return Result{}, err
	}
	if !s.findUpdate(ctx) {
		return Result{}, ctx.Err()
	}
	r.User.Say("%s", s.describe())
	if err := req.Doctor(ctx); err != nil {
		return Result{}, err
	}
	if err := s.wsl.AskToRestart(ctx, r.host(ctx, req.Access, nil)); err != nil {
		return Result{}, err
	}
	s.keepKernel(ctx)
	if err := r.State.Save(r.store().Disk, s.id, s.Private); err != nil {
		return Result{}, fmt.Errorf("cannot save the plan, which must outlast the update: %w", err)
	}
	j, err := s.newStage(record.StageBefore, nil)
	if err != nil {
		r.State.Forget(s.id)
		return Result{}, err
	}
	result, err := j.startIn(ctx, req.Output)
	if !result.Saved {
		r.State.Forget(s.id)
	}
	return s.afterStage(ctx, result, err)
}

func (r *Runner) newStudy(ctx context.Context, req UpgradeRequest) (*study, error) {
	p, err := req.plan()
	if err != nil {
		return nil, UsageError{err}
	}
	s := &study{Runner: r, id: strings.ToLower(rand.Text()[:12]), yes: req.Yes}
	s.Private = state.Private{
		Plan: p, Agent: req.Agent, NoRedact: req.NoRedact,
		Upgrade: &state.Upgrade{PreRelease: req.PreRelease, StopsBeforeUpdate: req.StopsBeforeUpdate},
	}
	if s.WorkDir, err = os.Getwd(); err != nil {
		return nil, err
	}
	if s.wsl, err = r.installation(); err != nil {
		return nil, err
	}
	s.Private.Upgrade.From, err = s.wsl.Version(ctx)
	return s, err
}

func (req UpgradeRequest) plan() (p plan.Plan, err error) {
	p = req.Plan()
	if len(p.Sides) != 1 || p.Sides[0].Target == nil || p.Sides[0].Target.Kind != plan.WSL || len(p.Sweeps) > 0 {
		return p, errors.New("upgrade takes one wsl: side and no sweep, as in `osdelta.exe upgrade wsl:Ubuntu`")
	}
	side := p.Sides[0].Target
	if side.Kernel != "" || side.Modules != "" {
		return p, errors.New("upgrade boots WSL's own kernels: leave out kernel= and modules=, or use compare")
	}
	side.Restart = true
	if p.Time == 0 {
		p.Rounds = cmp.Or(p.Rounds, schedule.DefaultBoots)
	}
	if len(req.Bench) == 0 {
		req.Bench = []string{bench.StandardSuite, bench.WindowsSuite}
	}
	if p.Benches, err = selectWithCommands(req.Request.Request); err != nil {
		return p, err
	}
	if len(p.Benches) == 0 {
		return p, errNothingToMeasure
	}
	return p, errors.Join(p.Check(), checkPlan(p))
}

// findUpdate says what there is to update to, and reports whether to go on.
func (s *study) findUpdate(ctx context.Context) bool {
	u := s.Private.Upgrade
	newest, err := s.wsl.Newest(ctx, u.PreRelease)
	switch {
	case ctx.Err() != nil:
		return false
	case err != nil:
		s.User.Say("WSL is %s. Whether there is an update cannot be told: %v.", u.From, err)
	case !exe.AtLeast(u.From, newest):
		s.User.Say("WSL is %s, and %s is out.", u.From, newest)
	case u.StopsBeforeUpdate:
		s.User.Say("WSL is %s, and `wsl --update` has nothing newer now.", u.From)
	default:
		s.User.Say("WSL is %s, and the newest release is %s: there is no update, so nothing was measured.\n"+
			"To compare with the kernel of an earlier release, download its installer and run:\n"+
			"  osdelta.exe compare old=wsl:kernel=wsl.2.6.3.0.x64.msi new=wsl:", u.From, newest)
		return false
	}
	return true
}

// describe says what the study will do, and how long that takes.
func (s *study) describe() string {
	boots := "several boots"
	if s.Plan.Rounds > 0 {
		boots = fmt.Sprint(s.Plan.Rounds, " boots")
	}
	update := "run `wsl --update`, which cannot be undone, and may ask for an administrator"
	if s.Private.Upgrade.StopsBeforeUpdate {
		update = "stop, for you to update WSL and resume"
	} else if !s.yes {
		update = "ask, and then " + update
	}
	return fmt.Sprintf(`osdelta will:
  1. check this machine, and keep a copy of WSL's kernel
  2. record "before", over %s
  3. %s
  4. record "after", over as many
  5. boot the old kernel and the new in turns, as often each
%s
Keep the machine otherwise idle. After any interruption, `+"`osdelta resume`"+` goes on.
`, boots, update, s.forecast())
}

// forecast is a rough guess, before anything is measured.
func (s *study) forecast() string {
	const (
		bootTime     = 15 * time.Second
		microTime    = time.Second
		workloadTime = 4 * time.Second
	)
	if s.Plan.Time > 0 {
		return fmt.Sprintf("That takes about %s, and the update's own time.", minutes(s.Plan.Time))
	}
	visit, besides := bootTime, ""
	visits := sidesInAllStages * s.Plan.Rounds
	for _, spec := range s.Plan.Benches {
		switch b, _ := bench.Of(spec); {
		case runsUsersCode(spec) || b.NoWarmUp:
			besides += fmt.Sprintf(", %d runs of %s", visits, bench.Label(spec))
		case b.Traits.Is == bench.ComputeBuilds:
			visit += 4 * workloadTime
		case b.Slice == 0:
			visit += workloadTime
		default:
			visit += microTime
		}
	}
	return fmt.Sprintf("That takes roughly %s%s, and the update's own time.",
		minutes(time.Duration(visits)*visit), besides)
}

func minutes(d time.Duration) string { return fmt.Sprintf("%.0f min", max(d.Minutes(), 1)) }

// keepKernel may fail without ending the study, whose whole change does not need it.
func (s *study) keepKernel(ctx context.Context) {
	if s.wsl.BootsOwnKernel(ctx) {
		s.User.Say("Your .wslconfig names a kernel, which the update does not replace, so there is no step 5.")
		return
	}
	kept, err := s.wsl.KeepKernel(ctx)
	if err != nil {
		s.User.Say("Warning: there will be no step 5, so the change cannot be split: %v", err)
		return
	}
	s.User.Say("Kept WSL's kernel %s as %s", kept.Release, kept.Kernel)
	s.Private.Upgrade.Kernel, s.Private.Upgrade.Modules = kept.Kernel, kept.Modules
}
