package policy

import (
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
)

// maxListed bounds the namespaces in a policy's status.
const maxListed = 500

type related struct {
	Namespaces Namespaces `json:"Namespace.v1"`
}

// NewController returns the controller that writes the status of each ExposurePolicy.
func NewController(now func() time.Time) webhook.Controller {
	return webhook.Hooks[v1alpha1.ExposurePolicy, webhook.None, related]{
		Name:   "exposurepolicy",
		Style:  webhook.Decorator,
		Parent: v1alpha1.GroupVersion.WithKind(kinds.ExposurePolicy.Name),
		Customize: func(*v1alpha1.ExposurePolicy) []webhook.Rule {
			return []webhook.Rule{webhook.All(corev1.SchemeGroupVersion.WithResource("namespaces"))}
		},
		Sync: func(_ context.Context, request *webhook.Request[v1alpha1.ExposurePolicy, webhook.None, related]) webhook.Response {
			return webhook.Response{Status: statusOf(request.Parent, request.Related.Namespaces, now())}
		},
	}
}

func statusOf(policy *v1alpha1.ExposurePolicy, namespaces Namespaces, now time.Time) v1alpha1.ExposurePolicyStatus {
	var matched []string
	for _, namespace := range namespaces.Sorted() {
		if applies(&policy.Spec, namespace.Name, namespace) {
			matched = append(matched, namespace.Name)
		}
	}
	var invalid *v1alpha1.Problem
	if found := mistakes(&policy.Spec); len(found) > 0 {
		invalid = v1alpha1.Problemf(reasons.PolicyInvalid, "%s", strings.Join(found, "; "))
	}
	ready := conditions.Unless(invalid, v1alpha1.ConditionReady, reasons.PolicyValid, "every pattern can be read")
	return v1alpha1.ExposurePolicyStatus{
		ObservedGeneration: policy.Generation, Matches: len(matched), Namespaces: matched[:min(len(matched), maxListed)],
		Conditions: conditions.Replace(policy.Status.Conditions, policy.Generation, now, conditions.Summarize(ready)...),
	}
}
