package gateway

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/routing"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// resolver finds the backends of one route.
type resolver struct {
	// from has the route's kind and namespace.
	from          gatewayapi.Reference
	services      webhook.Set[corev1.Service]
	grants        grants
	clusterDomain string
}

// protocols has the values of appProtocol that ask for something other than HTTP/1.1 without TLS.
var protocols = map[string]routing.Protocol{
	"kubernetes.io/h2c": routing.H2C, "h2c": routing.H2C, "grpc": routing.H2C,
	"https": routing.HTTPS, "kubernetes.io/wss": routing.HTTPS, "wss": routing.HTTPS, "grpcs": routing.HTTPS, "tls": routing.HTTPS,
}

// resolve returns where a backend is. It looks for the grant first, so that a route learns nothing of a namespace that has given none.
func (r resolver) resolve(written gatewayapi.Reference) (routing.Backend, *v1alpha1.Problem) {
	to := written.From(r.from.Namespace)
	to.Kind = kinds.Service.Name
	fail := func(reason, format string, args ...any) (routing.Backend, *v1alpha1.Problem) {
		return routing.Backend{}, v1alpha1.Problemf(reason, format, args...)
	}
	service := r.services.Get(to.Namespace, to.Name)
	switch {
	case !written.Is("", to.Kind):
		return fail(reasons.InvalidKind, "the backend %s must be a Service, with no group; correct its entry in backendRefs", to)
	case !gatewayapi.Permitted(r.grants, r.from, to):
		return fail(reasons.RefNotPermitted, "%s", noGrant(r.from, to))
	case service == nil:
		return fail(reasons.BackendNotFound, "there is no Service %s; create it, or correct the name", to)
	case service.Spec.Type == corev1.ServiceTypeExternalName || service.Spec.ClusterIP == "":
		return fail(reasons.InvalidKind, "the Service %s has type ExternalName, which could lead anywhere; use one that selects Pods", to)
	}
	i := slices.IndexFunc(service.Spec.Ports, func(port corev1.ServicePort) bool {
		return port.Port == to.Port && cmp.Or(port.Protocol, corev1.ProtocolTCP) == corev1.ProtocolTCP
	})
	if i < 0 {
		return fail(reasons.BackendNotFound, "the Service %s has no TCP port %d; give one of its spec.ports[].port", to, to.Port)
	}

	port := service.Spec.Ports[i]
	backend := routing.Backend{Protocol: protocols[strings.ToLower(ptr.Deref(port.AppProtocol, ""))]}
	switch {
	case service.Spec.ClusterIP != corev1.ClusterIPNone:
		backend.Host, backend.Port, backend.Service = service.Spec.ClusterIP, port.Port, to.String()
	case port.TargetPort.Type == intstr.String:
		// Only its EndpointSlices know the number, and they change too often for every route to watch them.
		return fail(reasons.BackendNotFound, "the headless Service %s has a named targetPort; give its number", to)
	default:
		// The name leads straight to the Pods, so the port must be theirs.
		backend.Host, backend.Port = names.ServiceDNS(to.Name, to.Namespace, r.clusterDomain), cmp.Or(port.TargetPort.IntVal, port.Port)
	}
	return backend, nil
}
