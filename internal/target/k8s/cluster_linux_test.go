package k8s

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/osdelta/osdelta/internal/target/targettest"
	"github.com/osdelta/osdelta/internal/testrig"
)

func TestMain(m *testing.M) { targettest.Main(m) }

// A cluster is the real API server, scheduler and controller manager on the loopback, with a stand-in for the kubelets.
// The context "user" has only the rights of the Role that osdelta ships, and "nobody" has none.
type cluster struct {
	t        *testing.T
	dir, url string
	programs string
	client   *http.Client
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func startCluster(t *testing.T) *cluster {
	port := freePort(t)
	c := &cluster{
		t: t, dir: t.TempDir(), url: "https://127.0.0.1:" + port, programs: testrig.File(t, "kubernetes/bin"),
		client: &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}},
	}
	c.writeCredentials()
	etcd, peer := "http://127.0.0.1:"+freePort(t), "http://127.0.0.1:"+freePort(t)
	c.start("etcd", "--data-dir=etcd", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer)
	c.start("kube-apiserver", "--etcd-servers="+etcd, "--bind-address=127.0.0.1", "--secure-port="+port,
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
		"--cert-dir=certs", "--token-auth-file=tokens", "--authorization-mode=RBAC",
		"--service-account-key-file=key", "--service-account-signing-key-file=key", "--service-account-issuer=test",
		"--disable-admission-plugins=TaintNodesByCondition")
	targettest.Eventually(t, func() string { return c.problem("GET", "/readyz", "") })
	common := []string{"--kubeconfig=admin.json", "--leader-elect=false", "--secure-port=0"}
	c.start("kube-scheduler", common...)
	c.start("kube-controller-manager",
		append(common, "--controllers=job,garbagecollector,ttl-after-finished,serviceaccount")...)

	pools := map[string]string{"node-a1": "a", "node-a2": "a", "node-a3": "a", "node-b1": "b", "node-b2": "b"}
	for node, pool := range pools {
		c.must("POST", "/api/v1/nodes", fmt.Sprintf(`{"metadata": {"name": %q, "labels":
			{"kubernetes.io/hostname": %[1]q, "kubernetes.io/os": "linux", "pool": %q}},
			"status": {"allocatable": {"pods": "110"}}}`, node, pool))
	}
	c.kubectl("apply", "--validate=false", "--filename=../../../examples/kubernetes-role.yaml")
	c.kubectl("create", "rolebinding", "osdelta", "--role=osdelta", "--user=user")
	targettest.Eventually(
		t,
		func() string { return c.problem("GET", "/api/v1/namespaces/default/serviceaccounts/default", "") },
	)
	c.standInForKubelets()
	return c
}

func (c *cluster) writeCredentials() {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		c.t.Fatal(err)
	}
	block := &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}
	targettest.Write(c.t, c.dir+"/key", string(pem.EncodeToMemory(block)))
	targettest.Write(c.t, c.dir+"/tokens", "admin,admin,1,system:masters\nuser,user,2\nnobody,nobody,3\n")
	var users, contexts []string
	for _, name := range []string{"admin", "user", "nobody"} {
		users = append(users, fmt.Sprintf(`{"name": %q, "user": {"token": %[1]q}}`, name))
		contexts = append(contexts, fmt.Sprintf(`{"name": %q, "context": {"cluster": "c", "user": %[1]q}}`, name))
	}
	for _, name := range []string{"admin", "user"} {
		targettest.Write(c.t, c.dir+"/"+name+".json", fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config",
			"clusters": [{"name": "c", "cluster": {"server": %q, "insecure-skip-tls-verify": true}}],
			"users": [%s], "contexts": [%s], "current-context": %q}`,
			c.url, strings.Join(users, ","), strings.Join(contexts, ","), name))
	}
	c.t.Setenv("KUBECONFIG", c.dir+"/user.json")
	c.t.Setenv("KUBECACHEDIR", c.dir+"/cache")
}

func (c *cluster) start(program string, args ...string) {
	cmd := exec.Command(filepath.Join(c.programs, program), args...)
	cmd.Dir = c.dir
	var log bytes.Buffer
	cmd.Stderr = &log
	if err := cmd.Start(); err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		if _ = cmd.Wait(); cmd.ProcessState.Exited() {
			c.t.Errorf("%s ended by itself:\n%s", program, &log)
		}
	})
}

// call makes a request as the administrator.
func (c *cluster) call(method, path, body string) ([]byte, error) {
	request, err := http.NewRequest(method, c.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer admin")
	request.Header.Set("Content-Type", "application/json")
	if method == "PATCH" {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := c.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if response.StatusCode >= 300 {
		err = fmt.Errorf("%s %s: %s", method, path, text)
	}
	return text, err
}

func (c *cluster) problem(method, path, body string) string {
	if _, err := c.call(method, path, body); err != nil {
		return err.Error()
	}
	return ""
}

func (c *cluster) must(method, path, body string) {
	if problem := c.problem(method, path, body); problem != "" {
		c.t.Fatal(problem)
	}
}

func (c *cluster) kubectl(args ...string) string {
	out, err := exec.Command(c.programs+"/kubectl", append(args, "--context=admin")...).CombinedOutput()
	if err != nil {
		c.t.Fatalf("kubectl %v: %v\n%s", args, err, out)
	}
	return string(out)
}

const podsPath = "/api/v1/namespaces/default/pods/"

// A listedPod is what the stand-in kubelet reads.
type listedPod struct {
	Metadata struct{ Name, DeletionTimestamp string }
	Spec     struct {
		NodeName   string
		Containers []struct{ Image string }
	}
	Status struct{ ContainerStatuses []struct{} }
}

func (c *cluster) pods() []listedPod {
	text, _ := c.call("GET", podsPath, "")
	var list struct{ Items []listedPod }
	_ = json.Unmarshal(text, &list)
	return list.Items
}

// standInKubectl is the real one for all but exec, whose command it runs here if the server would allow that.
const standInKubectl = `#!/bin/sh
case " $* " in *" exec "*) ;; *) exec %[1]s "$@" ;; esac
flags=
while [ "$1" != exec ]; do flags="$flags $1"; shift; done
pod=$4
shift 5
%[1]s $flags auth can-i --quiet create pods --subresource=exec || exit
[ "$(%[1]s $flags get pod "$pod" -o 'jsonpath={.status.phase}')" = Running ] || exit
echo $$ >%[2]s/"$pod".pid
exec "$@"
`

// standInForKubelets starts and ends the pods that the scheduler has placed. The image "missing" cannot be pulled.
func (c *cluster) standInForKubelets() {
	targettest.Write(c.t, c.dir+"/bin/kubectl", fmt.Sprintf(standInKubectl, c.programs+"/kubectl", c.dir))
	c.t.Setenv("PATH", c.dir+"/bin:"+os.Getenv("PATH"))
	done := make(chan struct{})
	c.t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for ; c.t.Context().Err() == nil; time.Sleep(100 * time.Millisecond) {
			for _, p := range c.pods() {
				c.tend(p)
			}
		}
	}()
}

func (c *cluster) tend(p listedPod) {
	setStatus := func(phase, state string) {
		_, _ = c.call("PATCH", podsPath+p.Metadata.Name+"/status", fmt.Sprintf(`{"status": {"phase": %q,
			"containerStatuses": [{"name": "osdelta", "imageID": "x@sha256:0123456789abcdef",
		"state": %s}]}}`, phase, state))
	}
	switch {
	case p.Metadata.DeletionTimestamp != "":
		c.endCommand(p.Metadata.Name)
		setStatus("Failed", `{"terminated": {"exitCode": 137}}`)
		_, _ = c.call("DELETE", podsPath+p.Metadata.Name+"?gracePeriodSeconds=0", "")
	case p.Spec.NodeName == "" || len(p.Status.ContainerStatuses) > 0:
	case p.Spec.Containers[0].Image == "missing":
		setStatus("Pending", `{"waiting": {"reason": "ErrImagePull", "message": "no such image"}}`)
	default:
		setStatus("Running", `{"running": {}}`)
	}
}

// endCommand ends the agent that was last started in a pod, if it still is one.
func (c *cluster) endCommand(pod string) {
	text, _ := os.ReadFile(c.dir + "/" + pod + ".pid")
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if env, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid)); err == nil && bytes.Contains(env, []byte(c.dir)) {
		_ = syscall.Kill(pid, syscall.SIGTERM)
	}
}

func (c *cluster) awaitNothingLeft(t *testing.T) {
	t.Helper()
	targettest.Eventually(t, func() string {
		return strings.TrimSpace(c.kubectl("get", "jobs,pods", "--output=name"))
	})
}
