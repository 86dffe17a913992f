package job

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/experiment"
	"github.com/osdelta/osdelta/internal/experiment/schedule"
	"github.com/osdelta/osdelta/internal/input"
	"github.com/osdelta/osdelta/internal/job/state"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	wslhost "github.com/osdelta/osdelta/internal/wsl/host"
)

// A job is one recording to make or finish.
type job struct {
	*Runner
	state.Private
	yes  bool
	file *recordFile
	// earlier are the other recordings that the report covers.
	earlier []*record.Recording
	rec     *record.Recording
	// salt is read when first needed.
	salt string
}

// newJob defines a recording of p's live sides, beside the saved ones.
func (r *Runner) newJob(p plan.Plan, saved input.Set, access Access) (*job, error) {
	if err := checkPlan(p); err != nil {
		return nil, err
	}
	workDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	j := &job{
		Runner:  r,
		Private: state.Private{Plan: p, WorkDir: workDir, Agent: access.Agent, NoRedact: access.NoRedact},
		yes:     access.Yes,
		earlier: saved.Recordings,
	}
	privacy := j.privacy()
	j.rec = &record.Recording{Header: record.Header{
		Version:     record.Version,
		ID:          strings.ToLower(rand.Text()[:12]),
		Tool:        r.Version,
		Started:     now(),
		Command:     privacy.command(r.Args),
		Order:       saved.Order,
		Interleaved: len(p.Live()) > 1,
		// A short seed is easy to type, and exact in any JSON reader.
		Seed:     *cmp.Or(p.Seed, new(mathrand.Uint64N(1e9))),
		Margin:   cmp.Or(p.Margin, report.DefaultMargin),
		Margins:  p.Margins,
		Judged:   p.Judged,
		Rounds:   p.Rounds,
		Budget:   p.Time.Seconds(),
		Timeout:  p.Timeout.Seconds(),
		PlanFile: privacy.text(p.File),
		Agent:    privacy.text(access.Agent),

		OneAtATime: p.OneAtATime,
		Profile:    p.Profile,
	}}
	for _, s := range p.SideSweeps() {
		j.rec.Header.Sweeps = append(j.rec.Header.Sweeps, privacy.text(s.String()))
	}
	j.rec.Sides = j.recordedSides()
	identities := map[string]bool{}
	for _, spec := range p.Benches {
		public := privacy.spec(spec)
		if identities[bench.Identity(public)] {
			return nil, errReadAlike(bench.Label(public))
		}
		identities[bench.Identity(public)] = true
		b, _ := bench.Of(spec)
		j.rec.Benches = append(j.rec.Benches, record.Bench{ID: bench.Label(public), Spec: public, Metrics: b.Metrics})
	}
	return j, nil
}

func (j *job) privacy() privacy {
	if j.Series != nil && len(j.Series.Sides) > 0 {
		return newPrivacy(j.NoRedact, j.Series.Sides)
	}
	return newPrivacy(j.NoRedact, j.Plan.Sides)
}

// startIn runs a new job, in a record of its own that also holds the earlier recordings.
func (j *job) startIn(ctx context.Context, out Output) (Result, error) {
	file, err := j.createRecord(out, j.rec.Header.ID, j.earlier)
	if err != nil {
		return Result{}, err
	}
	return j.start(ctx, file)
}

// start runs a new job, in a record that has the earlier recordings already.
func (j *job) start(ctx context.Context, file *recordFile) (Result, error) {
	j.file = file
	if err := file.hold(j.rec); err != nil {
		return Result{}, file.abandon(err)
	}
	if err := j.savePlan(); err != nil {
		j.User.Say("This run cannot be resumed if it is killed: %v", err)
	}
	_ = j.State.RememberCommand(j.rec.Header.Command) // otherwise a later report does not offer it
	for _, spec := range j.Plan.Benches {
		if text := notice(spec); text != "" {
			j.User.Say("%s", text)
		}
	}
	return j.finish(ctx)
}

// fromWorkDir resolves a path that was given when the run started.
func (j *job) fromWorkDir(path string) string {
	if here, _ := os.Getwd(); here == j.WorkDir || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(j.WorkDir, path)
}

// A lab takes the samples: an experiment.Lab, or a test's stand-in.
type lab interface {
	experiment.Visitor
	Ready(context.Context, []plan.Side) error
}

func (j *job) measure(ctx context.Context) error {
	defer wslhost.KeepAwake()()
	log := experiment.Log{Recording: j.rec, Save: j.file.save}
	lab := j.newLab(ctx, log)
	if j.Build != nil {
		lab = &buildingLab{lab: lab, job: j, log: log}
	}
	j.introduceSides()
	j.returnToNodes()
	scheduler, err := j.scheduler()
	if err = errors.Join(err, j.file.begin()); err == nil {
		err = lab.Ready(ctx, j.Plan.Live())
	}
	if err != nil {
		return errors.Join(err, lab.Close())
	}
	return experiment.Run(ctx, scheduler, lab, log)
}

func (j *job) newLab(ctx context.Context, log experiment.Log) lab {
	if j.testLab != nil {
		return j.testLab(log)
	}
	privacy := j.privacy()
	lab := &experiment.Lab{
		Log:      log,
		Specs:    map[string]record.Spec{},
		Redactor: privacy.redactor,
		Timeout:  j.Plan.Timeout,
		Observer: j.User,

		Saved:      j.earlier,
		OneAtATime: j.Plan.OneAtATime,
	}
	host := j.host(ctx, Access{Agent: j.Agent, Yes: j.yes}, func(w record.Warning) {
		public := record.Warning{Code: w.Code, Message: privacy.text(w.Message)}
		lab.Exclusively(func() {
			if !slices.Contains(log.Warnings, public) {
				j.User.Say("Warning: %s", w.Message)
				_ = log.Append(record.Event{Warning: &public}) // if this fails, so does saving the next sample
			}
		})
	})
	host.WantsRoot = j.Plan.Profile == record.ProfileOn
	confirm := host.Confirm
	host.Confirm = func(question string) (err error) {
		lab.Exclusively(func() { err = confirm(question) })
		return err
	}
	// A run that is resumed from another directory works where it started.
	if here, _ := os.Getwd(); here != j.WorkDir {
		host.WorkDir = j.WorkDir
	}
	lab.Open = j.opener(host)
	lab.Pseudonym = func(side, node string) (public string) {
		lab.Exclusively(func() { public = j.introduceNode(side, node) })
		return public
	}
	for i, b := range j.rec.Benches {
		lab.Specs[b.ID] = j.Plan.Benches[i]
	}
	if len(j.earlier) > 0 {
		lab.Earlier = privacy.comparableFacts(j.earlier[len(j.earlier)-1])
	}
	return lab
}

func (j *job) scheduler() (schedule.Scheduler, error) {
	if j.Series != nil {
		return j.bisector()
	}
	if j.rec.Header.Explain {
		return j.explainer()
	}
	return schedule.NewProfiled(schedule.NewRounds(j.Plan.Live()), j.Plan.Live()), nil
}
