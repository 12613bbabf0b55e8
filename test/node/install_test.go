//go:build node && linux

package node

import (
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/gatewaycrds"
	"github.com/tailsyncer/tailsyncer/test/internal/node"
	"github.com/tailsyncer/tailsyncer/test/internal/skip"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

const (
	installPage = "docs/install.md"
	// documentedImage is what the manual calls the image that a user builds.
	documentedImage = "registry.example.com/tailsyncer:v0.1.0"
)

// install follows the README on an empty cluster.
func install(t testing.TB, n *node.Node) {
	t.Helper()
	n.LoadArchive(t, documentedImage, cluster.RepoPath("dist", "image.tar"))
	n.Follow(t, "README.md", "--from-literal=client_id")
	n.Follow(t, "README.md", "helm upgrade --install")
	n.Follow(t, "README.md", "kubectl wait binder")
}

// awaitControllers waits until Metacontroller has called the syncer.
func awaitControllers(t testing.TB, n *node.Node) {
	t.Helper()
	world.Eventually(t, "the Binder has a status", func() error {
		return world.Equal(n.Shell(t, "kubectl get binders -o jsonpath={..status}") != "", true)
	})
}

func TestReadme(t *testing.T) {
	crds, err := gatewaycrds.Files()
	if err != nil {
		skip.Test(t, err)
	}
	node.Run(t, func(n *node.Node) {
		url := followTutorial(t, n)
		person, login := n.Person(t, "laptop")
		world.Must(t, world.Equal(n.AwaitEcho(t, person, url, "blog").Login, login))
		t.Logf("the tutorial ended in %s, which answered %s", url, login)
		n.AwaitHosts(t, "blog", "web-0", "web-1")
		n.CheckNoRestarts(t, "web")
		world.Must(t, world.Equal(n.Authority.Orders(n.FQDN("blog")), 1))

		// The plainest manifest of the stock operator names no group.
		n.Backend(t, "default", "plain")
		n.Apply(t, `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {namespace: default, name: plain}
spec: {ingressClassName: tailscale, tls: [{hosts: [plain]}], defaultBackend: {service: {name: plain, port: {number: 80}}}}
`)
		n.AwaitEcho(t, n.FromTailnet, "https://"+n.FQDN("plain"), "plain")

		// Its egress manifests have a placeholder, and its LoadBalancers say nothing of NodePorts.
		n.TailnetHost(t, "nas")
		n.Apply(t, `
apiVersion: v1
kind: Service
metadata: {namespace: default, name: nas, annotations: {tailscale.com/tailnet-fqdn: %s}}
spec: {type: ExternalName, externalName: placeholder}
`, n.FQDN("nas"))
		n.AwaitEcho(t, node.FromCluster, "http://"+world.ClusterName("default", "nas"), "nas")
		n.Shell(t, `kubectl create service loadbalancer closed --tcp=80 --dry-run=client -o yaml |
			sed 's/^spec:/&\n  loadBalancerClass: tailscale/' | kubectl create -f -`)
		world.Must(t, world.Equal(n.Shell(t, "kubectl get service closed -o jsonpath={..nodePort}"), ""))

		n.Shell(t, "kubectl delete ingress/plain service/nas service/closed")
		followTaskPages(t, n, crds)
		n.AwaitEcho(t, n.FromTailnet, url, "blog")
	})
}
