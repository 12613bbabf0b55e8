package serveconfig

import (
	"fmt"
	"math"
	"net"
	"net/netip"
	"strconv"

	"tailscale.com/ipn"
)

// Backend is where the proxy connects to.
type Backend struct {
	// Host is an IP address or a DNS name.
	Host string
	// Port is between 1 and 65535.
	Port int
}

func (b Backend) validate() error {
	address, err := netip.ParseAddr(b.Host)
	if address.Zone() != "" || (err != nil && !validName(b.Host)) {
		return fmt.Errorf("backend host %q is neither an IP address nor a DNS name", b.Host)
	}
	if !validPort(b.Port) {
		return fmt.Errorf("backend port %d is not between 1 and 65535", b.Port)
	}
	return nil
}

func (b Backend) address() string { return net.JoinHostPort(b.Host, strconv.Itoa(b.Port)) }

func validPort(port int) bool { return port > 0 && port <= math.MaxUint16 }

// Forward passes the TCP connections on one port to a backend.
type Forward struct {
	// Port is the one that the Tailscale Service listens on.
	Port    int
	Backend Backend
	// TerminateTLS decrypts connections with the certificate of the Service's FQDN.
	TerminateTLS bool
	// ProxyProtocol is the version of the PROXY header sent to the backend: 1, 2, or 0 for none.
	ProxyProtocol int
}

// Validate checks Port, ProxyProtocol and Backend. Only [Service.Entry] can tell that a port is used twice.
func (f Forward) Validate() error {
	if !validPort(f.Port) {
		return fmt.Errorf("port %d is not between 1 and 65535", f.Port)
	}
	if f.ProxyProtocol < 0 || f.ProxyProtocol > 2 {
		return fmt.Errorf("port %d: the PROXY protocol has no version %d", f.Port, f.ProxyProtocol)
	}
	if err := f.Backend.validate(); err != nil {
		return fmt.Errorf("port %d: %w", f.Port, err)
	}
	return nil
}

func (f Forward) handler(fqdn string) *ipn.TCPPortHandler {
	handler := &ipn.TCPPortHandler{TCPForward: f.Backend.address(), ProxyProtocol: f.ProxyProtocol}
	if f.TerminateTLS {
		handler.TerminateTLS = fqdn
	}
	return handler
}
