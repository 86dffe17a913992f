package job

import (
	"context"
	"errors"
	"slices"

	"github.com/osdelta/osdelta/internal/input"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

// finish measures what the job still lacks, and closes its record.
func (j *job) finish(ctx context.Context) (Result, error) {
	releaseFiles := j.guardFiles()
	failure := j.measure(ctx)
	releaseFiles()
	interrupted := failure != nil && ctx.Err() != nil
	if failure != nil && !j.worthKeeping(interrupted) {
		j.forget(false)
		return Result{}, j.file.abandon(failure)
	}
	path, closeErr := j.file.close()
	result := Result{Path: path, Saved: j.file.started(), private: &j.Private}
	if failure == nil || hasValues(j.rec) {
		result.Recordings = append(slices.Clone(j.earlier), j.rec)
	}
	if interrupted && onlyCancelled(failure) {
		failure = nil
	}
	if failure = errors.Join(failure, closeErr); failure != nil || interrupted {
		return result, &UnfinishedError{Path: path, Interrupted: interrupted, Err: failure, Remedy: j.remedy(path)}
	}
	// From now on the private plan serves only to repeat what a record alone may not start.
	j.forget(result.Saved && slices.ContainsFunc(j.Plan.Benches, needsConsent))
	return result, nil
}

// worthKeeping reports whether a job that ended early has left something to go on from.
func (j *job) worthKeeping(interrupted bool) bool {
	if !j.file.started() {
		return false
	}
	// A file that was there before is first written when a good sample is in.
	return interrupted || hasValues(j.rec) || !j.file.Created()
}

// savePlan saves the private plan, unless it is there. An attempt at the end of a
// job makes up for one that failed at its start.
func (j *job) savePlan() error {
	if _, err := j.State.Load(j.rec.Header.ID); err == nil {
		return nil
	}
	return j.State.Save(j.store().Disk, j.rec.Header.ID, j.Private)
}

// remedy goes by what the disk really holds, so that the user is told only what works.
func (j *job) remedy(path string) Remedy {
	recordings, err := input.Read(path)
	if err != nil || recordings[len(recordings)-1].Header.ID != j.rec.Header.ID {
		return RunAgain
	}
	last := recordings[len(recordings)-1]
	if j.savePlan() != nil || last.End != nil || len(last.Benches) < len(j.Plan.Benches) {
		return ShowReport
	}
	return GoOn
}

// guardFiles protects the record and the sides' files from the user's commands,
// which may clean up the directory that they are in.
func (j *job) guardFiles() (release func()) {
	hasSetup := func(s plan.Side) bool { return s.Target.Setup != "" }
	runsCode := j.Build != nil || slices.ContainsFunc(j.Plan.Benches, runsUsersCode)
	if !runsCode && !slices.ContainsFunc(j.Plan.Live(), hasSetup) {
		return func() {}
	}
	if !j.State.Holds(j.file.path) {
		j.file.KeepSpare()
	}
	var releases []func() error
	for _, side := range j.Plan.Sides {
		for _, path := range side.Files {
			if release, err := j.store().Guard(j.fromWorkDir(path)); err == nil {
				releases = append(releases, release)
			}
		}
	}
	return func() {
		for _, release := range releases {
			if err := release(); err != nil {
				j.User.Say("osdelta: %v", err)
			}
		}
	}
}

// hasValues reports whether anything was measured.
func hasValues(rec *record.Recording) bool {
	return slices.ContainsFunc(rec.Samples, func(s *record.Sample) bool { return len(s.Values) > 0 })
}

// onlyCancelled reports whether putting things back after Ctrl-C went well.
func onlyCancelled(err error) bool {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return !slices.ContainsFunc(joined.Unwrap(), func(err error) bool { return !onlyCancelled(err) })
	}
	if wrapped := errors.Unwrap(err); wrapped != nil {
		return onlyCancelled(wrapped)
	}
	return errors.Is(err, context.Canceled)
}
