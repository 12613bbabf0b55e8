//go:build node && linux

package node

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/test/internal/echo"
	"github.com/tailsyncer/tailsyncer/test/internal/node"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

const (
	domainsPage = "docs/domains.md"
	// routerGroup is the group of that page.
	routerGroup = "domains"
)

// site is an own domain. Its backend, and its TLS Secret less "-tls", have the name of its Tailscale Service, in the namespace default.
type site struct {
	hostname, domain string
	// address is the one that its status gives to external-dns.
	address string
}

func (s site) url() string { return "https://" + s.domain }

// serveIngress follows the page. The test writes the Secret in the place of cert-manager.
func serveIngress(t *testing.T, n *node.Node) site {
	wiki := site{hostname: "wiki", domain: "wiki.corp.example.com"}
	n.Backend(t, "default", wiki.hostname)
	n.Follow(t, domainsPage, "kind: Ingress")
	n.OwnCertificate(t, "default", "wiki-tls", wiki.domain)
	n.Follow(t, domainsPage, "kubectl wait ingress")
	wiki.address = n.IngressAddresses(t, "default", "wiki")[0]
	n.AwaitEcho(t, n.FromTailnet, "https://"+n.FQDN(wiki.hostname), wiki.hostname)
	return wiki
}

// useRouterGroup follows the first steps of the page.
func useRouterGroup(t testing.TB, n *node.Node) {
	n.Follow(t, domainsPage, "allow-own-certificates")
	n.Shell(t, "kubectl -n tailsyncer rollout status deployment/tailsyncer --timeout=5m")
	n.Follow(t, domainsPage, "kind: ProxyGroup")
}

func TestOwnDomains(t *testing.T) {
	crds := gatewayCRDs(t)
	node.Run(t, func(n *node.Node) {
		install(t, n)
		useRouterGroup(t, n)
		enableGatewayAPI(t, n, crds)
		sites := []site{serveIngress(t, n), serveGateway(t, n)}
		n.AwaitReplicas(t, routerGroup, 2)

		person, login := n.Person(t, "laptop")
		checkAll := func() {
			for _, s := range sites {
				checkIdentity(t, n, s, person, login)
			}
		}
		checkAll()
		checkRouterIsConfined(t, n)

		// A renewal may lose no request at all, so each replica is looked at only afterwards.
		running := containers(n, routerGroup)
		for _, s := range sites {
			checkRenewal(t, n, s)
		}
		world.Must(t, world.Equal(containers(n, routerGroup), running))
		n.CheckNoRestarts(t, routerGroup)

		var stops []func()
		for _, s := range sites {
			stops = append(stops, n.KeepServedFrom(t, world.Origin(n.FromTailnet).Resolving(s.address), s.hostname, s.url()))
		}
		n.Roll(t, routerGroup, "ingress")
		for i, s := range sites {
			n.AwaitHosts(t, s.hostname, routerGroup+"-0", routerGroup+"-1")
			stops[i]()
		}
		checkAll()
		n.CheckNoRestarts(t, routerGroup)
		world.Must(t, world.Equal(n.Authority.Orders(n.FQDN("wiki")), 1))
	})
}

// onEachReplica waits until check passes with each replica in turn as the one that takes a site's traffic.
func onEachReplica(t *testing.T, n *node.Node, s site, from world.Origin, check func(echo.Reply) error) {
	t.Helper()
	n.AwaitHosts(t, s.hostname, routerGroup+"-0", routerGroup+"-1")
	for _, replica := range n.Pods(routerGroup) {
		n.Control.Prefer(names.TailscaleService(s.hostname), replica.Name)
		world.Eventually(t, s.domain+" is served by "+replica.Name, func() error {
			reply, err := n.Echo(t.Context(), from.Resolving(s.address), s.url())
			if err = errors.Join(err, world.Equal(reply.Server, s.hostname), world.Equal(reply.Client, replica.Status.PodIP)); err != nil {
				return err
			}
			return check(reply)
		})
	}
}

// A tagged device has no user.
func checkIdentity(t *testing.T, n *node.Node, s site, person world.Origin, login string) {
	t.Helper()
	if login == "" {
		t.Fatal("the person has no login name")
	}
	onEachReplica(t, n, s, person, func(reply echo.Reply) error { return world.Equal(reply.Login, login) })
	onEachReplica(t, n, s, n.FromTailnet, func(reply echo.Reply) error { return world.Equal(reply.Login, "") })
}

// checkRenewal loses no request while the certificate changes, and then finds the new one on each replica.
func checkRenewal(t *testing.T, n *node.Node, s site) {
	t.Helper()
	from := world.Origin(n.FromTailnet).Resolving(s.address)
	stop, start := n.KeepAsking(t, from, s.url(), 0), time.Now()
	renewed := n.OwnCertificate(t, "default", s.hostname+"-tls", s.domain)
	servesRenewed := func() error {
		served, err := n.CertificateFrom(t.Context(), from, s.domain)
		if err == nil && !served.Equal(renewed) {
			return fmt.Errorf("it serves the certificate %x", served.SerialNumber)
		}
		return err
	}
	world.Eventually(t, s.domain+" has its new certificate", servesRenewed)
	t.Logf("%s had its new certificate after %s", s.domain, time.Since(start).Round(100*time.Millisecond))
	world.Consistently(t, s.domain+" keeps its new certificate", servesRenewed)
	stop()
	onEachReplica(t, n, s, n.FromTailnet, func(echo.Reply) error { return servesRenewed() })
}

// checkRouterIsConfined looks at the Pod as the API server has admitted it, with the ServiceAccount's token.
func checkRouterIsConfined(t *testing.T, n *node.Node) {
	t.Helper()
	mounts := n.Shell(t, `kubectl -n tailscale get pod domains-0 -o jsonpath='{.spec.initContainers[?(@.name=="router")].volumeMounts}'`)
	if !strings.Contains(mounts, "no-token") || strings.Contains(mounts, "kube-api-access") {
		t.Errorf("the router may have a token: %s", mounts)
	}
}
