// Package traffic sends real traffic through the stock Tailscale proxies, run
// from the Pods that tailsyncer makes. Run it with `make e2e-traffic`;
// docs/development.md says what is real and what is a stand-in.
package traffic

import "net"

// Echo is a backend's account of a request.
type Echo struct {
	// Server is the backend's hostname.
	Server string
	// Port is where the request arrived.
	Port int
	URI  string
	// Client is the caller's address, as the PROXY protocol gave it if it was used.
	Client string
}

// ReturnDatagrams sends each datagram back, until the socket is closed.
func ReturnDatagrams(socket net.PacketConn) error {
	for datagram := make([]byte, 1500); ; {
		size, sender, err := socket.ReadFrom(datagram)
		if err != nil {
			return err
		}
		_, _ = socket.WriteTo(datagram[:size], sender)
	}
}
