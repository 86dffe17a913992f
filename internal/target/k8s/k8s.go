// Package k8s is the target for the nodes of a Kubernetes cluster. One target is
// one pod. A side's pods belong to a Job and wait, one on each node, while
// `kubectl exec` runs agents in them. All goes through the user's kubectl, so
// that their credentials and settings apply.
package k8s

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/target"
	"github.com/osdelta/osdelta/internal/target/internal/shell"
)

// DefaultImage is small, and has all that the agent's upload needs.
const DefaultImage = "busybox:1.37"

// limits are the times that govern a Job.
type limits struct {
	// start is how long pods may take to run, and patience how long once all
	// that do not run have a stated problem.
	start, patience time.Duration
	// lease is how far ahead the Job's deadline is put, once in each renewal.
	lease, renewal time.Duration
	// timeToLive is how long the cluster keeps a Job that has ended.
	timeToLive time.Duration
}

var usualLimits = limits{
	start: 10 * time.Minute, patience: 20 * time.Second,
	lease: 5 * time.Minute, renewal: time.Minute, timeToLive: time.Minute,
}

// A Fleet makes the targets of one run, which must know of each other to be
// placed. Different targets may be used at the same time.
type Fleet struct {
	controller target.Host
	limits     limits

	mu sync.Mutex
	// current is kubectl with the context that was current when it was first needed.
	current *kubectl
	pools   map[poolKey]*pool
}

// NewFleet runs nothing.
func NewFleet(controller target.Host) *Fleet {
	return &Fleet{controller: controller, limits: usualLimits, pools: map[poolKey]*pool{}}
}

// New checks the options of one host of a side. It does not connect. Targets that
// are all made before the first of them starts share as few Jobs as they can.
func (f *Fleet) New(options plan.Target) (target.Target, error) {
	nodes, err := parseSelector(options.Selector)
	if err != nil {
		return nil, fmt.Errorf("selector=%s: %w", options.Selector, err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.current == nil {
		if f.limits.start, err = target.BootTimeout(f.limits.start); err != nil {
			return nil, err
		}
		if f.current, err = findKubectl(f.controller.WorkDir); err != nil {
			return nil, err
		}
	}
	cluster := *f.current
	cluster.context = cmp.Or(options.Context, cluster.context)
	key := poolKey{context: cluster.context, selector: nodes.String()}
	if f.pools[key] == nil {
		f.pools[key] = newPool(cluster, nodes, f.limits)
	}
	h := &host{
		fleet: f, key: key, pool: f.pools[key], replica: options.Replica, dir: options.Dir,
		template: template{
			namespace:    options.Namespace,
			image:        cmp.Or(options.Image, DefaultImage),
			runtimeClass: options.RuntimeClass,
		},
		placed: make(chan struct{}),
	}
	h.pool.add(h)
	if options.Node != "" {
		h.pool.reserve(h.replica, options.Node)
	}
	return h, nil
}

// release ends a host's pool, if no other host uses it.
func (f *Fleet) release(h *host) error {
	f.mu.Lock()
	last := h.pool.remove(h)
	if last {
		delete(f.pools, h.key)
	}
	f.mu.Unlock()
	if !last {
		return nil
	}
	return h.pool.close()
}

// A host is one pod of a side.
type host struct {
	fleet *Fleet
	key   poolKey
	pool  *pool
	// replica is its number in its side. In one pool, hosts of one number share a node.
	replica  int
	template template
	dir      string

	// placed is closed once placement is set, which is then final.
	placed    chan struct{}
	placement placement
}

func (h *host) settle(p placement) {
	h.placement = p
	close(h.placed)
}

// Hosts implements target.Placed.
func (h *host) Hosts() []string { return h.pool.takenNodes() }

// Start has the pods of the whole pool made, if they are not yet. A pod that is
// lost is not replaced, as another node would be another host.
func (h *host) Start(ctx context.Context) (target.Session, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	h.pool.placeWaiting()
	select {
	case <-h.placed:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	job, name := h.placement.job, h.placement.pod
	if h.placement.err != nil {
		return nil, target.Permanent(h.placement.err)
	}
	if err := job.lossOf(name); err != nil {
		return nil, target.Permanent(err)
	}
	started, err := shell.Shell{
		Prefix:     job.kubectl.argv("exec", "--stdin", "--container="+containerName, name, "--"),
		NoTerminal: true,
		WorkDir:    h.fleet.controller.WorkDir,
		Agent:      h.fleet.controller.Agent,
		Dir:        h.dir,
	}.Start(ctx)
	if err != nil {
		return nil, h.explain(ctx, err)
	}
	return session{Session: started, host: h}, nil
}

// newsDelay is how long a kubelet may take to report a pod whose stream has ended.
const newsDelay = 3 * time.Second

// explain replaces a failure of `kubectl exec` by its cause, if the pod is lost.
func (h *host) explain(ctx context.Context, err error) error {
	failure, ok := errors.AsType[*shell.Error](err)
	if !ok || target.IsPermanent(err) || ctx.Err() != nil {
		return err
	}
	job, name := h.placement.job, h.placement.pod
	job.pods.await(ctx, newsDelay, func() bool { return job.lossOf(name) != nil })
	if loss := job.lossOf(name); loss != nil {
		return target.Permanent(loss)
	}
	if strings.Contains(string(failure.Stderr), "(NotFound)") { // the watch was down at that moment
		return target.Permanent(fmt.Errorf("%s was deleted", job.pods.get(name)))
	}
	return fmt.Errorf("%s: %w", job.pods.get(name), err)
}

// Close deletes the pool's Jobs, once all of its hosts are closed.
func (h *host) Close() error { return h.fleet.release(h) }

type session struct {
	*shell.Session
	host *host
}

// Inspect adds where the pod runs, and as what.
func (s session) Inspect(facts.Set) (facts.Set, error) {
	pod := s.host.placement.job.pods.get(s.host.placement.pod)
	outside := facts.Set{
		facts.K8sNode:         pod.Spec.NodeName,
		facts.K8sImage:        s.host.template.image,
		facts.K8sRuntimeClass: cmp.Or(pod.Spec.RuntimeClassName, "default"),
	}
	if digest := pod.imageDigest(); digest != "" {
		outside[facts.K8sImageDigest] = digest
	}
	return outside, nil
}

// Console ends with what became of the pod, if it is lost.
func (s session) Console() string {
	text := s.Session.Console()
	if loss := s.host.placement.job.lossOf(s.host.placement.pod); loss != nil {
		text += "\n" + loss.Error()
	}
	return strings.TrimSpace(text)
}
