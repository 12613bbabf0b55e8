package ingressconfig

import (
	"encoding/json"
	"net/netip"
	"slices"

	"tailscale.com/kube/ingressservices"
	"tailscale.com/tailcfg"
	"tailscale.com/util/dnsname"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/proxy/routerconfig"
	"github.com/tailsyncer/tailsyncer/pkg/serveconfig"
)

// entry is one name's part of the two files.
type entry struct {
	serve       serveconfig.Entry
	translation json.RawMessage
	mappings    ingressservices.Config

	// routed is set for a name that uses the router, and bytes is the most that it then takes in both the files and the routers' Secret.
	routed *routerconfig.Name
	bytes  int
	// forwarded says that serve passes the name's connections to the router, and silent that no port could answer them.
	forwarded, silent bool
}

// newEntry returns an empty entry for a name that cannot be served yet.
func newEntry(name *Name, group Group) entry {
	base := serveconfig.Service{Name: names.TailscaleService(name.Hostname), FQDN: name.FQDN}
	if !name.Registered || dnsname.ValidHostname(name.FQDN) != nil || tailcfg.ServiceName(base.Name).Validate() != nil {
		return entry{}
	}
	withTLS := name.MayTerminateTLS(group.Writable)
	base.Certificate = withTLS && name.Stream != nil && name.Stream.CertificateSecret != ""
	switch web, stream := name.Web, name.Stream; {
	case name.usesRouter():
		var own entry
		if web != nil {
			own = serveEntry(withRoutes(base, web, withTLS))
			own.silent = name.Certificate != v1alpha1.CertificateIssued && web.HTTP == ""
		}
		base.Certificate = withTLS
		return routerEntry(name, base, own, group)
	case web != nil:
		return serveEntry(withRoutes(base, web, withTLS))
	case stream != nil && (stream.Forward || group.Userspace):
		return serveEntry(withForwards(base, stream, withTLS))
	case stream != nil:
		translated := translationEntry(name.Addresses, stream.ClusterIPs)
		if base.Certificate && translated.translation != nil {
			translated.serve = serveEntry(base).serve
		}
		return translated
	default:
		return entry{}
	}
}

// safeFor reports whether the entry has content that no replica would exit on.
// A port changes type by leaving the config until every replica has dropped it.
func (e entry) safeFor(replicas []*replica.Replica, hostname string) bool {
	if e.serve.JSON() == nil {
		return e.translation != nil
	}
	return !slices.ContainsFunc(replicas, func(r *replica.Replica) bool { return r.WouldReject(hostname, e.serve.JSON()) })
}

func serveEntry(service serveconfig.Service) entry {
	served, err := service.Entry()
	if err != nil {
		return entry{}
	}
	return entry{serve: served}
}

var httpModes = map[v1alpha1.HTTPMode]serveconfig.HTTPMode{
	v1alpha1.HTTPServe:    serveconfig.HTTPServe,
	v1alpha1.HTTPRedirect: serveconfig.HTTPRedirect,
}

func withRoutes(service serveconfig.Service, web *v1alpha1.Web, withTLS bool) serveconfig.Service {
	service.HTTPS, service.HTTP = web.HTTPS && withTLS, httpModes[web.HTTP]
	for _, stored := range web.Routes {
		backend := serveconfig.Backend{Host: stored.Host, Port: int(stored.Number)}
		route := serveconfig.Route{Path: stored.Mount, Exact: stored.Exact, Backend: backend, TLS: stored.TLS}
		// A route with no usable backend stays, or a shorter path would get its requests.
		if route.Validate() != nil {
			route.Backend = serveconfig.Backend{}
		}
		if route.Validate() == nil {
			service.Routes = append(service.Routes, route)
		}
	}
	return service
}

func withForwards(service serveconfig.Service, stream *v1alpha1.Stream, withTLS bool) serveconfig.Service {
	if len(stream.ClusterIPs) == 0 {
		return service
	}
	for _, port := range stream.TCPPorts() {
		forward := serveconfig.Forward{
			Port:          int(port.Number),
			Backend:       serveconfig.Backend{Host: stream.ClusterIPs[0], Port: int(port.Number)},
			TerminateTLS:  port.TerminateTLS,
			ProxyProtocol: int(stream.ProxyProtocol),
		}
		if forward.Validate() == nil && (withTLS || !port.TerminateTLS) {
			service.Forwards = append(service.Forwards, forward)
		}
	}
	return service
}

// translationEntry maps each of the name's addresses to the cluster IP of its family.
func translationEntry(addresses, clusterIPs []string) entry {
	mappings := ingressservices.Config{
		IPv4Mapping: mapping(addresses, clusterIPs, netip.Addr.Is4),
		IPv6Mapping: mapping(addresses, clusterIPs, netip.Addr.Is6),
	}
	text, err := json.Marshal(mappings)
	if err != nil || mappings == (ingressservices.Config{}) {
		return entry{}
	}
	return entry{translation: text, mappings: mappings}
}

func mapping(addresses, clusterIPs []string, inFamily func(netip.Addr) bool) *ingressservices.Mapping {
	from, to := firstOf(addresses, inFamily), firstOf(clusterIPs, inFamily)
	if !from.IsValid() || !to.IsValid() {
		return nil
	}
	return &ingressservices.Mapping{TailscaleServiceIP: from, ClusterIP: to}
}

func firstOf(addresses []string, inFamily func(netip.Addr) bool) netip.Addr {
	for _, text := range addresses {
		if address, err := netip.ParseAddr(text); err == nil && inFamily(address) {
			return address
		}
	}
	return netip.Addr{}
}

// WorkingAddresses returns those of a stream's addresses that reach its Service.
func WorkingAddresses(service *v1alpha1.VIPService) []string {
	stream := service.Spec.Offer.WithBackends(service.Status.ChangedBackends).Stream
	if stream == nil || stream.Forward {
		return service.Status.Addresses
	}
	var working []string
	for _, inFamily := range []func(netip.Addr) bool{netip.Addr.Is4, netip.Addr.Is6} {
		if found := mapping(service.Status.Addresses, stream.ClusterIPs, inFamily); found != nil {
			working = append(working, found.TailscaleServiceIP.String())
		}
	}
	return working
}

// DeviceFile returns the serve config of a dedicated proxy, or nil if it serves no routes.
// The proxy's name is needed only if its tailnet issues no certificates.
func DeviceFile(device *v1alpha1.Device, noHTTPS bool, fqdn string) []byte {
	if device.Web == nil {
		return nil
	}
	served := withRoutes(serveconfig.Service{}, device.ServedWeb(noHTTPS), true)
	config := serveconfig.Device{Routes: served.Routes, HTTP: served.HTTP, Funnel: device.Funnel && served.HTTPS, NoHTTPS: !served.HTTPS}
	if noHTTPS {
		config.FQDN = fqdn
	}
	file, _ := config.File() // withRoutes returns only what is valid.
	return file
}
