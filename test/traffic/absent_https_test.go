//go:build traffic && linux

package traffic

import (
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// It changes the whole tailnet, so it is not parallel, and its file comes first: no other proxy runs yet.
func TestAPlainIngressTurnsToHTTPSOnceTheTailnetIssuesCertificates(t *testing.T) {
	w.Tailnet.SetHTTPS(false)
	defer w.Tailnet.SetHTTPS(true)
	w.UseNamespace(t, "upgraded")
	const hostname = "upgraded-app-ingress-" + hostnameSuffix
	ingress := w.Apply(t, `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {namespace: upgraded, name: app}
spec: {ingressClassName: tailscale, defaultBackend: {service: {name: app, port: {name: http}}}}
`)
	ingress.AwaitStatus(t, "hostname:"+w.FQDN(hostname), "ports:[map[port:80 protocol:TCP]]")
	w.AwaitEcho(t, w.FromTailnet, "http://"+w.FQDN(hostname), "app")

	w.Tailnet.SetHTTPS(true)
	ingress.AwaitStatus(t, "ports:[map[port:443 protocol:TCP]]")
	w.AwaitEcho(t, w.FromTailnet, "https://"+w.FQDN(hostname), "app")
	world.Must(t, world.Unreachable(t.Context(), w.FromTailnet, w.FQDN(hostname)+":80"))
	deleteDedicated(t, ingress, hostname)
}
