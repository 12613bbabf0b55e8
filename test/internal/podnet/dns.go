//go:build linux

package podnet

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strings"

	"github.com/miekg/dns"
	corev1 "k8s.io/api/core/v1"
)

const serviceZone = "svc.cluster.local"

// Nameserver is where [Services] answers, over UDP and TCP.
var Nameserver = netip.AddrPortFrom(NodeIPv4, 53)

// ResolvConf returns the resolver configuration of a Pod in namespace.
func ResolvConf(namespace string) string {
	return fmt.Sprintf("search %s.%s %[2]s cluster.local\nnameserver %s\noptions ndots:5\n", namespace, serviceZone, NodeIPv4)
}

// Dial connects from the node, with the cluster's DNS.
func Dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Resolver: &net.Resolver{
		PreferGo: true,
		Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, Nameserver.String())
		},
	}}
	return dialer.DialContext(ctx, network, address)
}

func (s *Services) serveDNS(ctx context.Context) error {
	packets, err := net.ListenPacket("udp", Nameserver.String())
	if err != nil {
		return err
	}
	streams, err := net.Listen("tcp", Nameserver.String())
	if err != nil {
		return err
	}
	for _, server := range []*dns.Server{{PacketConn: packets}, {Listener: streams}} {
		server.Handler = dns.HandlerFunc(s.answer)
		context.AfterFunc(ctx, func() { _ = server.Shutdown() })
		go func() { _ = server.ActivateAndServe() }()
	}
	return nil
}

func (s *Services) answer(w dns.ResponseWriter, query *dns.Msg) {
	reply := new(dns.Msg).SetReply(query)
	reply.Authoritative, reply.RecursionAvailable = true, true
	records := s.records(query.Question[0].Name, true)
	if len(records) == 0 {
		reply.Rcode = dns.RcodeNameError
	}
	for _, record := range records {
		if kind := record.Header().Rrtype; kind == query.Question[0].Qtype || kind == dns.TypeCNAME {
			reply.Answer = append(reply.Answer, record)
		}
	}
	_ = w.WriteMsg(reply) // The client will ask again.
}

// records returns all that is known of a name, of any type.
func (s *Services) records(name string, followAlias bool) []dns.RR {
	header := func(kind uint16) dns.RR_Header { return dns.RR_Header{Name: name, Rrtype: kind, Class: dns.ClassINET} }
	var records []dns.RR
	service := s.named(name)
	if service == nil {
		return nil
	}
	if service.Spec.Type == corev1.ServiceTypeExternalName && followAlias {
		target := dns.Fqdn(service.Spec.ExternalName)
		return append([]dns.RR{&dns.CNAME{Hdr: header(dns.TypeCNAME), Target: target}}, s.records(target, false)...)
	}
	for _, address := range s.addresses(service) {
		if address.Is4() {
			records = append(records, &dns.A{Hdr: header(dns.TypeA), A: address.AsSlice()})
		} else {
			records = append(records, &dns.AAAA{Hdr: header(dns.TypeAAAA), AAAA: address.AsSlice()})
		}
	}
	return records
}

func (s *Services) named(name string) *corev1.Service {
	local, inZone := strings.CutSuffix(strings.ToLower(name), "."+serviceZone+".")
	if !inZone {
		return nil
	}
	serviceName, namespace, _ := strings.Cut(local, ".")
	service, _ := s.services.Services(namespace).Get(serviceName) // It is nil if absent.
	return service
}

func (s *Services) addresses(service *corev1.Service) []netip.Addr {
	if service.Spec.ClusterIP != corev1.ClusterIPNone {
		return clusterIPs(service)
	}
	var addresses []netip.Addr
	for _, slice := range s.slicesOf(service) {
		for _, endpoint := range slice.Endpoints {
			if address, err := netip.ParseAddr(endpoint.Addresses[0]); err == nil && isReady(endpoint) {
				addresses = append(addresses, address)
			}
		}
	}
	return addresses
}
