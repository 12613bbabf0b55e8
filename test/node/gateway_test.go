//go:build node && linux

package node

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/gatewaycrds"
	"github.com/tailsyncer/tailsyncer/test/internal/netns"
	"github.com/tailsyncer/tailsyncer/test/internal/node"
	"github.com/tailsyncer/tailsyncer/test/internal/skip"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

const gatewayPage = "docs/gateway.md"

// gatewayCRDs returns the folder with what the page downloads. It may need the network, so it is called before [node.Run].
func gatewayCRDs(t testing.TB) string {
	files, err := gatewaycrds.Files()
	if err != nil {
		skip.Test(t, err)
	}
	return filepath.Dir(files[0])
}

// enableGatewayAPI follows the page on a running install.
func enableGatewayAPI(t testing.TB, n *node.Node, crds string) {
	commands := n.Commands(t, cluster.RepoPath(gatewayPage), "gatewayAPI.enabled=true")
	n.Shell(t, regexp.MustCompile(`https://\S+/standard-install\.yaml`).ReplaceAllLiteralString(commands, crds))
}

// serveGateway puts a Gateway for *.corp.example.com on the router's group, with a route for one host.
func serveGateway(t testing.TB, n *node.Node) site {
	shop := site{hostname: "shop", domain: "shop.corp.example.com"}
	useBackends(t, n, shop.hostname)
	n.OwnCertificate(t, "default", "shop-tls", "*.corp.example.com")
	n.Apply(t, `
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: tailsyncer}
spec:
  controllerName: tailsyncer.dev/gateway
  parametersRef: {group: tailscale.com, kind: ProxyGroup, name: %s}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: shop, annotations: {tailscale.com/hostname: shop}}
spec:
  gatewayClassName: tailsyncer
  listeners: [{name: https, port: 443, protocol: HTTPS, hostname: "*.corp.example.com", tls: {certificateRefs: [{name: shop-tls}]}}]
`, routerGroup)
	route := applyRoute(t, n, "shop", shop.hostname)
	n.Shell(t, "kubectl wait gateway/shop --for=condition=Programmed --timeout=5m")
	route.AwaitStatus(t, "reason:Accepted", "reason:ResolvedRefs")
	shop.address = strings.TrimSpace(n.Shell(t, "kubectl get gateway shop -o jsonpath={.status.addresses[0].value}"))
	return shop
}

// applyRoute sends NAME.corp.example.com from the Gateway of [serveGateway] to a backend.
func applyRoute(t testing.TB, n *node.Node, name, backend string) world.Object {
	return n.Apply(t, `
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: %[1]s}
spec: {parentRefs: [{name: shop}], hostnames: [%[1]s.corp.example.com], rules: [{backendRefs: [{name: %[2]s, port: 80}]}]}
`, name, backend)
}

// BenchmarkTimeToRoute adds routes to a running Gateway. The stock operator has no Gateway API to compare with.
func BenchmarkTimeToRoute(b *testing.B) {
	crds := gatewayCRDs(b)
	node.Run(b, func(n *node.Node) {
		install(b, n)
		useRouterGroup(b, n)
		enableGatewayAPI(b, n, crds)
		shop := serveGateway(b, n)
		n.AwaitHosts(b, shop.hostname, routerGroup+"-0", routerGroup+"-1")
		from := world.Origin(n.FromTailnet).Resolving(shop.address)

		before := containers(n, routerGroup)
		var samples []sample
		for round := range *rounds {
			// Each replica refreshes by itself, so they take turns.
			replica := n.Pods(routerGroup)[round%2]
			n.Control.Prefer(names.TailscaleService(shop.hostname), replica.Name)
			world.Eventually(b, replica.Name+" takes the traffic", func() error {
				reply, _ := n.Echo(b.Context(), from, shop.url()) // A failure has no client.
				return world.Equal(reply.Client, replica.Status.PodIP)
			})
			n.AwaitRest(b, gap)
			samples = append(samples, timeRoute(b, n, from, fmt.Sprint("added-", round), shop.hostname))
		}
		world.Must(b, world.Equal(containers(n, routerGroup), before))
		saveSamples(b, n, samples)
	})
	if !netns.Inside() {
		fmt.Print(table(map[string][]sample{ours: loadSamples(b)}))
	}
}

func timeRoute(b *testing.B, n *node.Node, from world.Origin, name, backend string) sample {
	ctx, cancel := context.WithTimeout(b.Context(), sampleLimit)
	defer cancel()
	taken := sample{Kind: newRoute, Hostname: name, At: time.Now()}
	applyRoute(b, n, name, backend)
	var err error
	taken.Took, err = timeToAnswer(probes(ctx, n, from, "https://"+name+".corp.example.com", taken.At), backend)
	world.Must(b, err)
	return taken
}
