//go:build e2e && linux

package switching

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/status"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// checkCommands runs syncer status and syncer doctor on a cluster that works.
// They are tested here to spare the suite another control plane.
func (w *world) checkCommands() {
	w.Helper()
	w.ok(w.plane.ApplyFiles(w.Context(), "testdata/operations.yaml"))
	w.checkStatus()
	w.checkTenantStatus()
	w.checkDoctor()
}

func (w *world) expect(output string, lines ...string) {
	w.Helper()
	for _, line := range lines {
		if !strings.Contains(output, line) {
			w.Errorf("%q is not in:\n%s", line, output)
		}
	}
}

func (w *world) checkStatus() {
	var trees []*status.Node
	w.ok(json.Unmarshal([]byte(w.mustRun("syncer", "status", "-A", "-o", "json")), &trees))
	if len(trees) != 9 {
		w.Errorf("status shows %d objects, not 9", len(trees))
	}
	for _, tree := range trees {
		for node := range tree.All() {
			if node.State != status.OK {
				w.Errorf("not all is well in:\n%s", tree)
			}
		}
	}
	w.expect(w.mustRun("syncer", "status", "ing/web", "-n", "shop"), "✓ Certificate shop-web.example.ts.net: valid until",
		"✓ Replica ingress-1: advertising")
	w.expect(w.mustRun("syncer", "status", "proxygroup/api"), "✓ Tailscale Service svc:api")
	w.mustFail("there is no Ingress nothing in namespace default", "syncer", "status", "ingress/nothing")
}

func (w *world) checkTenantStatus() {
	tenant := "--kubeconfig=" + must(w.plane.KubeconfigFor(w.Context(), "shop", "tenant"))(w.T)
	w.expect(w.mustRun("syncer", "status", tenant, "-n", "shop"),
		"? Tailscale Service svc:shop-web: served, says the Ingress's status", "? ProxyGroup ingress: you may not read ProxyGroups",
		"ready, says the Service's status")

	w.ok(w.plane.Apply(w.Context(), `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: rival, namespace: shop, annotations: {tailscale.com/proxy-group: ingress}}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [shop-web]}]
  defaultBackend: {service: {name: backend, port: {number: 80}}}`))
	w.eventually("waiting for the tenant to be told", func() error {
		output, err := w.run("syncer", "status", tenant, "-n", "shop", "ingress/rival")
		if err == nil || !strings.Contains(output, "✗ Claim shop-web: HostnameTaken") ||
			!strings.Contains(output, "→ Start here. Choose another hostname") {
			return fmt.Errorf("status said:\n%s", output)
		}
		return nil
	})
	w.remove(kube.Ingresses, "shop", "rival")
}

func (w *world) checkDoctor() {
	defer w.playTheDeploymentController()()
	doctor := []string{"doctor", "--login-server=" + w.stock.LoginServer}
	w.makeGroupsParallel(w.mustRun("syncer", doctor...))

	versions, writes := w.awaitRest(), w.tailnet.Writes()
	if output := w.mustRun("syncer", doctor...); strings.Count(output, "✓") != strings.Count(output, "\n") {
		w.Errorf("the doctor finds fault with a sound cluster:\n%s", output)
	}

	leaked, _ := w.tailnet.Service("svc:shop-db")
	leaked.Name, leaked.Addrs = "svc:leaked", nil
	w.tailnet.PutService(leaked)
	stray := w.tailnet.AddDevice(tailnet.Device{Hostname: "ingress-7", Tags: []string{"tag:k8s"}})
	w.expect(w.mustRun("syncer", doctor...), "svc:leaked has this cluster as an owner, but no VIPService", stray.NodeID)
	if diff := cmp.Diff(versions, w.versions()); diff != "" || w.tailnet.Writes() != writes {
		w.Errorf("the doctor changed the tailnet or the cluster:\n%s", diff)
	}
	w.tailnet.DeleteService(leaked.Name)
	w.tailnet.DeleteDevice(stray.NodeID)
}

// playTheDeploymentController calls the installation's Deployments ready, and gives the nameserver a Pod until undo is called.
func (w *world) playTheDeploymentController() (undo func()) {
	for _, name := range []string{"metacontroller", "tailsyncer"} {
		generation := get[appsv1.Deployment](w, kube.Deployments, name, name).Generation
		w.patch(kube.Deployments, name, name, fmt.Sprintf(`{"status":{"observedGeneration":%d,"replicas":2,"readyReplicas":2}}`, generation),
			"status")
	}
	template := get[appsv1.Deployment](w, kube.Deployments, cluster.ProxyNamespace, "nameserver").Spec.Template
	pod := corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace, pod.Name = cluster.ProxyNamespace, "nameserver-0"
	w.ok(w.plane.Apply(w.Context(), string(must(json.Marshal(pod))(w.T))))
	w.mustRun("kubectl", "wait", "-n", pod.Namespace, "pod/"+pod.Name, "--for=condition=Ready", "--timeout="+patience.String())
	return func() { w.remove(kube.Pods, pod.Namespace, pod.Name) }
}

// makeGroupsParallel does as the doctor says, which must cost no device.
func (w *world) makeGroupsParallel(findings string) {
	before := w.identity()
	commands := regexp.MustCompile("kubectl -n \\S+ delete statefulset [^`]+").FindAllString(findings, -1)
	for _, command := range commands {
		w.mustRun("sh", "-c", command)
	}
	w.eventually("waiting for the StatefulSets to come back", func() error {
		for _, name := range []string{"egress", "ingress"} {
			if set := get[appsv1.StatefulSet](w, kube.StatefulSets, cluster.ProxyNamespace, name); set == nil ||
				set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement || *set.Spec.Replicas != 2 {
				return fmt.Errorf("after %q, %s is %v", commands, name, set)
			}
		}
		return nil
	})
	w.awaitRollout()
	w.awaitEverything()
	w.awaitServing()
	w.checkIdentity("after the move to Parallel", before)
}
