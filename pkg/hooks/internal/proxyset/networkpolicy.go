package proxyset

import (
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// NetworkPolicyRules selects the policy that an earlier parent left, and those that
// the administrator wrote. Other sets' policies select other Pods.
func (s Spec) NetworkPolicyRules() []webhook.Rule {
	policies := networkingv1.SchemeGroupVersion.WithResource("networkpolicies")
	unmanaged := metav1.LabelSelectorRequirement{Key: names.LabelManaged, Operator: metav1.LabelSelectorOpDoesNotExist}
	return []webhook.Rule{
		s.NotOwn(webhook.Labelled(policies, s.Labels)).In(s.Namespace),
		s.NotOwn(webhook.All(policies), unmanaged).In(s.Namespace),
	}
}

// Guarded reports whether the set's NetworkPolicy exists.
func (s Set) Guarded() bool {
	return s.Children.NetworkPolicies.Get(s.Namespace, s.NetworkPolicyName()) != nil
}

// guard returns the NetworkPolicy of a set that has a private route.
//
// Policies add up. Beside one of the administrator's, ours could only admit more,
// so it then admits nobody, and is there for the day that the other goes.
func (s Set) guard(plan Plan) Part {
	var audiences []workload.Audience
	switch {
	case s.OnlyFrom != "":
		audiences = []workload.Audience{{Namespace: s.OnlyFrom}}
	case plan.Audiences != nil:
		audiences = append([]workload.Audience{{Ports: s.OwnPorts(plan.WireGuardPort)}}, plan.Audiences...)
	default:
		return Part{}
	}

	var part Part
	admitted := audiences
	for _, other := range s.Related.NetworkPolicies.Sorted() {
		if other.Name == s.NetworkPolicyName() || !s.IsolatedBy(other) {
			continue
		}
		admitted = nil
		isWidened := func(audience workload.Audience) bool {
			return slices.ContainsFunc(other.Spec.Ingress, audience.WidenedBy)
		}
		if i := slices.IndexFunc(audiences, isWidened); i >= 0 {
			part.Warnings = append(part.Warnings, v1alpha1.Problemf(reasons.RouteNotPrivate,
				"NetworkPolicy %s/%s admits other namespaces to an egress route that is only for namespace %s; narrow its spec.ingress, or delete it",
				s.Namespace, other.Name, audiences[i].Namespace))
		}
	}
	part.Objects = []metav1.Object{s.NetworkPolicy(admitted)}
	return part
}
