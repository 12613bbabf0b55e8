//go:build e2e

package install

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/doctor"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/released"
)

const plainIngress = `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: plain}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [plain]}]
  defaultBackend: {service: {name: first, port: {number: 80}}}
`

func TestDoctorForetellsAnUpgrade(t *testing.T) {
	t.Parallel()
	release, err := released.Build(t.Context(), released.Last)
	cluster.Must(t, err)
	s, step := newSite(t, "tailsyncer", "tailscale", "tailscale"), steps(t)
	current := s.syncer
	foretells := func(t *testing.T, want ...string) {
		t.Helper()
		if diff := cmp.Diff(want, s.forecast(t, current)); diff != "" {
			t.Error(diff)
		}
	}
	serves := func(t *testing.T, want string) {
		t.Helper()
		eventually(t, func() error { return expect("served", s.served(t), want) })
	}

	step("what names no group starts", func(t *testing.T) {
		s.installRelease(t, release)
		s.expose(t, "first")
		foretells(t, "this version would serve the same 1 objects as the one that is installed")
		cluster.Must(t, s.Apply(t.Context(), plainIngress))
		foretells(t, "Ingress default/plain will start serving plain/ on a proxy of its own")
	})
	step("what failed open stops", func(t *testing.T) {
		output(t, s.Kubeconfig, "helm", "upgrade", "tailsyncer", release.Path(chart), "-n", "tailsyncer", "--reuse-values",
			"--set", "settings.ungrouped=group")
		s.rollSyncers(t, release.Syncer())
		s.restartMetacontroller(t)
		fill := strings.NewReplacer("CLIENT_ID", cluster.ClientID, "CLIENT_SECRET", cluster.ClientSecret, "LOGIN_URL", s.api.URL)
		cluster.Must(t, s.Apply(t.Context(), fill.Replace(string(readFile(t, "test/install/testdata/fails-closed.yaml")))))
		const all = "edited/admin edited/app first/ ledger/ ledger:funnel photos/ plain/ trial/ default-outside remote"
		serves(t, all)
		s.kubectl(t, "patch", "ingress/edited", "--type=json", "--patch", `[{op: remove, path: /spec/rules/0/http/paths/1},
			{op: add, path: /metadata/annotations/tailscale.com~1tags, value: nonsense}]`)
		s.kubectl(t, "wait", "vipservice/edited", "--for=jsonpath={.spec.offer.kept}=true")

		foretells(t,
			"Ingress default/edited will stop serving edited/admin on ProxyGroup edge",
			"Ingress default/ledger will stop serving ledger to the public internet",
			"Ingress default/photos will stop serving photos/ on ProxyGroup edge",
			"Ingress default/trial will stop serving trial/ on ProxyGroup edge",
			"Service default/outside will stop serving default-outside on a proxy of its own",
			"Service default/remote will stop serving a route to remote.example.ts.net on ProxyGroup partner")
		serves(t, all)
	})
	step("the upgrade does that, and keeps every address and certificate", func(t *testing.T) {
		s.kubectl(t, "wait", "vipservices", "--all", "--for=condition=Ready", "--timeout=1m")
		before := s.identity(t)
		output(t, s.Kubeconfig, "helm", "upgrade", "tailsyncer", chart, "--namespace=tailsyncer", "--reuse-values")
		s.rollSyncers(t, current)
		s.restartMetacontroller(t)
		serves(t, "edited/app first/ ledger/ plain/")
		s.settle(t)
		after := s.identity(t)
		if diff := cmp.Diff([]any{before.Services, before.Devices, before.Issued},
			[]any{after.Services, after.Devices, after.Issued}); diff != "" {
			t.Error(diff)
		}
		foretells(t)
	})
}

// forecast returns what a doctor says of an upgrade.
func (s *site) forecast(t *testing.T, binary string) (messages []string) {
	t.Helper()
	// It exits with 1, since the CRDs are not its own, and no workload runs Metacontroller.
	text, _ := execute(t, s.Kubeconfig, binary, "doctor", "--login-server="+s.api.URL, "--output=json")
	var findings []doctor.Finding
	cluster.Must(t, json.NewDecoder(strings.NewReader(text)).Decode(&findings))
	for _, finding := range findings {
		if finding.Check == "Upgrade" {
			t.Log(finding)
			messages = append(messages, finding.Message)
		}
	}
	return messages
}

// served lists the paths and Funnels that the records grant, and then the Services.
func (s *site) served(t *testing.T) string {
	var paths, services []string
	add := func(hostname string, web *v1alpha1.Web) {
		if web == nil {
			services = append(services, hostname)
			return
		}
		for _, route := range web.Routes {
			if route.Host != "" {
				paths = append(paths, hostname+route.Mount)
			}
		}
	}
	// The release's have a field that ours lack, which list would refuse.
	hostnames, err := kube.List[v1alpha1.VIPService](t.Context(), s.Client, v1alpha1.VIPServices, "", "")
	cluster.Must(t, err)
	for _, name := range hostnames {
		if name.Spec.Phase == v1alpha1.PhaseBound && name.Spec.ProxyGroup != "" {
			add(name.Name, name.Spec.Offer.Web)
		}
	}
	for _, proxy := range list[v1alpha1.DedicatedProxy](t, s, v1alpha1.DedicatedProxies, "", "") {
		if device := proxy.Spec.Device; proxy.Spec.Runs() {
			if add(device.Hostname, device.Web); device.Funnel {
				paths = append(paths, fmt.Sprint(device.Hostname, ":funnel"))
			}
		}
	}
	for _, route := range list[v1alpha1.EgressRoute](t, s, v1alpha1.EgressRoutes, "", "") {
		if route.Spec.Egress != nil {
			services = append(services, route.Spec.Holder.Name)
		}
	}
	slices.Sort(paths)
	return strings.Join(append(paths, services...), " ")
}
