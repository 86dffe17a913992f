package k8s

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/target"
)

// A placement is how the wait for one pod ended. It has an error unless the pod
// runs, and a node if the pod got that far.
type placement struct {
	job       *job
	pod, node string
	err       error
}

// awaitPods returns a placement for each pod that was asked for. It waits until all
// run or are lost, or nothing has moved for a while and the cluster has said what
// holds up each of the rest, or time is up.
func (j *job) awaitPods(ctx context.Context) []placement {
	for {
		pods := j.firstPods()
		before := stepsMade(pods)
		if before == stepsEach*j.count {
			placements, _ := j.judge(pods, nil)
			return placements
		}
		left := j.limits.start - time.Since(j.asked)
		moved := func() bool { return stepsMade(j.firstPods()) != before }
		if left > 0 && j.pods.await(ctx, min(j.limits.patience, left), moved) {
			continue
		}
		events := j.events(ctx)
		placements, hopeful := j.judge(j.firstPods(), events)
		if !hopeful || left <= 0 || ctx.Err() != nil {
			return placements
		}
	}
}

// firstPods leaves out replacements, which a cluster before 1.29 makes.
func (j *job) firstPods() []pod {
	pods := j.pods.all()
	return pods[:min(len(pods), j.count)]
}

// stepsEach counts a pod's being made, getting a node, and running or being lost.
const stepsEach = 3

func stepsMade(pods []pod) (steps int) {
	for _, p := range pods {
		switch {
		case p.running() || p.loss() != nil:
			steps += stepsEach
		case p.Spec.NodeName != "":
			steps += 2
		default:
			steps++
		}
	}
	return steps
}

// events returns those of the namespace, by the name of what they are about. They
// only add causes, so a failure to read them is none of the job's.
func (j *job) events(ctx context.Context) map[string][]event {
	out, _ := j.kubectl.run(ctx, nil, "get", "events", "--output=json")
	var list struct{ Items []event }
	_ = json.Unmarshal(out.stdout, &list)
	byName := map[string][]event{}
	for _, e := range list.Items {
		byName[e.InvolvedObject.Name] = append(byName[e.InvolvedObject.Name], e)
	}
	return byName
}

// judge returns the placements as they are if the wait ends now, and whether any
// pod is still on its way with nothing known to be wrong.
func (j *job) judge(pods []pod, events map[string][]event) (placements []placement, hopeful bool) {
	scheduled := len(slices.DeleteFunc(slices.Clone(pods), func(p pod) bool { return p.Spec.NodeName == "" }))
	for _, p := range pods {
		about := events[p.Metadata.Name]
		err := p.loss()
		switch {
		case err != nil || p.running():
		case p.Spec.NodeName != "":
			err = p.obstacle(about)
		default:
			err = j.unschedulable(p, about, scheduled)
		}
		if err == nil && !p.running() {
			hopeful = true
			err = j.tooLate(p.String()+" is not running", lastWords(p, about))
		}
		placements = append(placements, placement{job: j, pod: p.Metadata.Name, node: p.Spec.NodeName, err: err})
	}
	if len(pods) < j.count {
		err := refusal(events[j.name])
		if err == nil {
			hopeful = true
			err = errors.Join(j.tooLate("the Job has not made its pod", ""), j.pods.lastFault())
		}
		placements = append(placements, slices.Repeat([]placement{{err: err}}, j.count-len(pods))...)
	}
	return placements, hopeful
}

// A schedulerRefusal is the scheduler's reason for putting a pod on none of the nodes
// that were named. Only the pool can tell which node lacks its pod.
type schedulerRefusal string

func (r schedulerRefusal) Error() string { return string(r) }

// unschedulable says why the scheduler found no node for a pod. It is nil if it
// has not said so, or an autoscaler is adding one.
func (j *job) unschedulable(p pod, events []event, scheduled int) error {
	verdict, refused := p.condition("PodScheduled", "False")
	_, nodeIsComing := lastEvent(events, "TriggeredScaleUp", "Nominated")
	if !refused || verdict.Reason != "Unschedulable" || nodeIsComing {
		return nil
	}
	// What follows the first sentence is about preemption and devices, which these pods do not use.
	said, _, _ := strings.Cut(verdict.Message, ". ")
	if len(j.only) > 0 {
		return schedulerRefusal(said)
	}
	which, listing := "node", "kubectl get nodes"
	if len(j.nodes) > 0 {
		which = "node with " + j.nodes.String()
		listing += " --show-labels"
	}
	if scheduled == 0 {
		return fmt.Errorf("the pod cannot be scheduled on any %s (%s)\nchoose a selector= that fits `%s`",
			which, said, listing)
	}
	return fmt.Errorf("the pod cannot be scheduled, as no further %s is free (%s)\n"+
		"each of the side's pods needs a node of its own, and %d of %d found one: lower nodes=",
		which, said, scheduled, j.count)
}

// refusal says why the cluster would not make a Job's pods, if it has said so.
func refusal(events []event) error {
	e, refused := lastEvent(events, "FailedCreate")
	if !refused {
		return nil
	}
	advice := "choose a namespace= that allows it"
	switch {
	case strings.Contains(e.Message, "RuntimeClass"):
		advice = "`kubectl get runtimeclasses` lists the values for runtime-class="
	case strings.Contains(e.Message, "must specify"):
		advice = "osdelta's pods ask for no resources: give the namespace a LimitRange with defaults"
	case strings.Contains(e.Message, "exceeded quota"):
		advice = "raise the quota, or lower nodes="
	}
	return fmt.Errorf("the cluster refuses the pod: %s\n%s", strings.TrimPrefix(e.Message, "Error creating: "), advice)
}

// lastWords is the latest that the cluster said about a pod that is on its way.
func lastWords(p pod, events []event) string {
	if len(events) > 0 {
		return events[len(events)-1].String()
	}
	return p.container().State.Waiting.String()
}

func (j *job) tooLate(what, detail string) error {
	if detail != "" {
		detail = " (" + detail + ")"
	}
	return fmt.Errorf("after %v, %s%s\nif it needs longer, set %s",
		j.limits.start, what, detail, target.BootTimeoutVariable)
}
