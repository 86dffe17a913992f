package job

import (
	"context"
	"slices"

	"github.com/osdelta/osdelta/internal/input"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/shellword"
)

func (r *Runner) appendRun(ctx context.Context, p plan.Plan, req RunRequest) (Result, error) {
	file, err := r.openRecord(req.Path, record.Extend)
	if err != nil {
		return Result{}, err
	}
	j, err := r.jobAfter(file, p, req.Access)
	if err == nil {
		err = j.checkDirectory(ctx, req.Access)
	}
	if err != nil {
		return Result{}, file.abandon(err)
	}
	return j.start(ctx, file)
}

// checkDirectory asks before a command is pooled with ones that all ran elsewhere.
func (j *job) checkDirectory(ctx context.Context, access Access) error {
	now := locatedBy(j.rec, j.Private)
	earlier := slices.DeleteFunc(j.locate(j.earlier), func(l located) bool { return !now.sharesWork(l) })
	warnOfDirectories(append(earlier, now), j.privacy())
	if len(earlier) == 0 || slices.ContainsFunc(earlier, now.sharesDirectory) {
		return nil
	}
	return j.askConsent(ctx, questionOfDirectory(earlier[0].dirs[0], now.dirs[0], j.Plan.Benches), access)
}

// jobAfter defines a recording to follow those in file, and names its side as they do.
func (r *Runner) jobAfter(file *recordFile, p plan.Plan, access Access) (*job, error) {
	if file.Empty() {
		return r.newJob(p, input.Set{}, access)
	}
	earlier, err := input.Read(file.path)
	if err != nil {
		return nil, err
	}
	names := record.SideNames(earlier)
	if len(names) != 1 || earlier[0].Header.Instrument != "" {
		return nil, Usagef("%s is not a record of `osdelta run`, so --append cannot add to it: choose another file",
			file.path)
	}
	if last := earlier[len(earlier)-1]; last.End == nil {
		if _, err := r.planToResume(last); err == nil {
			return nil, Usagef("%s was interrupted: finish it first with `osdelta resume %s`, or choose another file",
				file.path, shellword.Users().Word(file.path))
		}
		// What cannot be resumed must not block the record for good.
		if !hasValues(last) {
			file.DropLastRecording()
			earlier = earlier[:len(earlier)-1]
		}
	}
	for i := range p.Sides {
		p.Sides[i].Rename(names[0])
	}
	return r.newJob(p, input.Set{Recordings: earlier}, access)
}
