//go:build e2e && linux

package switching

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/manual"
)

const stockEgressReady = "TailscaleEgressSvcReady"

var (
	stockGroups = tailscale.ProxyGroups(settings.StockAPIGroup)
	ownGroups   = tailscale.ProxyGroups(settings.OwnAPIGroup)
)

func TestTakeoverAndBack(t *testing.T) {
	w := servedByStock(t)
	before := w.identity()
	w.takeOver()
	w.checkCommands()
	w.uninstallStockChart()
	w.checkIdentity("after uninstalling the stock chart", before)

	w.goBack()
	before.KeysMinted++ // The stock operator wants one in the relay's config, though it is never used.
	w.checkIdentity("after going back", before)
	w.remove(kube.Ingresses, "shop", "web")
	if _, found := w.tailnet.Service("svc:shop-web"); found {
		t.Error("the stock operator did not release a name that it got back")
	}
}

func servedByStock(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	w.installStockChart("apiServerProxyConfig.mode=true")
	w.applyEverything()
	w.storeCertificate()
	w.awaitRest()
	w.heldByStock = len(w.held())
	return w
}

func (w *world) awaitGroups(conditionType, reason string) {
	w.Helper()
	w.eventually("waiting for the groups to be "+reason, func() error {
		for _, group := range list[tailscale.ProxyGroup](w, stockGroups, "", "") {
			if condition := meta.FindStatusCondition(group.Status.Conditions, conditionType); condition == nil || condition.Reason != reason {
				return fmt.Errorf("%s has %v", group.Name, condition)
			}
		}
		return nil
	})
}

func (w *world) takeOver() {
	w.Helper()
	before, finishGuard := w.identity(), w.guardNames()
	w.checkRefusal()

	w.ok(w.stock.Scale(w.Context(), 0))
	w.install("manifests", "--allow-external-name-backends")
	w.awaitGroups(v1alpha1.ConditionReady, reasons.NotTakenOver)
	w.checkIdentity("between installing and taking over", before)

	// One name that can't be claimed holds the takeover up, and then it is run again.
	w.tailnet.Inject(func(call embedded.Call) embedded.Fault {
		if call.Name == "svc:shop-plain" {
			return embedded.ServerError
		}
		return embedded.NoFault
	})
	w.interruptTakeoverAt("waiting (1 left): svc:shop-plain")
	w.tailnet.Inject(nil)
	w.Log(w.mustRun("syncer", "takeover", "--dns-delay=0s", "--timeout="+patience.String()))

	w.awaitRollout()
	w.awaitEverything()
	w.awaitServing()
	settled := w.awaitRest()
	finishGuard()
	w.checkIdentity("after the takeover", before)
	w.checkNothingStockIsLeft()
	w.ok(w.kubelet.Crashes())

	if output := w.mustRun("syncer", "takeover"); output != "Done: nothing is left to take over.\n" {
		w.Errorf("a second takeover said:\n%s", output)
	}
	if diff := cmp.Diff(settled, w.versions()); diff != "" {
		w.Errorf("a second takeover wrote:\n%s", diff)
	}
}

func (w *world) interruptTakeoverAt(line string) {
	w.Helper()
	command := w.command("syncer", "takeover", "--timeout="+(2*patience).String())
	var complaint strings.Builder
	command.Stderr = &complaint
	output := bufio.NewScanner(must(command.StdoutPipe())(w.T))
	w.ok(command.Start())
	reached := false
	for output.Scan() {
		if w.Log(output.Text()); !reached && strings.Contains(output.Text(), line) {
			reached = true
			w.ok(command.Process.Signal(os.Interrupt))
		}
	}
	if err := command.Wait(); !reached || err == nil || !strings.Contains(complaint.String(), "safe to run this again") {
		w.Fatalf("the takeover was not stopped at %q, but ended with %v: %s", line, err, &complaint)
	}
}

func (w *world) checkRefusal() {
	w.Helper()
	advice := w.mustFail("cuts off everyone who connects that way", "syncer", "takeover")
	w.ok(os.WriteFile(filepath.Join(w.plane.Dir, "advised.yaml"),
		regexp.MustCompile(`(?s) +apiVersion.*mode: auth`).Find([]byte(advice)), 0o600))
	w.expect(w.mustRun("kubectl", "create", "--dry-run=server", "-f", filepath.Join(w.plane.Dir, "advised.yaml")),
		"proxygroup.tailscale.com/kube-api created")
	w.installStockChart("apiServerProxyConfig.mode=false")

	versions := w.versions()
	w.mustFail("the stock operator still runs (Deployment tailscale/operator)", "syncer", "takeover")
	plan := w.mustFail("tailsyncer is not installed", "syncer", "takeover", "--dry-run")
	for _, step := range []string{
		"--allow-external-name-backends",
		"would set the Binder's operator ID to " + w.stockOperatorID(),
		"would label StatefulSet tailscale/ingress for ProxyGroup ingress",
		"would wait for VIPService shop-db",
		"would remove tailscale.com/ingress-pg-finalizer from Ingress shop/web",
		"would delete Role tailscale/shop-web.example.ts.net",
	} {
		if !strings.Contains(plan, step) {
			w.Errorf("the dry run lacks %q:\n%s", step, plan)
		}
	}
	if diff := cmp.Diff(versions, w.versions()); diff != "" {
		w.Errorf("a refused takeover, or the dry run, wrote:\n%s", diff)
	}
}

func (w *world) stockOperatorID() string {
	for _, device := range w.tailnet.Devices() {
		if device.Hostname == "tailscale-operator" {
			return device.NodeID
		}
	}
	w.Fatal("the stock operator has no device")
	return ""
}

// awaitRollout waits out minReadySeconds too, which is a longer silence than awaitRest's.
func (w *world) awaitRollout() {
	w.Helper()
	w.eventually("waiting for the Pods to roll", w.checkRollout)
}

// awaitServing waits for the last write of a rollout of ours, which comes some seconds after the last Pod is available.
func (w *world) awaitServing() {
	w.Helper()
	w.eventually("waiting for the ingress replicas to serve", func() error {
		selector := names.LabelServing + "," + names.LabelParent + "=ingress"
		if serving := list[corev1.Pod](w, kube.Pods, cluster.ProxyNamespace, selector); len(serving) < 2 {
			return fmt.Errorf("%d of 2 do", len(serving))
		}
		return nil
	})
}

func (w *world) checkRollout() error {
	for _, set := range list[appsv1.StatefulSet](w, kube.StatefulSets, cluster.ProxyNamespace, "") {
		status, want := set.Status, *set.Spec.Replicas
		if status.ObservedGeneration != set.Generation || status.UpdatedReplicas != want || status.AvailableReplicas != want {
			return fmt.Errorf("%s has %+v", set.Name, status)
		}
	}
	return nil
}

// identity is all that a switch must keep.
type identity struct {
	Devices, Services, Certificates map[string]string
	// Cluster has what else users rely on: addresses, and Pods that hold recordings.
	Cluster    map[string]string
	Issued     map[string]int
	KeysMinted int
}

func (w *world) identity() identity {
	found := identity{map[string]string{}, map[string]string{}, map[string]string{}, w.lastingValues(), w.kubelet.Issued(),
		w.tailnet.KeysMinted()}
	for _, device := range w.tailnet.Devices() {
		found.Devices[device.Name] = fmt.Sprint(device.NodeID, device.Addresses, device.Tags)
	}
	for _, service := range w.tailnet.Services() {
		found.Services[service.Name] = fmt.Sprint(service.Addrs, service.Tags, slices.Sorted(slices.Values(service.Ports)),
			must(vipsvc.Owners(service))(w.T))
	}
	for _, secret := range list[corev1.Secret](w, kube.Secrets, cluster.ProxyNamespace, names.LabelSecretType+"=certs") {
		found.Certificates[secret.Name] = fmt.Sprint(secret.UID,
			names.Digest(16, string(secret.Data[corev1.TLSCertKey]), string(secret.Data[corev1.TLSPrivateKeyKey])))
	}
	if len(found.Devices) == 0 || len(found.Services) == 0 || len(found.Certificates) == 0 {
		w.Fatalf("there is nothing to compare in %+v", found)
	}
	return found
}

func (w *world) checkIdentity(when string, want identity) {
	w.Helper()
	if diff := cmp.Diff(want, w.identity()); diff != "" {
		w.Errorf("%s:\n%s", when, diff)
	}
}

func (w *world) checkNothingStockIsLeft() {
	w.Helper()
	for _, held := range w.held() {
		w.Errorf("%s still has %v", held, held.Stock)
	}
	for _, resource := range []string{"roles", "rolebindings", "secrets", "configmaps", "services", "endpointslices", "statefulsets",
		"serviceaccounts"} {
		// The record of the default tailnet is a decorator's attachment, and so has no controller's UID as a label.
		left := w.mustRun("kubectl", "get", resource, "-n", cluster.ProxyNamespace, "-o", "name",
			"-l", names.LabelManaged+",!"+names.LabelControllerUID,
			"--field-selector=metadata.name!="+names.DefaultTailnetRecord+",metadata.name!="+names.ACMEAccounts)
		if left != "" {
			w.Errorf("neither adopted nor deleted: %s", left)
		}
	}
	for _, secret := range list[metav1.PartialObjectMetadata](w, kube.Secrets, cluster.ProxyNamespace, names.LabelManaged) {
		if metav1.GetControllerOf(secret) == nil && secret.Name != names.ACMEAccounts || secret.Labels[names.LabelAdopt] != "" {
			w.Errorf("Secret %s has no owner, or is still on offer", secret.Name)
		}
	}
	container := get[appsv1.StatefulSet](w, kube.StatefulSets, cluster.ProxyNamespace, "ingress").Spec.Template.Spec.Containers[0]
	if container.ReadinessProbe == nil || slices.ContainsFunc(container.Env,
		func(variable corev1.EnvVar) bool { return variable.Name == "TS_STATE" }) {
		w.Errorf("the Pod template is not ours alone: %+v", container)
	}
}

// goBack runs the commands of the guide.
func (w *world) goBack() {
	w.Helper()
	w.mustRun("sh", "-euc", manual.Commands(w.T, cluster.RepoPath("docs", "switching.md"), "deleteFromPrimitiveList"))
	w.installStockChart()
	w.ok(w.stock.Reconnect(w.Context()))
	w.ok(w.stock.Scale(w.Context(), 1))

	w.eventually("waiting for the stock operator to resume", func() error {
		if held := w.held(); len(held) != w.heldByStock {
			return fmt.Errorf("it holds only %v", held)
		}
		return nil
	})
	w.awaitRest()
	w.awaitRollout()
	w.awaitEverything()
	w.ok(w.kubelet.Crashes())
}

// held returns the objects that have finalizers of the stock operator.
func (w *world) held() []stockoperator.Held {
	w.Helper()
	r := kube.NewReader(w.Context(), w.plane.Client)
	held := stockoperator.FindHeld(r)
	w.ok(r.Err())
	return held
}
