package job

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/input"
	"github.com/osdelta/osdelta/internal/job/state"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/shellword"
)

// Resume finishes a record's last recording. What runs comes from the private
// plan, never from the record.
func (r *Runner) Resume(ctx context.Context, path string, access Access) (Result, error) {
	if err := r.store().Recover(path); err != nil {
		return Result{}, err
	}
	if _, err := os.Stat(path); err != nil {
		return Result{}, err
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return Result{}, err
	}
	// A finished record is only read, so it may be on a read-only disk.
	if recordings, err := input.Read(path); err == nil {
		switch study, err := r.reopenStudy(recordings, access); {
		case err != nil:
			return Result{}, err
		case study != nil:
			return study.resume(ctx, path, recordings, access)
		case recordings[len(recordings)-1].End != nil:
			return r.showFinished(path, recordings)
		}
	}
	return r.resumeRecording(ctx, path, access)
}

func (r *Runner) resumeRecording(ctx context.Context, path string, access Access) (Result, error) {
	file, err := r.openRecord(path, record.Extend)
	if err != nil {
		return Result{}, err
	}
	recordings, err := input.Read(path) // again, since it was not locked before
	if err != nil {
		return Result{}, file.abandon(err)
	}
	if recordings[len(recordings)-1].End != nil {
		_ = file.Close()
		return r.showFinished(path, recordings)
	}
	j, err := r.reopen(file, recordings, access)
	if err != nil {
		return Result{}, file.abandon(err)
	}
	result, err := j.finish(ctx)
	if err == nil && len(plan.Groups(j.Plan.Sides)) == 1 && j.rec.Header.Upgrade == nil {
		result.Next = afterRun(result, j.Plan)
	}
	return result, err
}

// PointToSpares follows a failure. It says how to get back any file on the
// command line that was removed during a run that was killed.
func (r *Runner) PointToSpares() {
	for _, arg := range r.Args {
		_, afterName, _ := strings.Cut(arg, "=")
		for _, path := range []string{arg, afterName} {
			if r.store().OnlySpareIsLeft(path) {
				r.User.Say("%s was removed during a run. If that run was killed, get the file back with:\n  %s",
					path, shellword.Users().Line("osdelta", "resume", path))
			}
		}
	}
}

func (r *Runner) showFinished(path string, recordings []*record.Recording) (Result, error) {
	if len(recordings) == 1 && recordings[0].Header.Instrument != "" {
		return Result{}, Usagef(
			"%s is another tool's output, so there is nothing to resume: show it with `osdelta report`", path)
	}
	r.User.Say("%s is finished already.", path)
	return Result{Recordings: recordings}, nil
}

// reopen rebuilds the job of a record's last recording.
func (r *Runner) reopen(file *recordFile, recordings []*record.Recording, access Access) (*job, error) {
	last := len(recordings) - 1
	private, err := r.planToResume(recordings[last])
	if err != nil {
		return nil, fmt.Errorf("%s cannot be resumed: %w.\nShow it with `osdelta report`, and start a new run; "+
			"`osdelta run --append` can still add to the record of a run", file.path, err)
	}
	file.resumed = true
	j := &job{
		Runner:  r,
		Private: private,
		yes:     access.Yes,
		file:    file,
		earlier: recordings[:last],
		rec:     recordings[last],
	}
	if access.Agent != "" {
		j.Agent = access.Agent
	} else if j.Agent != "" {
		j.Agent = j.fromWorkDir(j.Agent)
	}
	return j, nil
}

// planToResume returns an unfinished recording's private plan, or why it cannot be resumed.
func (r *Runner) planToResume(rec *record.Recording) (state.Private, error) {
	private, err := r.State.Load(rec.Header.ID)
	if errors.Is(err, fs.ErrNotExist) {
		return private, errors.New("it was not started by this user on this machine, or its private plan is gone, " +
			"and a record alone lacks the details needed to go on")
	}
	if err != nil {
		return private, err
	}
	if err := checkAgainstPlan(rec, private.Plan); err != nil {
		return private, err
	}
	if _, err := os.Stat(private.WorkDir); err != nil {
		return private, fmt.Errorf("the directory where the run started is gone: %w", err)
	}
	return private, nil
}

func checkAgainstPlan(rec *record.Recording, p plan.Plan) error {
	live, recorded := p.Live(), rec.Sides
	if rec.Header.IsSearch() && len(recorded) > len(live) {
		recorded = recorded[:len(live)] // the rest are steps of the search
	}
	sameSides := slices.EqualFunc(live, recorded, func(p plan.Side, r record.Side) bool { return p.Name == r.Name })
	if !sameSides || len(rec.Benches) != len(p.Benches) {
		return errors.New("its sides or benchmarks have been edited or cut short")
	}
	for _, spec := range p.Benches {
		if b, _ := bench.Of(spec); b.Version != spec.Version {
			return fmt.Errorf("this osdelta measures %s differently", spec.Name)
		}
	}
	return nil
}
