// Package policy holds claims against an administrator's rules for shared clusters.
package policy

import (
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// Rules are all the policies of a cluster.
type Rules struct {
	groups map[string]*tailscale.ProxyGroupPolicySpec
	limits []*v1alpha1.ExposurePolicy
}

// New gathers policies, which must be in a fixed order for messages to be.
func New(groups []*tailscale.ProxyGroupPolicy, limits []*v1alpha1.ExposurePolicy) Rules {
	rules := Rules{groups: map[string]*tailscale.ProxyGroupPolicySpec{}, limits: limits}
	for _, policy := range groups {
		union := rules.groups[policy.Namespace]
		if union == nil {
			union = new(tailscale.ProxyGroupPolicySpec)
			rules.groups[policy.Namespace] = union
		}
		union.Ingress = append(union.Ingress, policy.Spec.Ingress...)
		union.Egress = append(union.Egress, policy.Spec.Egress...)
	}
	return rules
}

// CheckOffer says why a namespace may not make an offer through a group, or returns nil.
func (r Rules) CheckOffer(namespace, group string, offer *v1alpha1.Offer) *v1alpha1.Problem {
	if offer.APIServer {
		return nil // Only an administrator can make a ProxyGroup.
	}
	if allowed := r.groups[namespace]; allowed != nil && !slices.Contains(allowed.Ingress, group) {
		return denied("ProxyGroupPolicy", namespace, "ingress ProxyGroup", group, allowed.Ingress)
	}
	if problem := r.limit(namespace, hostnames, offer.Hostname); problem != nil {
		return problem
	}
	for _, tag := range offer.Tags {
		if problem := r.limit(namespace, tags, tag); problem != nil {
			return problem
		}
	}
	return nil
}

// CheckEgress says why a namespace may not reach a target through a group, or returns nil.
func (r Rules) CheckEgress(namespace, group string, egress *v1alpha1.Egress) *v1alpha1.Problem {
	if allowed := r.groups[namespace]; allowed != nil && !slices.Contains(allowed.Egress, group) {
		return denied("ProxyGroupPolicy", namespace, "egress ProxyGroup", group, allowed.Egress)
	}
	return r.limit(namespace, egressTargets, egress.FQDN+egress.IP)
}

// subject is one of the things that an ExposurePolicy limits.
type subject struct {
	noun     string
	patterns func(*v1alpha1.ExposurePolicySpec) []string
}

var (
	hostnames     = subject{"hostname", func(s *v1alpha1.ExposurePolicySpec) []string { return s.Hostnames }}
	tags          = subject{"tag", func(s *v1alpha1.ExposurePolicySpec) []string { return s.Tags }}
	egressTargets = subject{"egress target", func(s *v1alpha1.ExposurePolicySpec) []string { return s.EgressTargets }}
)

func (r Rules) limit(namespace string, what subject, value string) *v1alpha1.Problem {
	var limitedBy, allowed []string
	for _, policy := range r.limits {
		patterns := what.patterns(&policy.Spec)
		if patterns == nil || !matchesAny(policy.Spec.Namespaces, namespace, namespace) {
			continue
		}
		if matchesAny(patterns, namespace, value) {
			return nil
		}
		limitedBy, allowed = append(limitedBy, policy.Name), append(allowed, patterns...)
	}
	if limitedBy == nil {
		return nil
	}
	return denied("ExposurePolicy "+strings.Join(limitedBy, ", "), namespace, what.noun, value, allowed)
}

func matchesAny(patterns []string, namespace, value string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(pattern)), ".")
		if address, err := netip.ParseAddr(value); err == nil {
			if prefix, err := netip.ParsePrefix(pattern); err == nil {
				return prefix.Contains(address)
			}
			if exact, err := netip.ParseAddr(pattern); err == nil {
				return exact == address
			}
		}
		// A malformed pattern matches nothing, and the refusal quotes it.
		matched, _ := path.Match(strings.ReplaceAll(pattern, "{namespace}", namespace), strings.ToLower(value))
		return matched
	})
}

func denied(by, namespace, noun, value string, allowed []string) *v1alpha1.Problem {
	choices := "none"
	if len(allowed) > 0 {
		choices = strings.Join(slices.Compact(slices.Sorted(slices.Values(allowed))), ", ")
	}
	return v1alpha1.Problemf(reasons.PolicyDenied,
		"%s does not let namespace %s use %s %q (allowed: %s); choose another or ask an administrator",
		by, namespace, noun, value, choices)
}
