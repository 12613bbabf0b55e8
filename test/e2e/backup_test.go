//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/manual"
)

const shop = `
{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: tailscale}, spec: {controller: tailscale.com/ts-ingress}}
---
{apiVersion: tailscale.com/v1alpha1, kind: ProxyGroup, metadata: {name: edge}, spec: {type: ingress}}
---
{apiVersion: v1, kind: Service, metadata: {name: shop}, spec: {ports: [{port: 80}]}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: shop, annotations: {tailscale.com/proxy-group: edge}}
spec: {ingressClassName: tailscale, tls: [{hosts: [shop]}], defaultBackend: {service: {name: shop, port: {number: 80}}}}`

// terminal is an administrator's shell on one cluster.
type terminal struct {
	*testing.T
	*cluster.Stack
	folder string
}

func (t terminal) run(script string) string {
	t.Helper()
	syncer, err := cluster.BuildSyncer(t.Context())
	cluster.Must(t, err)
	command := exec.CommandContext(t.Context(), "sh", "-ec",
		strings.ReplaceAll(script, "syncer uninstall", syncer+" uninstall --login-server="+t.API.URL))
	command.Dir, command.Env = t.folder, append(os.Environ(), "KUBECONFIG="+t.Kubeconfig)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// follow runs the block of commands on a page of the manual that has a phrase.
func (t terminal) follow(page, phrase string) {
	t.Helper()
	t.run(manual.Commands(t, cluster.RepoPath("docs", page), phrase))
}

func (t terminal) serveShop() {
	t.Helper()
	cluster.Must(t, t.Apply(t.Context(), shop))
	t.run(`kubectl wait proxygroup/edge --for=condition=ProxyGroupReady --timeout=2m
		kubectl wait ingress/shop --for=jsonpath='{.status.loadBalancer.ingress[0].ports[0].port}'=443 --timeout=2m`)
}

// identities are what a restore must not change.
func identities(tailnet *embedded.Tailnet) []string {
	service, _ := tailnet.Service("svc:shop")
	found := []string{fmt.Sprint(service.Addrs, service.Annotations["tailscale.com/owner-references"]),
		fmt.Sprint(tailnet.KeysMinted(), " keys")}
	for _, device := range tailnet.Devices() {
		found = append(found, device.NodeID)
	}
	return found
}

func TestRestoringAndThenUninstallingInTheWrongOrder(t *testing.T) {
	// A subtest that skips counts as passed, so what it needs is asked for here.
	cluster.Must(t, cluster.RequirePrograms("kubectl", "etcd", "kube-apiserver", "kube-controller-manager", "metacontroller"))
	_, err := cluster.MetacontrollerCRDs()
	cluster.Must(t, err)
	const certificate = `kubectl get secret -n tailscale shop.example.ts.net -o jsonpath='{.data.tls\.crt}'`
	tailnet, folder := embedded.New(embedded.Options{}), t.TempDir()

	var before []string
	if !t.Run("the old cluster", func(t *testing.T) {
		old := terminal{t, cluster.New(t, cluster.Options{Tailnet: tailnet}), folder}
		old.serveShop()
		old.follow("operating.md", "mkdir")
		before = append(identities(tailnet), old.run(certificate))
	}) {
		return
	}

	lost, err := os.ReadFile(filepath.Join(folder, "backup", "cluster-uid.txt"))
	cluster.Must(t, err)
	restored := terminal{t, cluster.New(t,
		cluster.Options{Tailnet: tailnet, Syncer: cluster.SyncerOptions{Args: []string{"--lost-clusters=" + string(lost)}}}), folder}
	restored.follow("operating.md", "kubectl create")
	restored.serveShop()
	if diff := cmp.Diff(before, append(identities(tailnet), restored.run(certificate))); diff != "" {
		t.Errorf("-before +after the restore:\n%s", diff)
	}

	restored.Metacontroller.Kill()
	restored.Syncer.Kill()
	restored.run("kubectl delete --wait=false -f " + cluster.RepoPath("manifests", "crds"))
	cluster.Must(t, os.WriteFile(filepath.Join(folder, "id"), []byte(cluster.ClientID), 0o600))
	cluster.Must(t, os.WriteFile(filepath.Join(folder, "secret"), []byte(cluster.ClientSecret), 0o600))
	restored.follow("install.md", "syncer uninstall --yes --client-id-file")
	if services, devices := tailnet.Services(), tailnet.Devices(); len(services)+len(devices) > 0 {
		t.Errorf("the tailnet still has %v and %v", services, devices)
	}
	cluster.Must(t, cluster.Eventually(t.Context(), time.Minute, func() error {
		left := restored.run(`kubectl get ingresses -o jsonpath='{..finalizers}{..loadBalancer.ingress}'
			kubectl get secrets,statefulsets -n tailscale -o name
			kubectl get crds -o name | grep tails || true`)
		if left != "" {
			return fmt.Errorf("left behind: %s", left)
		}
		return nil
	}))
}
