//go:build e2e

package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

const otherMetacontroller = `
apiVersion: v1
kind: Namespace
metadata: {name: metacontroller}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: metacontroller, namespace: metacontroller}
spec:
  selector: {matchLabels: {app: other}}
  template: {metadata: {labels: {app: other}}, spec: {containers: [{name: other, image: metacontroller}]}}
`

// elsewhere is a Metacontroller that only its image gives away.
const elsewhere = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: platform, namespace: default}
spec:
  selector: {matchLabels: {app: other}}
  template: {metadata: {labels: {app: other}}, spec: {containers: [{name: other, image: "mirror.example:5000/metacontroller:v4.17.2"}]}}
`

func TestAFirstInstallBringsMetacontrollerOnlyIfThereIsNone(t *testing.T) {
	t.Parallel()
	cluster.Must(t, cluster.RequirePrograms("helm", "kubectl"))
	s, step := &site{ControlPlane: cluster.NewControlPlane(t, cluster.ControlPlaneOptions{})}, steps(t)
	helm := func(t *testing.T, args ...string) {
		output(t, s.Kubeconfig, "helm", append(args, "--namespace=tailsyncer")...)
	}
	install := func(t *testing.T, args ...string) {
		helm(t, append([]string{"upgrade", "--install", "tailsyncer", chart, "--create-namespace"}, args...)...)
	}
	shipped := len(read(t, "compositecontrollers").controllers())
	has := func(t *testing.T, metacontrollers, controllers int) {
		t.Helper()
		deployments := s.kubectl(t, "-n", "tailsyncer", "get", "deployments", "--output=name")
		installed := s.kubectl(t, "get", "compositecontrollers,decoratorcontrollers", "--output=name")
		cluster.Must(t, expect("Metacontrollers", strings.Count(deployments, "/metacontroller"), metacontrollers))
		cluster.Must(t, expect("controllers", strings.Count(installed, "\n"), controllers))
	}

	step("on an empty cluster", func(t *testing.T) {
		install(t)
		has(t, 1, shipped)
		wantIn(t, "the NetworkPolicy", s.kubectl(t, "-n", "tailsyncer", "get", "networkpolicy/tailsyncer", "--output=yaml"),
			"metadata.name: tailsyncer")
	})
	step("an upgrade keeps it, and so does a rollback", func(t *testing.T) {
		install(t, "--set", "image.tag=next")
		has(t, 1, shipped)
		helm(t, "rollback", "tailsyncer")
		has(t, 1, shipped)
	})
	step("an uninstall takes the controllers that a hook made", func(t *testing.T) {
		helm(t, "uninstall", "tailsyncer")
		has(t, 0, 0)
	})
	step("beside one that runs elsewhere", func(t *testing.T) {
		cluster.Must(t, s.Apply(t.Context(), elsewhere))
		install(t)
		has(t, 0, shipped)
		message, err := execute(t, s.Kubeconfig, "helm", "upgrade", "tailsyncer", chart, "-n", "tailsyncer",
			"--set", "metacontroller.install=true")
		if err == nil || !strings.Contains(message, "Deployment default/platform, and two would both act") {
			t.Errorf("got %v, %.300s", err, message)
		}
	})
	step("an upgrade starts none", func(t *testing.T) {
		s.kubectl(t, "delete", "deployment/platform")
		install(t)
		has(t, 0, shipped)
	})
	step("the CRDs that an uninstall leaves are no Metacontroller", func(t *testing.T) {
		helm(t, "uninstall", "tailsyncer")
		install(t)
		has(t, 1, shipped)
	})
	step("its own CRDs are, and stay as they are", func(t *testing.T) {
		crds, err := cluster.MetacontrollerCRDs()
		cluster.Must(t, err)
		helm(t, "uninstall", "tailsyncer")
		s.kubectl(t, "apply", "--server-side", "--force-conflicts", "--filename="+crds)
		spec := func() string {
			return s.kubectl(t, "get", "crd/compositecontrollers.metacontroller.k8s.io", "--output=jsonpath={.spec}")
		}
		before := spec()
		install(t)
		has(t, 0, shipped)
		cluster.Must(t, expect("the CRD is the same", spec() == before, true))
	})
}

func TestOneChartOnAnEmptyCluster(t *testing.T) {
	t.Parallel()
	s, step := newEmptySite(t, newTailnet(), "tailsyncer", "tailscale", "tailscale"), steps(t)
	var replicas []*cluster.Process
	t.Cleanup(func() {
		for _, replica := range replicas {
			if replica.Kill(); t.Failed() {
				t.Log("\n", replica.LogTail(10))
			}
		}
	})
	leader := func() string {
		leases := coordinationv1.SchemeGroupVersion.WithResource("leases")
		return *get[coordinationv1.Lease](t, s, leases, s.namespace, "metacontroller").Spec.HolderIdentity
	}

	step("install as Flux does with the Secret last", func(t *testing.T) {
		cluster.Must(t, s.ApplyObjects(t.Context(), read(t, "manifests/recipes/flux.yaml")["Namespace tailscale"]))
		output(t, s.Kubeconfig, "helm", "install", "tailsyncer", chart, "--namespace=tailsyncer", "--create-namespace", recipeValues(t, "flux"))
		s.runSetup(t)
		s.runSyncers(t)
		for _, pod := range s.pods(t, "controller", 2) {
			replicas = append(replicas, s.newMetacontroller(t, pod))
		}
		cluster.Must(t, replicas[0].Start(t.Context()))
		s.kubectl(t, "wait", "binder/tailsyncer", "--for=jsonpath={.status.operatorID}", "--timeout=1m")
		cluster.Must(t, replicas[1].Start(t.Context()))

		s.kubectl(t, "-n", s.namespace, "create", "secret", "generic", "operator-oauth",
			"--from-literal=client_id="+cluster.ClientID, "--from-literal=client_secret="+cluster.ClientSecret)
		s.refreshVolumes(t)
		s.expose(t, "first")
	})
	step("what Argo CD renders is what the cluster has", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "rendered.yaml")
		manifest := output(t, os.DevNull, "helm", templateArgs("--include-crds", recipeValues(t, "argocd"))...)
		cluster.Must(t, os.WriteFile(file, []byte(manifest), 0o600))
		s.kubectl(t, "diff", "--server-side", "--field-manager=argocd-controller", "--filename="+file)
	})
	step("a second Metacontroller is refused", func(t *testing.T) {
		cluster.Must(t, s.Apply(t.Context(), otherMetacontroller))
		message, err := execute(t, s.Kubeconfig, "helm", "upgrade", "tailsyncer", chart, "--namespace=tailsyncer", "--dry-run=server",
			recipeValues(t, "flux"))
		if err == nil || !strings.Contains(message, "two would both act") {
			t.Errorf("got %v, %.300s", err, message)
		}
	})
	step("the leader is killed", func(t *testing.T) {
		first, killed := leader(), time.Now()
		replicas[0].Kill()
		s.expose(t, "second")
		t.Log("the other replica served a new name after", time.Since(killed).Round(time.Second))
		cluster.Must(t, expect("the leader is the same", leader() == first, false))
		cluster.Must(t, expect("devices", len(s.tailnet.Devices()), 2))
	})
}

// newMetacontroller returns a Pod of the chart's Metacontroller as a process with its ServiceAccount's rights.
func (s *site) newMetacontroller(t *testing.T, pod *corev1.Pod) *cluster.Process {
	kubeconfig, err := s.KubeconfigFor(t.Context(), pod.Namespace, pod.Spec.ServiceAccountName)
	cluster.Must(t, err)
	spec := pod.Spec.Containers[0]
	process := &cluster.Process{
		Name: pod.Name, Dir: s.Dir, Path: filepath.Base(spec.Command[0]), Env: []string{"HTTPS_PROXY=" + s.service.URL},
		Args: slices.Concat(spec.Args, []string{"--kubeconfig=" + kubeconfig, "--metrics-address=0",
			"--health-probe-bind-address=" + cluster.FreeAddress()}),
	}
	for _, variable := range spec.Env {
		process.Env = append(process.Env, variable.Name+"="+variable.Value)
	}
	return process
}
