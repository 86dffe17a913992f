package k8s

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// A poolKey is equal for sides that are to share their nodes.
type poolKey struct{ context, selector string }

// A pool is the nodes that one selector chooses in one cluster, and the hosts
// placed on them. The scheduler picks nodes for the first side. Later sides are
// held to those, so that they pair.
type pool struct {
	kubectl kubectl
	nodes   selector
	limits  limits

	// ctx ends when the pool is closed. No host's Start may end what all wait for.
	ctx     context.Context
	cancel  context.CancelFunc
	placers sync.WaitGroup

	// placing is held while hosts are placed. It guards admitted and jobs.
	placing  sync.Mutex
	admitted map[string]admission
	jobs     []*job

	mu   sync.Mutex
	open map[*host]bool
	// waiting holds the hosts that nobody has begun to place.
	waiting []*host
	// seats holds, by replica, where hosts of that number go.
	seats map[int]seat
}

// A seat is a node, or why there is none.
type seat struct {
	node string
	err  error
	// recorded says that the node comes from the record of a resumed run.
	recorded bool
}

func newPool(k kubectl, nodes selector, l limits) *pool {
	p := &pool{
		kubectl: k, nodes: nodes, limits: l,
		admitted: map[string]admission{}, open: map[*host]bool{}, seats: map[int]seat{},
	}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p
}

func (p *pool) add(h *host) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open[h] = true
	p.waiting = append(p.waiting, h)
}

// remove reports whether h was the last open host.
func (p *pool) remove(h *host) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	wasOpen := p.open[h]
	delete(p.open, h)
	p.waiting = slices.DeleteFunc(p.waiting, func(other *host) bool { return other == h })
	return wasOpen && len(p.open) == 0
}

// reserve sends the hosts of a number to the node that a record names.
func (p *pool) reserve(replica int, node string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, taken := p.seats[replica]; !taken {
		p.seats[replica] = seat{node: node, recorded: true}
	}
}

// placeWaiting begins to place all hosts that wait. Each is settled in the end.
func (p *pool) placeWaiting() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.waiting) == 0 {
		return
	}
	sides := intoSides(p.waiting)
	p.waiting = nil
	p.placers.Go(func() {
		p.placing.Lock()
		defer p.placing.Unlock()
		for _, side := range sides {
			p.place(side)
		}
	})
}

// intoSides groups hosts whose pods are alike and need distinct nodes. The side that
// is hardest to place comes first: the largest, and then one with a runtime class,
// which not every node may have.
func intoSides(hosts []*host) [][]*host {
	type key struct {
		template
		// n tells apart sides with equal pods, and for a replica counts how often it has come.
		n int
	}
	var sides [][]*host
	index, occurrences := map[key]int{}, map[key]int{}
	for _, h := range hosts {
		replica := key{h.template, h.replica}
		side := key{h.template, occurrences[replica]}
		occurrences[replica]++
		if _, known := index[side]; !known {
			index[side] = len(sides)
			sides = append(sides, nil)
		}
		sides[index[side]] = append(sides[index[side]], h)
	}
	hasClass := func(side []*host) int { return min(len(side[0].template.runtimeClass), 1) }
	slices.SortStableFunc(sides, func(a, b []*host) int { return cmp.Or(len(b)-len(a), hasClass(b)-hasClass(a)) })
	return sides
}

// place settles the hosts of one side.
func (p *pool) place(side []*host) {
	var seated, unseated []*host
	for _, h := range side {
		switch s, known := p.seat(h.replica); {
		case !known:
			unseated = append(unseated, h)
		case s.err != nil:
			h.settle(placement{err: s.err})
		default:
			seated = append(seated, h)
		}
	}
	if len(seated) > 0 {
		p.placeOnSeats(seated)
	}
	if len(unseated) > 0 {
		p.placeFreely(unseated)
	}
}

func (p *pool) seat(replica int) (seat, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s, known := p.seats[replica]
	return s, known
}

// placeOnSeats puts each host on the node that its number has.
func (p *pool) placeOnSeats(hosts []*host) {
	r := request{template: hosts[0].template, count: len(hosts), nodes: p.nodes}
	for _, h := range hosts {
		s, _ := p.seat(h.replica)
		r.only = append(r.only, s.node)
	}
	byNode := map[string]placement{}
	for _, placed := range p.launch(r) {
		byNode[placed.node] = placed
	}
	for _, h := range hosts {
		s, _ := p.seat(h.replica)
		placed, found := byNode[s.node]
		if !found {
			placed.err = s.explainAbsence(byNode[""].err)
		}
		h.settle(placed)
	}
}

// explainAbsence says why no pod came to the seat, given the error of one that has no node.
func (s seat) explainAbsence(err error) error {
	refused, ok := errors.AsType[schedulerRefusal](err)
	switch {
	case err == nil:
		return fmt.Errorf("no pod came to node %s: check that it has the label kubernetes.io/hostname", s.node)
	case !ok:
		return err
	case s.recorded:
		return fmt.Errorf("the pod cannot be scheduled on node %s, where the run began (%s)\n"+
			"if that node is gone, start a new run", s.node, refused)
	}
	return fmt.Errorf("the pod cannot be scheduled on node %s, beside the other side's (%s)\n"+
		"sides with one selector share their nodes: choose a selector= whose nodes can run both", s.node, refused)
}

// placeFreely lets the scheduler choose nodes, which become the seats of the hosts' numbers.
func (p *pool) placeFreely(hosts []*host) {
	placements := p.launch(request{
		template: hosts[0].template, count: len(hosts), nodes: p.nodes, avoid: p.takenNodes(),
	})
	// In the order of their names, the same nodes get the same numbers in every run.
	hasNode := func(p placement) int { return min(len(p.node), 1) }
	slices.SortStableFunc(placements, func(a, b placement) int {
		return cmp.Or(hasNode(b)-hasNode(a), strings.Compare(a.node, b.node))
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, h := range hosts {
		placed := placements[i]
		switch {
		case placed.node != "" && i > 0 && placed.node == placements[i-1].node:
			placed.err = fmt.Errorf("two pods came to node %s: check that it has the label kubernetes.io/hostname",
				placed.node)
			p.seats[h.replica] = seat{err: placed.err}
		case placed.node != "":
			p.seats[h.replica] = seat{node: placed.node}
		case placements[0].node != "": // a side that found no node at all binds no other
			p.seats[h.replica] = seat{err: placed.err}
		}
		h.settle(placed)
	}
}

func (p *pool) takenNodes() (nodes []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.seats {
		if s.node != "" {
			nodes = append(nodes, s.node)
		}
	}
	return nodes
}

// launch makes a Job, and returns a placement for each pod of the request.
func (p *pool) launch(r request) []placement {
	j, err := p.createJob(r)
	if err != nil {
		return slices.Repeat([]placement{{err: err}}, r.count)
	}
	return j.awaitPods(p.ctx)
}

func (p *pool) createJob(r request) (j *job, err error) {
	k := p.kubectl
	k.namespace = r.namespace
	allowed, known := p.admitted[r.namespace]
	if !known {
		if allowed, err = k.admit(p.ctx, r.manifest(newJobName(), p.limits)); err != nil {
			return nil, err
		}
		p.admitted[r.namespace] = allowed
	}
	if err := p.ctx.Err(); err != nil {
		return nil, err
	}
	k.namespace, r.restricted = allowed.namespace, allowed.restricted
	j, err = createJob(p.ctx, k, r, p.limits)
	p.jobs = append(p.jobs, j)
	return j, err
}

// close stops any placing, and deletes the Jobs.
func (p *pool) close() error {
	p.cancel()
	p.placers.Wait()
	errs := make([]error, len(p.jobs))
	var deletions sync.WaitGroup
	for i, j := range p.jobs {
		deletions.Go(func() { errs[i] = j.delete() })
	}
	deletions.Wait()
	return errors.Join(errs...)
}
