package k8s

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"
)

// A podWatch follows the pods of one Job. Unlike polling, it sees why a pod was
// evicted in the second before the pod is gone, and costs nothing while nothing happens.
type podWatch struct {
	mu sync.Mutex
	// pods holds the last word on each, in the order in which they appeared.
	pods   []pod
	byName map[string]int
	// fault is why the last kubectl ended, until the next has news.
	fault error
	// changed is closed, and replaced, at each change.
	changed chan struct{}
}

func newPodWatch() *podWatch {
	return &podWatch{byName: map[string]int{}, changed: make(chan struct{})}
}

// A podChange is one value of `kubectl get --output-watch-events`.
type podChange struct {
	Type   string
	Object pod
}

// follow returns when ctx ends. Servers end a watch now and then, so it starts anew.
func (w *podWatch) follow(ctx context.Context, k kubectl, job string) {
	for ctx.Err() == nil {
		_, err := k.stream(ctx, nil, func(r io.Reader) error { return eachJSON(r, w.apply) },
			"get", "pods", "--selector="+jobLabel+"="+job, "--watch", "--output-watch-events", "--output=json")
		w.mu.Lock()
		w.fault = err
		w.mu.Unlock()
		pause(ctx, 5*time.Second)
	}
}

func (w *podWatch) apply(change podChange) {
	p := change.Object
	if p.Metadata.Name == "" { // an error of the watch itself
		return
	}
	p.deleted = change.Type == "DELETED"
	w.mu.Lock()
	defer w.mu.Unlock()
	if i, known := w.byName[p.Metadata.Name]; known {
		w.pods[i] = p
	} else {
		w.byName[p.Metadata.Name] = len(w.pods)
		w.pods = append(w.pods, p)
	}
	w.fault = nil
	close(w.changed)
	w.changed = make(chan struct{})
}

// get returns a pod that the watch has seen.
func (w *podWatch) get(name string) pod {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.pods[w.byName[name]]
}

func (w *podWatch) all() []pod {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.pods)
}

func (w *podWatch) lastFault() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.fault
}

// await reports whether done came true within the limit. It asks at each change.
func (w *podWatch) await(ctx context.Context, limit time.Duration, done func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for {
		w.mu.Lock()
		changed := w.changed
		w.mu.Unlock()
		if done() {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}
