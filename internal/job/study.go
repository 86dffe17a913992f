package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/osdelta/osdelta/internal/input"
	"github.com/osdelta/osdelta/internal/job/state"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/shellword"
)

// A study is an upgrade under way. Each stage is an ordinary job, which adds a recording to one
// record. What comes next follows from that record and from WSL's version, so it resumes anywhere.
type study struct {
	*Runner
	// Private has the one side from which those of the stages are made. It is saved under id.
	state.Private
	id  string
	yes bool
	wsl installation
}

// sidesInAllStages counts before, after, and the two kernels.
const sidesInAllStages = 4

// newStage defines the recording that follows the earlier ones.
func (s *study) newStage(stage record.Stage, earlier []*record.Recording) (*job, error) {
	named := func(name string, t plan.Target) plan.Side { return plan.Side{Name: name, Named: true, Target: &t} }
	p, side := s.Plan, *s.Plan.Sides[0].Target
	p.Sides = []plan.Side{named(string(stage), side)}
	if stage == record.StageKernels {
		old := side
		old.Kernel, old.Modules = s.Private.Upgrade.Kernel, s.Private.Upgrade.Modules
		// Under its earlier name, the updated system is held to its earlier facts.
		p.Sides = []plan.Side{named("old-kernel", old), named(string(record.StageAfter), side)}
	}
	p.Time = p.Time / sidesInAllStages * time.Duration(len(p.Sides))
	j, err := s.newJob(p, input.Set{Recordings: earlier}, Access{Agent: s.Agent, Yes: s.yes, NoRedact: s.NoRedact})
	if err != nil {
		return nil, err
	}
	if j.WorkDir = s.WorkDir; j.Agent != "" {
		j.Agent = j.fromWorkDir(j.Agent)
	}
	j.rec.Header.Upgrade = &record.Upgrade{Study: s.id, Stage: stage}
	if len(earlier) > 0 {
		j.rec.Header.Command = earlier[0].Header.Command
	}
	return j, nil
}

// runStage adds a recording to the record of the stages so far.
func (s *study) runStage(ctx context.Context, stage record.Stage, soFar Result) (Result, error) {
	j, err := s.newStage(stage, soFar.Recordings)
	if err != nil {
		return unfinished(ctx, soFar, err)
	}
	file, err := s.openRecord(soFar.Path, record.Extend)
	if err != nil {
		return unfinished(ctx, soFar, err)
	}
	result, err := j.start(ctx, file)
	switch {
	case result.Saved:
		return s.afterStage(ctx, result, err)
	case err == nil:
		err = fmt.Errorf("nothing could be measured in the stage %q: %s", stage, lastFailure(j.rec))
	}
	return unfinished(ctx, soFar, err)
}

// unfinished ends a study between two stages.
func unfinished(ctx context.Context, soFar Result, err error) (Result, error) {
	interrupted := ctx.Err() != nil
	if interrupted && onlyCancelled(err) {
		err = nil
	}
	return soFar, &UnfinishedError{Path: soFar.Path, Interrupted: interrupted, Err: err, Remedy: GoOn}
}

func lastFailure(rec *record.Recording) string {
	for _, sample := range slices.Backward(rec.Samples) {
		if why := sample.Error + sample.Skipped; why != "" {
			return sample.Bench + ": " + why
		}
	}
	return "there is no sample"
}

// afterStage goes on from a job that has just ended. The update cannot be undone,
// so it does not follow by itself on a "before" that lacks one of the user's commands.
func (s *study) afterStage(ctx context.Context, result Result, err error) (Result, error) {
	if err != nil {
		return result, err
	}
	if len(result.Recordings) > 1 {
		return s.goOn(ctx, result)
	}
	before := result.Recordings[0]
	if !hasValues(before) {
		s.State.Forget(s.id)
		result.Next = []string{"Nothing could be measured, so WSL was not updated."}
		return result, nil
	}
	for _, b := range before.Benches {
		if b.Spec.IsCommand() && goodRounds(before, b.ID) < stats.MinRounds {
			const advice = " failed, so WSL was not updated. Mend it and start again; or, to go on without it:"
			return pause(result, b.ID+advice)
		}
	}
	if s.Private.Upgrade.StopsBeforeUpdate {
		return pause(result, updateByHand)
	}
	return s.goOn(ctx, result)
}

func goodRounds(rec *record.Recording, id string) (n int) {
	for _, sample := range rec.Samples {
		if sample.Bench == id && len(sample.Values) > 0 {
			n++
		}
	}
	return n
}

const updateByHand = "Now run `wsl --update`, restart Windows if it asks you to, and go on with:"

// pause ends a study for now, and without an error.
func pause(soFar Result, advice string) (Result, error) {
	soFar.Next = []string{advice + "\n  " + shellword.Users().Line("osdelta", "resume", soFar.Path)}
	return soFar, nil
}

// goOn does all that follows the finished recordings.
func (s *study) goOn(ctx context.Context, soFar Result) (Result, error) {
	stages, _ := record.StudyOf(soFar.Recordings)
	kept := s.Private.Upgrade.Kernel
	switch {
	case stages.After == nil:
		return s.updateAndGoOn(ctx, soFar)
	case stages.Kernels == nil && kept != "" && !record.SameKernel(stages.Before, stages.After):
		s.User.Say("Interleaving the old kernel with the new.")
		return s.runStage(ctx, record.StageKernels, soFar)
	}
	s.State.Forget(s.id)
	if kept != "" {
		soFar.Next = []string{"The old kernel stays in " + kept + ", for `osdelta explain`, until you delete it."}
	}
	return soFar, nil
}

func (s *study) updateAndGoOn(ctx context.Context, soFar Result) (Result, error) {
	u := s.Private.Upgrade
	version, err := s.wsl.Version(ctx)
	if err != nil {
		return unfinished(ctx, soFar, err)
	}
	if version == u.From && !s.wsl.AwaitsRestart() {
		const question = `"before" is recorded. osdelta will now run ` + "`wsl --update`" +
			", which stops all your distros and cannot be undone.\n"
		if err := s.askConsent(ctx, question, Access{Yes: s.yes}); ctx.Err() != nil {
			return unfinished(ctx, soFar, ctx.Err())
		} else if err != nil {
			return pause(soFar, updateByHand)
		}
		s.User.Say("Updating WSL. This can take minutes, and Ctrl-C waits for it.")
		if version, err = s.wsl.Update(ctx, u.PreRelease); version == "" || version == u.From && err != nil {
			return unfinished(ctx, soFar, err)
		}
	}
	switch {
	case s.wsl.AwaitsRestart():
		return pause(soFar, "Some of WSL's files are replaced only when Windows restarts. Restart it, and go on with:")
	case version == u.From:
		return pause(soFar, "WSL is still "+version+". Once there is an update, go on with:")
	}
	s.User.Say(`WSL is now %s. Recording "after".`, version)
	return s.runStage(ctx, record.StageAfter, soFar)
}

// reopenStudy returns nil unless the recordings are those of an unfinished study that was begun here.
func (r *Runner) reopenStudy(recordings []*record.Recording, access Access) (*study, error) {
	stages, isStudy := record.StudyOf(recordings)
	if !isStudy {
		return nil, nil
	}
	s := &study{Runner: r, id: stages.Before.Header.Upgrade.Study, yes: access.Yes}
	var err error
	if s.Private, err = r.State.Load(s.id); err != nil || s.Private.Upgrade == nil {
		return nil, nil
	}
	if access.Agent != "" {
		s.Agent = access.Agent
	}
	s.wsl, err = r.installation()
	return s, err
}

// resume goes on with a study's record.
func (s *study) resume(ctx context.Context, path string, recordings []*record.Recording, access Access,
) (Result, error) {
	soFar := Result{Recordings: recordings, Path: path, Saved: true}
	if recordings[len(recordings)-1].End != nil {
		return s.goOn(ctx, soFar)
	}
	version, err := s.wsl.Version(ctx)
	if err != nil {
		return Result{}, err
	}
	if len(recordings) == 1 && version != s.Private.Upgrade.From {
		if err := s.endBeforeEarly(path, recordings[0]); err != nil {
			return Result{}, err
		}
		return s.goOn(ctx, soFar)
	}
	result, err := s.resumeRecording(ctx, path, access)
	return s.afterStage(ctx, result, err)
}

// endBeforeEarly makes the best of an update that came unasked, as the Store's do.
func (s *study) endBeforeEarly(path string, before *record.Recording) error {
	if !hasValues(before) {
		return errors.New(`WSL was updated before anything of "before" was measured. To compare the kernels, ` +
			"use `osdelta compare` with kernel= and the kept kernel, or the old release's installer")
	}
	file, err := s.openRecord(path, record.Extend)
	if err != nil {
		return err
	}
	file.resumed = true
	events := []record.Event{
		{Warning: &record.Warning{
			Code:    record.WarnInterrupted,
			Message: `WSL was updated while "before" was being recorded, so that has fewer boots than were planned.`,
		}},
		{End: &record.End{Finished: now()}},
	}
	if err := errors.Join(file.save(events...), file.Close()); err != nil {
		return err
	}
	for _, e := range events {
		before.Apply(e)
	}
	s.State.Forget(before.Header.ID)
	return nil
}
