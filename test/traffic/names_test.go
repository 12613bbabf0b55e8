//go:build traffic && linux

package traffic

import (
	"slices"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

func TestRetainedNameKeepsItsAddressAndCertificate(t *testing.T) {
	useSharedIngress(t, "retained")
	first := w.Ingress(t, "retained", sharedIngress, "tailsyncer.dev/retain: 1h")
	url := "https://" + w.FQDN("retained")
	w.AwaitEcho(t, w.FromTailnet, url, "app")
	addresses, issued := w.AddressesOf("retained"), w.Certificate(t, "retained")

	first.Delete(t)
	w.VIPService("retained").AwaitStatus(t, "Retained")
	w.AwaitHosts(t, "retained")
	w.UseNamespace(t, "stranger")
	w.Apply(t, `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {namespace: stranger, name: app, annotations: {tailscale.com/proxy-group: ingress}}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [retained]}]
  defaultBackend: {service: {name: app, port: {name: http}}}
`).AwaitStatus(t, "HostnameTaken")
	world.Must(t, world.Unreachable(t.Context(), w.FromTailnet, addresses[0]+":443"))

	w.Ingress(t, "retained", sharedIngress)
	w.AwaitEcho(t, w.FromTailnet, url, "app")
	world.Must(t, world.Equal(slices.Equal(w.AddressesOf("retained"), addresses), true))
	world.Must(t, world.Equal(w.Certificate(t, "retained"), issued))
	world.Must(t, world.Equal(w.Authority.Issued(w.FQDN("retained")), 1))
}

func TestExclusiveIngressTakesNoTrafficFromAnotherCluster(t *testing.T) {
	useSharedIngress(t, "exclusive")
	w.Tailnet.PutService(embedded.Service{
		Name:        "svc:exclusive",
		Ports:       []string{"tcp:80"},
		Tags:        []string{"tag:k8s"},
		Annotations: map[string]string{"tailscale.com/owner-references": `{"ownerRefs":[{"operatorID":"production"}]}`},
	})
	w.HostElsewhere(t, "exclusive", "production")
	url := "http://" + w.FQDN("exclusive")
	w.AwaitEcho(t, w.FromTailnet, url, "production")

	const httpOnly = `tailsyncer.dev/http-only: "true"`
	w.Ingress(t, "exclusive", sharedIngress, httpOnly).AwaitStatus(t, "production")
	world.Consistently(t, "only the other cluster hosts the name", func() error {
		return world.Equal(strings.Join(w.Control.Routing("svc:exclusive").Advertisers, ","), "production")
	})
	w.AwaitHosts(t, "exclusive", "production")

	w.Ingress(t, "exclusive", sharedIngress, httpOnly, `tailsyncer.dev/exclusive: "false"`)
	w.AwaitHosts(t, "exclusive", "ingress-0", "ingress-1", "production")
	w.Control.Prefer("svc:exclusive", "ingress-0")
	w.AwaitEcho(t, w.FromTailnet, url, "app")
}

func TestDefaultHostnameHasTheClustersSuffix(t *testing.T) {
	useSharedIngress(t, "suffixed")
	w.Apply(t, `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {namespace: suffixed, name: app, annotations: {tailscale.com/proxy-group: ingress}}
spec:
  ingressClassName: tailscale
  defaultBackend: {service: {name: app, port: {name: http}}}
`)
	w.AwaitEcho(t, w.FromTailnet, "https://"+w.FQDN("suffixed-app-ingress-"+hostnameSuffix), "app")
	world.Must(t, world.Equal(len(w.AddressesOf("suffixed-app-ingress")), 0))
}
