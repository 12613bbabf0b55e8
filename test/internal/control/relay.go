package control

import (
	"context"
	"crypto/tls"
	"net"
	"net/netip"

	"k8s.io/client-go/util/cert"
	"tailscale.com/derp/derpserver"
	"tailscale.com/net/stunserver"
	"tailscale.com/tailcfg"
	"tailscale.com/types/key"
	"tailscale.com/types/logger"
)

const region = 1

// STUNPort returns the UDP port at which nodes learn their addresses.
func (s *Server) STUNPort() int { return s.protocol.DERPMap.Regions[region].Nodes[0].STUNPort }

// startRelay runs the tailnet's one DERP region.
func startRelay(ctx context.Context, address netip.Addr) (*tailcfg.DERPMap, error) {
	stun := stunserver.New(ctx)
	if err := stun.Listen(netip.AddrPortFrom(address, 0).String()); err != nil {
		return nil, err
	}
	go func() { _ = stun.Serve() }()

	listener, err := listenTLS(address)
	if err != nil {
		return nil, err
	}
	relay := derpserver.New(key.NewNode(), logger.Discard)
	context.AfterFunc(ctx, func() { _ = relay.Close() })
	serveUntilDone(ctx, listener, derpserver.Handler(relay))

	return &tailcfg.DERPMap{Regions: map[int]*tailcfg.DERPRegion{region: {
		RegionID:   region,
		RegionCode: "local",
		Nodes: []*tailcfg.DERPNode{{
			Name:             "local",
			RegionID:         region,
			HostName:         address.String(),
			IPv4:             address.String(),
			IPv6:             "none",
			DERPPort:         listener.Addr().(*net.TCPAddr).Port,
			STUNPort:         stun.LocalAddr().(*net.UDPAddr).Port,
			InsecureForTests: true,
		}},
	}}}, nil
}

func listenTLS(address netip.Addr) (net.Listener, error) {
	certificate, privateKey, err := cert.GenerateSelfSignedCertKey(address.String(), nil, nil)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(certificate, privateKey)
	if err != nil {
		return nil, err
	}
	return tls.Listen("tcp", netip.AddrPortFrom(address, 0).String(), &tls.Config{Certificates: []tls.Certificate{pair}})
}
