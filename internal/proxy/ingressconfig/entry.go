package ingressconfig

import (
	"bytes"
	"encoding/json"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"

	"tailscale.com/ipn"
	"tailscale.com/kube/ingressservices"
	"tailscale.com/tailcfg"
	"tailscale.com/util/dnsname"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
)

const (
	httpPort  = 80
	httpsPort = 443

	redirectToHTTPS = "301:https://${HOST}${REQUEST_URI}"
)

// entry is one name's part of one of the two files, or of neither.
type entry struct {
	serve       json.RawMessage
	translation json.RawMessage
	mappings    ingressservices.Config
}

// newEntry returns an empty entry for a name that cannot be served yet.
func newEntry(service *v1alpha1.VIPService, userspace bool) entry {
	spec := &service.Spec
	if len(service.Status.Addresses) == 0 || dnsname.ValidHostname(spec.FQDN) != nil ||
		tailcfg.ServiceName(names.TailscaleService(service.Name)).Validate() != nil {
		return entry{}
	}
	// The issuer fails for a long time if it starts before its Secret exists.
	state := service.CertificateState()
	withTLS := state == v1alpha1.CertificatePending || state == v1alpha1.CertificateIssued

	switch web, stream := spec.Offer.Web, spec.Offer.Stream; {
	case web != nil:
		return serveEntry(webConfig(spec.FQDN, web, service.Status.Lookups, withTLS))
	case stream != nil && (stream.Forward || userspace):
		return serveEntry(forwardConfig(spec.FQDN, stream, withTLS))
	case stream != nil:
		return translationEntry(service.Status.Addresses, stream.ClusterIPs)
	default:
		return entry{}
	}
}

// safeFor reports whether the entry has content that no replica would exit on.
// A port changes type by leaving the config until every replica has dropped it.
func (e entry) safeFor(replicas []*replica.Replica, hostname string) bool {
	if e.serve == nil {
		return e.translation != nil
	}
	return !slices.ContainsFunc(replicas, func(r *replica.Replica) bool { return r.WouldReject(hostname, e.serve) })
}

func serveEntry(config ipn.ServiceConfig) entry {
	text, err := json.Marshal(&config)
	if err != nil || len(config.TCP) == 0 {
		return entry{}
	}
	// containerboot expands this variable anywhere in the file, a user's path included.
	return entry{serve: bytes.ReplaceAll(text, []byte("${TS_CERT_DOMAIN}"), []byte(`\u0024{TS_CERT_DOMAIN}`))}
}

func webConfig(fqdn string, web *v1alpha1.Web, lookups map[string]int32, withTLS bool) ipn.ServiceConfig {
	proxies := make(map[string]*ipn.HTTPHandler, len(web.Routes))
	for _, route := range web.Routes {
		if target := backendURL(route, lookups); target != "" {
			proxies[route.Mount] = &ipn.HTTPHandler{Proxy: target}
		}
	}

	config := ipn.ServiceConfig{TCP: map[uint16]*ipn.TCPPortHandler{}, Web: map[ipn.HostPort]*ipn.WebServerConfig{}}
	listen := func(port uint16, handlers map[string]*ipn.HTTPHandler) {
		config.TCP[port] = &ipn.TCPPortHandler{HTTPS: port == httpsPort, HTTP: port == httpPort}
		config.Web[ipn.HostPort(hostPort(fqdn, int32(port)))] = &ipn.WebServerConfig{Handlers: handlers}
	}
	if web.HTTPS && withTLS {
		listen(httpsPort, proxies)
	}
	switch web.HTTP {
	case v1alpha1.HTTPServe:
		listen(httpPort, proxies)
	case v1alpha1.HTTPRedirect:
		redirects := make(map[string]*ipn.HTTPHandler, len(proxies))
		for mount := range proxies {
			redirects[mount] = &ipn.HTTPHandler{Redirect: redirectToHTTPS}
		}
		listen(httpPort, redirects)
	}
	return config
}

// backendURL returns "" for a route that has no usable backend. The URL repeats
// the mount, because the proxy strips it from the request.
func backendURL(route v1alpha1.Route, lookups map[string]int32) string {
	port := route.Number
	if route.Lookup != "" {
		port = lookups[route.Lookup]
	}
	if !validPort(port) || !validHost(route.Host) || route.Mount == "" || route.Mount[0] != '/' {
		return ""
	}
	target := url.URL{Scheme: "http", Host: hostPort(route.Host, port), Path: route.Mount}
	if route.TLS {
		target.Scheme = "https+insecure"
	}
	return target.String()
}

func forwardConfig(fqdn string, stream *v1alpha1.Stream, withTLS bool) ipn.ServiceConfig {
	config := ipn.ServiceConfig{TCP: map[uint16]*ipn.TCPPortHandler{}}
	if len(stream.ClusterIPs) == 0 || !validHost(stream.ClusterIPs[0]) {
		return config
	}
	for _, port := range stream.TCPPorts() {
		if !validPort(port.Number) || (port.TerminateTLS && !withTLS) {
			continue
		}
		handler := &ipn.TCPPortHandler{
			TCPForward:    hostPort(stream.ClusterIPs[0], port.Number),
			ProxyProtocol: int(stream.ProxyProtocol),
		}
		if port.TerminateTLS {
			handler.TerminateTLS = fqdn
		}
		config.TCP[uint16(port.Number)] = handler
	}
	return config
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
	stream := service.Spec.Offer.Stream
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

func hostPort(host string, port int32) string { return net.JoinHostPort(host, strconv.Itoa(int(port))) }

func validPort(port int32) bool { return port > 0 && port < 1<<16 }

func validHost(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Zone() == ""
	}
	return host != "" && dnsname.ValidHostname(host) == nil
}
