// Package echo is what the tests' backends answer with. The folder server has the backend itself.
package echo

import "net"

// Reply is a backend's account of a request.
type Reply struct {
	// Server is the backend's hostname.
	Server string
	// Port is where the request arrived.
	Port int
	URI  string
	// Client is the caller's address, as the PROXY protocol gave it if it was used.
	Client string
	// Login is the tailnet user that the request names, if any.
	Login string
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
