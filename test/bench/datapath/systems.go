//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"path/filepath"
	"strings"

	"github.com/prometheus/procfs"
	"tailscale.com/ipn"
	"tailscale.com/tailcfg"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

const (
	stockEngine, routerEngine, caddyEngine = "stock", "router", "caddy"

	manyRoutes = 1000
	httpsPort  = 443
)

// system is one engine with a number of routes, each a path prefix, behind a Tailscale Service of its own.
type system struct {
	engine string
	routes int

	host    string
	address netip.Addr
	// process is nil for the stock handler, which is a part of the proxy.
	process *cluster.Process

	turns map[*workload][]result
	// memory is the process's, once it has rested from the load.
	memory procfs.ProcStatus
}

func (s *system) name() string                 { return fmt.Sprint(s.engine, "-", s.routes) }
func (s *system) service() tailcfg.ServiceName { return tailcfg.ServiceName("svc:" + s.name()) }

// url is under the middle route, which is the average case for an engine that tries them in turn.
func (s *system) url(resource string) string {
	return "https://" + s.host + routePath(s.routes/2) + "/" + resource
}

func routePath(i int) string { return fmt.Sprintf("/app-%04d", i) }

// startSystem returns the system's part of the proxy's serve config.
func (r *rig) startSystem(ctx context.Context, s *system) (*ipn.ServiceConfig, error) {
	if err := r.tailnet.Client().PutService(ctx, tailnet.Service{Name: s.service().String(), Ports: []string{"tcp:443"}}); err != nil {
		return nil, err
	}
	service, _ := r.tailnet.Service(s.service().String())
	s.host, s.address = s.name()+"."+r.tailnet.Suffix(), netip.MustParseAddr(service.Addrs[0])
	certificate, key := filepath.Join("proxy", "certs", s.host+".crt"), filepath.Join("proxy", "certs", s.host+".key")
	socket, err := routing.Socket(s.address, httpsPort)
	if err = errors.Join(err, r.write(certificate, []byte(r.keyPair.Certificate)), r.write(key, []byte(r.keyPair.Key))); err != nil {
		return nil, err
	}
	handler := &ipn.TCPPortHandler{TCPForward: socket.String()}
	file := filepath.Join(s.name(), "config")
	s.process = &cluster.Process{Name: s.name(), Dir: r.dir}
	switch s.engine {
	case stockEngine:
		s.process = nil
		return r.stockConfig(s), nil
	case routerEngine:
		handler.ProxyProtocol = 2
		s.process.Path = *syncer
		s.process.Args = []string{
			"router", "--table-file=" + file, "--tailscaled-socket=" + r.local.Socket, "--metrics-listen=" + r.backend.Addr().String() + ":0",
		}
		table, _ := json.Marshal(r.routerTable(s, socket)) // Nothing in a table can fail to encode.
		err = r.write(file, table)
	case caddyEngine:
		s.process.Path, s.process.Args = *caddy, []string{"run", "--adapter=caddyfile", "--config=" + file}
		err = r.write(file, r.caddyfile(s, socket, certificate, key))
	}
	return &ipn.ServiceConfig{TCP: map[uint16]*ipn.TCPPortHandler{httpsPort: handler}}, errors.Join(err, s.process.Start(ctx))
}

func (r *rig) stockConfig(s *system) *ipn.ServiceConfig {
	handlers := map[string]*ipn.HTTPHandler{}
	for i := range s.routes {
		handlers[routePath(i)] = &ipn.HTTPHandler{Proxy: "http://" + r.backend.String() + routePath(i)}
	}
	return &ipn.ServiceConfig{
		TCP: map[uint16]*ipn.TCPPortHandler{httpsPort: {HTTPS: true}},
		Web: map[ipn.HostPort]*ipn.WebServerConfig{ipn.HostPort(fmt.Sprint(s.host, ":", httpsPort)): {Handlers: handlers}},
	}
}

func (r *rig) routerTable(s *system, socket netip.AddrPort) routing.Table {
	listener := routing.Listener{Hostname: s.host, Certificates: []string{"only"}}
	for i := range s.routes {
		listener.Rules = append(listener.Rules, routing.Rule{
			Match:    routing.Match{Path: routePath(i)},
			Backends: []routing.Backend{{Host: r.backend.Addr().String(), Port: int32(r.backend.Port()), Weight: 1}},
		})
	}
	return routing.Table{
		Ports: []routing.Port{
			{Service: s.service().String(), Number: httpsPort, Socket: socket, TLS: true, Listeners: []routing.Listener{listener}},
		},
		Certificates: map[string]routing.KeyPair{"only": r.keyPair},
	}
}

// caddyfile spares Caddy the PROXY header and the caller's identity, as those who run it behind a proxy do without them.
func (r *rig) caddyfile(s *system, socket netip.AddrPort, certificate, key string) []byte {
	var routes strings.Builder
	for i := range s.routes {
		fmt.Fprintf(&routes, "\treverse_proxy %s/* %s\n", routePath(i), r.backend)
	}
	return fmt.Appendf(nil, `{
	admin off
	auto_https off
	servers {
		protocols h1 h2
	}
}

https://%s:%d {
	bind %s
	tls %s %s
%s}
`, s.host, socket.Port(), socket.Addr(), certificate, key, &routes)
}
