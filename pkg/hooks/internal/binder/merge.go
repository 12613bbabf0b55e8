package binder

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// maxParts bounds the size and the labels of a VIPService.
const maxParts = 64

// merger is what the Ingresses of one namespace make of a hostname together.
type merger struct {
	// holder is the claim whose settings the name has, with the routes of all.
	holder *claim
	// parts is empty if the holder's routes are the only ones.
	parts []v1alpha1.Part
	// refused has the Ingresses of the namespace that cannot take part, and why.
	refused map[*claim]*v1alpha1.Problem
}

// merge joins the paths of the Ingresses that claim a hostname in the holder's namespace. The claims and
// the closures are oldest first, and the oldest that has a path gets it. A closure's paths have no backend.
func (f *facts) merge(current *v1alpha1.VIPServiceSpec, holder *claim, claims, closures []*claim) merger {
	if holder.Offer.Web == nil || len(claims) == 1 && len(closures) == 0 {
		return merger{holder: holder}
	}
	outsider := func(c *claim) bool { return c.Offer.Web == nil || !sameNamespace(holder.source, c.source) }
	claims, closures = slices.DeleteFunc(slices.Clone(claims), outsider), slices.DeleteFunc(slices.Clone(closures), outsider)

	m := merger{holder: keeperOfSettings(current, holder, claims), refused: map[*claim]*v1alpha1.Problem{}}
	g, _ := f.groups.forOffer(m.holder.ProxyGroup, m.holder.Offer)
	members := m.admit(current, claims, func(c *claim) []v1alpha1.Domain { return f.servedDomains(c.Offer, g) })
	if len(members) == 1 && len(closures) == 0 {
		return m
	}
	owners := pathOwners(slices.SortedStableFunc(slices.Values(slices.Concat(closures, members)), byAge))
	offer := *m.holder.Offer
	offer.Web = new(*offer.Web)
	offer.Web.Routes = mergedRoutes(owners, closures)
	offer.Domains = mergedDomains(members, closures, offer.Web)
	offer.Domains = f.servedDomains(&offer, g)
	for _, c := range members {
		problem, served := lostPaths(c, owners)
		someOwn, allOwn := domainShare(c, &offer)
		if problem != nil && allOwn {
			problem = sharesName(c)
		}
		if !served && !someOwn && c != m.holder {
			m.refused[c] = v1alpha1.Problemf(reasons.HostnameTaken, "older Ingresses have every path of this one: %s", problem.Message)
			continue
		}
		m.parts = append(m.parts, v1alpha1.Part{Source: c.source, Digest: c.Offer.Digest(), Problem: cmp.Or(problem, c.detour)})
		offer.RetainSeconds = max(offer.RetainSeconds, c.Offer.RetainSeconds)
	}
	m.holder = m.holder.withOffer(&offer)
	return m
}

// keeperOfSettings passes the name on if the holder has changed its settings and another
// Ingress with a part has not. An edit of one Ingress then changes nothing for the others.
func keeperOfSettings(current *v1alpha1.VIPServiceSpec, holder *claim, claims []*claim) *claim {
	for _, c := range append([]*claim{holder}, claims...) {
		if hasPart(current, c.source) && difference(c, current.ProxyGroup, &current.Offer) == "" {
			return c
		}
	}
	return holder
}

// hasPart goes by name, so that an object which replaces one, as in a restore, has its part.
func hasPart(spec *v1alpha1.VIPServiceSpec, source v1alpha1.Source) bool {
	return slices.ContainsFunc(spec.Parts, func(part v1alpha1.Part) bool { return nameOf(part.Source) == nameOf(source) })
}

// admit returns the claims that may have a part, and refuses those that disagree with the holder. An
// Ingress with just the holder's paths and domains is left out too: it is a rival for the name, whatever its age.
func (m merger) admit(current *v1alpha1.VIPServiceSpec, claims []*claim, servedDomains func(*claim) []v1alpha1.Domain) []*claim {
	holder := m.holder
	isRival := func(c *claim) bool {
		isNew := func(domain v1alpha1.Domain) bool { return !slices.Contains(holder.Offer.Hosts(), domain.Host) }
		return !hasPart(current, c.source) && paths(c).Equal(paths(holder)) && !slices.ContainsFunc(servedDomains(c), isNew)
	}
	members := []*claim{holder}
	for _, c := range claims {
		switch differs := difference(c, holder.ProxyGroup, holder.Offer); {
		case c.source.UID == holder.source.UID, isRival(c):
		case differs != "":
			m.refused[c] = v1alpha1.Problemf(reasons.HostSettingsDiffer,
				"hostname %q is served for %s, which differs in %s; make the two agree, or choose another hostname",
				c.hostname(), holder.source, differs)
		case !hasPart(current, c.source) && max(len(members), len(current.Parts)) >= maxParts:
			m.refused[c] = v1alpha1.Problemf(reasons.ClaimTooLarge,
				"hostname %q has the %d Ingresses that may share one; join some", c.hostname(), maxParts)
		default:
			members = append(members, c)
		}
	}
	return slices.SortedFunc(slices.Values(members), byAge)
}

// difference names the annotation in which a claim differs from the settings of a name, or returns "".
func difference(c *claim, group string, offer *v1alpha1.Offer) string {
	switch web := cmp.Or(offer.Web, &v1alpha1.Web{}); {
	case c.ProxyGroup != group:
		return names.AnnotationProxyGroup
	case !slices.Equal(c.Offer.Tags, offer.Tags):
		return names.AnnotationTags
	case c.Offer.Web.HTTPS != web.HTTPS:
		return names.AnnotationHTTPOnly
	case c.Offer.Web.HTTP != web.HTTP:
		return names.AnnotationHTTPEndpoint + " or " + names.AnnotationHTTPRedirect
	case c.Offer.AsksFunnel != offer.AsksFunnel:
		return names.AnnotationFunnel
	default:
		return ""
	}
}

func paths(c *claim) sets.Set[v1alpha1.Route] {
	all := sets.New[v1alpha1.Route]()
	for _, route := range c.Offer.Web.Routes {
		all.Insert(route.Requests())
	}
	return all
}

// ownedRoute is a route and the claim that it comes from.
type ownedRoute struct {
	route v1alpha1.Route
	owner *claim
}

// pathOwners gives each path to the first claim that has it. A key is a route without its backend.
func pathOwners(claims []*claim) map[v1alpha1.Route]ownedRoute {
	owners := map[v1alpha1.Route]ownedRoute{}
	for _, c := range slices.Backward(claims) {
		for _, route := range c.Offer.Web.Routes {
			owners[route.Requests()] = ownedRoute{route, c}
		}
	}
	return owners
}

// mergedRoutes returns the routes by path, with a prefix before an exact one.
func mergedRoutes(owners map[v1alpha1.Route]ownedRoute, closures []*claim) []v1alpha1.Route {
	closesAll := slices.ContainsFunc(closures, func(c *claim) bool { return len(c.Offer.Web.Routes) == 0 })
	routes := slices.SortedFunc(maps.Keys(owners), func(a, b v1alpha1.Route) int {
		if a.Mount == b.Mount && a.Exact {
			return 1
		}
		return cmp.Or(strings.Compare(a.Mount, b.Mount), -1)
	})
	for i := range routes {
		if !closesAll {
			routes[i] = owners[routes[i]].route
		}
	}
	return routes
}

// lostPaths tells a claim of the first of its paths that is not served as it asks, and reports whether any is.
func lostPaths(c *claim, owners map[v1alpha1.Route]ownedRoute) (problem *v1alpha1.Problem, served bool) {
	for _, route := range c.Offer.Web.Routes {
		if got := owners[route.Requests()]; got.route == route {
			served = true
		} else if problem == nil {
			problem = v1alpha1.Problemf(reasons.PathTaken, "path %.200q of hostname %q belongs to the older %s; remove it from one of the two",
				route.Mount, c.hostname(), got.owner.source)
		}
	}
	return problem, served || problem == nil
}

func (c *claim) withOffer(offer *v1alpha1.Offer) *claim {
	changed := *c
	changed.ExposureSpec = new(*c.ExposureSpec)
	changed.Offer = offer
	return &changed
}
