//go:build e2e

package install

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/hooksecret"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/manual"
)

// oauth are the values with which the chart makes the OAuth Secret.
const oauth = "oauth.clientId=" + cluster.ClientID + ",oauth.clientSecret=" + cluster.ClientSecret

// steps are subtests that each build on the one before.
func steps(t *testing.T) func(name string, step func(*testing.T)) {
	return func(name string, step func(*testing.T)) {
		if !t.Run(name, step) {
			t.FailNow()
		}
	}
}

func TestHelm(t *testing.T) {
	t.Parallel()
	s, step := newSite(t, "hooks", "proxies", "private"), steps(t)
	install := func(t *testing.T, values string) {
		output(t, s.Kubeconfig, "helm", "upgrade", "--install", "tailsyncer", chart, "--namespace=hooks", "--set", values,
			"--set", "proxies.namespace=proxies,ingressClass.name=private,authProxy.enabled=true")
	}

	step("install", func(t *testing.T) {
		s.kubectl(t, "create", "namespace", "hooks")
		s.kubectl(t, "label", "namespace", "hooks", "pod-security.kubernetes.io/enforce=restricted")
		install(t, oauth)
		s.noticeCRDs(t)
		cluster.Must(t, expect("setup", s.runSetup(t), "Secret hooks/tailsyncer-hook created\nBinder created\n"))
		s.runSyncers(t)
		s.expose(t, "first")
	})
	step("tenants", s.testTenants)
	step("egress", s.testEgress)
	step("calls of the webhook", s.testWebhookCalls)
	step("outage of the webhook", s.testWebhookOutage)
	step("rotation", s.testRotation)
	step("upgrade", func(t *testing.T) {
		s.keepsItsIdentity(t, func() { install(t, oauth+",image.tag=next") })
	})
	step("a namespace that someone else made is left to them", func(t *testing.T) {
		plan := output(t, s.Kubeconfig, "helm", "upgrade", "tailsyncer", chart, "--namespace=hooks", "--dry-run=server",
			"--set", "proxies.namespace=default")
		cluster.Must(t, expect("the chart has a Namespace", strings.Contains(plan, "\nkind: Namespace\n"), false))
	})
	step("helm uninstall releases nothing", func(t *testing.T) {
		s.keepsTheTailnet(t, func() { s.follow(t, "helm uninstall") })
	})
	step("install again, with workload identity", func(t *testing.T) {
		s.keepsItsIdentity(t, func() { install(t, "oauth.audience=tailnet,oauth.clientId="+cluster.ClientID) })
		s.runSyncers(t)
		s.expose(t, "again")
		cluster.Must(t, expect("devices", len(s.tailnet.Devices()), 2))
	})
	step("uninstall", func(t *testing.T) {
		id, secret := filepath.Join(t.TempDir(), "id"), filepath.Join(t.TempDir(), "secret")
		cluster.Must(t, os.WriteFile(id, []byte(cluster.ClientID), 0o600))
		cluster.Must(t, os.WriteFile(secret, []byte(cluster.ClientSecret), 0o600))
		s.testUninstall(t, "helm uninstall", "--client-id-file="+id, "--client-secret-file="+secret)
	})
}

func TestKustomize(t *testing.T) {
	t.Parallel()
	s, step := newSite(t, "tailsyncer", "tailscale", "tailscale"), steps(t)

	step("install", func(t *testing.T) {
		s.kubectl(t, "apply", "-k", "manifests")
		s.noticeCRDs(t)
		s.kubectl(t, "-n", "tailscale", "create", "secret", "generic", "operator-oauth",
			"--from-literal=client_id="+cluster.ClientID, "--from-literal=client_secret="+cluster.ClientSecret)
		s.follow(t, "get secret operator-oauth")
		s.runSetup(t)
		s.runSyncers(t)
		s.expose(t, "first")
	})
	step("the Binder is that of binder.yaml", func(t *testing.T) {
		want := typed[v1alpha1.Binder](t, read(t, "manifests/binder.yaml")["Binder tailsyncer"]).Spec
		if diff := cmp.Diff(want, get[v1alpha1.Binder](t, s, v1alpha1.Binders, "", v1alpha1.BinderName).Spec); diff != "" {
			t.Error(diff)
		}
	})
	step("the other manifests are valid", func(t *testing.T) {
		s.kubectl(t, "apply", "--server-side", "--force-conflicts", "--dry-run=server", "-k", "manifests/beside")
		s.kubectl(t, "apply", "--server-side", "--force-conflicts", "--dry-run=server", "-f", "manifests/options")
	})
	step("deleting the syncer releases nothing", func(t *testing.T) {
		s.keepsTheTailnet(t, func() { s.follow(t, "delete -k manifests/syncer") })
	})
	step("install again, from the documented overlay", func(t *testing.T) {
		s.keepsItsIdentity(t, func() { s.kubectl(t, "apply", "-k", documentedOverlay(t)) })
		s.runSyncers(t)
		s.expose(t, "again")
		service, _ := s.tailnet.Service("svc:again")
		cluster.Must(t, expect("tags", strings.Join(service.Tags, ","), "tag:production"))
		cluster.Must(t, expect("image", s.pods(t, "setup", 1)[0].Spec.Containers[0].Image, "registry.example.com/tailsyncer:v0.1.0"))
	})
	step("uninstall", func(t *testing.T) { s.testUninstall(t, "delete -k manifests/syncer") })
}

func documentedOverlay(t *testing.T) string {
	blocks := manual.Parse("install.md", string(readFile(t, "docs/install.md")))
	overlay := blocks[slices.IndexFunc(blocks, func(block manual.Block) bool { return strings.HasPrefix(block.Text, "# my-tailsyncer") })]
	folder := t.TempDir()
	manifests, err := filepath.Rel(folder, cluster.RepoPath("manifests"))
	cluster.Must(t, err)
	content := strings.Replace(overlay.Text, "../manifests", manifests, 1)
	cluster.Must(t, os.WriteFile(filepath.Join(folder, "kustomization.yaml"), []byte(content), 0o600))
	return folder
}

// keepsItsIdentity checks that installing over an installation leaves its credentials and its Binder.
func (s *site) keepsItsIdentity(t *testing.T, install func()) {
	t.Helper()
	identity := func() string {
		return get[corev1.Secret](t, s, secretResource, s.namespace, hooksecret.Name).ResourceVersion + " " +
			string(get[v1alpha1.Binder](t, s, v1alpha1.Binders, "", v1alpha1.BinderName).UID)
	}
	before := identity()
	install()
	cluster.Must(t, expect("setup", s.runSetup(t), fmt.Sprintf("Secret %s/tailsyncer-hook is already there\nBinder is already there\n",
		s.namespace)))
	cluster.Must(t, expect("the Secret's version and the Binder's UID", identity(), before))
}

// keepsTheTailnet removes the syncer's manifests while its processes still
// answer, and checks that nothing else goes with them.
func (s *site) keepsTheTailnet(t *testing.T, remove func()) {
	t.Helper()
	state := func() string {
		return s.kubectl(t, "get", "--all-namespaces", "--output=custom-columns=:kind,:metadata.name,:metadata.uid,:metadata.deletionTimestamp",
			"crds,namespaces,ingressclasses,binders,vipservices,exposures,proxygroups,statefulsets")
	}
	before, services := state(), s.tailnet.Services()
	remove()
	s.pods(t, "syncer", 0)
	s.pods(t, "setup", 0)
	s.stopSyncers()
	if diff := cmp.Diff(before, state()) + cmp.Diff(services, s.tailnet.Services()); diff != "" {
		t.Error(diff)
	}
	cluster.Must(t, expect("deletions on the tailnet", s.tailnet.Calls(tailnet.OpDeleteService, tailnet.OpDeleteDevice), 0))
}

func (s *site) testUninstall(t *testing.T, removeSyncer string, flags ...string) {
	// A retained name outlives its claim, and must still be released.
	s.kubectl(t, "annotate", "ingress", "first", "tailsyncer.dev/retain=24h")
	eventually(t, func() error {
		return expect("retained", get[v1alpha1.VIPService](t, s, v1alpha1.VIPServices, "", "first").Spec.Offer.RetainSeconds > 0, true)
	})

	s.follow(t, "syncer uninstall -n", flags...)
	cluster.Must(t, expect("Tailscale Services", len(s.tailnet.Services()), 0))
	cluster.Must(t, expect("devices", len(s.tailnet.Devices()), 0))
	cluster.Must(t, expect("finalizers", s.kubectl(t, "get", "ingresses,services", "--all-namespaces",
		"--output=jsonpath={..finalizers[*]}"), ""))

	s.follow(t, removeSyncer)
	s.stopSyncers()
	s.follow(t, "delete -f manifests/crds")
	left := s.kubectl(t, "get", "--output=name",
		"crds,namespaces,ingressclasses,clusterroles,clusterrolebindings,compositecontrollers,decoratorcontrollers,mutatingwebhookconfigurations")
	for name := range strings.Lines(left) {
		if regexp.MustCompile("tailsyncer|tailscale|ingressclass|/" + s.namespace + "|/" + s.proxyNamespace).MatchString(name) {
			t.Errorf("left behind: %s", name)
		}
	}
}
