package world

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"testing"

	"tailscale.com/tsnet"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/test/internal/echo"
)

// AwaitHosts waits until exactly these devices can take a hostname's traffic.
func (w *World) AwaitHosts(t testing.TB, hostname string, want ...string) {
	t.Helper()
	Eventually(t, fmt.Sprintf("the hosts of %s are %q", hostname, want), func() error {
		if got := w.Control.Routing(names.TailscaleService(hostname)).Hosts; !slices.Equal(got, want) {
			return fmt.Errorf("they are %q", got)
		}
		return nil
	})
}

// AddressesOf returns the IPv4 and IPv6 address of a Tailscale Service, or nothing.
func (w *World) AddressesOf(hostname string) []string {
	service, _ := w.Tailnet.Service(names.TailscaleService(hostname))
	return service.Addrs
}

// TailnetHost adds a device that answers HTTP and returns datagrams, on port 80.
func (w *World) TailnetHost(t testing.TB, hostname string) *tsnet.Server {
	t.Helper()
	device := w.join(t, hostname)
	listener, err := device.Listen("tcp", ":80")
	Must(t, err)
	go answerAs(hostname, listener)

	ipv4, ipv6 := device.TailscaleIPs()
	for _, address := range []netip.Addr{ipv4, ipv6} {
		socket, err := device.ListenPacket("udp", netip.AddrPortFrom(address, 80).String())
		Must(t, err)
		t.Cleanup(func() { _ = socket.Close() })
		go func() { _ = echo.ReturnDatagrams(socket) }()
	}
	return device
}

// HostElsewhere plays another cluster that serves port 80 of a Tailscale Service.
func (w *World) HostElsewhere(t testing.TB, hostname, device string) {
	t.Helper()
	listener, err := w.join(t, device).ListenService(names.TailscaleService(hostname), tsnet.ServiceModeTCP{Port: 80})
	Must(t, err)
	go answerAs(device, listener)
}

// join adds a device to the tailnet for the length of the test.
func (w *World) join(t testing.TB, hostname string) *tsnet.Server {
	t.Helper()
	device, err := w.Control.Join(t.Context(), hostname, t.TempDir())
	Must(t, err)
	t.Cleanup(func() { _ = device.Close() })
	return device
}

// answerAs serves HTTP as a backend called server.
func answerAs(server string, listener net.Listener) {
	_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(echo.Reply{Server: server})
	}))
}
