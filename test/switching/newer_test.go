//go:build e2e && linux

package switching

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// laterTag is that of proxies that are newer than the syncer's default ones.
const laterTag = "v1.200.1"

func TestTakeoverFromTheNewerRelease(t *testing.T) {
	w := servedByStock(t)
	w.ok(w.stock.Scale(t.Context(), 0))
	w.upgradeStock(laterTag)
	before, specs, finishGuard := w.identity(), w.specs(), w.guardNames()
	w.expect(w.mustFail("tailsyncer is not installed", "syncer", "takeover", "--dry-run"),
		"--share-acme-account=true", "--proxy-image-pull-secrets=mirror",
		"would remove ingress.tailscale.com/service-pg-finalizer from Service shop/db")

	// Nobody is left to open this Pod's gate, and it is the last that a rollout would replace.
	w.restart("egress-0")
	defaults := settings.Default()
	w.install("manifests", "--allow-external-name-backends", "--share-acme-account",
		"--proxy-image="+defaults.ProxyImage, "--k8s-proxy-image="+defaults.K8sProxyImage)
	w.awaitGroups(v1alpha1.ConditionReady, reasons.NotTakenOver)
	doctor, _ := w.run("syncer", "doctor") // It fails, for what it is expected to say.
	w.expect(doctor, "would block the deletion of Secret tailscale/tailscale-acme-accounts")

	output := w.mustRun("syncer", "takeover", "--dns-delay=0s", "--timeout="+(2*patience).String())
	w.expect(output, "open the readiness gate of Pod tailscale/egress-0", "Done: nothing is left")
	w.awaitRollout()
	w.awaitEverything()
	w.awaitRest()
	finishGuard()
	w.checkIdentity("after the takeover", before)
	w.checkNothingStockIsLeft()
	if diff := cmp.Diff(specs, w.specs()); diff != "" {
		t.Errorf("the specs changed:\n%s", diff)
	}
	w.checkNewerPods()
	w.checkNewerFields()
	w.ok(w.kubelet.Crashes())

	w.mustRun("helm", "uninstall", "tailscale-operator", "-n", cluster.ProxyNamespace)
	w.restart("egress-1")
	w.awaitRollout()
	w.awaitEverything()
	w.remove(kube.Services, "shop", "db")
	if _, found := w.tailnet.Service("svc:shop-db"); found {
		t.Error("the name of a deleted Service was not released")
	}
	w.remove(stockGroups, "", "ingress")
	w.remove(kube.Secrets, cluster.ProxyNamespace, names.ACMEAccounts)
}

// restart deletes a Pod, and waits for the next one of its name.
func (w *world) restart(name string) {
	w.Helper()
	former := get[corev1.Pod](w, kube.Pods, cluster.ProxyNamespace, name).UID
	w.mustRun("kubectl", "delete", "pod", "-n", cluster.ProxyNamespace, name, "--wait=false")
	w.eventually("replacing "+name, func() error {
		if pod := get[corev1.Pod](w, kube.Pods, cluster.ProxyNamespace, name); pod == nil || pod.UID == former {
			return errors.New("there is no new Pod")
		}
		return nil
	})
}

// specs returns the spec of every stock custom resource.
func (w *world) specs() map[string]any {
	specs := map[string]any{}
	for _, kind := range kinds.Where(func(kind *kinds.Kind) bool { return kind.GroupVersion.Group == settings.StockAPIGroup }) {
		for _, object := range must(kube.List[unstructured.Unstructured](w.Context(), w.plane.Client, kind.StockResource(), "", ""))(w.T) {
			specs[kube.Describe(kind.Name, object)] = object.Object["spec"]
		}
	}
	return specs
}

func (w *world) checkNewerPods() {
	w.Helper()
	for _, pod := range list[corev1.Pod](w, kube.Pods, cluster.ProxyNamespace, names.LabelManaged) {
		if image := pod.Spec.Containers[0].Image; !strings.HasSuffix(image, ":"+laterTag) || len(pod.Spec.ReadinessGates) > 0 {
			w.Errorf("Pod %s has the image %s and the gates %v", pod.Name, image, pod.Spec.ReadinessGates)
		}
		if !slices.Equal(pod.Spec.ImagePullSecrets, pullSecrets) {
			w.Errorf("Pod %s has the pull secrets %v", pod.Name, pod.Spec.ImagePullSecrets)
		}
	}
	for _, role := range list[rbacv1.Role](w, kube.Roles, cluster.ProxyNamespace, names.LabelManaged) {
		if slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.Verbs, "list") }) {
			w.Errorf("Role %s may list: %v", role.Name, role.Rules)
		}
	}
	for _, set := range list[appsv1.StatefulSet](w, kube.StatefulSets, cluster.ProxyNamespace, names.LabelParentType+"=proxygroup") {
		if set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement || metav1.GetControllerOf(set) == nil {
			w.Errorf("StatefulSet %s is %s, and belongs to %v", set.Name, set.Spec.PodManagementPolicy, set.OwnerReferences)
		}
	}
}

func (w *world) checkNewerFields() {
	w.Helper()
	for _, field := range []struct{ object, path, want string }{
		{"secret/" + names.ACMEAccounts, "{.data.*} {.metadata.finalizers}", "dGhlIGFjY291bnQncyBrZXk= "},
		{"pod/ingress-0", `{..env[?(@.name=="TS_ACME_ACCOUNT_FIELD")].value} {..readinessProbe.httpGet.path}`, accountKey + " /readyz"},
		{"role/ingress", `{..resourceNames[-1]}`, names.ACMEAccounts},
		{"service/" + names.EgressService("shop", "remote"), "{.spec.ports[?(@.port==6379)].targetPort}", fmt.Sprint(highEgressPort)},
		{"service/apps-0-nodeport", "{.spec.ports[*].nodePort} {.spec.ports[*].targetPort}", "30107 50123"},
		{"connector/apps", "{.status.devices[*].staticEndpoints[*]}", "192.0.2.2:30107"},
		{"service/peerrelay-relay-0", "{.spec.ports[*].port}", "443"},
		{"peerrelay/relay", "{.status.endpoints[*].address} {.status.endpoints[*].port}", "198.51.100.1 203.0.113.7 443 443"},
		{"deployment/nameserver", "{..imagePullSecrets[*].name}", "mirror"},
	} {
		if got := w.mustRun("kubectl", "get", "-n", cluster.ProxyNamespace, field.object, "-o", "jsonpath="+field.path); got != field.want {
			w.Errorf("%s has %q at %s, want %q", field.object, got, field.path, field.want)
		}
	}
}
