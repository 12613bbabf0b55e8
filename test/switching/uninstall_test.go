//go:build e2e && linux

package switching

import (
	"slices"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// installStockChart puts Helm in charge of the stock operator's objects, which exist already.
func (w *world) installStockChart(values ...string) {
	w.Helper()
	args := []string{"upgrade", "--install", "tailscale-operator", w.stockChart, "-n", cluster.ProxyNamespace, "--take-ownership",
		"--server-side=false"}
	for _, value := range append(values, "apiServerProxyConfig.allowImpersonation=true", "oauth.clientId=id", "oauth.clientSecret=secret") {
		args = append(args, "--set-string", value)
	}
	w.mustRun("helm", args...)
}

// uninstallStockChart checks that only the operator itself goes with its chart.
func (w *world) uninstallStockChart() {
	w.Helper()
	before := w.awaitRest()
	w.expect(w.mustRun("helm", "uninstall", "tailscale-operator", "-n", cluster.ProxyNamespace),
		"[CustomResourceDefinition] proxygroups.tailscale.com", "[IngressClass] tailscale", "[ServiceAccount] kube-apiserver-auth-proxy")
	after := w.awaitRest()

	var gone []string
	for name := range before {
		if after[name] == "" {
			gone = append(gone, name)
		}
	}
	slices.Sort(gone)
	if diff := cmp.Diff([]string{
		"deployments.apps tailscale/operator",
		"rolebindings.rbac.authorization.k8s.io tailscale/operator",
		"rolebindings.rbac.authorization.k8s.io tailscale/proxies",
		"roles.rbac.authorization.k8s.io tailscale/operator",
		"roles.rbac.authorization.k8s.io tailscale/proxies",
		"secrets tailscale/operator-oauth",
		"secrets tailscale/sh.helm.release.v1.tailscale-operator.v1",
		"secrets tailscale/sh.helm.release.v1.tailscale-operator.v2",
	}, gone); diff != "" {
		w.Errorf("what went with the chart:\n%s", diff)
	}
	for _, crd := range list[metav1.PartialObjectMetadata](w, kube.CRDs, "", "") {
		if crd.DeletionTimestamp != nil {
			w.Errorf("CRD %s is being deleted", crd.Name)
		}
	}
}
