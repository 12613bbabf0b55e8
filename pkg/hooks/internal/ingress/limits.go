package ingress

import (
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
)

// The limits of one Ingress. They bound the work of reading it.
const (
	// maxHosts also bounds the rules of the customize hook.
	maxHosts = 100
	// maxSpellings lets each host be a short name, a name on the tailnet and an own domain. A domain may have a table of its own.
	maxSpellings = 3 * maxHosts
	maxPaths     = 1000
	maxPathBytes = 1024
)

// withinLimits says which limit an Ingress is past, if any. It then returns a copy
// that has only the hosts and paths which the Ingress claims already.
func withinLimits(ingress *networkingv1.Ingress, source *claim.Source) (*networkingv1.Ingress, *v1alpha1.Problem) {
	problem := checkLimits(ingress)
	if problem == nil {
		return ingress, nil
	}
	mounts, bounded, byWildcard := source.Mounts(), ingress.DeepCopy(), wildcardMentions(ingress)
	has := func(host string) bool { return source.Has(firstLabel(host)) }
	for i := range bounded.Spec.TLS {
		bounded.Spec.TLS[i].Hosts = slices.DeleteFunc(bounded.Spec.TLS[i].Hosts, func(host string) bool {
			return !has(host) && !slices.ContainsFunc(byWildcard[host], func(covered mention) bool { return has(covered.value) })
		})
	}
	bounded.Spec.Rules = slices.DeleteFunc(bounded.Spec.Rules, func(rule networkingv1.IngressRule) bool {
		if rule.HTTP == nil || (rankOf(rule.Host) == rankHost && !has(rule.Host)) {
			return true
		}
		rule.HTTP.Paths = slices.DeleteFunc(rule.HTTP.Paths, func(entry networkingv1.HTTPIngressPath) bool {
			read, _ := readPath("", rule.Host, entry)
			return !mounts.Has(read.route.Mount)
		})
		return len(rule.HTTP.Paths) == 0
	})
	if tooMany(bounded) != nil {
		bounded.Spec.TLS, bounded.Spec.Rules, bounded.Spec.DefaultBackend = nil, nil, nil
	}
	return bounded, problem
}

func checkLimits(ingress *networkingv1.Ingress) *v1alpha1.Problem {
	for i, rule := range ingress.Spec.Rules {
		for j, entry := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
			if len(entry.Path) > maxPathBytes {
				return v1alpha1.Problemf(reasons.ClaimTooLarge,
					"spec.rules[%d].http.paths[%d].path has %d bytes, and a path may have %d; shorten it", i, j, len(entry.Path), maxPathBytes)
			}
		}
	}
	return tooMany(ingress)
}

func tooMany(ingress *networkingv1.Ingress) *v1alpha1.Problem {
	paths := 0
	for _, rule := range ingress.Spec.Rules {
		paths += max(len(ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths), 1)
	}
	mentioned, hostnames, spellings := mentions(ingress, defaultName{}), sets.New[string](), sets.New[string]()
	for _, given := range mentioned {
		hostnames.Insert(firstLabel(given.value))
		spellings.Insert(given.value)
	}
	switch {
	case paths > maxPaths:
		return v1alpha1.Problemf(reasons.ClaimTooLarge, "spec.rules has %d paths, and an Ingress may have %d; split it up", paths, maxPaths)
	case len(hostnames) > maxHosts || len(spellings) > maxSpellings || len(mentioned) > maxPaths:
		return v1alpha1.Problemf(reasons.ClaimTooLarge, "an Ingress may have %d hosts; split it up", maxHosts)
	default:
		return nil
	}
}
