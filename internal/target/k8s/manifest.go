package k8s

import (
	"encoding/json"
	"slices"
)

const (
	containerName = "osdelta"
	// jobLabel holds the name of a pod's Job.
	jobLabel = "osdelta/job"
	// holdScript is a pod's own process. It waits on an input that the runtime keeps
	// open, so it never wakes, and needs nothing of the image but the shell.
	holdScript = "trap 'exit 0' TERM; read -r line"
	// nobody is the user of a restricted pod.
	nobody = 65534
)

// A template is what the pods of one side have in common.
type template struct{ namespace, image, runtimeClass string }

// A request asks for pods, each on a node of its own.
type request struct {
	template
	count int
	nodes selector
	// only, if set, names the nodes to use. Otherwise the scheduler chooses among those not in avoid.
	only, avoid []string
	// restricted asks for pods that meet the Pod Security Standard of that name.
	restricted bool
}

// The types from here on are the parts of the API's objects that osdelta writes.

type metadata struct {
	Name        string            `json:"name,omitempty"`
	Namespace   string            `json:"namespace,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

type jobObject struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Metadata   metadata `json:"metadata"`
	Spec       jobSpec  `json:"spec"`
}

type jobSpec struct {
	CompletionMode          string      `json:"completionMode"`
	Completions             int         `json:"completions"`
	Parallelism             int         `json:"parallelism"`
	BackoffLimitPerIndex    int         `json:"backoffLimitPerIndex"`
	ActiveDeadlineSeconds   int         `json:"activeDeadlineSeconds"`
	TTLSecondsAfterFinished int         `json:"ttlSecondsAfterFinished"`
	Template                podTemplate `json:"template"`
}

type podTemplate struct {
	Metadata metadata `json:"metadata"`
	Spec     podSpec  `json:"spec"`
}

type podSpec struct {
	RestartPolicy                 string            `json:"restartPolicy"`
	TerminationGracePeriodSeconds int               `json:"terminationGracePeriodSeconds"`
	AutomountServiceAccountToken  bool              `json:"automountServiceAccountToken"`
	EnableServiceLinks            bool              `json:"enableServiceLinks"`
	RuntimeClassName              string            `json:"runtimeClassName,omitempty"`
	NodeSelector                  map[string]string `json:"nodeSelector"`
	Affinity                      affinity          `json:"affinity"`
	Tolerations                   []toleration      `json:"tolerations,omitempty"`
	Containers                    []container       `json:"containers"`
}

type affinity struct {
	Node required[nodeTerms] `json:"nodeAffinity,omitzero"`
	Anti required[[]podTerm] `json:"podAntiAffinity"`
}

type required[T any] struct {
	Rule T `json:"requiredDuringSchedulingIgnoredDuringExecution"`
}

// nodeTerms matches the nodes that meet any of its terms.
type nodeTerms struct {
	Terms []nodeTerm `json:"nodeSelectorTerms"`
}

type nodeTerm struct {
	Labels []requirement `json:"matchExpressions,omitempty"`
	Fields []requirement `json:"matchFields,omitempty"`
}

type podTerm struct {
	Pods        labelSelector `json:"labelSelector"`
	TopologyKey string        `json:"topologyKey"`
}

type labelSelector struct {
	MatchLabels map[string]string `json:"matchLabels"`
}

type toleration struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Effect string `json:"effect"`
}

type container struct {
	Name            string          `json:"name"`
	Image           string          `json:"image"`
	Command         []string        `json:"command"`
	Stdin           bool            `json:"stdin"`
	SecurityContext securityContext `json:"securityContext"`
}

type securityContext struct {
	AllowPrivilegeEscalation bool           `json:"allowPrivilegeEscalation"`
	RunAsNonRoot             bool           `json:"runAsNonRoot,omitempty"`
	RunAsUser                int            `json:"runAsUser,omitempty"`
	RunAsGroup               int            `json:"runAsGroup,omitempty"`
	Capabilities             capabilities   `json:"capabilities,omitzero"`
	SeccompProfile           seccompProfile `json:"seccompProfile,omitzero"`
}

type capabilities struct {
	Drop []string `json:"drop"`
}

type seccompProfile struct {
	Type string `json:"type"`
}

// manifest returns the Job that meets the request.
func (r request) manifest(name string, l limits) []byte {
	labels := map[string]string{"app.kubernetes.io/managed-by": "osdelta", jobLabel: name}
	return marshal(jobObject{
		APIVersion: "batch/v1", Kind: "Job",
		Metadata: metadata{Name: name, Labels: labels},
		Spec: jobSpec{
			// With a limit for each index, a lost pod is not replaced and does not end the others.
			CompletionMode: "Indexed", BackoffLimitPerIndex: 0,
			Completions: r.count, Parallelism: r.count,
			ActiveDeadlineSeconds:   int(l.lease.Seconds()),
			TTLSecondsAfterFinished: int(l.timeToLive.Seconds()),
			Template: podTemplate{
				Metadata: metadata{Labels: labels, Annotations: map[string]string{
					// To an autoscaler, a node with only such a pod looks unused.
					"cluster-autoscaler.kubernetes.io/safe-to-evict": "false",
					"karpenter.sh/do-not-disrupt":                    "true",
				}},
				Spec: r.podSpec(name),
			},
		},
	})
}

func (r request) podSpec(job string) podSpec {
	spec := podSpec{
		RestartPolicy:                 "Never",
		TerminationGracePeriodSeconds: 1,
		RuntimeClassName:              r.runtimeClass,
		NodeSelector:                  map[string]string{"kubernetes.io/os": "linux"},
		Tolerations:                   r.nodes.tolerations(),
		Containers: []container{{
			Name: containerName, Image: r.image, Command: []string{"sh", "-c", holdScript}, Stdin: true,
		}},
	}
	spec.Affinity.Node.Rule.Terms = r.nodeTerms()
	spec.Affinity.Anti.Rule = []podTerm{{
		Pods: labelSelector{MatchLabels: map[string]string{jobLabel: job}}, TopologyKey: "kubernetes.io/hostname",
	}}
	if r.restricted {
		spec.Containers[0].SecurityContext = securityContext{
			RunAsNonRoot: true, RunAsUser: nobody, RunAsGroup: nobody,
			Capabilities:   capabilities{Drop: []string{"ALL"}},
			SeccompProfile: seccompProfile{Type: "RuntimeDefault"},
		}
	}
	return spec
}

// nodeTerms has a requirement for each name, since one on a field takes only one value.
func (r request) nodeTerms() (terms []nodeTerm) {
	byName := func(op operator, node string) requirement {
		return requirement{Key: "metadata.name", Operator: op, Values: []string{node}}
	}
	if len(r.only) > 0 {
		for _, node := range r.only {
			terms = append(terms, nodeTerm{Fields: []requirement{byName(in, node)}})
		}
		return terms
	}
	if len(r.nodes)+len(r.avoid) == 0 {
		return nil
	}
	term := nodeTerm{Labels: slices.Clone(r.nodes)}
	for _, node := range r.avoid {
		term.Fields = append(term.Fields, byName(notIn, node))
	}
	return []nodeTerm{term}
}

// tolerations lets pods onto a dedicated pool, whose taint repeats the label that was asked for.
func (s selector) tolerations() (list []toleration) {
	for _, r := range s {
		if r.Operator != in {
			continue
		}
		for _, value := range r.Values {
			list = append(list, toleration{Key: r.Key, Value: value, Effect: "NoSchedule"})
		}
	}
	return list
}

// marshal is for this package's own types, all of which can be written.
func marshal[T any](object T) []byte {
	text, err := json.Marshal(object)
	if err != nil {
		panic(err)
	}
	return text
}
