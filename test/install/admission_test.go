//go:build e2e

package install

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

const egress = `
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: out}
spec: {type: egress, replicas: 0}
---
apiVersion: v1
kind: Service
metadata:
  name: %s
  annotations:
    tailscale.com/proxy-group: out
    tailscale.com/tailnet-fqdn: database.example.ts.net
spec: {type: ExternalName, externalName: placeholder, ports: [{port: 5432}]}
`

func (s *site) leadsToTheProxies(t *testing.T, name string) error {
	want := names.ServiceDNS(names.EgressService("default", name), s.proxyNamespace, "cluster.local")
	return expect("externalName of "+name, get[corev1.Service](t, s, serviceResource, "default", name).Spec.ExternalName, want)
}

func (s *site) testEgress(t *testing.T) {
	cluster.Must(t, s.Apply(t.Context(), fmt.Sprintf(egress, "database")))
	eventually(t, func() error { return s.leadsToTheProxies(t, "database") })
	cluster.Must(t, s.Apply(t.Context(), fmt.Sprintf(egress, "database")))
	cluster.Must(t, s.leadsToTheProxies(t, "database"))

	s.kubectl(t, "patch", "service", "database", "--patch", `{
		"metadata": {"annotations": {"tailscale.com/proxy-group": null, "tailscale.com/tailnet-fqdn": null}},
		"spec": {"externalName": "database.example.com"}}`)
	left := get[corev1.Service](t, s, serviceResource, "default", "database")
	cluster.Must(t, expect("externalName after leaving the tailnet", left.Spec.ExternalName, "database.example.com"))
}

// testWebhookCalls holds the webhook's match condition, and its patches, against the real API server.
func (s *site) testWebhookCalls(t *testing.T) {
	const target = `"tailsyncer.dev/external-name": "proxy"`
	for _, test := range []struct {
		annotations, spec, want string
		called                  bool
	}{
		{`"tailscale.com/tailnet-fqdn": "a", ` + target, `"type": "ExternalName", "externalName": "placeholder"`, "ExternalName proxy", true},
		{`"tailscale.com/tailnet-fqdn": "a", ` + target, `"type": "ExternalName", "externalName": "proxy"`, "ExternalName proxy", false},
		{`"tailscale.com/tailnet-ip": "a", ` + target, `"selector": {"app": "old"}`, "ExternalName proxy", true},
		{`"tailscale.com/ts-tailnet-target-ip": "a", ` + target, `"type": "LoadBalancer", "loadBalancerClass": "b"`, "ExternalName proxy", true},
		{target, `"type": "ExternalName", "externalName": "mine"`, "ExternalName mine", false},
		{"", `"type": "LoadBalancer", "loadBalancerClass": "tailscale"`, "LoadBalancer false", true},
		{"", `"type": "LoadBalancer", "loadBalancerClass": "tailscale", "ports": [{"port": 80, "nodePort": 30080}]`, "LoadBalancer true", false},
		{"", `"type": "LoadBalancer", "loadBalancerClass": "other"`, "LoadBalancer true", false},
		{"", `"type": "LoadBalancer"`, "LoadBalancer true", false},
		{"", `"type": "NodePort"`, "NodePort", false},
	} {
		before := s.webhookCalls(t)
		got := s.kubectl(t, "patch", "service", "first", "--dry-run=server",
			"--patch", fmt.Sprintf(`{"metadata": {"annotations": {%s}}, "spec": {%s}}`, test.annotations, test.spec),
			"--output=jsonpath={.spec.type} {.spec.externalName} {.spec.selector} {.spec.allocateLoadBalancerNodePorts}")
		if got, called := strings.Join(strings.Fields(got), " "), s.webhookCalls(t) != before; got != test.want || called != test.called {
			t.Errorf("%+v: got %q, and called is %t", test, got, called)
		}
	}
}

// webhookCalls returns the API server's counts of its calls to the webhook.
func (s *site) webhookCalls(t *testing.T) string {
	var counts strings.Builder
	for line := range strings.Lines(s.kubectl(t, "get", "--raw=/metrics")) {
		if strings.HasPrefix(line, "apiserver_admission_webhook_request_total") && strings.Contains(line, "services.tailsyncer.dev") {
			counts.WriteString(line)
		}
	}
	return counts.String()
}

// testWebhookOutage has the hooks come back before the webhook does, so that their first write is not enough.
func (s *site) testWebhookOutage(t *testing.T) {
	webhook := "tailsyncer." + s.namespace + ".svc:443"
	for _, replica := range s.replicas {
		replica.Kill()
	}
	cluster.Must(t, s.Apply(t.Context(), fmt.Sprintf(egress, "late")))

	s.service.cut.Store(&webhook)
	s.startSyncers(t)
	s.restartMetacontroller(t)
	status := func() string {
		return get[corev1.Service](t, s, serviceResource, "default", "late").Annotations[names.AnnotationStatus]
	}
	eventually(t, func() error {
		return expect("the user is told", strings.Contains(status(), "ExternalNameMismatch"), true)
	})

	s.service.cut.Store(nil)
	eventually(t, func() error { return s.leadsToTheProxies(t, "late") })
	eventually(t, func() error {
		return expect("the user is told", strings.Contains(status(), "ExternalNameMismatch"), false)
	})
}
