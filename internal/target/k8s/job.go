package k8s

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kballard/go-shellquote"
)

// A job is a Job in a cluster, and the work of keeping it there.
//
// Its deadline is a lease: never more than a few minutes ahead, and moved on for as long
// as the controller lives. So a run may take any time, and the cluster itself ends
// the pods of a controller that was killed or cut off.
type job struct {
	request
	name    string
	kubectl kubectl
	limits  limits
	pods    *podWatch
	// asked is no later than when the cluster began to count towards the deadline.
	asked time.Time

	stopRenewing, stopWatching context.CancelFunc
	background                 sync.WaitGroup

	mu sync.Mutex
	// deadline is the last that the cluster accepted, counted from asked.
	deadline time.Duration
}

func newJobName() string { return "osdelta-" + strings.ToLower(rand.Text()[:10]) }

// createJob returns a job that must be deleted, even with an error: a request
// that got no answer may have been carried out.
func createJob(ctx context.Context, k kubectl, r request, l limits) (*job, error) {
	j := &job{
		request: r, name: newJobName(), kubectl: k, limits: l, pods: newPodWatch(),
		asked: time.Now(), deadline: l.lease,
	}
	// A request that was cancelled could arrive after the one to delete the Job.
	ctx = context.WithoutCancel(ctx)
	_, err := k.create(ctx, r.manifest(j.name, l))
	if says(err, "(AlreadyExists)") { // an earlier attempt got through
		err = nil
	}
	var watching, renewing context.Context
	watching, j.stopWatching = context.WithCancel(ctx)
	renewing, j.stopRenewing = context.WithCancel(ctx)
	if err == nil {
		j.background.Go(func() { j.pods.follow(watching, k, j.name) })
		j.background.Go(func() { j.keepRenewing(renewing) })
	}
	return j, err
}

// age goes by whichever clock has run further, since the monotonic one stands
// still while this machine sleeps, and the wall clock may be set back.
func (j *job) age() time.Duration { return max(time.Since(j.asked), time.Since(j.asked.Round(0))) }

// keepRenewing ignores a failure, as several more attempts fall within the lease.
func (j *job) keepRenewing(ctx context.Context) {
	for pause(ctx, j.limits.renewal); ctx.Err() == nil; pause(ctx, j.limits.renewal) {
		deadline := j.age() + j.limits.lease
		patch := fmt.Sprintf(`--patch={"spec":{"activeDeadlineSeconds":%d}}`, int(deadline.Seconds())+1)
		if _, err := j.kubectl.run(ctx, nil, "patch", "job", j.name, "--type=merge", patch); err != nil {
			continue
		}
		j.mu.Lock()
		if j.age() < j.deadline { // a later one cannot bring the pods back
			j.deadline = deadline
		}
		j.mu.Unlock()
	}
}

// lossOf says why one of the job's pods no longer runs. It is nil while it does.
func (j *job) lossOf(name string) error {
	p := j.pods.get(name)
	j.mu.Lock()
	ranOut := j.age() >= j.deadline
	j.mu.Unlock()
	if _, evicted := p.condition("DisruptionTarget", "True"); p.isDeleted() && ranOut && !evicted {
		return fmt.Errorf("%s was deleted at its Job's deadline, which osdelta could not renew for %v: "+
			"this machine was asleep, stopped or cut off from the cluster", p, j.limits.lease)
	}
	return p.loss()
}

// deleteLimit bounds the wait for deleted pods to be gone. One on a dead node stays for long.
const deleteLimit = 15 * time.Second

// delete removes the Job and its pods.
func (j *job) delete() error {
	defer j.background.Wait()
	defer j.stopWatching()
	j.stopRenewing()
	ctx := context.Background()
	_, err := j.kubectl.call(ctx, nil, "delete", "job", j.name, "--ignore-not-found", "--wait=false")
	if err != nil {
		command := append([]string{"kubectl"}, j.kubectl.argv("delete", "job", j.name)[1:]...)
		return fmt.Errorf("%w\nthe cluster removes the Job and its pods within %v; to do so now, run: %s",
			err, j.limits.lease+j.limits.timeToLive, shellquote.Join(command...))
	}
	j.pods.await(ctx, deleteLimit, func() bool {
		return !slices.ContainsFunc(j.pods.all(), func(p pod) bool { return !p.deleted })
	})
	return nil
}
