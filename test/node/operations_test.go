//go:build node && linux

package node

import (
	"strings"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/node"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// TestOperations follows the manual through the life of an installation. Each
// stage builds on the one before, and puts a new name on the tailnet.
func TestOperations(t *testing.T) {
	node.Run(t, func(n *node.Node) {
		for _, stage := range []func(*testing.T, *node.Node){
			installWithTheSecretLast, rotateTheSecret, loseTheLeader, tryANewProxyImage,
		} {
			stage(t, n)
		}
	})
}

// ownPods lists the chart's long-lived Pods, with how often each has restarted.
func ownPods(t *testing.T, n *node.Node) string {
	return n.Shell(t, `kubectl -n tailsyncer get pods -l app.kubernetes.io/component!=setup -o custom-columns=:metadata.uid,:..restartCount`)
}

func giveCredentials(t *testing.T, n *node.Node, secret string) {
	n.Shell(t, "CLIENT_SECRET="+secret+"\n"+n.Commands(t, cluster.RepoPath("README.md"), "--from-literal=client_id"))
	n.Follow(t, installPage, "annotate pods")
}

func awaitName(t *testing.T, n *node.Node, name string, since time.Time, event string) {
	n.AwaitEcho(t, n.FromTailnet, "https://"+n.FQDN(name), "app")
	t.Logf("traffic flowed %s after %s", time.Since(since).Round(time.Second), event)
}

func installWithTheSecretLast(t *testing.T, n *node.Node) {
	n.LoadArchive(t, documentedImage, cluster.RepoPath("dist", "image.tar"))
	n.Follow(t, "README.md", "helm upgrade --install")
	n.Shell(t, "kubectl -n tailsyncer wait deployments --all --for=condition=Available --timeout=5m")
	awaitControllers(t, n)
	n.UseNamespace(t, "early")
	n.ApplyGroup(t, "web", "ingress", 2, "first").AwaitStatus(t, "client_id")
	n.Ingress(t, "early", "web")
	if report := n.Shell(t, "syncer doctor || true"); !strings.Contains(report, "operator-oauth is missing") {
		t.Errorf("doctor does not miss the Secret:\n%s", report)
	}

	before, given := ownPods(t, n), time.Now()
	giveCredentials(t, n, cluster.ClientSecret)
	awaitName(t, n, "early", given, "the late Secret")
	n.AwaitHosts(t, "early", "web-0", "web-1")
	n.Follow(t, "README.md", "kubectl wait binder")
	world.Must(t, world.Equal(ownPods(t, n), before))
}

// The stand-in API knows one client, so the Secret goes to a wrong one and back.
func rotateTheSecret(t *testing.T, n *node.Node) {
	before, stop := ownPods(t, n), n.KeepServed(t, "early", "https://"+n.FQDN("early"))
	giveCredentials(t, n, "revoked")
	n.UseNamespace(t, "rotated")
	n.Tailnet.RevokeTokens()
	n.Ingress(t, "rotated", "web")
	n.VIPService("rotated").AwaitStatus(t, reasons.APIRefused)

	given := time.Now()
	giveCredentials(t, n, cluster.ClientSecret)
	awaitName(t, n, "rotated", given, "the rotation")
	stop()
	world.Must(t, world.Equal(ownPods(t, n), before))
}

// A stopped process is like one on a lost Node: it neither lets go nor comes back.
func loseTheLeader(t *testing.T, n *node.Node) {
	leader := func() string {
		pod, _, _ := strings.Cut(n.Shell(t, "kubectl -n tailsyncer get lease metacontroller -o jsonpath={.spec.holderIdentity}"), "_")
		return pod
	}
	n.UseNamespace(t, "orphan")
	keys, stop := n.Tailnet.KeysMinted(), n.KeepServed(t, "early", "https://"+n.FQDN("early"))
	first, lost := leader(), time.Now()
	n.Signal(t, "tailsyncer", first, "SIGSTOP")
	n.Ingress(t, "orphan", "web")
	awaitName(t, n, "orphan", lost, "the leader was lost")
	if leader() == first {
		t.Errorf("%s still leads", first)
	}
	n.Signal(t, "tailsyncer", first, "SIGKILL")
	stop()
	world.Must(t, world.Equal(n.Tailnet.KeysMinted(), keys))
}

func tryANewProxyImage(t *testing.T, n *node.Node) {
	const canary = "tailscale/tailscale:stable"
	n.Tag(t, cluster.ProxyImage, canary)
	n.UseGroup(t, "other", "egress", 1)
	other, keys := n.Pods("other")[0].UID, n.Tailnet.KeysMinted()
	stop := n.KeepServed(t, "early", "https://"+n.FQDN("early"))

	n.Follow(t, installPage, "name: canary")
	world.Eventually(t, "both replicas run the new image", func() error {
		images := n.Shell(t, "kubectl -n tailscale get pods -l tailscale.com/parent-resource=web -o jsonpath={..spec.containers[0].image}")
		return world.Equal(images, canary+" "+canary)
	})
	n.AwaitReplicas(t, "web", 2)
	n.AwaitHosts(t, "early", "web-0", "web-1")
	stop()
	world.Must(t, world.Equal(n.Pods("other")[0].UID, other))
	world.Must(t, world.Equal(n.Tailnet.KeysMinted(), keys))
}
