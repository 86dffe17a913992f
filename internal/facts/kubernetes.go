package facts

// The facts that the k8s target adds.
const (
	// K8sNode is the name of the pod's node, or in a record a digest of that.
	K8sNode = "k8s.node"
	// K8sImage is as the user gave it, and K8sImageDigest the start of the digest that the node ran.
	K8sImage       = "k8s.image"
	K8sImageDigest = "k8s.image_digest"
	// K8sRuntimeClass is the pod's RuntimeClass, or "default".
	K8sRuntimeClass = "k8s.runtime_class"
)
