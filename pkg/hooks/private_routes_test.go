package hooks_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

const (
	tcp, udp = corev1.ProtocolTCP, corev1.ProtocolUDP

	egressService = `{apiVersion: v1, kind: Service,
		metadata: {namespace: %s, name: db, annotations: {tailscale.com/tailnet-ip: 100.64.0.9, %s}},
  spec: {type: ExternalName, externalName: placeholder, ports: [{name: a, port: 80}, {name: b, port: 53, protocol: UDP}]}}`
	onGroup = "tailscale.com/proxy-group: out"

	exposurePolicy = `{apiVersion: tailsyncer.dev/v1alpha1, kind: ExposurePolicy, metadata: {name: %s}, spec: {namespaces: [%[1]s], %s}}`
	limited        = "egressTargets: [100.64.0.0/24]"
)

// tenantCluster has the namespaces red and blue, whose egress targets are limited, and free, whose are not.
func tenantCluster(t *testing.T) cluster {
	t.Helper()
	c := newCluster(t)
	for namespace, limit := range map[string]string{"red": limited, "blue": limited, "free": ""} {
		c.apply(`{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, namespace)
		c.apply(exposurePolicy, namespace, limit)
	}
	return c
}

// admits is what Kubernetes says a network plugin must do with a connection to a Pod.
func (c cluster) admits(podName, fromNamespace string, protocol corev1.Protocol, port int32) bool {
	c.t.Helper()
	selects := func(selector *metav1.LabelSelector, set map[string]string) bool {
		parsed, err := metav1.LabelSelectorAsSelector(selector)
		return err == nil && parsed.Matches(labels.Set(set))
	}
	hasPeer := func(peer networkingv1.NetworkPolicyPeer) bool {
		return peer.PodSelector == nil && selects(peer.NamespaceSelector, map[string]string{corev1.LabelMetadataName: fromNamespace})
	}
	hasPort := func(span networkingv1.NetworkPolicyPort) bool {
		return ptr.Deref(span.Protocol, tcp) == protocol && span.Port.IntVal <= port && port <= ptr.Deref(span.EndPort, span.Port.IntVal)
	}
	pod := c.Server().Get(apiserver.Pods.Key("tailscale", podName))
	if pod == nil {
		c.t.Fatalf("there is no Pod %s", podName)
	}
	isolated := false
	for _, policy := range c.policies() {
		if slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeEgress) {
			c.t.Errorf("%s limits what the proxies connect to", policy.Name)
		}
		if !selects(&policy.Spec.PodSelector, pod.Labels) {
			continue
		}
		isolated = true
		for _, rule := range policy.Spec.Ingress {
			if (rule.From == nil || slices.ContainsFunc(rule.From, hasPeer)) && (rule.Ports == nil || slices.ContainsFunc(rule.Ports, hasPort)) {
				return true
			}
		}
	}
	return !isolated
}

func (c cluster) policies() []*networkingv1.NetworkPolicy {
	return list[networkingv1.NetworkPolicy](c, "networking.k8s.io/v1", "NetworkPolicy")
}

// route returns the Service in front of a namespace's route on a group, or nil.
func (c cluster) route(namespace string) *corev1.Service {
	for _, service := range list[corev1.Service](c, "v1", "Service") {
		if service.Name == names.EgressService(namespace, "db") {
			return service
		}
	}
	return nil
}

// expectUsers checks which namespaces can use each port of a namespace's route on the group.
func (c cluster) expectUsers(holder string, want ...string) {
	c.t.Helper()
	for _, port := range c.route(holder).Spec.Ports[:2] {
		users := slices.DeleteFunc([]string{"blue", "free", "red"}, func(namespace string) bool {
			return !c.admits("out-0", namespace, port.Protocol, port.TargetPort.IntVal)
		})
		if !slices.Equal(users, want) {
			c.t.Errorf("port %s of the route of %s can be used by %q, want %q", port.Name, holder, users, want)
		}
	}
}

func TestAPrivateRouteOnAGroupIsOnlyForItsNamespace(t *testing.T) {
	t.Parallel()
	c := tenantCluster(t)
	c.apply(stockKind+`ProxyClass, spec: {metrics: {enable: true}}}`, "metrics")
	c.apply(stockKind+`ProxyGroup, spec: {type: egress, replicas: 1, proxyClass: metrics}}`, "out")
	if c.pass(time.Minute); len(c.policies()) > 0 {
		t.Error("a group with no private route has a NetworkPolicy")
	}

	red, blue, free := c.apply(egressService, "red", onGroup), c.apply(egressService, "blue", onGroup), c.apply(egressService, "free", onGroup)
	c.pass(time.Minute)
	c.expectUsers("red", "red")
	c.expectUsers("blue", "blue")
	c.expectUsers("free", "free") // Or red could reach through it what its own policy forbids.
	for what, open := range map[string]bool{
		"health checks and metrics": c.admits("out-0", "monitoring", tcp, 9002),
		"the debug server":          c.admits("out-0", "monitoring", tcp, 9001),
		"WireGuard":                 c.admits("out-0", "", udp, 41641) && c.admits("out-0", "", udp, 60000),
	} {
		if !open {
			t.Errorf("the policy shuts out %s", what)
		}
	}

	// An invalid group keeps its policy.
	c.apply(stockKind+`ProxyGroup, spec: {type: egress, replicas: 300, proxyClass: metrics}}`, "out")
	c.pass(time.Minute)
	c.expectUsers("red", "red")
	c.apply(stockKind+`ProxyGroup, spec: {type: egress, replicas: 1, proxyClass: metrics}}`, "out")

	// The port stays shut for as long as the proxy forwards it.
	port := c.route("red").Spec.Ports[0]
	c.remove(blue)
	c.remove(free)
	c.Sim().Freeze("out-0")
	c.remove(red)
	if c.pass(time.Minute); c.admits("out-0", "free", port.Protocol, port.TargetPort.IntVal) {
		t.Error("a deleted route is open to all while the proxy still has it")
	}
	c.Sim().Thaw("out-0")
	if c.pass(time.Minute); len(c.policies()) > 0 {
		t.Error("the NetworkPolicy outlived the last private route")
	}
}

func TestAPrivateDedicatedProxyIsOnlyForItsNamespace(t *testing.T) {
	t.Parallel()
	c := tenantCluster(t)
	c.apply(egressService, "red", "")
	c.apply(egressService, "free", "")
	c.pass(time.Minute)
	red, free := names.DedicatedProxy("Service", "red", "db")+"-0", names.DedicatedProxy("Service", "free", "db")+"-0"
	if !c.admits(red, "red", tcp, 80) || !c.admits(red, "red", udp, 53) || !c.admits(free, "free", tcp, 80) {
		t.Error("a namespace cannot use a route that it may")
	}
	if c.admits(red, "free", tcp, 80) || c.admits(red, "free", udp, 53) || c.admits(free, "red", tcp, 80) {
		t.Error("another namespace can use the private route")
	}
}

func TestAPrivateRouteWaitsForItsPolicy(t *testing.T) {
	t.Parallel()
	c := tenantCluster(t)
	policies := c.Server().ResourceOf("networking.k8s.io/v1", "NetworkPolicy")
	c.Server().Deny(policies, true)
	group := c.apply(parents["egress group"], "out")
	c.apply(egressService, "red", onGroup)
	dedicated := c.apply(egressService, "blue", "")
	c.pass(2 * time.Minute)
	if pods := c.Server().Find(apiserver.Pods.Any()); c.route("red") != nil || len(pods) != 1 {
		t.Errorf("a route is served with no policy; there are %d Pods", len(pods))
	}
	for _, parent := range []apiserver.Key{group, dedicated} {
		if report := c.report(parent); !strings.Contains(report, "-private-routes could not be created") {
			t.Errorf("%s reports %s", parent, report)
		}
	}

	c.Server().Deny(policies, false)
	c.pass(5 * time.Minute)
	c.expectUsers("red", "red")
}

func TestOurPolicyOpensNothingThatTheAdministratorsShuts(t *testing.T) {
	t.Parallel()
	const own = `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {namespace: tailscale, name: own},
  spec: {podSelector: {}, policyTypes: [Ingress], ingress: [{ports: [{port: 9002}]}, %s]}}`
	const from = `{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: `
	c := tenantCluster(t)
	group := c.apply(parents["egress group"], "out")
	c.apply(egressService, "red", onGroup)
	for _, admitted := range []string{"red", "free"} {
		c.apply(own, from+admitted+`}}}]}`)
		c.pass(time.Minute)
		c.expectUsers("red", admitted)
		if report := c.report(group); strings.Contains(report, "NetworkPolicy tailscale/own admits") != (admitted != "red") {
			t.Errorf("with %s admitted, the group reports %s", admitted, report)
		}
	}
}
