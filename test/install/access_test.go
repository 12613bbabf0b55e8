//go:build e2e

package install

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

func (s *site) testTenants(t *testing.T) {
	for _, role := range []string{"view", "edit", "admin"} {
		s.kubectl(t, "create", "rolebinding", role, "--clusterrole="+role, "--user="+role)
		config := rest.CopyConfig(s.Config)
		config.Impersonate.UserName = role
		tenant, ctx := dynamic.NewForConfigOrDie(config), t.Context()
		exposures := tenant.Resource(v1alpha1.Exposures).Namespace("default")

		eventually(t, func() error { _, err := exposures.List(ctx, metav1.ListOptions{}); return err })
		all, err := exposures.List(ctx, metav1.ListOptions{})
		cluster.Must(t, err)
		cluster.Must(t, expect("Exposures", len(all.Items), 1))
		exposure := &all.Items[0]

		refusals := map[string]error{"delete": exposures.Delete(ctx, exposure.GetName(), metav1.DeleteOptions{})}
		_, refusals["create"] = exposures.Create(ctx, exposure, metav1.CreateOptions{})
		_, refusals["update"] = exposures.Update(ctx, exposure, metav1.UpdateOptions{})
		_, refusals["patch"] = exposures.Patch(ctx, exposure.GetName(), types.MergePatchType, []byte("{}"), metav1.PatchOptions{})
		_, refusals["list every namespace's"] = tenant.Resource(v1alpha1.Exposures).List(ctx, metav1.ListOptions{})
		for action, err := range refusals {
			if !apierrors.IsForbidden(err) {
				t.Errorf("%s Exposures as %s: got %v, want Forbidden", action, role, err)
			}
		}
	}
}

const egress = `
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: out}
spec: {type: egress, replicas: 0}
---
apiVersion: v1
kind: Service
metadata:
  name: database
  annotations:
    tailscale.com/proxy-group: out
    tailscale.com/tailnet-fqdn: database.example.ts.net
spec: {type: ExternalName, externalName: placeholder, ports: [{port: 5432}]}
`

func (s *site) testEgressPolicy(t *testing.T) {
	externalName := func() string {
		return get[corev1.Service](t, s, serviceResource, "default", "database").Spec.ExternalName
	}
	want := fmt.Sprintf("%s.%s.svc.cluster.local", names.EgressService("default", "database"), s.proxyNamespace)
	cluster.Must(t, s.Apply(t.Context(), egress))
	eventually(t, func() error { return expect("externalName", externalName(), want) })

	cluster.Must(t, s.Apply(t.Context(), egress))
	cluster.Must(t, expect("externalName after the placeholder is applied again", externalName(), want))

	s.kubectl(t, "patch", "service", "database", "--patch",
		`{"metadata":{"annotations":{"tailscale.com/proxy-group":null,"tailscale.com/tailnet-fqdn":null}},"spec":{"externalName":"database.example.com"}}`)
	cluster.Must(t, expect("externalName after leaving the tailnet", externalName(), "database.example.com"))

	const annotated = `{"metadata":{"annotations":{"tailscale.com/proxy-group":"out","tailsyncer.dev/external-name":"other"}}}`
	if got := s.kubectl(t, "patch", "service", "first", "--dry-run=server", "--output=json", "--patch", annotated); strings.Contains(got, `"externalName"`) {
		t.Errorf("a ClusterIP Service got an externalName: %s", got)
	}
	s.testEgressPolicyWithNoGroup(t)
}

// The dry runs have the label and the annotation that the hooks would add.
func (s *site) testEgressPolicyWithNoGroup(t *testing.T) {
	for _, test := range []struct{ label, annotation, spec, want string }{
		{"ungrouped", "tailnet-fqdn", `{"type":"ExternalName","externalName":"placeholder"}`, "ExternalName proxy  "},
		{"ungrouped", "tailnet-ip", `{"selector":{"app":"old"}}`, "ExternalName proxy  "},
		{"ungrouped", "ts-tailnet-target-ip", `{"type":"LoadBalancer","loadBalancerClass":"other"}`, "ExternalName proxy  "},
		{"ungrouped", "hostname", `{"type":"ExternalName","externalName":"mine"}`, "ExternalName mine  "},
		{"other", "tailnet-ip", `{"type":"ExternalName","externalName":"mine"}`, "ExternalName mine  "},
	} {
		patch := fmt.Sprintf(`{"metadata":{"labels":{"tailsyncer.dev/%s":"true"},
			"annotations":{"tailscale.com/%s":"a","tailsyncer.dev/external-name":"proxy"}},"spec":%s}`, test.label, test.annotation, test.spec)
		got := s.kubectl(t, "patch", "service", "first", "--dry-run=server", "--patch", patch,
			"--output=jsonpath={.spec.type} {.spec.externalName} {.spec.clusterIP} {.spec.selector}")
		if got != test.want {
			t.Errorf("%v: got %q", test, got)
		}
	}
}
