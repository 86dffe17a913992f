package k8s

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// A right is one thing that RBAC may allow, as the API's ResourceAttributes.
type right struct {
	Verb        string `json:"verb"`
	Group       string `json:"group,omitempty"`
	Resource    string `json:"resource"`
	Subresource string `json:"subresource,omitempty"`
	Namespace   string `json:"namespace,omitempty"`
}

// neededRights is all that osdelta asks of a cluster. The tests run with examples/kubernetes-role.yaml alone.
var neededRights = []right{
	{Verb: "create", Group: "batch", Resource: "jobs"},
	{Verb: "get", Group: "batch", Resource: "jobs"},
	{Verb: "patch", Group: "batch", Resource: "jobs"},
	{Verb: "delete", Group: "batch", Resource: "jobs"},
	{Verb: "get", Resource: "pods"},
	{Verb: "list", Resource: "pods"},
	{Verb: "watch", Resource: "pods"},
	{Verb: "create", Resource: "pods", Subresource: "exec"},
	{Verb: "list", Resource: "events"},
}

func (r right) String() string {
	return strings.TrimSuffix(r.Verb+" "+r.Resource+"/"+r.Subresource, "/")
}

const roleAdvice = "have the Role in osdelta's examples/kubernetes-role.yaml bound to you there, " +
	"or choose another namespace="

// An admission is what a namespace turned out to allow.
type admission struct {
	// namespace is the one that kubectl chose, if none was given.
	namespace  string
	restricted bool
}

// admit finds out, before anything is made, whether a Job can be made, used and deleted.
func (k kubectl) admit(ctx context.Context, manifest []byte) (admission, error) {
	out, err := k.create(ctx, manifest, "--dry-run=server")
	if err != nil {
		return admission{}, explainRefusal(err)
	}
	var made struct{ Metadata metadata }
	if err := json.Unmarshal(out.stdout, &made); err != nil {
		return admission{}, fmt.Errorf("reading the output of kubectl create: %w", err)
	}
	k.namespace = made.Metadata.Namespace
	restricted := strings.Contains(out.stderr, `would violate PodSecurity "restricted`)
	return admission{namespace: k.namespace, restricted: restricted}, k.checkRights(ctx)
}

// explainRefusal adds what to do about the first failure to reach or use a cluster.
func explainRefusal(err error) error {
	switch {
	case says(err, "cannot create resource"):
		return fmt.Errorf("%w\nosdelta needs the rights to %s: %s", err, listRights(neededRights), roleAdvice)
	case says(err, "(NotFound)") && says(err, "namespaces"):
		return fmt.Errorf("%w\nmake that namespace, or choose another namespace=", err)
	case says(err, "context was not found", `context "`):
		return fmt.Errorf("%w\n`kubectl config get-contexts` lists the values for context=", err)
	case says(err, "(Unauthorized)", "must be logged in", "getting credentials"):
		return fmt.Errorf("%w\nosdelta cannot answer prompts: log in, and check that `kubectl get pods` works", err)
	case says(err, passingFaults...):
		return fmt.Errorf("%w\ncheck that `kubectl get pods` works, or choose another cluster with context=", err)
	}
	return err
}

// An accessReview is a SelfSubjectAccessReview, which any user may ask for.
type accessReview struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Spec       struct {
		Right right `json:"resourceAttributes"`
	} `json:"spec"`
	Status struct {
		Allowed bool `json:"allowed"`
	} `json:"status,omitzero"`
}

// checkRights names all missing rights at once. Without it, one would show
// only when a Job ran out in mid-run, or could not be deleted.
func (k kubectl) checkRights(ctx context.Context) error {
	var questions []byte
	for _, r := range neededRights {
		review := accessReview{APIVersion: "authorization.k8s.io/v1", Kind: "SelfSubjectAccessReview"}
		review.Spec.Right = r
		review.Spec.Right.Namespace = k.namespace
		questions = append(questions, marshal(review)...)
	}
	out, err := k.create(ctx, questions)
	if _, refused := errors.AsType[*kubectlError](err); refused {
		return nil // a cluster that will not say may still allow
	}
	if err != nil {
		return err
	}
	var missing []right
	err = eachJSON(bytes.NewReader(out.stdout), func(answer accessReview) {
		if !answer.Status.Allowed {
			missing = append(missing, answer.Spec.Right)
		}
	})
	if err != nil || len(missing) == 0 {
		return err
	}
	return fmt.Errorf("in namespace %s you may not %s: %s", k.namespace, listRights(missing), roleAdvice)
}

func listRights(rights []right) string {
	var names []string
	for _, r := range rights {
		names = append(names, r.String())
	}
	return strings.Join(names, ", ")
}
