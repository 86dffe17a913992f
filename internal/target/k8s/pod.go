package k8s

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A pod is what osdelta reads of one.
type pod struct {
	Metadata struct{ Name, DeletionTimestamp string }
	Spec     struct{ NodeName, RuntimeClassName string }
	Status   struct {
		Phase string
		cause
		Conditions        []condition
		ContainerStatuses []containerStatus
	}
	// deleted is set once the server no longer has it.
	deleted bool
}

// A cause is how the API gives one, in many places.
type cause struct{ Reason, Message string }

func (c cause) String() string {
	if c.Reason == "" || c.Message == "" {
		return c.Reason + c.Message
	}
	return c.Reason + ": " + strings.TrimSpace(c.Message)
}

type condition struct {
	Type, Status string
	cause
}

type containerStatus struct {
	Name, ImageID string
	State         struct {
		Waiting    cause
		Running    *struct{}
		Terminated *struct {
			cause
			ExitCode int
		}
	}
}

// An event is something that the cluster reported about a pod or a Job.
type event struct {
	InvolvedObject struct{ Name string }
	cause
}

func (p pod) String() string {
	if p.Spec.NodeName == "" {
		return "the pod"
	}
	return "the pod on node " + p.Spec.NodeName
}

// container returns osdelta's own, among any that the cluster has added.
func (p pod) container() containerStatus {
	for _, c := range p.Status.ContainerStatuses {
		if c.Name == containerName {
			return c
		}
	}
	return containerStatus{}
}

func (p pod) condition(kind, status string) (c cause, ok bool) {
	for _, c := range p.Status.Conditions {
		if c.Type == kind && c.Status == status {
			return c.cause, true
		}
	}
	return cause{}, false
}

// imageDigest returns the start of the digest of the image that runs, if the node says.
func (p pod) imageDigest() string {
	const length = 12
	_, digest, _ := strings.Cut(p.container().ImageID, "sha256:")
	return digest[:min(len(digest), length)]
}

func (p pod) running() bool { return p.container().State.Running != nil && p.loss() == nil }

func (p pod) isDeleted() bool { return p.deleted || p.Metadata.DeletionTimestamp != "" }

// loss says why a pod will never run, or no longer does. It is nil for all others.
func (p pod) loss() error {
	state := p.container().State
	over := p.isDeleted() || p.Status.Phase == "Failed" || p.Status.Phase == "Succeeded"
	disruption, disrupted := p.condition("DisruptionTarget", "True")
	switch {
	case p.Status.Reason == "Evicted":
		return fmt.Errorf("%s was evicted: %s", p, strings.TrimSpace(p.Status.Message))
	case disrupted && over:
		return fmt.Errorf("%s was evicted (%s)", p, disruption)
	case p.isDeleted():
		return fmt.Errorf("%s was deleted", p)
	case state.Terminated != nil:
		return p.ending()
	case over:
		return fmt.Errorf("%s has ended (%s)", p, cmp.Or(p.Status.String(), p.Status.Phase))
	case slices.Contains([]string{"InvalidImageName", "ErrImageNeverPull"}, state.Waiting.Reason):
		return p.pullFailure()
	}
	return nil
}

// ending says why the pod's own process has ended.
func (p pod) ending() error {
	end := p.container().State.Terminated
	switch {
	case end.Reason == "OOMKilled":
		return fmt.Errorf("%s ran out of memory and was killed: "+
			"raise the namespace's default memory limit, or measure something smaller", p)
	case lacksShell(end.Message):
		return fmt.Errorf("%s cannot start, as its image has no sh: choose an image= with a shell\n%s", p, end.cause)
	}
	return fmt.Errorf("%s has ended with exit code %d (%s)", p, end.ExitCode, end.cause)
}

// lacksShell recognises the words of runc and crun.
func lacksShell(message string) bool {
	return strings.Contains(message, "executable file") && strings.Contains(message, "not found")
}

func (p pod) pullFailure() error {
	return fmt.Errorf("%s cannot pull its image (%s)\ncheck image=; a private registry's secret must be among "+
		"the imagePullSecrets of the namespace's default service account", p, p.container().State.Waiting)
}

// obstacle says what keeps a scheduled pod from running, given the events about it.
// It is nil while nothing is known to be wrong. The kubelet goes on trying.
func (p pod) obstacle(events []event) error {
	waiting := p.container().State.Waiting
	switch waiting.Reason {
	case "ErrImagePull", "ImagePullBackOff":
		return p.pullFailure()
	case "CreateContainerError", "CreateContainerConfigError", "RunContainerError":
		if lacksShell(waiting.Message) {
			return fmt.Errorf("%s cannot start, as its image has no sh: choose an image= with a shell\n%s", p, waiting)
		}
		return fmt.Errorf("%s cannot start (%s)", p, waiting)
	}
	sandbox, failed := lastEvent(events, "FailedCreatePodSandBox")
	if _, gotFurther := lastEvent(events, "Pulling", "Pulled"); failed && !gotFurther {
		return fmt.Errorf("%s cannot start: %s", p, sandbox.Message)
	}
	return nil
}

// lastEvent finds the last of the events that has one of the reasons.
func lastEvent(events []event, reasons ...string) (event, bool) {
	for _, e := range slices.Backward(events) {
		if slices.Contains(reasons, e.Reason) {
			return e, true
		}
	}
	return event{}, false
}
