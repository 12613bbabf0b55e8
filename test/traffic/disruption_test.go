//go:build traffic && linux

package traffic

import (
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

func testAChangeThatArrivesDuringALoginIsNotLost(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "missed")
	group := w.UseGroup(t, "late", "ingress", 2)
	group.AwaitStatus(t, "reason:ProxyGroupReady")

	waiting, release := w.Control.HoldLogin("late-1")
	deletePod(t, "late-1")
	world.Eventually(t, "late-1 has read its config, and logs in", func() error { return world.Equal(waiting(), true) })
	w.Ingress(t, "missed", "late", `tailsyncer.dev/http-only: "true"`)
	w.AwaitHosts(t, "missed", "late-0")
	world.Consistently(t, "the change is in the volume of late-1", func() error {
		return world.Equal(strings.Contains(string(w.Secret(t, "late-1-config").Data["cap-106.hujson"]), "svc:missed"), true)
	})
	pod := w.Pods("late")[1].UID
	release()

	w.AwaitHosts(t, "missed", "late-0", "late-1")
	group.AwaitStatus(t, "reason:ProxyGroupReady")
	world.Must(t, world.Equal(w.Pods("late")[1].UID, pod))
}

func testADrainWaitsUntilAnotherReplicaServes(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "drain-new")
	w.UseGroup(t, "drain", "ingress", 2)
	stop := w.ServeBothKinds(t, "drain")

	// The successor of drain-1 gets ready without a name that was added while it started.
	waiting, releaseLogin := w.Control.HoldLogin("drain-1")
	world.Eventually(t, "drain-1 is evicted", func() error { return evict(t, "drain-1") })
	world.Eventually(t, "its successor logs in", func() error { return world.Equal(waiting(), true) })
	releaseVolumes := node.HoldVolumes("drain-1")
	w.LoadBalancer(t, "drain-new", "drain")
	w.AwaitHosts(t, "drain-new", "drain-0")
	url := "http://" + w.AddressesOf("drain-new")[0]
	w.AwaitEcho(t, w.FromTailnet, url, "app")
	stopNew := w.KeepServed(t, "drain-new", url)
	releaseLogin()
	w.AwaitReplicas(t, "drain", 2)
	world.Consistently(t, "drain-0 cannot be evicted", func() error {
		return world.Equal(apierrors.IsTooManyRequests(evict(t, "drain-0")), true)
	})

	releaseVolumes()
	old := w.Pods("drain")[0].UID
	world.Eventually(t, "drain-0 is evicted", func() error { return evict(t, "drain-0") })
	awaitSuccessor(t, "drain", "drain-0", old)
	w.AwaitBothKinds(t, "drain")
	stopNew()
	stop()
}

// A finalizer keeps the Pod terminating, as a lost Node does.
func testAStuckPodStopsARolloutButNotAReplacement(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "lost-node")
	group := w.UseGroup(t, "stuck", "ingress", 2)
	w.LoadBalancer(t, "lost-node", "stuck")
	w.AwaitHosts(t, "lost-node", "stuck-0", "stuck-1")

	old := w.Pods("stuck")[1].UID
	setFinalizers(t, "stuck-0", `["example.com/lost-node"]`)
	deletePod(t, "stuck-0")
	deletePod(t, "stuck-1")
	successor := awaitSuccessor(t, "stuck", "stuck-1", old)
	w.AwaitHosts(t, "lost-node", "stuck-1")
	url := "http://" + w.AddressesOf("lost-node")[0]
	w.AwaitEcho(t, w.FromTailnet, url, "app")
	// A replica answers before its probe passes, and until then a rollout takes it to be down.
	group.AwaitStatus(t, "1/2 replicas are ready")

	stop := w.KeepServed(t, "lost-node", url)
	w.ApplyGroup(t, "stuck", "ingress", 2, "second")
	world.Eventually(t, "the StatefulSet has the new template", func() error {
		set, err := w.Kube.AppsV1().StatefulSets(cluster.ProxyNamespace).Get(t.Context(), "stuck", metav1.GetOptions{})
		return errors.Join(err, world.Equal(set.Spec.Template.Labels["revision"], "second"))
	})
	world.Consistently(t, "the replica that serves is left alone", func() error {
		pod := w.Pods("stuck")[1]
		return world.Equal(pod.UID == successor && pod.DeletionTimestamp == nil, true)
	})

	setFinalizers(t, "stuck-0", "null")
	w.Roll(t, "stuck", "ingress")
	w.AwaitHosts(t, "lost-node", "stuck-0", "stuck-1")
	group.AwaitStatus(t, "reason:ProxyGroupReady")
	stop()
}

func evict(t *testing.T, pod string) error {
	eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: cluster.ProxyNamespace, Name: pod}}
	return w.Kube.PolicyV1().Evictions(cluster.ProxyNamespace).Evict(t.Context(), eviction)
}

func deletePod(t *testing.T, pod string) {
	t.Helper()
	world.Must(t, w.Kube.CoreV1().Pods(cluster.ProxyNamespace).Delete(t.Context(), pod, metav1.DeleteOptions{}))
}

func setFinalizers(t *testing.T, pod, list string) {
	t.Helper()
	patch := []byte(`{"metadata": {"finalizers": ` + list + `}}`)
	_, err := w.Kube.CoreV1().Pods(cluster.ProxyNamespace).Patch(t.Context(), pod, types.MergePatchType, patch, metav1.PatchOptions{})
	world.Must(t, err)
}

// awaitSuccessor waits until a replica has another Pod than old, and returns its UID.
func awaitSuccessor(t *testing.T, group, replica string, old types.UID) (successor types.UID) {
	t.Helper()
	world.Eventually(t, replica+" is made again", func() error {
		for _, pod := range w.Pods(group) {
			if pod.Name == replica && pod.UID != old && pod.Status.Phase == corev1.PodRunning {
				successor = pod.UID
			}
		}
		return world.Equal(successor != "", true)
	})
	return successor
}
