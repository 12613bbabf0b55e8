//go:build traffic && linux

package traffic

import (
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/kubelet"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// useClass makes a namespace, and a ProxyClass of the same name.
func useClass(t *testing.T, name, spec string) {
	t.Helper()
	w.UseNamespace(t, name)
	w.Apply(t, `{apiVersion: tailscale.com/v1alpha1, kind: ProxyClass, metadata: {name: %s}, spec: %s}`, name, spec)
}

func TestADedicatedIngressRunsWithAClassThatNeedsRoot(t *testing.T) {
	t.Parallel()
	for name, container := range map[string]string{
		"kernel": `{env: [{name: TS_USERSPACE, value: "false"}], securityContext: {privileged: true}}`,
		"socket": `{env: [{name: TS_SOCKET, value: /var/lib/tailscaled.sock}]}`,
	} {
		useClass(t, name, `{statefulSet: {pod: {tailscaleContainer: `+container+`}}}`)
		ingress := w.Apply(t, dedicatedIngress, name, "tailscale.com/proxy-class: "+name)
		ingress.AwaitStatus(t, "hostname:"+w.FQDN(name))
		w.AwaitEcho(t, w.FromTailnet, "https://"+w.FQDN(name), "app")
		deleteDedicated(t, ingress, name)
	}
}

// With no program on its PATH, the init container is as one whose image has only a shell.
func TestAWatchedProxyStartsOnEitherFamilyWithNoSysctlProgram(t *testing.T) {
	t.Parallel()
	for name, ipv6First := range map[string]string{"four-first": "false", "six-first": "true"} {
		useClass(t, name, `{metrics: {enable: true}, statefulSet: {pod: {annotations: {`+kubelet.AnnotationIPv6First+`: "`+ipv6First+`"}, `+
			`tailscaleInitContainer: {env: [{name: PATH, value: /nowhere}]}}}}`)
		service := w.Apply(t, `
apiVersion: v1
kind: Service
metadata: {namespace: %[1]s, name: %[1]s, annotations: {tailscale.com/hostname: %[1]s, tailscale.com/proxy-class: %[1]s}}
spec:
  type: LoadBalancer
  loadBalancerClass: tailscale
  allocateLoadBalancerNodePorts: false
  selector: {app: app}
  ports: [{port: 80, targetPort: 8080}]
`, name)
		service.AwaitStatus(t, "reason:ProxyCreated")
		w.AwaitEcho(t, w.FromTailnet, "http://"+w.FQDN(name), "app")

		address := w.Pods(name)[0].Status.PodIP
		world.Must(t, world.Equal(strings.Contains(address, ":"), ipv6First == "true"))
		for port, path := range map[string]string{"9001": "/debug/metrics", "9002": "/metrics"} {
			_, _, err := w.Fetch(t.Context(), fromCluster, http.MethodGet, "http://"+net.JoinHostPort(address, port)+path, "")
			world.Must(t, err)
		}
		w.CheckNoRestarts(t, name)
		deleteDedicated(t, service, name)
	}
}
