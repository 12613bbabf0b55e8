package ingressconfig

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
)

// List is the body of the NameList from a Shard to a group.
type List struct {
	Shard string `json:"shard"`
	Names []Name `json:"names"`
}

// Name is as much of a VIPService as a group needs to serve it.
type Name struct {
	Hostname string `json:"hostname"`
	FQDN     string `json:"fqdn"`
	// Created is when the VIPService was made, in Unix seconds. The newest names are the ones that do not fit.
	Created int64 `json:"created"`
	// Registered says that the name has its addresses. Addresses has them for a stream, and for a name that uses the router.
	Registered bool     `json:"registered,omitzero"`
	Addresses  []string `json:"addresses,omitempty"`
	// Bound is false while the name drains, and Advertise says that the group should draw its traffic.
	Bound     bool `json:"bound,omitzero"`
	Advertise bool `json:"advertise,omitzero"`

	// These have their backends' present addresses and ports.
	Web     *v1alpha1.Web     `json:"web,omitzero"`
	Stream  *v1alpha1.Stream  `json:"stream,omitzero"`
	Domains []v1alpha1.Domain `json:"domains,omitempty"`
	Routed  *v1alpha1.Routed  `json:"routed,omitzero"`
	// Namespace is the holder's, for a name that uses the router.
	Namespace string `json:"namespace,omitempty"`

	// Certificate is empty unless the name needs one and has its TLS Secret.
	Certificate v1alpha1.CertificateState `json:"certificate,omitempty"`
	// StaleBefore is set if a replica that started earlier may serve a certificate that was lost or has expired.
	StaleBefore time.Time `json:"staleBefore,omitzero"`
}

// NameOf returns a VIPService as one of its groups is to serve it.
func NameOf(service *v1alpha1.VIPService, group string) Name {
	spec, status := &service.Spec, &service.Status
	offer := spec.Offer.WithBackends(status.ChangedBackends).MapRoutes(func(route v1alpha1.Route) v1alpha1.Route {
		if route.Lookup != "" {
			route.Number = status.Lookups[route.Lookup]
		}
		route.Service, route.Lookup = "", ""
		return route
	})
	name := Name{
		Hostname: service.Name, FQDN: spec.FQDN, Created: service.CreationTimestamp.Unix(), Registered: len(status.Addresses) > 0,
		Bound: spec.Phase == v1alpha1.PhaseBound, Advertise: Advertise(service, group), Stream: offer.Stream,
		Web: offer.Web, Domains: offer.Domains,
	}
	if offer.Stream != nil {
		name.Addresses = status.Addresses
	}
	if offer.UsesRouter() {
		name.Addresses, name.Namespace = status.Addresses, spec.Holder.Namespace
		name.Routed = offer.Routed.MapBackends(func(backend routing.Backend) routing.Backend {
			backend.Service = ""
			return backend
		})
	}
	if offer.NeedsCertificate() {
		name.Certificate = service.CertificateState()
	}
	proxyEndsTLS := offer.TerminatesTLS() && !offer.UsesRouter()
	if name.Certificate == v1alpha1.CertificateIssued && proxyEndsTLS && status.Certificate.StaleBefore != nil {
		name.StaleBefore = status.Certificate.StaleBefore.UTC()
	}
	return name
}

// Serves reports whether a group should have a name in its config.
func Serves(service *v1alpha1.VIPService, group string) bool {
	spec := &service.Spec
	if !slices.Contains(spec.Groups(), group) {
		return false
	}
	return spec.Phase == v1alpha1.PhaseBound || (spec.Phase == v1alpha1.PhaseDraining && service.DeletionTimestamp == nil)
}

// Advertise reports whether a group should draw traffic for a name.
func Advertise(service *v1alpha1.VIPService, group string) bool {
	spec, status := &service.Spec, &service.Status
	if spec.Phase != v1alpha1.PhaseBound || !Serves(service, group) || len(status.Addresses) == 0 || status.NoEndpoints {
		return false
	}
	if group != spec.ProxyGroup && slices.Contains(service.Report().ServedBy, spec.ProxyGroup) {
		return false
	}
	// Without a certificate, clients are better off with another cluster,
	// unless there is a port 80 to answer on. Only the group knows which certificates its router has.
	return !spec.Offer.TerminatesTLS() || spec.Offer.UsesRouter() || service.CertificateState() == v1alpha1.CertificateIssued ||
		(spec.Offer.Web != nil && spec.Offer.Web.HTTP != "")
}

// MayTerminateTLS reports whether a proxy has the name's certificate, or could store
// it. The issuer orders one the moment that its config asks. If it cannot store
// that, it throws it away, and is slow to order another.
func (n *Name) MayTerminateTLS(writable sets.Set[string]) bool {
	return n.Certificate == v1alpha1.CertificateIssued || (n.Certificate == v1alpha1.CertificatePending && writable.Has(n.FQDN))
}

// AppliedBy reports whether a replica says that it serves a name as the VIPService now asks.
// The VIPService is enough to tell, since its offer has been fitted to the group.
func AppliedBy(proxy *replica.Replica, service *v1alpha1.VIPService) bool {
	name, group := NameOf(service, service.Spec.ProxyGroup), Group{Replicas: []*replica.Replica{proxy}, Router: Router{Everywhere: true}}
	wanted := newEntry(&name, group)
	if name.usesRouter() {
		return wanted.forwarded
	}
	return (wanted.serve.JSON() == nil || proxy.HasEntry(service.Name, wanted.serve.JSON())) &&
		(wanted.translation == nil || proxy.Translates(service.Name, wanted.mappings))
}
