package router

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"syscall"
	"time"

	"tailscale.com/client/local"
	"tailscale.com/net/tsaddr"
)

const dialTimeout = 10 * time.Second

// transports outlive the tables, so that a reload keeps the connections to the backends.
type transports struct {
	// usual speaks HTTP/1.1, or whatever a backend with TLS chooses.
	usual *http.Transport
	h2c   *http.Transport
}

func newTransports(dial func(ctx context.Context, network, address string) (net.Conn, error)) transports {
	newTransport := func() *http.Transport {
		return &http.Transport{
			DialContext: dial,
			Protocols:   new(http.Protocols),
			// As with the stock proxy: a backend's certificate is seldom from an authority that the router could know.
			TLSClientConfig:        &tls.Config{InsecureSkipVerify: true},
			TLSHandshakeTimeout:    dialTimeout,
			DisableCompression:     true,
			ExpectContinueTimeout:  time.Second,
			MaxResponseHeaderBytes: 1 << 20,
			MaxIdleConns:           1024,
			MaxIdleConnsPerHost:    256,
			IdleConnTimeout:        90 * time.Second,
		}
	}
	t := transports{usual: newTransport(), h2c: newTransport()}
	t.usual.Protocols.SetHTTP1(true)
	t.usual.Protocols.SetHTTP2(true)
	t.h2c.Protocols.SetUnencryptedHTTP2(true)
	return t
}

// dialBackend checks addresses and not names, since a name can resolve to anything.
func (r *Router) dialBackend(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout, Control: func(_, resolved string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(resolved)
		if err != nil {
			return err
		}
		return r.checkBackend(target.Addr())
	}}
	conn, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	if err := r.checkSource(ctx, conn.LocalAddr().(*net.TCPAddr).AddrPort().Addr().Unmap()); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// checkBackend refuses what no Service has as an endpoint. Loopback has the sockets of the other Tailscale Services.
func checkBackend(address netip.Addr) error {
	if address = address.Unmap(); !address.IsGlobalUnicast() {
		return fmt.Errorf("a backend may not be at %s, which is a loopback, link-local or group address", address)
	}
	return nil
}

// checkSource refuses a connection that leaves by a kernel proxy's tailnet interface, where it would have the proxy's own rights.
// The range of an address does not settle that, because some clusters give their Pods addresses from 100.64.0.0/10.
func (r *Router) checkSource(ctx context.Context, source netip.Addr) error {
	if !tsaddr.IsTailscaleIP(source) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, whoisTimeout)
	defer cancel()
	_, err := r.tailscaled.WhoIs(ctx, source.String())
	switch {
	case errors.Is(err, local.ErrPeerNotFound):
		return nil
	case err == nil:
		return errors.New("a backend may not be on the tailnet")
	}
	return fmt.Errorf("asking whether the backend is on the tailnet: %w", err)
}

const bufferSize = 32 << 10

// bufferPool has the buffers through which responses are copied.
type bufferPool struct{ pool sync.Pool }

var buffers = &bufferPool{sync.Pool{New: func() any { return new([bufferSize]byte) }}}

func (p *bufferPool) Get() []byte       { return p.pool.Get().(*[bufferSize]byte)[:] }
func (p *bufferPool) Put(buffer []byte) { p.pool.Put((*[bufferSize]byte)(buffer)) }
