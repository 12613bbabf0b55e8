package tailnetpolicy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// Cluster is what puts devices and names on a tailnet. Names come from the records and not from their sources, so
// every kind of source is covered, and a refused claim needs nothing.
type Cluster struct {
	DefaultTags []string
	Groups      []*tailscale.ProxyGroup
	Names       []*v1alpha1.VIPService
	Egress      []*v1alpha1.EgressRoute
	Dedicated   []*v1alpha1.DedicatedProxy
	// Ports are those of the Services that hold a DedicatedProxy, which does not record them.
	Ports      map[types.UID][]corev1.ServicePort
	Connectors []*tailscale.Connector
	Relays     []*tailscale.PeerRelay
	Recorders  []*tailscale.Recorder
}

// need is what one object needs of a tailnet's policy.
type need struct {
	object, tailnet string
	// tags are those of the object's devices, or of its Tailscale Service.
	tags []string
	// hosts has the tags of each group that hosts the Tailscale Service.
	hosts [][]string
	// routes include the default routes of an exit node.
	routes               []string
	funnel, appConnector bool
	// grants leave out the end at which the object is, since its tag is chosen later.
	grants []grant
}

func (c Cluster) tagsOr(tags []string) []string {
	if len(tags) == 0 {
		return c.DefaultTags
	}
	return tags
}

func (c Cluster) needs() []need {
	return slices.Concat(c.nameNeeds(), c.groupNeeds(), c.egressNeeds(), c.dedicatedNeeds(), c.connectorNeeds(), c.otherNeeds())
}

func (c Cluster) group(name string) *tailscale.ProxyGroup {
	for _, group := range c.Groups {
		if group.Name == name {
			return group
		}
	}
	return nil
}

// to returns a grant that lets people reach ports of dst, or of the object's own devices if there is none.
func to(ports []string, dst ...string) grant {
	return grant{Src: []string{someGroup}, Dst: dst, IP: orFillIn(ports)}
}

func relayGrant() grant {
	return grant{Src: []string{someTag}, App: &capabilities{Relay: []struct{}{}}}
}

func (c Cluster) nameNeeds() (needs []need) {
	for _, name := range c.Names {
		spec := &name.Spec
		if spec.Phase != v1alpha1.PhaseBound {
			continue
		}
		next := need{
			object: spec.Holder.String(), tailnet: spec.Tailnet, tags: spec.Offer.Tags,
			grants: []grant{to(offerPorts(&spec.Offer), names.TailscaleService(name.Name))},
		}
		for _, groupName := range spec.Groups() {
			if group := c.group(groupName); group != nil {
				// A name records its tailnet only once the group has logged in, which it may need this policy for.
				next.tailnet, next.hosts = cmp.Or(next.tailnet, group.Spec.Tailnet), append(next.hosts, c.tagsOr(group.Spec.Tags))
			}
		}
		needs = append(needs, next)
	}
	return needs
}

func (c Cluster) groupNeeds() (needs []need) {
	for _, group := range c.Groups {
		next := need{object: "ProxyGroup " + group.Name, tailnet: group.Spec.Tailnet, tags: c.tagsOr(group.Spec.Tags)}
		hosts := func(name *v1alpha1.VIPService) bool {
			return name.Spec.Phase == v1alpha1.PhaseBound && name.Spec.ProxyGroup == group.Name
		}
		switch kind := group.Spec.Type; {
		case kind == tailscale.TypeIngress && !slices.ContainsFunc(c.Names, hosts):
			// A group comes before its first name, which has the default tags unless it asks for others.
			needs = append(needs, need{tailnet: next.tailnet, tags: c.DefaultTags, hosts: [][]string{next.tags}})
		case kind == tailscale.TypePeerRelay:
			next.grants = []grant{relayGrant()}
		case kind == tailscale.TypeKubeAPIServer && group.APIServerMode() == tailscale.ModeAuth:
			// The proxy looks the capability up for its own device, and not for the Tailscale Service.
			var as impersonation
			as.Impersonate.Groups = []string{"FILL-IN"}
			next.grants = []grant{{Src: []string{someGroup}, App: &capabilities{Kubernetes: []impersonation{as}}}}
		}
		needs = append(needs, next)
	}
	return needs
}

// egressNeed has a placeholder for a host that is known by name, since a grant cannot have a MagicDNS name.
func egressNeed(holder v1alpha1.Source, ip, fqdn string, ports []string) need {
	return need{
		object: fmt.Sprintf("%s, to %s", holder, cmp.Or(ip, fqdn)),
		grants: []grant{{Dst: []string{cmp.Or(ip, someTag)}, IP: orFillIn(ports)}},
	}
}

func (c Cluster) egressNeeds() (needs []need) {
	for _, route := range c.Egress {
		if egress, group := route.Spec.Egress, c.group(route.Spec.ProxyGroup); egress != nil && group != nil {
			next := egressNeed(route.Spec.Holder, egress.IP, egress.FQDN, egressPorts(egress))
			next.tailnet, next.tags = group.Spec.Tailnet, c.tagsOr(group.Spec.Tags)
			needs = append(needs, next)
		}
	}
	return needs
}

func (c Cluster) dedicatedNeeds() (needs []need) {
	for _, proxy := range c.Dedicated {
		if !proxy.Spec.Runs() {
			continue
		}
		device, holder := proxy.Spec.Device, proxy.Spec.Holder
		var ports []string
		for _, declared := range c.Ports[holder.UID] {
			ports = append(ports, port(declared.Protocol, declared.Port))
		}
		if device.Web != nil {
			ports = webPorts(device.ServedWeb(proxy.Status.NoHTTPS))
		}
		next := need{object: holder.String(), grants: []grant{to(ports)}}
		if device.EgressTarget() != "" {
			next = egressNeed(holder, device.TailnetIP, device.TailnetFQDN, ports)
		}
		next.tags, next.funnel = device.Tags, device.Funnel
		needs = append(needs, next)
	}
	return needs
}

func (c Cluster) connectorNeeds() (needs []need) {
	for _, connector := range c.Connectors {
		spec := connector.Spec
		next := need{object: "Connector " + connector.Name, tailnet: spec.Tailnet, tags: c.tagsOr(spec.Tags)}
		if spec.SubnetRouter != nil {
			next.routes = spec.SubnetRouter.AdvertiseRoutes
		}
		if next.appConnector = spec.AppConnector != nil; next.appConnector {
			next.routes = spec.AppConnector.Routes
		}
		if len(next.routes) > 0 {
			next.grants = append(next.grants, to([]string{"*"}, next.routes...))
		}
		if spec.ExitNode {
			next.routes = append(slices.Clone(next.routes), "0.0.0.0/0")
		}
		if spec.ExitNode || next.appConnector {
			next.grants = append(next.grants, to([]string{"*"}, "autogroup:internet"))
		}
		if next.appConnector {
			next.grants = append(next.grants, to([]string{"tcp:53", "udp:53"})) // Clients ask it to resolve the domains.
		}
		needs = append(needs, next)
	}
	return needs
}

func (c Cluster) otherNeeds() (needs []need) {
	for _, relay := range c.Relays {
		needs = append(needs,
			need{object: "PeerRelay " + relay.Name, tailnet: relay.Spec.Tailnet, tags: c.tagsOr(relay.Spec.Tags), grants: []grant{relayGrant()}})
	}
	for _, recorder := range c.Recorders {
		next := need{object: "Recorder " + recorder.Name, tailnet: recorder.Spec.Tailnet, tags: recorder.DeviceTags()}
		if recorder.Spec.EnableUI {
			next.grants = []grant{to([]string{"tcp:443"})}
		}
		needs = append(needs, next)
	}
	return needs
}

func port(protocol corev1.Protocol, number int32) string {
	return fmt.Sprintf("%s:%d", strings.ToLower(string(cmp.Or(protocol, corev1.ProtocolTCP))), number)
}

func egressPorts(egress *v1alpha1.Egress) (ports []string) {
	for _, declared := range egress.Ports {
		ports = append(ports, port(declared.Protocol, declared.Number))
	}
	return ports
}

func webPorts(web *v1alpha1.Web) (ports []string) {
	if web.HTTP != "" {
		ports = append(ports, "tcp:80")
	}
	if web.HTTPS {
		ports = append(ports, "tcp:443")
	}
	return ports
}

func offerPorts(offer *v1alpha1.Offer) (ports []string) {
	switch {
	case offer.Web != nil:
		return webPorts(offer.Web)
	case offer.Routed != nil:
		for _, listener := range offer.Routed.Listeners {
			ports = append(ports, port(corev1.ProtocolTCP, listener.Port))
		}
	case offer.Stream != nil:
		for _, declared := range offer.Stream.Ports {
			if !offer.Stream.Forward || declared.Protocol == corev1.ProtocolTCP {
				ports = append(ports, port(declared.Protocol, declared.Number))
			}
		}
	case offer.APIServer:
		return []string{"tcp:443"}
	}
	return slices.Compact(ports)
}
