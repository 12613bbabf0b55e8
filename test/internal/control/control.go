// Package control is a control plane for real Tailscale nodes in tests.
//
// It joins Tailscale's testcontrol, which speaks the nodes' protocol, to the
// embedded API, which holds the keys, devices and Tailscale Services. Both are
// served on one URL, as the real ones are. Every node may reach every other,
// and any tagged node may host any Tailscale Service.
package control

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"tailscale.com/tailcfg"
	"tailscale.com/tstest/integration/testcontrol"
	"tailscale.com/types/key"
	"tailscale.com/types/logger"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
)

// Server is a running control plane.
type Server struct {
	// URL is both the nodes' login server and the base of the API.
	URL string

	tailnet  *embedded.Tailnet
	protocol *testcontrol.Server
	noiseKey key.MachinePrivate
	// cutOff holds the hostnames whose logins fail.
	cutOff sync.Map
	// untagged holds the hostnames of the devices that belong to a user.
	untagged sync.Map
	// held has a *heldLogin for each hostname whose logins wait.
	held sync.Map

	mu         sync.Mutex
	nodes      map[key.NodePublic]*node
	services   map[tailcfg.ServiceName]*service
	challenges map[string][]string
	granted    tailcfg.PeerCapMap
	// changed is closed, and replaced, whenever a netmap may have changed.
	changed chan struct{}
}

// Start serves tailnet, with a DERP relay and a STUN server, on free ports of
// an IPv4 address until ctx ends.
func Start(ctx context.Context, tailnet *embedded.Tailnet, address netip.Addr) (*Server, error) {
	relays, err := startRelay(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("starting the DERP relay: %w", err)
	}
	listener, err := net.Listen("tcp", netip.AddrPortFrom(address, 0).String())
	if err != nil {
		return nil, err
	}
	s := &Server{
		URL:        "http://" + listener.Addr().String(),
		tailnet:    tailnet,
		noiseKey:   key.NewMachine(),
		nodes:      map[key.NodePublic]*node{},
		services:   map[tailcfg.ServiceName]*service{},
		challenges: map[string][]string{},
		granted:    tailcfg.PeerCapMap{},
		changed:    make(chan struct{}),
	}
	s.protocol = &testcontrol.Server{
		Logf:            logger.Discard,
		ExplicitBaseURL: s.URL,
		DERPMap:         relays,
		PeerRelayGrants: true,
		CollectServices: "false",
		AltMapStream:    s.serveNetmaps,
	}
	serveUntilDone(ctx, listener, s.publicHandler())
	go s.followTailnet(ctx)
	return s, nil
}

// Grant adds application capabilities that every node has at every other.
func (s *Server) Grant(capabilities tailcfg.PeerCapMap) {
	s.update(func() {
		maps.Copy(s.granted, capabilities)
		s.protocol.SetGlobalAppCaps(maps.Clone(s.granted))
	})
}

func (s *Server) publicHandler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/api/", s.tailnet)
	mux.HandleFunc("/key", s.serveKey)
	mux.HandleFunc("/ts2021", s.serveNoise)
	return mux
}

// followTailnet has a goroutine of its own, because a login edits the tailnet
// while we hold the lock.
func (s *Server) followTailnet(ctx context.Context) {
	edited := make(chan struct{}, 1)
	defer s.tailnet.Watch(func() {
		select {
		case edited <- struct{}{}:
		default:
		}
	})()
	for {
		s.update(func() {})
		select {
		case <-ctx.Done():
			return
		case <-edited:
		}
	}
}

// update makes a change, reads the API's side again, and wakes the nodes' streams.
func (s *Server) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.refreshDevices()
	s.refreshServices()
	close(s.changed)
	s.changed = make(chan struct{})
}

func serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler) {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          logger.StdLogger(logger.Discard),
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }()
}
