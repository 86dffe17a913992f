package k8s

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/osdelta/osdelta/internal/agent/agenttest"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/target"
	"github.com/osdelta/osdelta/internal/target/targettest"
)

// hostsOf makes the targets of one side, which gives up soon on a pod that has a problem.
func hostsOf(t *testing.T, arg string, change ...func(*limits)) (hosts []target.Target) {
	t.Helper()
	fleet := NewFleet(targettest.Host(t))
	fleet.limits.patience = 2 * time.Second
	for _, apply := range change {
		apply(&fleet.limits)
	}
	sides, err := plan.ParseSides([]string{arg}, func(string) bool { return false })
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range sides {
		host, err := fleet.New(*s.Target)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = host.Close() })
		hosts = append(hosts, host)
	}
	return hosts
}

func TestCluster(t *testing.T) {
	c := startCluster(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *cluster)
	}{
		{"conformance", testConformance}, {"refusals", testRefusals}, {"eviction", testEviction},
		{"two pools", testTwoPools}, {"two images", testTwoImages}, {"dead controller", testDeadController},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, c) })
		c.awaitNothingLeft(t)
	}
}

func testConformance(t *testing.T, _ *cluster) {
	targettest.Run(t, targettest.Side{
		Target: hostsOf(t, "k8s:selector=pool=b,image=alpine")[0], TempDir: targettest.TempDir(t),
		Check: func(t *testing.T, _ *agenttest.Agent, seen facts.Set) {
			targettest.WantFacts(t, seen, facts.Set{facts.K8sImage: "alpine", facts.K8sImageDigest: "0123456789ab"})
			if !strings.HasPrefix(seen[facts.K8sNode], "node-b") {
				t.Errorf("the pod is on %q", seen[facts.K8sNode])
			}
		},
	})
}

func testRefusals(t *testing.T, _ *cluster) {
	for arg, wants := range map[string][]string{
		"k8s:selector=pool=c":         {"cannot be scheduled on any node with pool=c", "didn't match"},
		"k8s:selector=pool=b,nodes=3": {"2 of 3 found one: lower nodes="},
		"k8s:image=missing":           {"cannot pull its image", "no such image"},
		"k8s:context=nobody":          {"cannot create resource", "kubernetes-role.yaml"},
		"k8s:context=gone":            {"kubectl config get-contexts"},
		"k8s:runtime-class=gvisor":    {`RuntimeClass "gvisor" not found`, "kubectl get runtimeclasses"},
	} {
		t.Run(arg, func(t *testing.T) {
			hosts := hostsOf(t, arg)
			targettest.FailsPermanently(t, hosts[len(hosts)-1], wants...)
		})
	}
}

func testEviction(t *testing.T, c *cluster) {
	host := hostsOf(t, "k8s:")[0]
	session := targettest.Start(t, host)
	name := c.pods()[0].Metadata.Name
	c.must("POST", podsPath+name+"/eviction",
		fmt.Sprintf(`{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": %q}}`, name))
	targettest.Eventually(t, func() string {
		if console := session.Console(); !strings.Contains(console, "was evicted") {
			return "the console says: " + console
		}
		return ""
	})
	targettest.FailsPermanently(t, host, "was evicted", "EvictionByEvictionAPI")
}

// compare returns the report and the record of the real binary.
func compare(t *testing.T, sides ...string) (r report.Report, record string) {
	t.Helper()
	dir := t.TempDir()
	args := append(
		[]string{"compare", "--cmd", "x=true", "--rounds", "3", "--format", "json", "-o", dir + "/r"},
		sides...)
	cmd := exec.Command(targettest.Binary(t, runtime.GOARCH), args...)
	cmd.Env = append(os.Environ(), "XDG_STATE_HOME="+dir)
	out, err := cmd.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		t.Fatalf("%v\n%s", err, failure.Stderr)
	}
	if err := json.Unmarshal(out, &r); err != nil {
		t.Fatal(err)
	}
	saved, _ := os.ReadFile(dir + "/r")
	return r, string(saved)
}

func testTwoPools(t *testing.T, _ *cluster) {
	r, record := compare(t, "old=k8s:selector=pool=a,nodes=3", "new=k8s:selector=pool=b,nodes=2")
	if cells := r.Rows[0].Sides; cells[0].Hosts != 3 || cells[1].Hosts != 2 || cells[1].PairedHosts {
		t.Errorf("cells %+v", cells)
	}
	if strings.Contains(record, "node-a") {
		t.Error("the record names a node")
	}
}

func testTwoImages(t *testing.T, _ *cluster) {
	r, _ := compare(t, "k8s:image=alpine,nodes=2", "k8s:image=debian,nodes=2")
	if cell := r.Rows[0].Sides[1]; cell.Name != "debian" || cell.Hosts != 2 || !cell.PairedHosts {
		t.Errorf("cell %+v", cell)
	}
}

// testDeadController has the Job outlive its first deadline, and then stops all that a kill would.
func testDeadController(t *testing.T, c *cluster) {
	const lease = 8 * time.Second
	h := hostsOf(t, "k8s:", func(l *limits) { l.lease, l.renewal, l.timeToLive = lease, time.Second, 0 })[0]
	session := targettest.Start(t, h)
	job := h.(*host).placement.job
	time.Sleep(lease + time.Second - job.age())
	if pods := c.pods(); len(pods) != 1 || pods[0].Metadata.DeletionTimestamp != "" {
		t.Fatalf("pods %+v, while the controller lives", pods)
	}
	job.stopRenewing()
	_ = session.Close()
	c.awaitNothingLeft(t)
}
