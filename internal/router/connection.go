package router

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pires/go-proxyproto"
)

// connectionCount holds the connections of all sockets to the limits.
type connectionCount struct {
	limit    int
	mutex    sync.Mutex
	open     int
	byClient map[netip.Addr]*tailnetClient
}

// tailnetClient is an address, for as long as it has a connection.
type tailnetClient struct {
	address netip.Addr
	open    int
	lookup  lookup
}

// clientListener accepts the connections that the proxy forwards.
type clientListener struct {
	*net.TCPListener
	router *Router
}

// Accept does not wait for the PROXY header. The connection's first use reads it.
func (l *clientListener) Accept() (net.Conn, error) {
	for {
		tcp, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		c := &clientConn{tcp: tcp, router: l.router, accepted: time.Now()}
		if c.admit() {
			c.Conn = proxyproto.NewConn(tcp, proxyproto.WithPolicy(proxyproto.REQUIRE), proxyproto.ValidateHeader(c.admitClient),
				proxyproto.SetReadHeaderTimeout(l.router.options.Limits.HeaderTimeout))
			return c, nil
		}
		_ = tcp.Close()
	}
}

// clientConn is a connection whose remote address is the tailnet client's.
type clientConn struct {
	net.Conn
	tcp      *net.TCPConn
	router   *Router
	accepted time.Time
	lookup   lookup
	// clientCloses says that the client has had its last response, and will close the connection by itself.
	clientCloses atomic.Bool
	// client is set once the PROXY header is read, and so before any request. The mutex of the router's connectionCount guards
	// that, and closed.
	client *tailnetClient
	closed bool
}

// connKey is the key of a request's *clientConn in its context.
type connKey struct{}

func withConn(ctx context.Context, conn net.Conn) context.Context {
	if secure, is := conn.(*tls.Conn); is {
		conn = secure.NetConn()
	}
	return context.WithValue(ctx, connKey{}, conn)
}

func (c *clientConn) admit() bool {
	count := &c.router.connections
	count.mutex.Lock()
	defer count.mutex.Unlock()
	if count.open >= count.limit {
		c.router.metrics.refused.WithLabelValues(refusedTotal).Inc()
		c.router.noisy.Warn().Int("limit", count.limit).Msg("refused a connection: raise --max-connections")
		return false
	}
	count.open++
	c.router.metrics.connections.Inc()
	return true
}

func (c *clientConn) admitClient(header *proxyproto.Header) error {
	source, _, isTCP := header.TCPAddrs()
	if header.Version != 2 || !header.Command.IsProxy() || !isTCP {
		return errors.New("the PROXY header does not name a TCP client in version 2")
	}
	address, count := source.AddrPort().Addr().Unmap(), &c.router.connections
	count.mutex.Lock()
	defer count.mutex.Unlock()
	client := cmp.Or(count.byClient[address], &tailnetClient{address: address})
	switch {
	case c.closed:
		return net.ErrClosed
	case client.open >= max(1, count.limit/4):
		c.router.metrics.refused.WithLabelValues(refusedClient).Inc()
		c.router.noisy.Warn().Stringer("client", address).Msg("refused a connection: the client has a quarter of --max-connections")
		// Package http would answer any other error with 400, as if the request were at fault.
		return &net.OpError{Op: "read", Err: errors.New("the client has too many connections")}
	}
	c.client, count.byClient[address] = client, client
	client.open++
	return nil
}

// Write fails if the client stops reading.
func (c *clientConn) Write(data []byte) (int, error) {
	if err := c.tcp.SetWriteDeadline(time.Now().Add(c.router.options.Limits.StallTimeout)); err != nil {
		return 0, err
	}
	return c.tcp.Write(data)
}

// CloseWrite lets the server end a response before it has read the whole request.
func (c *clientConn) CloseWrite() error { return c.tcp.CloseWrite() }

// Close lets the client close first if it is about to. The side that closes first remembers the pair of ports for a minute.
// A client's kernel avoids such a pair, but the proxy's network stack drops a new connection on it without an answer.
func (c *clientConn) Close() error {
	if !c.clientCloses.Swap(false) {
		return c.closeNow()
	}
	go func() {
		// However the wait ends, all that is left is to close.
		_ = c.tcp.SetReadDeadline(time.Now().Add(c.router.options.Limits.CloseTimeout))
		_, _ = io.Copy(io.Discard, c.tcp)
		_ = c.closeNow()
	}()
	return nil
}

func (c *clientConn) closeNow() error {
	count := &c.router.connections
	count.mutex.Lock()
	if !c.closed {
		c.closed = true
		count.open--
		c.router.metrics.connections.Dec()
		if c.client != nil {
			if c.client.open--; c.client.open == 0 {
				delete(count.byClient, c.client.address)
			}
		}
	}
	count.mutex.Unlock()
	return c.tcp.Close()
}
