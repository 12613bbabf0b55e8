//go:build traffic && linux

package traffic

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"tailscale.com/ipn/ipnstate"
	"tailscale.com/tailcfg"
	"tailscale.com/tsnet"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/podnet"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

const staticGroupManifest = `
apiVersion: tailscale.com/v1alpha1
kind: ProxyClass
metadata: {name: %[1]s}
spec: {staticEndpoints: {nodePort: {ports: [{port: %[3]d}]}}}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: %[1]s}
spec: {type: %[2]s, replicas: 1, proxyClass: %[1]s}
`

// payload is far more than the nodes send to find and keep a path.
const payload = 200_000

func TestPeerRelayRelaysThroughItsLoadBalancer(t *testing.T) {
	t.Parallel()
	// The relay is not root, and still has to listen on this port.
	relay := w.Apply(t, "{apiVersion: tailscale.com/v1alpha1, kind: PeerRelay, metadata: {name: balanced}, spec: {service: {port: 443}}}")
	relay.AwaitStatus(t, "reason:EndpointsPending")
	endpoint := netip.MustParseAddrPort("192.0.2.20:443")
	provideBalancer(t, "peerrelay-balanced-0", endpoint)
	relay.AwaitStatus(t, "reason:PeerRelayReady", "address:192.0.2.20")
	expectRelayed(t, "balanced", endpoint, 20001, 20002)

	relay.Delete(t)
	if _, found := deviceCalled("balanced-0"); found {
		t.Error("the device is left")
	}
}

func TestRelayGroupRelaysThroughItsNodePort(t *testing.T) {
	t.Parallel()
	endpoint := netip.AddrPortFrom(podnet.NodeIPv4, 30401)
	w.Apply(t, staticGroupManifest, "relay", "peer-relay", endpoint.Port()).AwaitStatus(t, "reason:ProxyGroupReady", endpoint.String())
	readyEndpoint(t, "relay-0-nodeport")
	expectRelayed(t, "grouped", endpoint, 20003, 20004)
}

func TestStaticEndpointIsADirectPath(t *testing.T) {
	t.Parallel()
	endpoint := netip.AddrPortFrom(podnet.NodeIPv4, 30402)
	w.UseNamespace(t, "static")
	w.Apply(t, staticGroupManifest, "static", "ingress", endpoint.Port()).AwaitStatus(t, "reason:ProxyGroupReady", endpoint.String())
	w.Ingress(t, "static", "static", `tailsyncer.dev/http-only: "true"`)
	readyEndpoint(t, "static-0-nodeport")
	client := joinConfined(t, "static-client", 20005, endpoint)
	w.AwaitEcho(t, client.Dial, "http://"+w.FQDN("static"), "app")

	proxy, _ := deviceCalled("static-0")
	client.awaitPath(t, netip.MustParseAddr(proxy.Addresses[0]), func(ping *ipnstate.PingResult) string { return ping.Endpoint })
	client.expectCarried(t, func() error {
		_, err := w.Echo(t.Context(), client.Dial, "http://"+w.FQDN("static")+"/"+strings.Repeat("x", payload))
		return err
	})
}

// expectRelayed sends data between two devices that can reach nothing over UDP but the relay.
func expectRelayed(t *testing.T, name string, relay netip.AddrPort, senderPort, receiverPort uint16) {
	t.Helper()
	sender, receiver := joinConfined(t, name+"-sender", senderPort, relay), joinConfined(t, name+"-receiver", receiverPort, relay)
	listener, err := receiver.Listen("tcp", ":80")
	world.Must(t, err)
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(answer http.ResponseWriter, request *http.Request) {
			body, _ := io.ReadAll(request.Body)
			_, _ = answer.Write(body)
		}))
	}()

	address, _ := receiver.TailscaleIPs()
	sender.awaitPath(t, address, func(ping *ipnstate.PingResult) string {
		path, _, _ := strings.Cut(ping.PeerRelay, ":vni:")
		return path
	})
	exchange := func() error {
		_, answer, err := w.Fetch(t.Context(), sender.Dial, http.MethodPost, "http://"+address.String(), strings.Repeat("x", payload))
		return errors.Join(err, world.Equal(len(answer), payload))
	}
	sender.expectCarried(t, exchange)
	receiver.expectCarried(t, exchange)
}

// confined is a device whose datagrams are dropped, but for STUN and one endpoint.
// It can still use DERP, so only the endpoint's counter shows where its traffic went.
type confined struct {
	*tsnet.Server
	endpoint netip.AddrPort
}

func joinConfined(t *testing.T, hostname string, port uint16, endpoint netip.AddrPort) confined {
	t.Helper()
	// At this priority an address is not translated yet.
	configure(t, fmt.Sprintf(`table inet %s {
		counter sent {}
		chain out {
			type filter hook output priority -300
			udp sport %[2]d ip daddr %s udp dport %d counter name sent accept
			udp sport %[2]d udp dport != %[5]d drop
		}
	}`, hostname, port, endpoint.Addr(), endpoint.Port(), w.Control.STUNPort()), "nft", "-f", "-")
	device, err := w.Control.JoinAs(t.Context(), &tsnet.Server{Hostname: hostname, Dir: t.TempDir(), Port: port})
	world.Must(t, err)
	t.Cleanup(func() { _ = device.Close() })
	return confined{device, endpoint}
}

// awaitPath waits until pings to a peer go by the endpoint.
func (c confined) awaitPath(t *testing.T, peer netip.Addr, pathOf func(*ipnstate.PingResult) string) {
	t.Helper()
	local, err := c.LocalClient()
	world.Must(t, err)
	world.Eventually(t, c.Hostname+" has a path through "+c.endpoint.String(), func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		// Only traffic makes a node look for a relay.
		_, _ = local.Ping(ctx, peer, tailcfg.PingTSMP)
		ping, err := local.Ping(ctx, peer, tailcfg.PingDisco)
		if err != nil {
			return err
		}
		return world.Equal(pathOf(ping), c.endpoint.String())
	})
}

// expectCarried waits until an exchange sends its whole payload to the endpoint.
func (c confined) expectCarried(t *testing.T, exchange func() error) {
	t.Helper()
	world.Eventually(t, c.Hostname+" sends its data to "+c.endpoint.String(), func() error {
		before := c.sent(t)
		if err := exchange(); err != nil {
			return err
		}
		if sent := c.sent(t) - before; sent < payload {
			return fmt.Errorf("it sent %d bytes there", sent)
		}
		return nil
	})
}

var countedBytes = regexp.MustCompile(`bytes (\d+)`)

func (c confined) sent(t *testing.T) int {
	t.Helper()
	count, err := strconv.Atoi(countedBytes.FindStringSubmatch(configure(t, "", "nft", "list", "counter", "inet", c.Hostname, "sent"))[1])
	world.Must(t, err)
	return count
}

// provideBalancer plays a cloud: it leads an address to a Service's Pod, and says so in its status.
func provideBalancer(t *testing.T, service string, front netip.AddrPort) {
	t.Helper()
	configure(t, fmt.Sprintf("route add %s dev pods", front.Addr()), "ip", "-batch", "-")
	configure(t, fmt.Sprintf(`table ip %s {
		chain out { type nat hook output priority -100; ip daddr %s udp dport %d dnat to %s; }
	}`, service, front.Addr(), front.Port(), readyEndpoint(t, service)), "nft", "-f", "-")
	status := fmt.Appendf(nil, `{"status": {"loadBalancer": {"ingress": [{"ip": %q}]}}}`, front.Addr())
	_, err := w.Kube.CoreV1().Services(cluster.ProxyNamespace).Patch(t.Context(), service, types.MergePatchType, status,
		metav1.PatchOptions{}, "status")
	world.Must(t, err)
}

// readyEndpoint waits for the one address and port behind a Service of the proxies.
func readyEndpoint(t *testing.T, service string) (address string) {
	t.Helper()
	world.Eventually(t, service+" has a ready endpoint", func() error {
		found, err := w.Kube.DiscoveryV1().EndpointSlices(cluster.ProxyNamespace).List(t.Context(),
			metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + service})
		if err != nil {
			return err
		}
		for _, slice := range found.Items {
			if len(slice.Endpoints) == 1 && *slice.Endpoints[0].Conditions.Ready {
				address = net.JoinHostPort(slice.Endpoints[0].Addresses[0], fmt.Sprint(*slice.Ports[0].Port))
				return nil
			}
		}
		return errors.New("it has none")
	})
	return address
}
