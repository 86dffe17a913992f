# The least that osdelta's k8s: target needs, in one namespace. See docs/kubernetes.md.
#
#   kubectl create namespace bench
#   kubectl apply -n bench -f kubernetes-role.yaml
#   kubectl create rolebinding osdelta -n bench --role osdelta --user NAME
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: osdelta
rules:
  # Make a Job, keep moving its deadline (kubectl reads a Job before it patches it), and remove it.
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, get, patch, delete]
  # Follow its pods (kubectl reads a pod before it runs a command there).
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch]
  # Run the agent.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [create]
  # Say why a pod was refused or does not start.
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
