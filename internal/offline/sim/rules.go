package sim

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"net/netip"
	"slices"

	"tailscale.com/kube/egressservices"
	"tailscale.com/kube/ingressservices"
)

// loadIngressRules reports the address mappings of L3 Services as applied, in the state Secret.
func (p *proxy) loadIngressRules(in inputs) error {
	if p.env[envIngress] == "" || p.applied != nil && bytes.Equal(in.ingress, p.applied.ingress) {
		return nil
	}
	var configs ingressservices.Configs
	if err := unmarshalRules(in.ingress, &configs); err != nil {
		return crashf("%s: %w", ingressservices.IngressConfigKey, err)
	}
	for name, config := range configs {
		if !validMapping(config.IPv4Mapping, netip.Addr.Is4) || !validMapping(config.IPv6Mapping, netip.Addr.Is6) {
			return crashf("%s: the firewall refuses a mapping of %s", ingressservices.IngressConfigKey, name)
		}
	}
	p.state.setJSON(ingressservices.IngressConfigKey, ingressservices.Status{
		Configs: configs, PodIPv4: p.ipv4.String(), PodIPv6: p.ipv6.String(),
	})
	return nil
}

func validMapping(mapping *ingressservices.Mapping, inFamily func(netip.Addr) bool) bool {
	return mapping == nil || inFamily(mapping.TailscaleServiceIP) && inFamily(mapping.ClusterIP)
}

// loadEgressRules reports the egress config as applied, with the addresses that its targets resolved to.
func (p *proxy) loadEgressRules(in inputs) error {
	if p.env[envEgress] == "" || p.applied != nil && in.egress.equal(p.applied.egress) {
		return nil
	}
	var configs egressservices.Configs
	if err := unmarshalRules(in.egress[egressservices.KeyEgressServices], &configs); err != nil {
		return crashf("%s: %w", egressservices.KeyEgressServices, err)
	}
	status := egressStatus{PodIPv4: p.ipv4.String(), PodIPv6: p.ipv6.String(), Services: map[string]egressService{}}
	for name, config := range configs {
		addresses, err := p.resolve(config.TailnetTarget)
		if err != nil {
			return crashf("%s: %s: %w", egressservices.KeyEgressServices, name, err)
		}
		status.Services[name] = egressService{
			ServiceStatus: egressservices.ServiceStatus{TailnetTarget: config.TailnetTarget, TailnetTargetIPs: addresses},
			Ports:         slices.SortedFunc(maps.Keys(config.Ports), comparePorts),
		}
	}
	p.state.setJSON(egressservices.KeyEgressServices, status)
	return nil
}

// egressStatus is egressservices.Status with its ports in a fixed order, so that
// a simulation can be repeated. The real order is random, so this one is
// descending, which no controller would happen to expect.
type egressStatus struct {
	PodIPv4  string                   `json:"podIPv4"`
	PodIPv6  string                   `json:"podIPv6,omitempty"`
	Services map[string]egressService `json:"services"`
}

type egressService struct {
	egressservices.ServiceStatus
	Ports []egressservices.PortMap `json:"ports"`
}

func comparePorts(a, b egressservices.PortMap) int {
	return cmp.Or(cmp.Compare(b.MatchPort, a.MatchPort), cmp.Compare(b.Protocol, a.Protocol))
}

// resolve makes up tailnet addresses for a name. One that does not exist has none.
func (p *proxy) resolve(target egressservices.TailnetTarget) ([]netip.Addr, error) {
	if target.IP != "" || target.FQDN == "" {
		address, err := netip.ParseAddr(target.IP)
		return []netip.Addr{address}, err
	}
	name := canonical(target.FQDN)
	if p.sim.knobs.unresolved[name] {
		return nil, nil
	}
	sum := sha256.Sum256([]byte(name))
	return []netip.Addr{
		netip.AddrFrom4([4]byte{100, 127, sum[0], sum[1]}),
		netip.AddrFrom16([16]byte{0xfd, 0x7a, 0x11, 0x5c, 0xa1, 0xe0, 13: 127, 14: sum[0], 15: sum[1]}),
	}, nil
}

// unmarshalRules takes a missing or empty file for no rules.
func unmarshalRules(text []byte, rules any) error {
	if len(text) == 0 {
		return nil
	}
	return json.Unmarshal(text, rules)
}
