package ignored

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

const (
	onGateway      place = "a Gateway"
	onRoute        place = "a route"
	onSplitGateway place = "a Gateway that gives each hostname its own Tailscale Service"
	onSplitRoute   place = "a route with a Tailscale Service of its own"
)

// InGateway returns the warnings for a Gateway. perHostname says that each hostname has its own Tailscale Service.
func InGateway(gateway *gatewayapi.Gateway, perHostname bool) []*v1alpha1.Problem {
	where, spec := onGateway, &gateway.Spec
	if perHostname {
		where = onSplitGateway
	}
	problems := inMetadata(&gateway.ObjectMeta, where)
	warn := func(asked bool, field, why string) {
		if asked {
			problems = append(problems, v1alpha1.Problemf(reasons.FieldIgnored, "%s has no effect: %s; remove it", field, why))
		}
	}
	warn(len(spec.Infrastructure.Labels)+len(spec.Infrastructure.Annotations) > 0, "spec.infrastructure", "a Gateway has no Pods of its own")
	warn(cmp.Or(spec.AllowedListeners.Namespaces.From, "None") != "None", "spec.allowedListeners", "ListenerSets are not supported")
	warn(spec.TLS.Backend != nil, "spec.tls.backend", "the router shows backends no certificate")
	for _, listener := range spec.Listeners {
		warn(len(listener.TLS.Options) > 0, "tls.options of listener "+listener.Name, "the router has no such options")
	}
	return problems
}

// InRoute returns the warnings for the annotations of an HTTPRoute or a GRPCRoute.
func InRoute(route *metav1.ObjectMeta, perHostname bool) []*v1alpha1.Problem {
	if perHostname {
		return inMetadata(route, onSplitRoute)
	}
	return inMetadata(route, onRoute)
}
