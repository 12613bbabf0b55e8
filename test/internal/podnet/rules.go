//go:build linux

package podnet

import (
	"fmt"
	"net/netip"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// ruleset replaces the table in one transaction. Like kube-proxy's, it refuses
// a ClusterIP that has no endpoint, and masquerades a Pod that reaches itself.
const ruleset = `
table inet services%[3]s
flush table inet services%[3]s
table inet services%[3]s {
	chain endpoints {
%[1]s	}
	chain hairpins {
		type nat hook postrouting priority 100
%[2]s	}
	chain unrouted {
		ip daddr ` + ServiceRangeIPv4 + ` reject
		ip6 daddr ` + ServiceRangeIPv6 + ` reject
	}
	chain from-pods { type nat hook prerouting priority -100; jump endpoints; }
	chain from-node { type nat hook output priority -100; jump endpoints; }
	chain refuse-pods { type filter hook forward priority 0; jump unrouted; }
	chain refuse-node { type filter hook output priority 0; jump unrouted; }
}
`

type rules struct{ endpoints, hairpins strings.Builder }

func (s *Services) applyRules() error {
	var rules rules
	services, _ := s.services.List(labels.Everything()) // A cache can't fail.
	for _, service := range services {
		for _, clusterIP := range clusterIPs(service) {
			for _, port := range service.Spec.Ports {
				endpoints := s.endpoints(service, port, clusterIP.Is4())
				rules.balance(clusterIP, port.Protocol, port.Port, endpoints)
				if port.NodePort != 0 && clusterIP.Is4() {
					rules.balance(NodeIPv4, port.Protocol, port.NodePort, endpoints)
				}
			}
		}
	}
	return run(fmt.Sprintf(ruleset, &rules.endpoints, &rules.hairpins, s.Guest), "nft", "-f", "-")
}

// balance sends each new connection to one of the endpoints, at random.
func (r *rules) balance(address netip.Addr, protocol corev1.Protocol, port int32, endpoints []netip.AddrPort) {
	family := "ip6"
	if address.Is4() {
		family = "ip"
	}
	for i, endpoint := range endpoints {
		fmt.Fprintf(&r.endpoints, "%[1]s daddr %s %s dport %d numgen random mod %d == 0 dnat %[1]s to %[6]s\n",
			family, address, strings.ToLower(string(protocol)), port, len(endpoints)-i, endpoint)
		fmt.Fprintf(&r.hairpins, "ct status dnat %[1]s saddr %[2]s %[1]s daddr %[2]s masquerade\n", family, endpoint.Addr())
	}
}

// endpoints returns the ready ones or, failing that, those that still serve as they terminate.
func (s *Services) endpoints(service *corev1.Service, port corev1.ServicePort, ipv4 bool) []netip.AddrPort {
	if service.Namespace == "default" && service.Name == "kubernetes" {
		return []netip.AddrPort{s.APIServer}
	}
	var ready, terminating []netip.AddrPort
	for _, slice := range s.slicesOf(service) {
		for _, target := range slice.Ports {
			if ptr.Deref(target.Name, "") != port.Name || *target.Protocol != port.Protocol || target.Port == nil {
				continue
			}
			for _, endpoint := range slice.Endpoints {
				address, err := netip.ParseAddr(endpoint.Addresses[0])
				switch destination := netip.AddrPortFrom(address, uint16(*target.Port)); {
				case err != nil || address.Is4() != ipv4:
				case isReady(endpoint):
					ready = append(ready, destination)
				case ptr.Deref(endpoint.Conditions.Serving, true) && ptr.Deref(endpoint.Conditions.Terminating, false):
					terminating = append(terminating, destination)
				}
			}
		}
	}
	if len(ready) == 0 {
		return terminating
	}
	return ready
}

// clusterIPs is empty for headless and ExternalName Services.
func clusterIPs(service *corev1.Service) []netip.Addr {
	var addresses []netip.Addr
	for _, text := range service.Spec.ClusterIPs {
		if address, err := netip.ParseAddr(text); err == nil {
			addresses = append(addresses, address)
		}
	}
	return addresses
}
