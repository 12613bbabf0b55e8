package control

import (
	"encoding/json"
	"maps"
	"slices"

	"tailscale.com/tailcfg"
)

// netmap returns what a node should know now, or nil if its device is gone,
// and a channel that closes when the answer may have changed.
func (s *Server) netmap(request *tailcfg.MapRequest) (*tailcfg.MapResponse, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	self := s.nodes[request.NodeKey]
	netmap, err := s.protocol.MapResponse(request)
	if self == nil || netmap == nil || err != nil {
		return nil, nil
	}
	netmap.ControlTime = nil // testcontrol's clock stands still in 2020.
	netmap.Domain = s.tailnet.Suffix()
	netmap.DNSConfig = s.dnsConfig(self)
	slices.SortFunc(netmap.UserProfiles, func(a, b tailcfg.UserProfile) int { return int(a.ID - b.ID) })

	s.describe(netmap.Node)
	netmap.Node.Capabilities = nil //nolint:staticcheck // testcontrol still fills it in.
	netmap.Node.CapMap = s.capabilities(self)
	netmap.Peers = slices.DeleteFunc(netmap.Peers, func(peer *tailcfg.Node) bool { return s.nodes[peer.Key] == nil })
	for _, peer := range netmap.Peers {
		s.describe(peer)
	}
	return netmap, s.changed
}

// describe fills in a node's identity, and the Tailscale Services routed to it.
func (s *Server) describe(entry *tailcfg.Node) {
	node := s.nodes[entry.Key]
	node.describe(entry)
	if _, personal := s.untagged.Load(node.device.Hostname); personal {
		entry.Tags = nil
	}
	s.describeRoutes(entry, node)
	for _, service := range s.offeredBy(node) {
		if service.primary == node {
			entry.PrimaryRoutes = append(entry.PrimaryRoutes, hostRoutes(service.addresses)...)
		}
	}
	entry.AllowedIPs = append(entry.AllowedIPs, entry.PrimaryRoutes...)
}

func (s *Server) capabilities(self *node) tailcfg.NodeCapMap {
	hosted := tailcfg.ServiceIPMappings{}
	for _, service := range s.offeredBy(self) {
		hosted[service.name] = service.addresses
	}
	encoded, _ := json.Marshal(hosted) // Names and addresses always encode.
	return tailcfg.NodeCapMap{
		tailcfg.CapabilityHTTPS:     nil,
		tailcfg.NodeAttrServiceHost: {tailcfg.RawMessage(encoded)},
	}
}

func (s *Server) dnsConfig(self *node) *tailcfg.DNSConfig {
	config := &tailcfg.DNSConfig{Proxied: true, Domains: []string{s.tailnet.Suffix()}, CertDomains: s.certDomains(self)}
	for _, name := range slices.Sorted(maps.Keys(s.services)) {
		for _, address := range s.services[name].addresses {
			config.ExtraRecords = append(config.ExtraRecords, tailcfg.DNSRecord{
				Name:  name.WithoutPrefix() + "." + s.tailnet.Suffix(),
				Value: address.String(),
			})
		}
	}
	return config
}
