//go:build traffic && linux

package traffic

import (
	"slices"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
)

func TestRetainedNameKeepsItsAddressAndCertificate(t *testing.T) {
	useSharedIngress(t, "retained")
	first := ingress(t, "retained", sharedIngress, "tailsyncer.dev/retain: 1h")
	url := "https://" + fqdn("retained")
	awaitEcho(t, fromTailnet, url, "app")
	addresses, issued := addressesOf("retained"), certificate(t, "retained")

	first.delete(t)
	vipService("retained").awaitStatus(t, "Retained")
	awaitHosts(t, "retained")
	useNamespace(t, "stranger")
	apply(t, `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {namespace: stranger, name: app, annotations: {tailscale.com/proxy-group: ingress}}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [retained]}]
  defaultBackend: {service: {name: app, port: {name: http}}}
`).awaitStatus(t, "HostnameTaken")
	must(t, unreachable(t.Context(), fromTailnet, addresses[0]+":443"))

	ingress(t, "retained", sharedIngress)
	awaitEcho(t, fromTailnet, url, "app")
	must(t, equal(slices.Equal(addressesOf("retained"), addresses), true))
	must(t, equal(certificate(t, "retained"), issued))
	must(t, equal(authority.Issued(fqdn("retained")), 1))
}

func TestExclusiveIngressTakesNoTrafficFromAnotherCluster(t *testing.T) {
	useSharedIngress(t, "exclusive")
	tailnet.PutService(embedded.Service{
		Name:        "svc:exclusive",
		Ports:       []string{"tcp:80"},
		Tags:        []string{"tag:k8s"},
		Annotations: map[string]string{"tailscale.com/owner-references": `{"ownerRefs":[{"operatorID":"production"}]}`},
	})
	hostElsewhere(t, "exclusive", "production")
	url := "http://" + fqdn("exclusive")
	awaitEcho(t, fromTailnet, url, "production")

	const httpOnly = `tailsyncer.dev/http-only: "true"`
	ingress(t, "exclusive", sharedIngress, httpOnly, `tailsyncer.dev/exclusive: "true"`).awaitStatus(t, "production")
	consistently(t, "only the other cluster hosts the name", func() error {
		return equal(len(coordination.Routing("svc:exclusive").Hosts), 1)
	})

	ingress(t, "exclusive", sharedIngress, httpOnly)
	awaitHosts(t, "exclusive", "ingress-0", "ingress-1", "production")
	coordination.Prefer("svc:exclusive", "ingress-0")
	awaitEcho(t, fromTailnet, url, "app")
}

func TestDefaultHostnameHasTheClustersSuffix(t *testing.T) {
	useSharedIngress(t, "suffixed")
	apply(t, `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {namespace: suffixed, name: app, annotations: {tailscale.com/proxy-group: ingress}}
spec:
  ingressClassName: tailscale
  defaultBackend: {service: {name: app, port: {name: http}}}
`)
	awaitEcho(t, fromTailnet, "https://"+fqdn("suffixed-app-ingress-"+hostnameSuffix), "app")
	must(t, equal(len(addressesOf("suffixed-app-ingress")), 0))
}
