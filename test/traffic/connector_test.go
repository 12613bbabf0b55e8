//go:build traffic && linux

package traffic

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os/exec"
	"strings"
	"testing"

	"tailscale.com/ipn"
	"tailscale.com/tailcfg"
	"tailscale.com/tsnet"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/test/internal/echo"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

const connectorManifest = `
apiVersion: tailscale.com/v1alpha1
kind: Connector
metadata: {name: %s}
spec: {%s}
`

func TestSubnetRouterCarriesItsRoutesAndNoOthers(t *testing.T) {
	t.Parallel()
	kept, removed := hostBehindPods(t, "198.51.100.1"), hostBehindPods(t, "198.51.100.129")
	client := w.TailnetHost(t, "subnet-client")
	editPrefs(t, client, ipn.MaskedPrefs{Prefs: ipn.Prefs{RouteAll: true}, RouteAllSet: true})
	world.Must(t, world.Unreachable(t.Context(), client.Dial, kept))

	router := w.Apply(t, connectorManifest, "subnet", "subnetRouter: {advertiseRoutes: [198.51.100.0/25, 198.51.100.128/25]}")
	router.AwaitStatus(t, "reason:ConnectorCreated", "reason:RoutesApproved")
	expectThrough(t, client, "subnet", kept)
	expectThrough(t, client, "subnet", removed)

	w.Apply(t, connectorManifest, "subnet", "subnetRouter: {advertiseRoutes: [198.51.100.0/25]}")
	awaitWithdrawal(t, client, "subnet-connector", removed, "198.51.100.0/25")
	expectThrough(t, client, "subnet", kept)

	// This is the change after which the stock operator's proxy keeps its routes.
	w.Apply(t, connectorManifest, "subnet", "appConnector: {}")
	awaitWithdrawal(t, client, "subnet-connector", kept, "")
	router.AwaitStatus(t, "isAppConnector:true", "reason:ConnectorCreated")
	w.CheckNoRestarts(t, "subnet")

	router.Delete(t)
	if _, found := deviceCalled("subnet-connector"); found {
		t.Error("the device is left")
	}
}

func TestExitNodeCarriesAllTraffic(t *testing.T) {
	t.Parallel()
	host := hostBehindPods(t, "203.0.113.1")
	client := w.TailnetHost(t, "exit-client")
	w.Apply(t, connectorManifest, "exit", "exitNode: true").AwaitStatus(t, "reason:ConnectorCreated", "reason:RoutesApproved")
	world.Must(t, world.Unreachable(t.Context(), client.Dial, host))

	device, _ := deviceCalled("exit-connector")
	editPrefs(t, client, ipn.MaskedPrefs{Prefs: ipn.Prefs{ExitNodeID: tailcfg.StableNodeID(device.NodeID)}, ExitNodeIDSet: true})
	expectThrough(t, client, "exit", host)
}

// hostBehindPods serves HTTP at an address that Pods can reach and the node's own
// programs, the tailnet's clients among them, cannot. It returns the host and port.
func hostBehindPods(t *testing.T, address string) string {
	t.Helper()
	configure(t, "address add "+address+"/32 dev lo", "ip", "-batch", "-")
	configure(t, fmt.Sprintf(`table ip host-%s {
		chain out { type filter hook output priority 0; ip daddr %[1]s tcp dport 8000 reject with tcp reset; }
	}`, address), "nft", "-f", "-")

	listener, err := net.Listen("tcp", net.JoinHostPort(address, "8000"))
	world.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(answer http.ResponseWriter, request *http.Request) {
			_ = json.NewEncoder(answer).Encode(echo.Reply{Server: listener.Addr().String(),
				Client: netip.MustParseAddrPort(request.RemoteAddr).Addr().String()})
		}))
	}()
	return listener.Addr().String()
}

// configure runs a program that changes the node's closed network, and returns what it prints.
func configure(t *testing.T, input, program string, arguments ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Stdin = strings.NewReader(input + "\n")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", command, err, output)
	}
	return string(output)
}

func editPrefs(t *testing.T, device *tsnet.Server, edit ipn.MaskedPrefs) {
	t.Helper()
	local, err := device.LocalClient()
	world.Must(t, err)
	_, err = local.EditPrefs(t.Context(), &edit)
	world.Must(t, err)
}

// expectThrough waits until a request reaches a host, which must see it come from a Connector's Pod.
func expectThrough(t *testing.T, client *tsnet.Server, connector, host string) {
	t.Helper()
	reply := w.AwaitEcho(t, client.Dial, "http://"+host, host)
	world.Must(t, world.Equal(reply.Client, w.Pods(connector)[0].Status.PodIP))
}

// awaitWithdrawal waits until a device advertises only these routes, and a host is out of reach.
func awaitWithdrawal(t *testing.T, client *tsnet.Server, hostname, host, routes string) {
	t.Helper()
	world.Eventually(t, host+" is no longer routed", func() error {
		device, _ := deviceCalled(hostname)
		return errors.Join(world.Equal(strings.Join(device.AdvertisedRoutes, ","), routes), world.Unreachable(t.Context(), client.Dial, host))
	})
}

func deviceCalled(hostname string) (embedded.Device, bool) {
	for _, device := range w.Tailnet.Devices() {
		if device.Hostname == hostname {
			return device, true
		}
	}
	return embedded.Device{}, false
}
