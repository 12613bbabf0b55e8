package replica

import (
	"cmp"
	"slices"

	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/tailnetpolicy"
)

// Adverts returns what a group's replicas say about each hostname that any of them advertises or issues a certificate for.
func Adverts(replicas []*Replica) map[string]v1alpha1.Advert {
	adverts := map[string]v1alpha1.Advert{}
	for _, r := range replicas {
		if !r.Live() {
			continue
		}
		ready := r.Ready()
		for service := range r.prefs().advertised {
			advert := adverts[names.Hostname(service)]
			if advert.Advertised = true; ready {
				advert.Serving++
			}
			adverts[names.Hostname(service)] = advert
		}
		if r.Ordinal > 0 {
			continue
		}
		for service := range r.serving().Services {
			if hostname := names.Hostname(service); r.Issues(hostname) {
				advert := adverts[hostname]
				advert.Issuing = true
				adverts[hostname] = advert
			}
		}
	}
	return adverts
}

// Summarize returns what the Binder needs to know of a group's replicas, given the group's routes and tags.
func Summarize(replicas []*Replica, routes []*v1alpha1.EgressRoute, tags []string) (state v1alpha1.GroupState) {
	for _, r := range replicas {
		if suffix := r.Suffix(); suffix != "" && !slices.Contains(state.Suffixes, suffix) {
			state.Suffixes = append(state.Suffixes, suffix)
		}
		state.Ready, state.NoHTTPS = state.Ready || r.Ready(), state.NoHTTPS || r.HTTPSDisabled()
	}
	for _, route := range routes {
		if route.Spec.Egress != nil {
			mak.Set(&state.Routes, route.Name, routeState(replicas, route, tags))
		}
	}
	return state
}

func routeState(replicas []*Replica, route *v1alpha1.EgressRoute, tags []string) v1alpha1.RouteState {
	state := v1alpha1.RouteState{Egress: route.Spec.Egress.Digest()}
	for _, r := range replicas {
		if r.RoutesEgress(route) {
			state.Ready++
		}
	}
	if state.Ready > 0 {
		return state
	}
	if slices.ContainsFunc(replicas, func(r *Replica) bool { return r.CannotResolve(route) }) {
		state.Problem = v1alpha1.Problemf(reasons.TargetUnresolved,
			"the proxies see no tailnet host called %s, and look again about once a minute. If the name is right, a tailnet administrator "+
				"can add this to the tailnet's policy, with the host's tag or address as dst: %s",
			route.Spec.Egress.FQDN, tailnetpolicy.Egress(tags, route.Spec.Egress))
	}
	for _, r := range replicas {
		state.Problem = cmp.Or(r.CannotReach(route.Spec.Egress), state.Problem)
	}
	return state
}
