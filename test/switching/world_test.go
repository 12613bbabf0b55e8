//go:build e2e && linux

package switching

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/sim"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/netns"
	"github.com/tailsyncer/tailsyncer/test/internal/stock"
)

const patience = 3 * time.Minute

func TestMain(m *testing.M) { netns.Main(m.Run) }

// world is a cluster in which the stock operator runs, and then perhaps ours.
type world struct {
	*testing.T
	plane          *cluster.ControlPlane
	tailnet        *embedded.Tailnet
	kubelet        *cluster.Kubelet
	stock          *stock.Operator
	metacontroller *cluster.Metacontroller
	// heldByStock counts the objects that had its finalizers before the switch.
	heldByStock int
	// stockChart is the folder of its Helm chart.
	stockChart string
	// otherLogin is for a Tailnet. It leads to the same tailnet, as the simulated proxies know only one.
	otherLogin string
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		cluster.Must(t, err)
		return value
	}
}

func newWorld(t *testing.T, crds ...string) *world {
	t.Helper()
	cluster.Must(t, cluster.RequirePrograms("kubectl", "helm"))
	must(stock.Binary())(t)
	w := &world{T: t, tailnet: embedded.New(embedded.Options{})}
	stockCRDs := must(stock.CRDs(t.Context()))(t)
	crds = append(crds, stockCRDs, must(cluster.MetacontrollerCRDs())(t))
	w.plane = cluster.NewControlPlane(t, cluster.ControlPlaneOptions{CRDs: crds, Controllers: []string{"endpointslice-controller"}})
	w.stock = must(stock.Start(t.Context(), w.plane, w.tailnet))(t)
	w.stockChart = must(stock.Chart(os.DirFS(filepath.Dir(stockCRDs)), w.plane.Dir))(t)
	other := httptest.NewServer(w.tailnet)
	t.Cleanup(other.Close)
	w.otherLogin = other.URL
	// The EndpointSlice controller passes over the Pods of a Node that does not exist.
	w.ok(w.plane.Apply(t.Context(), "{apiVersion: v1, kind: Node, metadata: {name: simulated}}"))
	// Pods sit out minReadySeconds, because that is what keeps a name up through the rollout.
	w.kubelet = cluster.StartKubelet(w.plane.Client, w.tailnet, sim.Options{})
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(w.stock.LogTail(10), errors.Join(w.kubelet.Err(), w.kubelet.Crashes(), w.kubelet.Waiting()))
		}
		w.kubelet.Close()
		w.stock.Kill()
	})
	return w
}

// install applies a shipped kustomization, and does what its Job and its Pods would.
func (w *world) install(kustomization string, syncerArgs ...string) {
	w.Helper()
	ctx := w.Context()
	api := must(cluster.StartTailnetAPI(w.plane.Dir, w.tailnet))(w.T)
	w.Cleanup(api.Close)
	syncer := must(cluster.StartSyncer(ctx, w.plane.Dir, api.Env(), cluster.SyncerOptions{
		Args: syncerArgs, Env: append(cluster.ImageEnv(), "OPERATOR_LOGIN_SERVER="+w.stock.LoginServer),
	}))(w.T)
	w.Cleanup(syncer.Close)

	w.ok(syncer.InstallSecret(ctx, w.plane))
	w.ok(w.plane.Apply(ctx, syncer.Redirect(w.mustRun("kubectl", "kustomize", cluster.RepoPath(kustomization)))))
	w.ok(w.plane.ApplyFiles(ctx, cluster.RepoPath("manifests", "binder.yaml")))
	w.metacontroller = must(cluster.StartMetacontroller(ctx, w.plane, cluster.MetacontrollerOptions{}))(w.T)
	w.Cleanup(func() {
		if w.Failed() {
			w.Log(w.metacontroller.LogTail(10), syncer.Replicas[0].LogTail(10))
		}
		w.metacontroller.Kill()
	})
}

func (w *world) ok(err error) {
	w.Helper()
	cluster.Must(w.T, err)
}

func (w *world) eventually(what string, check func() error) {
	w.Helper()
	if err := cluster.Eventually(w.Context(), patience, check); err != nil {
		w.Fatalf("%s: %v", what, err)
	}
}

// command runs as the administrator, with nothing of the developer's environment but PATH.
func (w *world) command(program string, args ...string) *exec.Cmd {
	if program == "syncer" {
		program = must(cluster.BuildSyncer(w.Context()))(w.T)
	}
	command := exec.CommandContext(w.Context(), program, args...)
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.plane.Dir, "KUBECONFIG=" + w.plane.Kubeconfig}
	return command
}

func (w *world) run(program string, args ...string) (string, error) {
	output, err := w.command(program, args...).CombinedOutput()
	return string(output), err
}

func (w *world) mustRun(program string, args ...string) string {
	w.Helper()
	output, err := w.run(program, args...)
	if err != nil {
		w.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, output)
	}
	return output
}

func (w *world) mustFail(want, program string, args ...string) string {
	w.Helper()
	output, err := w.run(program, args...)
	if err == nil || !strings.Contains(output, want) {
		w.Fatalf("%s %s should fail with %q, but gave %v:\n%s", program, strings.Join(args, " "), want, err, output)
	}
	return output
}

func (w *world) applyApps(namespace, groupPrefix string) {
	w.Helper()
	manifest := must(cluster.ReadManifests("testdata/apps.yaml"))(w.T)
	w.ok(w.plane.Apply(w.Context(), strings.NewReplacer("SIDE", namespace, "GROUP", groupPrefix).Replace(manifest)))
}

func (w *world) patch(resource schema.GroupVersionResource, namespace, name, patch string, subresource ...string) {
	w.Helper()
	must(w.plane.Client.Resource(resource).Namespace(namespace).Patch(w.Context(), name, types.MergePatchType, []byte(patch),
		metav1.PatchOptions{}, subresource...))(w.T)
}

func (w *world) remove(resource schema.GroupVersionResource, namespace, name string) {
	w.Helper()
	w.ok(w.plane.Client.Resource(resource).Namespace(namespace).Delete(w.Context(), name, metav1.DeleteOptions{}))
	w.eventually("deleting "+name, func() error {
		if object := get[metav1.PartialObjectMetadata](w, resource, namespace, name); object != nil {
			return fmt.Errorf("it is held by %v", object.Finalizers)
		}
		return nil
	})
}

func get[T any](w *world, resource schema.GroupVersionResource, namespace, name string) *T {
	w.Helper()
	return must(kube.Get[T](w.Context(), w.plane.Client, resource, namespace, name))(w.T)
}

func list[T any](w *world, resource schema.GroupVersionResource, namespace, selector string) []*T {
	w.Helper()
	return must(kube.List[T](w.Context(), w.plane.Client, resource, namespace, selector))(w.T)
}

// awaitApps waits until the statuses of a namespace's apps say that they work.
func (w *world) awaitApps(namespace, egressCondition string) {
	w.Helper()
	w.eventually("waiting for the apps in "+namespace, func() error { return w.checkApps(namespace, egressCondition) })
}

func (w *world) checkApps(namespace, egressCondition string) error {
	for _, ingress := range list[networkingv1.Ingress](w, kube.Ingresses, namespace, "") {
		if !servesHTTPS(ingress) {
			return fmt.Errorf("ingress %s is not ready: %v", ingress.Name, ingress.Annotations)
		}
	}
	if db := get[corev1.Service](w, kube.Services, namespace, "db"); len(db.Status.LoadBalancer.Ingress) == 0 {
		return fmt.Errorf("db has no address: %v", db.Status.Conditions)
	}
	remote := get[corev1.Service](w, kube.Services, namespace, "remote")
	if !meta.IsStatusConditionTrue(remote.Status.Conditions, egressCondition) {
		return fmt.Errorf("remote is not ready: %v", remote.Status.Conditions)
	}
	return nil
}

func servesHTTPS(ingress *networkingv1.Ingress) bool {
	return slices.ContainsFunc(ingress.Status.LoadBalancer.Ingress, func(entry networkingv1.IngressLoadBalancerIngress) bool {
		return slices.ContainsFunc(entry.Ports, func(port networkingv1.IngressPortStatus) bool { return port.Port == 443 })
	})
}

// versions returns the resourceVersion of everything that either operator writes.
func (w *world) versions() map[string]string {
	versions := map[string]string{}
	resources := []schema.GroupVersionResource{
		kube.Ingresses, kube.Services, kube.EndpointSlices, kube.Secrets, kube.ConfigMaps, kube.StatefulSets, kube.Deployments,
		kube.Roles, kube.RoleBindings, stockGroups, ownGroups,
	}
	for kind := range stockConditions {
		resources = append(resources, kind.StockResource())
	}
	for _, resource := range resources {
		for _, object := range list[metav1.PartialObjectMetadata](w, resource, "", "") {
			versions[kube.Describe(resource.GroupResource().String(), object)] = object.ResourceVersion
		}
	}
	return versions
}

// awaitRest waits for a spell with no write, which two controllers that fight never allow.
func (w *world) awaitRest() map[string]string {
	w.Helper()
	const spell = 2 * time.Second
	versions := w.versions()
	w.eventually("waiting for the writes to stop", func() error {
		time.Sleep(spell)
		before := versions
		versions = w.versions()
		for name, version := range versions {
			if before[name] != version {
				return fmt.Errorf("%s was written", name)
			}
		}
		return nil
	})
	return versions
}
