package takeover

import (
	"context"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

var (
	admissionPolicies = admissionv1.SchemeGroupVersion.WithResource("validatingadmissionpolicies")
	admissionBindings = admissionv1.SchemeGroupVersion.WithResource("validatingadmissionpolicybindings")
)

// readPolicies finds what the stock operator made of ProxyGroupPolicies. It gives
// them no label and no owner.
func (s *survey) readPolicies(ctx context.Context, client dynamic.Interface, _ Options) error {
	policies, err := kube.List[admissionv1.ValidatingAdmissionPolicy](ctx, client, admissionPolicies, "", "")
	if err != nil {
		return err
	}
	s.policies = slices.DeleteFunc(policies, func(policy *admissionv1.ValidatingAdmissionPolicy) bool {
		stockName := strings.HasPrefix(policy.Name, "ts-ingress-") || strings.HasPrefix(policy.Name, "ts-egress-")
		return !stockName || !slices.ContainsFunc(policy.Spec.Validations, func(validation admissionv1.Validation) bool {
			return strings.HasPrefix(validation.Message, `Annotation "`+names.AnnotationProxyGroup+`"`)
		})
	})
	bindings, err := kube.List[admissionv1.ValidatingAdmissionPolicyBinding](ctx, client, admissionBindings, "", "")
	s.policyBindings = kube.ByName(bindings)
	return err
}

// removePolicies leaves the ProxyGroupPolicies to the binder. These would go on
// enforcing them as they were on the day of the switch.
func (s *survey) removePolicies() []step {
	var steps []step
	for _, policy := range s.policies {
		if binding := s.policyBindings[policy.Name]; binding != nil {
			steps = append(steps, step{description: "delete ValidatingAdmissionPolicyBinding " + binding.Name, change: remove(admissionBindings, binding)})
		}
		steps = append(steps, step{description: "delete ValidatingAdmissionPolicy " + policy.Name, change: remove(admissionPolicies, policy)})
	}
	return steps
}
