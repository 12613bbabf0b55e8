//go:build node && linux

package node

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/node"
	"github.com/tailsyncer/tailsyncer/test/internal/released"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// election is longer than a restarted Metacontroller goes without a leader, and so without a write.
const election = 30 * time.Second

// earlier is a release that `make e2e-node` has checked out and built.
type earlier struct {
	commit string
	// phrases find the commands of its install page.
	phrases []string
	// bundled says that our chart brings Metacontroller, which otherwise has a chart of its own.
	bundled bool
}

// install follows the release's own manual, with a tag of its own for the image.
func (e earlier) install(t *testing.T, n *node.Node) {
	t.Helper()
	checkout, retag := cluster.RepoPath("bin", "node", "release-"+e.commit[:7]), strings.NewReplacer("v0.1.0", "release").Replace
	n.LoadArchive(t, retag(documentedImage), filepath.Join(checkout, "dist", "image.tar"))
	for _, phrase := range e.phrases {
		n.ShellIn(t, checkout, retag(n.Commands(t, filepath.Join(checkout, installPage), phrase)))
	}
	awaitControllers(t, n)
}

// restartMetacontroller returns the commands that replace all of its Pods at once.
func (e earlier) restartMetacontroller() string {
	namespace, workload := "metacontroller", "statefulset"
	if e.bundled {
		namespace, workload = "tailsyncer", "deployment"
	}
	return fmt.Sprintf(`
kubectl -n %[1]s delete pods -l app.kubernetes.io/name=metacontroller
kubectl -n %[1]s rollout status %[2]s/metacontroller`, namespace, workload)
}

// upgrade replaces the release with this checkout, and stops after each step.
func (e earlier) upgrade(t *testing.T, n *node.Node) {
	t.Helper()
	n.LoadArchive(t, documentedImage, cluster.RepoPath("dist", "image.tar"))
	// Without this, a config that was wrong for a moment would seldom reach the proxies.
	defer keepRefreshing(t, n, "kept", "egress")()
	before := containers(n, "kept", "egress")
	step := func(name, commands string) {
		n.Shell(t, commands)
		world.Consistently(t, "the proxies stay after "+name, func() error { return world.Equal(containers(n, "kept", "egress"), before) })
	}

	if !e.bundled {
		step("Metacontroller's rights", `
helm upgrade metacontroller `+node.MetacontrollerChart(t)+` -n metacontroller -f manifests/metacontroller/values.yaml
kubectl -n metacontroller rollout status statefulset/metacontroller`)
	}
	step("the CRDs and controllers, with the old syncer", `
kubectl -n tailsyncer rollout pause deployment/tailsyncer
helm upgrade tailsyncer charts/tailsyncer -n tailsyncer --reset-then-reuse-values --set image.tag=v0.1.0 `+node.PinImages)
	step("a restart of Metacontroller", e.restartMetacontroller())
	step("the syncer, and a restart as the Shards begin", `
kubectl -n tailsyncer rollout resume deployment/tailsyncer
kubectl wait shard/00 --for=create --timeout=4m`+e.restartMetacontroller())
	step("the rest", `
kubectl -n tailsyncer rollout status deployment/tailsyncer
kubectl wait vipservices,exposures --all -A --for=jsonpath='{.metadata.labels.tailsyncer\.dev/shard}' --timeout=4m`)
	n.AwaitRest(t, election)
}

// rollBack returns to the release.
func (e earlier) rollBack(t *testing.T, n *node.Node) {
	t.Helper()
	n.Follow(t, installPage, "helm rollback")
	n.Follow(t, installPage, "delete shards")
	if !e.bundled {
		n.Shell(t, e.restartMetacontroller())
	}
	image := n.Shell(t, "kubectl -n tailsyncer get deployment tailsyncer -o jsonpath={..image}")
	world.Must(t, world.Equal(image, "registry.example.com/tailsyncer:release"))
	n.AwaitRest(t, election)
}

// lasting is what an upgrade must leave alone.
type lasting struct {
	Containers, Certificate string
	KeysMinted              int
	// Services leaves out the mark of an exclusive name, whose default differs.
	Services []string
	Devices  []embedded.Device
}

func observeLasting(t *testing.T, n *node.Node) lasting {
	t.Helper()
	n.AwaitRest(t, 10*time.Second)
	var services []string
	for _, service := range n.Tailnet.Services() {
		owners, err := vipsvc.Owners(service)
		world.Must(t, err)
		services = append(services, fmt.Sprint(service.Name, service.Addrs, service.Ports, service.Tags, owners))
	}
	return lasting{
		Containers:  containers(n, "kept", "egress"),
		Certificate: n.Certificate(t, "kept-web"),
		KeysMinted:  n.Tailnet.KeysMinted(),
		Services:    services,
		Devices:     n.Tailnet.Devices(),
	}
}

func TestUpgradeFromTheFirstReleaseAndRollBack(t *testing.T) {
	node.MetacontrollerChart(t)
	phrases := []string{"helm install metacontroller", "helm install tailsyncer", "--from-literal=client_id"}
	testUpgrade(t, earlier{commit: released.First, phrases: phrases})
}

func TestUpgradeFromTheLastReleaseAndRollBack(t *testing.T) {
	phrases := []string{"--from-literal=client_id", "metacontroller.install=true,settings.ungrouped"}
	testUpgrade(t, earlier{commit: released.Last, phrases: phrases, bundled: true})
}

func testUpgrade(t *testing.T, release earlier) {
	t.Helper()
	node.Run(t, func(n *node.Node) {
		release.install(t, n)
		stopRefreshing := keepRefreshing(t, n, "kept", "egress")
		n.TailnetHost(t, "archive")
		// The release has no webhook, so one Service is corrected by hand, and the other waits for the upgrade.
		for _, name := range []string{"archive", "placeholder"} {
			n.Egress(t, "default", name, "egress", "tailscale.com/tailnet-fqdn: "+n.FQDN("archive"))
		}
		target := world.ClusterName(cluster.ProxyNamespace, names.EgressService("default", "archive"))
		n.Shell(t, `kubectl patch service archive --patch '{"spec": {"externalName": "`+target+`"}}'`)
		n.ApplyGroup(t, "egress", "egress", 1, "first")
		n.UseGroup(t, "kept", "ingress", 2)
		stopIngress := n.ServeBothKinds(t, "kept")
		archive := "http://" + world.ClusterName("default", "archive")
		n.AwaitEcho(t, node.FromCluster, archive, "archive")
		stopEgress := n.KeepAsking(t, node.FromCluster, archive, 0)
		stopRefreshing()

		before := observeLasting(t, n)
		release.upgrade(t, n)
		n.AwaitEcho(t, node.FromCluster, "http://"+world.ClusterName("default", "placeholder"), "archive")
		n.Shell(t, "syncer doctor")
		if diff := cmp.Diff(before, observeLasting(t, n)); diff != "" {
			t.Errorf("the upgrade changed (-before +after):\n%s", diff)
		}

		n.UseNamespace(t, "later")
		n.Ingress(t, "later", "kept")
		n.AwaitEcho(t, n.FromTailnet, "https://"+n.FQDN("later"), "app")
		n.AwaitHosts(t, "later", "kept-0", "kept-1")

		upgraded := observeLasting(t, n)
		release.rollBack(t, n)
		world.Must(t, world.Equal(n.Shell(t, "kubectl get mutatingwebhookconfigurations -o name"), ""))
		if diff := cmp.Diff(upgraded, observeLasting(t, n)); diff != "" {
			t.Errorf("the rollback changed (-before +after):\n%s", diff)
		}
		stopRefreshing = keepRefreshing(t, n, "kept")
		n.UseNamespace(t, "last")
		n.Ingress(t, "last", "kept")
		n.AwaitEcho(t, n.FromTailnet, "https://"+n.FQDN("last"), "app")
		n.AwaitEcho(t, n.FromTailnet, "https://"+n.FQDN("later"), "app")
		stopRefreshing()
		stopIngress()
		stopEgress()
		world.Must(t, world.Equal(containers(n, "kept", "egress"), before.Containers))
	})
}
