package v1alpha1

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// Offer is a name on the tailnet and what answers to it: exactly one of web,
// routed, stream and apiServer.
type Offer struct {
	// Hostname is a DNS label. The Tailscale Service is svc:<hostname>.
	Hostname string `json:"hostname"`
	// Tags are the tags of the Tailscale Service, sorted.
	Tags []string `json:"tags,omitempty"`
	// Tenant is the namespace of the routes for which a Gateway claims the name, if it has a name for each hostname.
	Tenant string `json:"tenant,omitempty"`
	// Exclusive keeps other clusters from sharing the name.
	Exclusive bool `json:"exclusive,omitempty"`
	// StaysShared says that the name is exclusive only by default. If this cluster
	// shares it already, that goes on.
	StaysShared bool `json:"staysShared,omitempty"`
	// RetainSeconds is how long the address and the certificate outlive the claim.
	RetainSeconds int64 `json:"retainSeconds,omitempty"`
	// NeedsEndpoints names Services in the claim's namespace. If it is set, the
	// name is advertised only while one of them has a ready endpoint.
	NeedsEndpoints []string `json:"needsEndpoints,omitempty"`
	// AsksFunnel says that the Ingress asks to be on the internet, which no group does.
	AsksFunnel bool `json:"asksFunnel,omitempty"`
	// Terms are the syncer's settings under which the holder asked for the name.
	// +optional
	Terms Terms `json:"terms,omitzero"`

	// Web serves HTTP routes.
	Web *Web `json:"web,omitempty"`
	// Domains are further hosts of a web offer, sorted. Only a group's router serves them.
	Domains []Domain `json:"domains,omitempty"`
	// Routed serves a Gateway's listeners, through the group's router.
	Routed *Routed `json:"routed,omitempty"`
	// Stream passes connections to a Service.
	Stream *Stream `json:"stream,omitempty"`
	// APIServer says that a kube-apiserver group answers by itself.
	APIServer bool `json:"apiServer,omitempty"`
}

// NeedsCertificate reports whether the proxies get a certificate for the name.
func (o *Offer) NeedsCertificate() bool { return o.TerminatesTLS() || o.CertificateSecret() != "" }

// UsesRouter reports whether the name's connections are to go to its group's router.
func (o *Offer) UsesRouter() bool { return o.Routed != nil || len(o.Domains) > 0 }

// Digest changes with every field of the offer.
func (o *Offer) Digest() string { return names.Digest(16, Pack(o)) }

// CertificateSecret names the holder's copy of the certificate, if it wants one.
func (o *Offer) CertificateSecret() string {
	if o.Stream == nil {
		return ""
	}
	return o.Stream.CertificateSecret
}

// TerminatesTLS reports whether the proxies themselves use the name's certificate.
func (o *Offer) TerminatesTLS() bool {
	switch {
	case o.Web != nil:
		return o.Web.HTTPS
	case o.Routed != nil:
		return slices.ContainsFunc(o.Routed.Listeners, Listener.UsesTailnetCertificate)
	case o.Stream != nil:
		return slices.ContainsFunc(o.Stream.Ports, func(p StreamPort) bool { return p.TerminateTLS })
	default:
		return o.APIServer
	}
}

// Web is a set of HTTP routes and the ports that serve them.
type Web struct {
	// HTTPS serves the routes on port 443.
	HTTPS bool `json:"https,omitempty"`
	// HTTP is what port 80 does. It is closed by default.
	HTTP HTTPMode `json:"http,omitempty"`
	// Routes are sorted by mount.
	Routes []Route `json:"routes"`
}

// HTTPMode is what port 80 does.
//
// +kubebuilder:validation:Enum=Serve;Redirect
type HTTPMode string

// The uses of port 80.
const (
	HTTPServe    HTTPMode = "Serve"
	HTTPRedirect HTTPMode = "Redirect"
)

// Route sends the requests for a path to a backend.
type Route struct {
	// Mount is the path, a prefix of whole segments unless the route is exact.
	Mount string `json:"mount"`
	// Exact leaves out everything under the path.
	Exact bool `json:"exact,omitempty"`
	// Host is the backend's IP address or DNS name. Without one, the route's
	// requests get an error.
	Host string `json:"host,omitempty"`
	// Service names the Service, in the claim's namespace, whose cluster IP the host is.
	Service string `json:"service,omitempty"`
	// Number is the backend's port, unless it has to be looked up.
	Number int32 `json:"number,omitempty"`
	// Lookup is <service>/<port name> for a headless backend whose port number
	// only its EndpointSlices know.
	Lookup string `json:"lookup,omitempty"`
	// TLS says that the backend speaks HTTPS. Its certificate is not checked.
	TLS bool `json:"tls,omitempty"`
}

// Stream is a Service reached below HTTP.
type Stream struct {
	// ClusterIPs are the Service's addresses, the primary one first.
	ClusterIPs []string `json:"clusterIPs"`
	// Ports are the Service's declared ports.
	Ports []StreamPort `json:"ports,omitempty"`
	// Forward accepts connections on the declared TCP ports only. Without it
	// the whole address is translated to the cluster IP.
	Forward bool `json:"forward,omitempty"`
	// ProxyProtocol is the version of the PROXY header sent to the backend, if any.
	//
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2
	ProxyProtocol int32 `json:"proxyProtocol,omitempty"`
	// CertificateSecret names a Secret, in the claim's namespace, that gets the
	// name's certificate and key, for a backend that ends TLS itself.
	CertificateSecret string `json:"certificateSecret,omitempty"`
}

// TCPPorts returns the ports that can be forwarded.
func (s *Stream) TCPPorts() []StreamPort {
	return slices.DeleteFunc(slices.Clone(s.Ports), func(p StreamPort) bool { return p.Protocol != corev1.ProtocolTCP })
}

// StreamPort is one declared port of a Service.
type StreamPort struct {
	// Number is the port, the same on the tailnet and on the Service.
	Number int32 `json:"number"`
	// Protocol is TCP, UDP or SCTP.
	Protocol corev1.Protocol `json:"protocol"`
	// TerminateTLS decrypts connections with the name's certificate.
	TerminateTLS bool `json:"terminateTLS,omitempty"`
}

// Terms are the settings that decide whether an object is ours, and under which
// name. They are stored with a claim, so that a changed flag can be told from an
// act of the holder. Each is absent while it has its default.
type Terms struct {
	// IngressClass is the value of --ingress-class.
	IngressClass string `json:"ingressClass,omitempty"`
	// HostnameSuffix is the value of --hostname-suffix.
	HostnameSuffix string `json:"hostnameSuffix,omitempty"`
	// DefaultLoadBalancer is the value of --default-load-balancer.
	DefaultLoadBalancer bool `json:"defaultLoadBalancer,omitempty"`
	// BesideStock says that the syncer ran beside the stock operator.
	BesideStock bool `json:"besideStock,omitempty"`
	// DefaultGroup says that the object names no group, and was first served under --ungrouped=group.
	DefaultGroup bool `json:"defaultGroup,omitempty"`
}

// TermsOf returns the terms of a claim that is made under some settings.
func TermsOf(config settings.Settings, defaultGroup bool) Terms {
	terms := Terms{
		HostnameSuffix: config.HostnameSuffix, DefaultLoadBalancer: config.DefaultLoadBalancer,
		BesideStock: config.BesideStock(), DefaultGroup: defaultGroup,
	}
	if config.IngressClass != settings.DefaultIngressClass {
		terms.IngressClass = config.IngressClass
	}
	return terms
}

// Restore returns the settings as they were when the claim was made.
func (t Terms) Restore(config settings.Settings) settings.Settings {
	config.IngressClass = cmp.Or(t.IngressClass, settings.DefaultIngressClass)
	config.HostnameSuffix, config.DefaultLoadBalancer = t.HostnameSuffix, t.DefaultLoadBalancer
	config.APIGroup = settings.StockAPIGroup
	if t.BesideStock {
		config.APIGroup = settings.OwnAPIGroup
	}
	if t.DefaultGroup {
		config.Ungrouped = settings.UngroupedGroup
	}
	return config
}
