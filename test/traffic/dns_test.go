//go:build traffic && linux

package traffic

import (
	"net/url"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// The Pod app asks the stock nameserver for each name, and then fetches from it.
func TestAPodResolvesTailnetNames(t *testing.T) {
	useSharedEgress(t, "resolving")
	w.UseGroup(t, sharedIngress, "ingress", 2)
	w.Apply(t, `
apiVersion: tailscale.com/v1alpha1
kind: DNSConfig
metadata: {name: ts-dns}
spec: {nameserver: {}}
`).AwaitStatus(t, "reason:NameserverCreated")
	nameserver, err := w.Kube.CoreV1().Services(cluster.ProxyNamespace).Get(t.Context(), names.Nameserver, metav1.GetOptions{})
	world.Must(t, err)
	fromPod := func(hostname string) string {
		query := url.Values{"nameserver": {nameserver.Spec.ClusterIP + ":53"}, "host": {w.FQDN(hostname)}}
		return "http://" + world.ClusterName("resolving", "app") + "/relay?" + query.Encode()
	}

	w.TailnetHost(t, "handbook")
	w.Egress(t, "resolving", "handbook", sharedEgress, "tailscale.com/tailnet-fqdn: "+w.FQDN("handbook"))
	w.LoadBalancer(t, "resolving", sharedIngress)
	w.AwaitEcho(t, fromCluster, fromPod("handbook"), "handbook")
	w.AwaitEcho(t, fromCluster, fromPod("resolving"), "app")

	_, answer, _ := w.Fetch(t.Context(), fromCluster, "GET", fromPod("nobody"), "")
	world.Must(t, world.Equal(strings.Contains(string(answer), "no such host"), true))
}
