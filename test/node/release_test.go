//go:build node && linux

package node

import (
	"runtime"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/node"
	"github.com/tailsyncer/tailsyncer/test/internal/published"
)

// In these tests the node is not given our image. It pulls it from the registry that `make release` has pushed to.

func TestTheChartOfARelease(t *testing.T) {
	node.Run(t, func(n *node.Node) {
		release := published.New(t, "linux/"+runtime.GOARCH)
		n.Shell(t, release.Commands(t, "Install with Helm")+" --set settings.login-server="+n.Control.URL+" "+node.PinImages)
		serveTheExample(t, n)
	})
}

func TestTheManifestOfARelease(t *testing.T) {
	node.Run(t, func(n *node.Node) {
		n.Shell(t, published.New(t, "linux/"+runtime.GOARCH).Commands(t, "Install with kubectl"))
		n.Shell(t, "kubectl -n tailsyncer set env deployment/tailsyncer OPERATOR_LOGIN_SERVER="+n.Control.URL+" PROXY_IMAGE="+cluster.ProxyImage)
		serveTheExample(t, n)
	})
}

func serveTheExample(t *testing.T, n *node.Node) {
	t.Helper()
	n.Shell(t, `kubectl -n tailsyncer create secret generic operator-oauth \
			--from-literal=client_id="$CLIENT_ID" --from-literal=client_secret="$CLIENT_SECRET"
		kubectl -n tailsyncer rollout restart deployment/tailsyncer
		kubectl -n tailsyncer rollout status deployment/tailsyncer --timeout=3m`)
	n.Backend(t, "default", "blog")
	n.Shell(t, "kubectl delete service blog; kubectl apply -f examples/ingress.yaml") // The example has its own Service.
	n.AwaitEcho(t, n.FromTailnet, "https://"+n.FQDN("blog"), "blog")
}
