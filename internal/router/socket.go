package router

import (
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"

	"github.com/rs/zerolog"
)

// socketID is what holds for all of a socket's connections. If an address goes to another Tailscale Service, it gets a new socket,
// so that a client that the tailnet let in to the first never sees the routes of the second.
type socketID struct {
	address netip.AddrPort
	service string
	number  int32
	tls     bool
}

func (id socketID) String() string { return fmt.Sprintf("%s port %d", id.service, id.number) }

func (id socketID) scheme() string {
	if id.tls {
		return "https"
	}
	return "http"
}

// socket outlives the tables. A reload swaps its port, and so drops no connection.
type socket struct {
	port     atomic.Pointer[port]
	listener net.Listener
	server   *http.Server
	// abort ends the requests, including the upgraded ones, which the server no longer knows of.
	abort context.CancelFunc
}

// openSockets opens those of the table's sockets that are not open. One that fails is tried again by the next call.
func (r *Router) openSockets() {
	for id, p := range r.table.ports {
		if r.sockets[id] != nil {
			continue
		}
		// The peer is on loopback, where keep-alive probes would find out nothing.
		listener, err := (&net.ListenConfig{KeepAlive: -1}).Listen(context.Background(), "tcp", id.address.String())
		if err != nil {
			r.noisy.Error().Err(err).Stringer("port", id).Msg("a port is not served")
			continue
		}
		r.sockets[id] = r.serve(&clientListener{TCPListener: listener.(*net.TCPListener), router: r}, p)
	}
	r.metrics.tableFaults.Set(float64(len(r.table.faults) + len(r.table.ports) - len(r.sockets)))
}

func (r *Router) serve(listener net.Listener, p *port) *socket {
	ctx, abort := context.WithCancel(context.Background())
	s, limits := &socket{listener: listener, abort: abort}, r.options.Limits
	s.port.Store(p)
	errorLog := log.New(warnings{&r.noisy}, p.String()+": ", 0)
	s.server = &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			r.handle(w, request, s.port.Load(), errorLog)
		}),
		BaseContext: func(net.Listener) context.Context { return ctx },
		ConnContext: withConn,
		TLSConfig: &tls.Config{
			GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) { return s.port.Load().certificate(hello) },
		},
		Protocols:         new(http.Protocols),
		HTTP2:             &http.HTTP2Config{MaxReadFrameSize: 64 << 10},
		MaxHeaderBytes:    limits.HeaderBytes,
		ReadHeaderTimeout: limits.HeaderTimeout,
		IdleTimeout:       limits.IdleTimeout,
		ErrorLog:          errorLog,
	}
	s.server.Protocols.SetHTTP1(true)
	s.server.Protocols.SetHTTP2(p.tls)
	s.server.Protocols.SetUnencryptedHTTP2(!p.tls)
	// Either call returns only when closeSockets has closed the listener.
	if p.tls {
		go func() { _ = s.server.ServeTLS(listener, "", "") }()
	} else {
		go func() { _ = s.server.Serve(listener) }()
	}
	return s
}

// closeSockets frees the addresses of the sockets that have left the table, and lets their requests finish in the background.
func (r *Router) closeSockets() {
	for id, s := range r.sockets {
		if r.table.ports[id] != nil {
			continue
		}
		delete(r.sockets, id)
		_ = s.listener.Close()
		r.closing.Go(func() {
			ctx, cancel := context.WithTimeout(context.Background(), r.options.Limits.ShutdownTimeout)
			defer cancel()
			_ = s.server.Shutdown(ctx)
			s.abort()
			_ = s.server.Close()
		})
	}
}

// warnings turns the lines of package http into entries of the log.
type warnings struct{ log *zerolog.Logger }

func (w warnings) Write(line []byte) (int, error) {
	w.log.Warn().Msg(strings.TrimSpace(string(line)))
	return len(line), nil
}
