package status

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// Each link of a name is written by another hook, and any of them may have stopped.
// The functions here compare a link with the one that it is made from.

// stale returns a problem if a status describes another generation than its object has.
func stale(observed, generation int64) *v1alpha1.Problem {
	if observed == generation {
		return nil
	}
	return v1alpha1.Problemf(reasons.NotAnswered, "it is at generation %d, and its status is about generation %d", generation, observed)
}

// outdatedClaims returns a problem if an object, or a backend's address, has changed since its claims were made.
func (f *facts) outdatedClaims(s *subject) *v1alpha1.Problem {
	for _, claim := range f.claims[s.UID] {
		if digest := claim.Annotations[asks.DigestAnnotation]; digest != "" && digest != s.digest {
			return v1alpha1.Problemf(reasons.NotAnswered, "it has changed since its claim was made")
		}
		web := cmp.Or(cmp.Or(claim.Spec.Offer, &v1alpha1.Offer{}).Web, cmp.Or(claim.Spec.Device, &v1alpha1.Device{}).Web, &v1alpha1.Web{})
		for _, route := range web.Routes {
			if route.Service != "" && f.clusterIPs != nil && !slices.Contains(f.clusterIPs[s.Namespace+"/"+route.Service], route.Host) {
				return v1alpha1.Problemf(reasons.NotAnswered, "its claim leads to %s, which is no longer Service %s", route.Host, route.Service)
			}
		}
	}
	return nil
}

// outdatedRecord is about a record that has no problem, and still differs from its claim.
var outdatedRecord = v1alpha1.Problemf(reasons.NotAnswered, "the binder has not answered its latest change")

// grantsOffer leaves out what the binder adds to an offer, or fits to its group.
func grantsOffer(granted *v1alpha1.VIPServiceSpec, claim *v1alpha1.ExposureSpec) bool {
	stream := func(offer *v1alpha1.Offer) v1alpha1.Stream {
		stream := *cmp.Or(offer.Stream, &v1alpha1.Stream{})
		stream.Forward = false
		return stream
	}
	return cmp.Or(claim.ProxyGroup, granted.ProxyGroup) == granted.ProxyGroup && slices.Equal(granted.Offer.Tags, claim.Offer.Tags) &&
		reflect.DeepEqual(granted.Offer.Web, claim.Offer.Web) && reflect.DeepEqual(stream(&granted.Offer), stream(claim.Offer))
}

// grantsEgress leaves out the ports that the binder allocates.
func grantsEgress(granted *v1alpha1.EgressRouteSpec, claim *v1alpha1.ExposureSpec) bool {
	have, want := cmp.Or(granted.Egress, &v1alpha1.Egress{}), claim.Egress
	return cmp.Or(claim.ProxyGroup, granted.ProxyGroup) == granted.ProxyGroup && have.FQDN == want.FQDN && have.IP == want.IP &&
		slices.EqualFunc(have.Ports, want.Ports, func(a, b v1alpha1.EgressPort) bool { return a.Number == b.Number && a.Protocol == b.Protocol })
}

// grantsDevice compares what the device is called and where it leads.
func grantsDevice(granted, claimed *v1alpha1.Device) bool {
	essence := func(d *v1alpha1.Device) []any {
		return []any{d.Hostname, d.Tags, d.ProxyClass, d.Web, d.Funnel, d.ClusterIP, d.ExternalName, d.EgressTarget()}
	}
	return granted != nil && reflect.DeepEqual(essence(granted), essence(claimed))
}
