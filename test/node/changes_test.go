//go:build node && linux

package node

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/node"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// expose routes a hostname to a backend of the namespace default.
func expose(t testing.TB, n *node.Node, group, hostname, backend string) world.Object {
	t.Helper()
	return n.Apply(t, `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: %[1]s, annotations: {tailscale.com/proxy-group: %[2]s}}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [%[1]s]}]
  defaultBackend: {service: {name: %[3]s, port: {number: 80}}}
`, hostname, group, backend)
}

// useBackends runs backends in the namespace default, and waits until they answer.
func useBackends(t testing.TB, n *node.Node, backends ...string) {
	t.Helper()
	for _, backend := range backends {
		n.Backend(t, "default", backend)
	}
	for _, backend := range backends {
		n.AwaitEcho(t, node.FromCluster, "http://"+world.ClusterName("default", backend), backend)
	}
}

// containers changes whenever a proxy of the groups is replaced or restarted.
func containers(n *node.Node, groups ...string) string {
	var list strings.Builder
	for _, pod := range n.Pods(groups...) {
		for _, status := range pod.Status.ContainerStatuses {
			fmt.Fprintln(&list, pod.Name, status.ContainerID)
		}
	}
	return list.String()
}

func testChanges(t *testing.T, n *node.Node) {
	group, url := useSharedGroup(t, n), "https://"+n.FQDN("changing")
	useBackends(t, n, "old", "new")
	before := containers(n, group)

	for _, backend := range []string{"old", "new"} {
		expose(t, n, group, "changing", backend)
		throughEach(t, n, group, "changing", url, func() { n.AwaitEcho(t, n.FromTailnet, url, backend) })
	}
	address := n.AddressesOf("changing")[0]
	expose(t, n, group, "changing", "new").Delete(t)
	world.Eventually(t, "the address is dead", func() error { return world.Unreachable(t.Context(), n.FromTailnet, address+":443") })

	world.Must(t, world.Equal(n.Authority.Orders(n.FQDN("changing")), 1))
	world.Must(t, world.Equal(containers(n, group), before))
}

// A proxy that hears of a name before it may store the certificate throws that away, and orders another.
func testBurst(t *testing.T, n *node.Node) {
	group := useSharedGroup(t, n)
	useBackends(t, n, "old")
	before := containers(n, group)

	hostnames := make([]string, 30)
	for i := range hostnames {
		hostnames[i] = fmt.Sprint("burst-", i)
		expose(t, n, group, hostnames[i], "old")
	}
	for _, hostname := range hostnames {
		n.AwaitHosts(t, hostname, group+"-0", group+"-1")
		n.AwaitEcho(t, n.FromTailnet, "https://"+n.FQDN(hostname), "old")
	}
	for _, hostname := range hostnames {
		if orders := n.Authority.Orders(n.FQDN(hostname)); orders != 1 {
			t.Errorf("%s had %d certificate orders", hostname, orders)
		}
	}
	world.Must(t, world.Equal(containers(n, group), before))
}

func testRenewal(t *testing.T, n *node.Node) {
	group, name := useSharedGroup(t, n), n.FQDN("renewed")
	n.UseNamespace(t, "renewed")
	n.Authority.AgeNext(name)
	n.Ingress(t, "renewed", group)
	n.AwaitHosts(t, "renewed", group+"-0", group+"-1")

	// A request to the replica that orders certificates makes it look at the dates.
	pods := n.Pods(group)
	stop := n.KeepServed(t, "renewed", "https://"+name)
	world.Eventually(t, "the first replica serves a new certificate", func() error {
		return errors.Join(n.CheckCertificate(t, "renewed", group+"-0"), world.Equal(n.Authority.Orders(name), 2))
	})
	world.Eventually(t, "it is the one with a full life", func() error {
		certificate, err := n.ServedCertificate(t.Context(), name)
		if err != nil {
			return err
		}
		return world.Equal(time.Until(certificate.NotAfter) > 80*24*time.Hour, true)
	})
	// The other may serve the old one for a day. That is still valid, and so not worth a restart.
	throughEach(t, n, group, "renewed", "https://"+name, func() {})
	stop()
	world.Must(t, world.Equal(n.Pods(group)[1].UID, pods[1].UID))
	world.Must(t, world.Equal(n.Authority.Orders(name), 2))
}

// keepRefreshing makes the kubelet refresh the proxies' volumes every few seconds. It
// shortens the setup with a controller that would leave that to the kubelet's timer.
func keepRefreshing(t testing.TB, n *node.Node, groups ...string) (stop func()) {
	ctx, stop := context.WithCancel(t.Context())
	pods := n.Kube.CoreV1().Pods(cluster.ProxyNamespace)
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		patch := fmt.Appendf(nil, `{"metadata": {"annotations": {"test-refresh": %q}}}`, time.Now())
		for _, pod := range n.Pods(groups...) {
			_, _ = pods.Patch(ctx, pod.Name, types.MergePatchType, patch, metav1.PatchOptions{}) // The next round tries again.
		}
	}, 3*time.Second)
	return stop
}
