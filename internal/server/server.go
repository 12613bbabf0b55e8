// Package server serves the hooks over HTTP: who may call, how much and for how long.
//
// Requests hold private keys and responses hold auth keys, so nothing from a
// body, a header or a path that we don't know is logged or counted.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/rs/zerolog"
)

const (
	maxHeaderBytes = 16 << 10
	headerTimeout  = 5 * time.Second
	// writeGrace is the time left for sending the answer after a hook's deadline.
	writeGrace = 10 * time.Second
	// idleTimeout outlasts a Go client's, so that we never close a connection
	// just as a call is sent on it.
	idleTimeout = 2 * time.Minute
)

// Hooks is what [hooks.Hooks] offers.
type Hooks interface {
	Controllers() []string
	Call(ctx context.Context, controller, hook string, request []byte) ([]byte, error)
}

// Options configure a Server.
type Options struct {
	Hooks Hooks
	// Tokens admit callers. Nil admits everyone.
	Tokens *Tokens
	// Certificate turns TLS on.
	Certificate *Certificate
	Limits      Limits
	// ShutdownDelay is how long calls are still taken once the server reports
	// not ready, while the Service's endpoints catch up.
	ShutdownDelay time.Duration
	// TailscaleAPI, if set, is served under /api/v2 with no token.
	TailscaleAPI http.Handler
	Log          zerolog.Logger
	// Observe, if set, is told of every hook call that has ended.
	Observe func(Call)
}

// Server is the hooks' HTTP server.
type Server struct {
	options     Options
	router      http.Handler
	controllers []string
	bursts      *bursts
	calls       budget
	bodyBytes   budget
	stopping    atomic.Bool
}

// New returns a server.
func New(options Options) *Server {
	s := &Server{options: options, controllers: options.Hooks.Controllers(), bursts: newBursts()}
	s.calls.limit = int64(options.Limits.Calls)
	s.bodyBytes.limit = options.Limits.BytesInFlight

	router := chi.NewRouter()
	router.Get("/healthz", s.Healthz)
	router.Get("/readyz", s.Readyz)
	router.HandleFunc("/v1/{controller}/{operation}", s.serveHook)
	router.NotFound(func(w http.ResponseWriter, _ *http.Request) { s.notFound().send(w) })
	if options.TailscaleAPI != nil {
		router.Handle("/api/v2/*", options.TailscaleAPI)
	}
	s.router = router
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

// Healthz answers a liveness probe.
func (*Server) Healthz(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") }

// Readyz answers a readiness probe. It does not ask the Tailscale API: while
// that is down, the hooks still have backend changes to pass on.
func (s *Server) Readyz(w http.ResponseWriter, r *http.Request) {
	if s.stopping.Load() {
		http.Error(w, "shutting down", http.StatusServiceUnavailable)
		return
	}
	s.Healthz(w, r)
}

// Load returns how many hook calls are under way, and the size of their bodies.
func (s *Server) Load() (calls, bytes int64) { return s.calls.used.Load(), s.bodyBytes.used.Load() }

// Serve answers calls until the context ends, and then finishes those under way.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := s.httpServer()
	failed := make(chan error, 1)
	go func() {
		if server.TLSConfig != nil {
			failed <- server.ServeTLS(listener, "", "")
		} else {
			failed <- server.Serve(listener)
		}
	}()
	select {
	case err := <-failed:
		return fmt.Errorf("serving the hooks: %w", err)
	case <-ctx.Done():
	}

	s.stopping.Store(true)
	s.options.Log.Info().Msg("shutting down")
	time.Sleep(s.options.ShutdownDelay)
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.options.Limits.HookTimeout+time.Second)
	defer cancel()
	if err := server.Shutdown(deadline); err != nil {
		return errors.Join(fmt.Errorf("finishing the last calls: %w", err), server.Close())
	}
	return nil
}

// ServeBeside serves another handler on a port of its own, with the hooks' certificate, until stop is called.
func (s *Server) ServeBeside(listener net.Listener, handler http.Handler) (stop func()) {
	server := s.httpServer()
	server.Handler, server.ReadTimeout = handler, headerTimeout
	go func() {
		if err := server.ServeTLS(listener, "", ""); !errors.Is(err, http.ErrServerClosed) {
			s.options.Log.Error().Err(err).Stringer("address", listener.Addr()).Msg("the port is no longer served")
		}
	}()
	return func() { _ = server.Close() }
}

func (s *Server) httpServer() *http.Server {
	limits := s.options.Limits
	server := &http.Server{
		Handler:           s,
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: min(headerTimeout, limits.ReadTimeout),
		ReadTimeout:       limits.ReadTimeout,
		WriteTimeout:      limits.HookTimeout + writeGrace,
		IdleTimeout:       idleTimeout,
		ErrorLog:          log.New(connectionLog{s.options.Log}, "", 0),
	}
	if certificate := s.options.Certificate; certificate != nil {
		server.TLSConfig = &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: certificate.get}
	}
	return server
}

// connectionLog takes net/http's complaints, which are mostly failed handshakes.
type connectionLog struct{ log zerolog.Logger }

func (c connectionLog) Write(line []byte) (int, error) {
	// What the peer sent is always in quotes.
	complaint, _, _ := strings.Cut(string(line), `"`)
	c.log.Warn().Msg(strings.TrimSpace(complaint))
	return len(line), nil
}
