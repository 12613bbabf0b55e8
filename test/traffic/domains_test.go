//go:build traffic && linux

package traffic

import (
	"errors"
	"net/http"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

const ownDomainIngress = `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {namespace: %[1]s, name: app, annotations: {tailscale.com/proxy-group: %[2]s, %[3]s}}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [%[1]s.corp.example.com], secretName: tls}]
  defaultBackend: {service: {name: app, port: {name: http}}}
`

// The proxy is in userspace, where it would pass the connections to its own address on to 127.0.0.1.
func TestOwnDomainsOnAGroupThatGainsAndLosesTheRouter(t *testing.T) {
	t.Parallel()
	const group, wiki, docs = "routed", "wiki.corp.example.com", "docs.corp.example.com"
	setRouter := func(on bool) {
		w.Apply(t, `
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: %s, annotations: {tailsyncer.dev/userspace: "true", tailsyncer.dev/router: "%t"}}
spec: {type: ingress, replicas: 1}
`, group, on)
	}
	setRouter(false)
	for _, namespace := range []string{"wiki", "docs"} {
		w.UseNamespace(t, namespace)
		w.OwnCertificate(t, namespace, "tls", "*.corp.example.com")
	}
	ingress := w.Apply(t, ownDomainIngress, "wiki", group, `tailscale.com/http-redirect: "true"`)
	w.Apply(t, ownDomainIngress, "docs", group, `tailscale.com/http-endpoint: enabled`)
	w.AwaitEcho(t, w.FromTailnet, "https://"+w.FQDN("wiki"), "app")
	ingress.AwaitStatus(t, "DomainNotServed", wiki)

	setRouter(true)
	person, login := w.Person(t, "writer")
	for _, address := range w.IngressAddresses(t, "wiki", "app") {
		reply := w.AwaitEcho(t, person.Resolving(address), "https://"+wiki+"/a%2Fb?c", "app")
		world.Must(t, errors.Join(world.Equal(reply.Login, login), world.Equal(reply.URI, "/a%2Fb?c")))
	}
	w.AwaitEcho(t, person, "https://"+w.FQDN("wiki"), "app")
	atWiki, atDocs := person.Resolving(w.AddressesOf("wiki")[0]), person.Resolving(w.AddressesOf("docs")[0])
	w.AwaitEcho(t, atDocs, "http://"+docs, "app")
	w.AwaitEcho(t, atDocs, "http://docs", "app")
	header, _, err := w.Fetch(t.Context(), atWiki, http.MethodGet, "http://"+wiki+"/page?x", "")
	world.Must(t, world.Equal(err, error(world.StatusError(http.StatusMovedPermanently))))
	world.Must(t, world.Equal(header.Get("Location"), "https://"+wiki+"/page?x"))

	// One name's address does not lead to the other's routes, although the certificate is for both.
	_, err = w.Echo(t.Context(), atWiki, "http://"+docs)
	world.Must(t, world.Equal(err, error(world.StatusError(http.StatusNotFound))))
	if _, err := w.CertificateFrom(t.Context(), atWiki, docs); err == nil {
		t.Errorf("the address of %s completes a handshake for %s", wiki, docs)
	}
	w.CheckNoRestarts(t, group)

	setRouter(false)
	ingress.AwaitStatus(t, "DomainNotServed", "hostname:"+w.FQDN("wiki"))
	world.Eventually(t, "the Pod has no router", func() error {
		pods := w.Pods(group)
		return world.Equal(len(pods) == 1 && len(pods[0].Spec.InitContainers) == 0, true)
	})
	world.Must(t, world.Equal(w.AwaitEcho(t, person, "https://"+w.FQDN("wiki"), "app").Login, login))
	w.CheckNoRestarts(t, group)
	world.Must(t, world.Equal(w.Authority.Orders(w.FQDN("wiki")), 1))
}
