package control

import (
	"net/netip"
	"slices"

	"tailscale.com/net/tsaddr"
	"tailscale.com/tailcfg"
)

// describeRoutes adds the routes that a node advertises and may carry. Every exit
// node gets its own. A subnet goes to the first online node, by name, that has it.
func (s *Server) describeRoutes(entry *tailcfg.Node, self *node) {
	for _, text := range self.device.AdvertisedRoutes {
		switch route := netip.MustParsePrefix(text); {
		case !self.carries(text):
		case tsaddr.IsExitRoute(route):
			entry.AllowedIPs = append(entry.AllowedIPs, route)
		case s.primaryFor(text) == self:
			entry.PrimaryRoutes = append(entry.PrimaryRoutes, route)
		}
	}
}

func (n *node) carries(route string) bool {
	return slices.Contains(n.device.AdvertisedRoutes, route) && slices.Contains(n.device.EnabledRoutes, route)
}

func (s *Server) primaryFor(route string) (primary *node) {
	for _, candidate := range s.nodes {
		if candidate.online() && candidate.carries(route) && (primary == nil || candidate.device.Name < primary.device.Name) {
			primary = candidate
		}
	}
	return primary
}
