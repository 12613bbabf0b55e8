package routing

import (
	"fmt"
	"math"
	"net/netip"

	"tailscale.com/net/tsaddr"
)

// MetricsPort is where a router answers probes and has its metrics, on its Pod's address.
const MetricsPort = 9003

// Socket returns where the router takes the connections to a port of the Tailscale Service with an IPv4 address.
// No two pairs of address and port share a socket, and no socket is on 127.0.0.1, which a userspace proxy opens to the tailnet.
//
// Port p of 100.a.b.c is 127.a.b.c:p. The router cannot bind a port under 1024, and the proxy listens on every address at
// ports from 9000 to 9099, so those ports are 127.(a+64).b.c:(p+20000).
func Socket(service netip.Addr, port int32) (netip.AddrPort, error) {
	if !tsaddr.CGNATRange().Contains(service) {
		return netip.AddrPort{}, fmt.Errorf("the Tailscale Service's address %s is not in %s", service, tsaddr.CGNATRange())
	}
	if port < 1 || port > math.MaxUint16 {
		return netip.AddrPort{}, fmt.Errorf("port %d is not from 1 to %d", port, math.MaxUint16)
	}
	address := service.As4()
	address[0] = 127
	if port < 1024 || port/100 == MetricsPort/100 {
		address[1] += 64
		port += 20000
	}
	return netip.AddrPortFrom(netip.AddrFrom4(address), uint16(port)), nil
}
