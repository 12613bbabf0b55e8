// Package policy holds claims against an administrator's rules for shared clusters,
// and tells each ExposurePolicy how it is understood.
package policy

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// Namespaces are the cluster's, by name.
type Namespaces = webhook.Set[metav1.PartialObjectMetadata]

// Rules are all the policies of a cluster. They are not safe for concurrent use.
type Rules struct {
	groups     map[string]*tailscale.ProxyGroupPolicySpec
	limits     []*v1alpha1.ExposurePolicy
	namespaces Namespaces
	// tenants is filled as namespaces are asked about.
	tenants map[string]*Tenant
}

// New gathers policies, which must be in a fixed order for messages to be.
func New(groups []*tailscale.ProxyGroupPolicy, limits []*v1alpha1.ExposurePolicy, namespaces Namespaces) Rules {
	rules := Rules{map[string]*tailscale.ProxyGroupPolicySpec{}, limits, namespaces, map[string]*Tenant{}}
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

// LimitEgress reports whether any namespace's egress targets are limited. Its Pods
// must then be kept off the routes of every other namespace.
func (r Rules) LimitEgress() bool {
	return slices.ContainsFunc(r.limits, func(policy *v1alpha1.ExposurePolicy) bool { return policy.Spec.EgressTargets != nil })
}

// Tenant is one namespace and the policies that apply to it.
//
// Its checks say why the namespace may not have something, or return nil. They also
// take, as had, what the same object was granted before. An object keeps that grant when no
// policy matches its namespace any more, or when a namespace with a longer name appears.
type Tenant struct {
	// Unmatched warns that there are ExposurePolicies, and that none applies.
	Unmatched *v1alpha1.Problem
	// Longer are the namespaces whose names contain this one's, sorted. It is empty if there are no ExposurePolicies.
	Longer []string

	namespace string
	groups    *tailscale.ProxyGroupPolicySpec
	limits    []*v1alpha1.ExposurePolicy
}

// For returns the policies of one namespace.
func (r Rules) For(namespace string) *Tenant {
	if known := r.tenants[namespace]; known != nil {
		return known
	}
	t := &Tenant{namespace: namespace, groups: r.groups[namespace]}
	r.tenants[namespace] = t
	if len(r.limits) == 0 {
		return t
	}

	for _, policy := range r.limits {
		if applies(&policy.Spec, namespace, r.namespaces[namespace]) {
			t.limits = append(t.limits, policy)
		}
	}
	if len(t.limits) == 0 {
		t.Unmatched = v1alpha1.Problemf(reasons.NoPolicyMatches,
			"no ExposurePolicy matches namespace %s, so it keeps what it has and gets nothing new; ask an administrator to add it to one",
			namespace)
	}
	for other := range r.namespaces {
		if other != namespace && strings.Contains(other, namespace) {
			t.Longer = append(t.Longer, other)
		}
	}
	slices.Sort(t.Longer)
	return t
}

// CheckGroup holds a ProxyGroup against the namespace's ProxyGroupPolicies.
func (t *Tenant) CheckGroup(groupType tailscale.GroupType, group string) *v1alpha1.Problem {
	// Only an administrator can make a kube-apiserver group. A claim that names no group is reported elsewhere.
	if t.groups == nil || groupType == tailscale.TypeKubeAPIServer || group == "" {
		return nil
	}
	allowed := t.groups.Ingress
	if groupType == tailscale.TypeEgress {
		allowed = t.groups.Egress
	}
	if slices.Contains(allowed, group) {
		return nil
	}
	return t.denied("ProxyGroupPolicy", string(groupType)+" ProxyGroup", group, allowed)
}

// CheckOffer checks a hostname and its tags.
func (t *Tenant) CheckOffer(offer, had *v1alpha1.Offer) *v1alpha1.Problem {
	switch {
	case offer.APIServer:
		return nil
	case had == nil:
		had = &v1alpha1.Offer{}
	case len(had.Tags) == 0:
		had = offer // The record of a VIPService that is being made again has no tags.
	}
	return cmp.Or(t.check(hostnames, offer.Hostname, had.Hostname), t.checkTags(offer.Tags, had.Tags))
}

// CheckEgress checks a group's route to a tailnet host.
func (t *Tenant) CheckEgress(egress, had *v1alpha1.Egress) *v1alpha1.Problem {
	had = cmp.Or(had, &v1alpha1.Egress{})
	return t.check(egressTargets, egress.FQDN+egress.IP, had.FQDN+had.IP)
}

// CheckDevice checks a dedicated proxy, but for Funnel.
func (t *Tenant) CheckDevice(device, had *v1alpha1.Device) *v1alpha1.Problem {
	old := cmp.Or(had, &v1alpha1.Device{})
	return cmp.Or(
		t.check(pods, podSort(device), podSort(had)),
		t.check(hostnames, device.Hostname, old.Hostname),
		t.checkTags(device.Tags, old.Tags),
		t.check(egressTargets, device.EgressTarget(), old.EgressTarget()),
		t.check(proxyClasses, device.ProxyClass, old.ProxyClass),
	)
}

// CheckFunnel checks that a device may be on the public internet, if it asks for that.
func (t *Tenant) CheckFunnel(device, had *v1alpha1.Device) *v1alpha1.Problem {
	public := func(device *v1alpha1.Device) string {
		if device == nil || !device.Funnel {
			return ""
		}
		return device.Hostname
	}
	return t.check(funnels, public(device), public(had))
}

func podSort(device *v1alpha1.Device) string {
	switch {
	case device == nil:
		return ""
	case device.Privileged():
		return privileged
	default:
		return userspace
	}
}

func (t *Tenant) checkTags(wanted, had []string) *v1alpha1.Problem {
	for _, tag := range wanted {
		if problem := t.check(tags, tag, had...); problem != nil {
			return problem
		}
	}
	return nil
}

// check allows an empty value, which asks for nothing.
func (t *Tenant) check(what subject, value string, had ...string) *v1alpha1.Problem {
	isNew := !slices.Contains(had, value)
	switch {
	case value == "":
		return nil
	case t.Unmatched != nil && isNew:
		return v1alpha1.Problemf(reasons.PolicyDenied,
			"no ExposurePolicy matches namespace %s, so it may not use %s %q; ask an administrator to add it to one",
			t.namespace, what.noun, value)
	}

	var limitedBy, allowed []string
	for _, policy := range t.limits {
		if patterns := what.patterns(&policy.Spec); patterns != nil {
			limitedBy, allowed = append(limitedBy, policy.Name), append(allowed, patterns...)
		}
	}
	if limitedBy == nil {
		return nil
	}
	by := "ExposurePolicy " + strings.Join(limitedBy, ", ")
	if !matchesAny(allowed, t.namespace, value) {
		return t.denied(by, what.noun, value, allowed)
	}
	if other := t.meantFor(allowed, value); other != "" && isNew {
		return v1alpha1.Problemf(reasons.PolicyDenied,
			"%s keeps %s %q for namespace %s, and does not let namespace %s use it; choose another", by, what.noun, value, other, t.namespace)
	}
	return nil
}

// meantFor returns another namespace, with a longer name, to which the patterns also give the
// value, or "". So {namespace}-* gives team-a-db to team-a, and not to team.
func (t *Tenant) meantFor(patterns []string, value string) string {
	forAll := slices.DeleteFunc(slices.Clone(patterns), namesNamespace)
	if matchesAny(forAll, t.namespace, value) {
		return ""
	}
	for _, other := range t.Longer {
		if matchesAny(patterns, other, value) {
			return other
		}
	}
	return ""
}

func (t *Tenant) denied(by, noun, value string, allowed []string) *v1alpha1.Problem {
	choices := "none"
	if len(allowed) > 0 {
		choices = strings.Join(slices.Compact(slices.Sorted(slices.Values(allowed))), ", ")
	}
	return v1alpha1.Problemf(reasons.PolicyDenied,
		"%s does not let namespace %s use %s %q (allowed: %s); choose another or ask an administrator",
		by, t.namespace, noun, value, choices)
}
