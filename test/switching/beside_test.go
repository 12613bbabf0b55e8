//go:build e2e && linux

package switching

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

func TestBeside(t *testing.T) {
	// The garbage collector is slow to notice kinds that come after it has started.
	w := newWorld(t, cluster.RepoPath("manifests", "beside", "crds"), cluster.RepoPath("manifests", "crds", "tailsyncer.dev_vipservices.yaml"))
	w.install("manifests/beside", "--api-group=tailsyncer.dev")
	w.ok(w.plane.ApplyFiles(t.Context(), "testdata/beside.yaml"))
	// The stock operator may never call an egress Service ready that came before its group.
	w.awaitGroups(tailscale.ConditionGroupReady, reasons.GroupReady)
	w.applyApps("stock", "stock-")
	w.applyApps("ours", "ours-")
	egress := names.EgressService("ours", "remote")
	target := names.ServiceDNS(egress, cluster.ProxyNamespace, "cluster.local")
	w.patch(kube.Services, "ours", "remote", `{"spec":{"externalName":"`+target+`"}}`)

	w.awaitApps("stock", stockEgressReady)
	w.awaitApps("ours", "TailsyncerEgressSvcReady")
	w.eventually("waiting for the stock DNSConfig to publish our egress target", func() error {
		records := get[corev1.ConfigMap](w, kube.ConfigMaps, cluster.ProxyNamespace, "dnsrecords")
		if records == nil || !strings.Contains(records.Data["records.json"], "ours-remote.example.ts.net") {
			return errors.New("it has no record")
		}
		return nil
	})
	w.awaitRollout()
	settled := w.awaitRest()
	w.checkEachKeepsToItsOwn()
	w.expect(w.mustRun("syncer", "status", "-A"), "? Ingress stock/web: ProxyGroup stock-ingress belongs to the stock operator",
		"✓ Replica ours-egress-1: routing")
	w.mustFail("tailsyncer is not installed for ProxyGroups under tailscale.com", "syncer", "takeover")
	findings, _ := w.run("syncer", "doctor", "--login-server="+w.stock.LoginServer)
	w.expect(findings, "✓ CRDs", "✓ Controllers", "✓ Stock operator")

	// Each goes over everything again when it starts, and the stock one sweeps for orphans.
	before := w.identity()
	w.stock.Kill()
	w.metacontroller.Kill()
	w.ok(errors.Join(w.stock.Start(t.Context()), w.metacontroller.Start(t.Context())))
	w.remove(kube.Ingresses, "stock", "plain")
	w.remove(kube.Ingresses, "ours", "plain")
	delete(before.Services, "svc:stock-plain")
	delete(before.Services, "svc:ours-plain")
	delete(before.Certificates, "stock-plain.example.ts.net") // We keep ours for a time.
	after := w.awaitRest()
	w.checkIdentity("after restarting both and deleting one name of each", before)
	for name := range settled {
		if after[name] == "" && !strings.Contains(name, "plain") {
			t.Errorf("%s was deleted", name)
		}
	}

	for _, side := range []string{"stock", "ours"} {
		w.remove(kube.Services, side, "remote")
	}
	w.eventually("waiting for our ClusterIP Service to go", func() error {
		if get[corev1.Service](w, kube.Services, cluster.ProxyNamespace, egress) != nil {
			return errors.New("it is still there")
		}
		return nil
	})
}

func (w *world) checkEachKeepsToItsOwn() {
	w.Helper()
	ids := map[string]string{"stock": w.stockOperatorID(),
		"ours": get[v1alpha1.Binder](w, v1alpha1.Binders, "", v1alpha1.BinderName).Status.OperatorID}
	for _, service := range w.tailnet.Services() {
		side, _, _ := strings.Cut(strings.TrimPrefix(service.Name, "svc:"), "-")
		if diff := cmp.Diff([]string{ids[side]}, must(vipsvc.Owners(service))(w.T)); diff != "" {
			w.Errorf("owners of %s:\n%s", service.Name, diff)
		}
	}
	if claims := list[v1alpha1.Exposure](w, v1alpha1.Exposures, "stock", ""); len(claims) > 0 {
		w.Errorf("we made %d claims for the stock operator's apps", len(claims))
	}

	for _, resource := range []schema.GroupVersionResource{kube.Ingresses, kube.Services} {
		for _, object := range list[metav1.PartialObjectMetadata](w, resource, "stock", "") {
			for _, entry := range object.ManagedFields {
				fields := string(entry.FieldsV1.Raw)
				if entry.Manager == "metacontroller" && (entry.Subresource != "" || strings.Contains(fields, "f:annotations") ||
					strings.Contains(fields, "f:spec")) {
					w.Errorf("we wrote more than a finalizer on %s: %s", kube.Describe(object.Kind, object), fields)
				}
			}
		}
		for _, object := range list[metav1.PartialObjectMetadata](w, resource, "ours", "") {
			if slices.ContainsFunc(object.Finalizers, stockoperator.IsFinalizer) {
				w.Errorf("the stock operator holds %s", kube.Describe(object.Kind, object))
			}
		}
	}
}
