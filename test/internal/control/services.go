package control

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"tailscale.com/tailcfg"
)

// service is a Tailscale Service of the API that some real node has offered.
// Nodes hear of no others, so thousands with simulated hosts cost them nothing.
type service struct {
	name      tailcfg.ServiceName
	addresses []netip.Addr
	// hosts are the nodes that could take its traffic, and primary is the one that does.
	hosts   []*node
	primary *node
	outages int
	// handovers are the times at which primary changed.
	handovers []time.Time
	// advertisers names the nodes that are hosts whenever they are online.
	advertisers []string
}

// Routing is where the traffic of a Tailscale Service goes.
type Routing struct {
	// Hosts names the devices that are online, advertise it, and serve all its ports.
	Hosts []string
	// Advertisers is Hosts, and those that are only offline. A node is so for a
	// moment whenever it renews its netmap stream.
	Advertisers []string
	// Primary is the host that clients are sent to. It stays so for as long as it can.
	Primary string
	// Outages counts the times that its last host went away.
	Outages int
	// Handovers are the times at which it got another primary.
	Handovers []time.Time
}

// Routing reports on the Tailscale Service with a name such as "svc:web".
func (s *Server) Routing(name string) Routing {
	s.mu.Lock()
	defer s.mu.Unlock()
	service := s.services[tailcfg.ServiceName(name)]
	if service == nil {
		return Routing{}
	}
	routing := Routing{Outages: service.outages, Advertisers: slices.Sorted(slices.Values(service.advertisers))}
	routing.Handovers = slices.Clone(service.handovers)
	for _, host := range service.hosts {
		routing.Hosts = append(routing.Hosts, host.device.Hostname)
	}
	if service.primary != nil {
		routing.Primary = service.primary.device.Hostname
	}
	return routing
}

// Prefer makes one of a Tailscale Service's current hosts its primary.
func (s *Server) Prefer(name, hostname string) {
	s.update(func() {
		if service := s.services[tailcfg.ServiceName(name)]; service != nil {
			for _, host := range service.hosts {
				if host.device.Hostname == hostname {
					service.handOver(host)
				}
			}
		}
	})
}

// refreshServices matches what nodes offer with what the API holds.
func (s *Server) refreshServices() {
	offers := s.offers()
	if len(offers)+len(s.services) == 0 {
		return
	}
	services := map[tailcfg.ServiceName]*service{}
	for _, defined := range s.tailnet.Services() {
		name := tailcfg.ServiceName(defined.Name)
		if s.services[name] == nil && offers[name] == nil {
			continue
		}
		service := cmp.Or(s.services[name], &service{name: name})
		service.addresses = parseAddresses(defined.Addrs)
		service.route(offers[name], defined.Ports)
		services[name] = service
	}
	s.services = services
}

type offer struct {
	*tailcfg.VIPService
	node *node
}

func (s *Server) offers() map[tailcfg.ServiceName][]offer {
	offers := map[tailcfg.ServiceName][]offer{}
	for _, node := range s.nodes {
		for _, offered := range node.offer {
			offers[offered.Name] = append(offers[offered.Name], offer{offered, node})
		}
	}
	return offers
}

func (s *Server) offeredBy(node *node) []*service {
	var services []*service
	for _, offered := range node.offer {
		if service := s.services[offered.Name]; service != nil {
			services = append(services, service)
		}
	}
	return services
}

func (s *service) route(offers []offer, ports []string) {
	s.hosts, s.advertisers = nil, nil
	for _, offer := range offers {
		if !offer.Active || len(offer.node.device.Tags) == 0 || !offer.covers(ports) {
			continue
		}
		s.advertisers = append(s.advertisers, offer.node.device.Hostname)
		if offer.node.online() {
			s.hosts = append(s.hosts, offer.node)
		}
	}
	slices.SortFunc(s.hosts, func(a, b *node) int { return cmp.Compare(a.device.Name, b.device.Name) })
	switch {
	case slices.Contains(s.hosts, s.primary):
	case len(s.hosts) > 0:
		s.handOver(s.hosts[0])
	case s.primary != nil:
		s.primary = nil
		s.outages++
	}
}

func (s *service) handOver(host *node) {
	if host != s.primary {
		s.primary, s.handovers = host, append(s.handovers, time.Now())
	}
}

// covers reports whether the node serves every port that the API lists.
func (o offer) covers(ports []string) bool {
	if slices.Equal(ports, []string{"do-not-validate"}) {
		return true
	}
	required, err := tailcfg.ParseProtoPortRanges(ports)
	if err != nil {
		return false
	}
	for _, want := range required {
		if !slices.ContainsFunc(o.Ports, func(have tailcfg.ProtoPortRange) bool {
			return have.Proto == want.Proto && have.Ports.First <= want.Ports.First && want.Ports.Last <= have.Ports.Last
		}) {
			return false
		}
	}
	return true
}
