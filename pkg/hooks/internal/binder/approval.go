package binder

import (
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// tagsToApprove returns the tags of a name's group, but only while its status
// points at approval: every name is sent to every sync.
func (p *planner) tagsToApprove(current *v1alpha1.VIPService, spec *v1alpha1.VIPServiceSpec) []string {
	status, g := &current.Status, p.groups[spec.ProxyGroup]
	ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
	waiting := status.Approval == v1alpha1.ApprovalPending || status.Approval == v1alpha1.ApprovalPartial ||
		ready != nil && ready.Reason == reasons.CertificateOverdue
	switch {
	case g == nil || !waiting:
		return nil
	case len(g.Spec.Tags) == 0:
		return p.settings.DefaultTags
	default:
		return g.Spec.Tags
	}
}
