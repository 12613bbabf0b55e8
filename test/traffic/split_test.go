//go:build traffic && linux

package traffic

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

func TestIngressesShareAHost(t *testing.T) {
	useSharedIngress(t, "split")
	w.Backend(t, "split", "api")
	part := func(name, path, annotation string) world.Object {
		return w.Apply(t, `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {namespace: split, name: %s, annotations: {tailscale.com/proxy-group: ingress, %s}}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [split]}]
  rules: [{http: {paths: [{path: %s, pathType: Prefix, backend: {service: {name: %[1]s, port: {number: 80}}}}]}}]
`, name, annotation, path)
	}
	url := "https://" + w.FQDN("split")
	first := part("app", "/", "")
	w.AwaitEcho(t, w.FromTailnet, url+"/api", "app")

	part("api", "/api", "nginx.ingress.kubernetes.io/auth-url: 'https://login.example.com'").AwaitStatus(t, "UnsupportedProtection")
	world.Eventually(t, "the protected path gets an error", func() error {
		_, err := w.Echo(t.Context(), w.FromTailnet, url+"/api")
		return world.Equal(strings.Contains(fmt.Sprint(err), "500"), true)
	})
	w.AwaitEcho(t, w.FromTailnet, url, "app")

	part("api", "/api", "").AwaitStatus(t, "hostname:"+w.FQDN("split"))
	w.AwaitEcho(t, w.FromTailnet, url+"/api", "api")
	first.Delete(t)
	w.AwaitEcho(t, w.FromTailnet, url+"/api", "api")
	world.Must(t, world.Equal(w.Authority.Orders(w.FQDN("split")), 1))
}
