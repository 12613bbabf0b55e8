package proxyset

import (
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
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
