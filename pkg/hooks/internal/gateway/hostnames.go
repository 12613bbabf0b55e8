package gateway

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/policy"
)

// firstLabel is the name of a hostname's Tailscale Service.
func firstLabel(hostname string) string {
	label, _, _ := strings.Cut(hostname, ".")
	return label
}

// onTailnet reports whether MagicDNS answers for a hostname.
func onTailnet(hostname string) bool {
	return !strings.Contains(hostname, ".") || names.UnderTSNet(hostname)
}

// splitter gives each exact hostname of a Gateway's routes a Tailscale Service, which is claimed for the routes' namespace.
type splitter struct {
	source    *claim.Source
	template  v1alpha1.Offer
	listeners []*listener
	outcomes  outcomes
}

// offers returns an offer for each first label. A route without an exact hostname, such as a redirect to HTTPS,
// applies to all of them. So it must be in the Gateway's own namespace.
func (s splitter) offers(attachments []attachment) (offers []v1alpha1.Offer) {
	byName, known := map[string][]attachment{}, policy.Namespaces{}
	var shared []attachment
	for _, a := range attachments {
		known[a.route.Namespace] = &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: a.route.Namespace, Labels: a.route.Labels}}
		switch name := firstLabel(a.hostname); {
		case !isExact(a.hostname) && a.route.Namespace == s.source.Meta.Namespace:
			shared = append(shared, a)
		case !isExact(a.hostname):
			s.outcomes.refuse(a.route, v1alpha1.Problemf(reasons.NoMatchingListenerHostname,
				"the Gateway gives each hostname its own Tailscale Service, which a wildcard cannot have; list exact names in spec.hostnames"))
		case claim.CheckHostname(name) != nil:
			s.outcomes.refuse(a.route, v1alpha1.Problemf(reasons.UnsupportedValue, "spec.hostnames: %v", claim.CheckHostname(name)))
		case !a.route.Refused || s.source.Has(name):
			byName[name] = append(byName[name], a)
		}
	}
	rules := policy.New(nil, s.source.Policies.Sorted(), known)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if offer, ok := s.chooseTenant(name, byName[name], rules); ok {
			own := s.oneDomain(name, s.ofTenant(offer, byName[name]))
			offer.Routed = s.outcomes.routed(s.narrow(own, shared))
			offers = append(offers, offer)
		}
	}
	return offers
}

// chooseTenant leaves a name with the namespace that has it. A free one goes to the oldest route that the ExposurePolicies
// allow it to. The Shard checks them again, but it is shown only one claim, so a route that it refuses would block the others.
func (s splitter) chooseTenant(name string, rivals []attachment, rules policy.Rules) (chosen v1alpha1.Offer, found bool) {
	incumbent, allowed := s.source.TenantOf(name), false
	for _, a := range rivals {
		offer, problem := s.offerFor(name, a.route)
		switch {
		case problem != nil:
			s.outcomes.refuse(a.route, problem)
		case offer.Tenant == incumbent:
			return offer, true
		case !allowed && rules.For(offer.Tenant).CheckOffer(&offer, nil) == nil:
			chosen, found, allowed = offer, true, true
		case !found:
			chosen, found = offer, true
		}
	}
	return chosen, found
}

// offerFor returns the offer with a route's namespace and tags. If its tags cannot be read, a name that it has keeps its own.
func (s splitter) offerFor(name string, route *part) (v1alpha1.Offer, *v1alpha1.Problem) {
	offer := s.template
	offer.Hostname, offer.Tenant = name, route.Namespace
	if route.Tags == nil {
		return offer, nil
	}
	annotations := claim.ReadAnnotations(map[string]string{names.AnnotationTags: *route.Tags})
	offer.Tags = annotations.Offer(s.source.Settings).Tags
	problem := annotations.Problem(reasons.UnsupportedValue)
	if earlier := s.source.Offered(name); problem != nil && earlier.Tenant == offer.Tenant {
		offer.Tags = earlier.Tags
		s.outcomes.refuse(route, problem)
		return offer, nil
	}
	return offer, problem
}

// ofTenant returns the attachments of the routes that agree with an offer, and refuses the others.
func (s splitter) ofTenant(offer v1alpha1.Offer, rivals []attachment) (own []attachment) {
	for _, a := range rivals {
		switch other, problem := s.offerFor(offer.Hostname, a.route); {
		case problem != nil:
		case other.Tenant != offer.Tenant:
			s.outcomes.refuse(a.route, v1alpha1.Problemf(reasons.HostnameTaken,
				"hostname %q belongs to the routes of namespace %s; choose another first label", offer.Hostname, offer.Tenant))
		case !slices.Equal(other.Tags, offer.Tags):
			s.outcomes.refuse(a.route, v1alpha1.Problemf(reasons.HostSettingsDiffer,
				"an older route gives hostname %q other tags; make the two agree in %s", offer.Hostname, names.AnnotationTags))
		default:
			own = append(own, a)
		}
	}
	return own
}

// oneDomain keeps api.dev.example.com and api.prod.example.com from sharing one Tailscale Service, and so its rules
// of access. The domain that is being served stays, and otherwise the oldest route's does.
func (s splitter) oneDomain(name string, attachments []attachment) (kept []attachment) {
	var domain string
	for _, a := range attachments {
		if !onTailnet(a.hostname) && (domain == "" || s.serves(name, a.hostname)) {
			domain = a.hostname
		}
	}
	for _, a := range attachments {
		if !onTailnet(a.hostname) && a.hostname != domain {
			s.outcomes.refuse(a.route, v1alpha1.Problemf(reasons.HostCollision,
				"%s and %s are both %q on the tailnet, so only the first is served; give them different first labels", domain, a.hostname, name))
			continue
		}
		if next := s.outcomes[a.route]; !slices.Contains(next.hostnames, name) {
			next.hostnames = append(next.hostnames, name)
			s.outcomes[a.route] = next
		}
		kept = append(kept, a)
	}
	return kept
}

func (s splitter) serves(name, hostname string) bool {
	earlier := s.source.Offered(name).Routed
	return earlier != nil && slices.ContainsFunc(earlier.Listeners, func(l v1alpha1.Listener) bool { return l.Hostname == hostname })
}

// narrow returns the listeners of one Tailscale Service, and the attachments to them. For each of its hostnames and each port,
// that is the Gateway's most specific listener, cut down to that hostname.
func (s splitter) narrow(own, shared []attachment) (listeners []*listener, attachments []attachment) {
	var hostnames []string
	for _, a := range own {
		hostnames = append(hostnames, a.hostname)
	}
	slices.Sort(hostnames)
	hostnames = slices.Compact(hostnames)
	for _, l := range s.listeners {
		for _, hostname := range hostnames {
			taken := slices.ContainsFunc(listeners, func(other *listener) bool { return other.Port == l.Port && other.Hostname == hostname })
			if taken || !covers(l.Hostname, hostname) {
				continue
			}
			cut := *l
			if cut.Hostname = hostname; names.UnderTSNet(hostname) {
				cut.certificates, cut.uncertified = nil, false
			}
			listeners = append(listeners, &cut)
			for _, a := range slices.Concat(own, shared) {
				if a.listener == l && covers(a.hostname, hostname) {
					attachments = append(attachments, attachment{a.route, &cut, a.hostname})
				}
			}
		}
	}
	return listeners, attachments
}
