package proxygroup

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

// answer completes a status with the group's devices and conditions.
func answer(o observed, status tailscale.ProxyGroupStatus, parts ...proxyset.Part) webhook.Response {
	summary := proxyset.Summary{
		Types:  []string{tailscale.ConditionGroupReady, v1alpha1.ConditionReady},
		Reason: reasons.GroupReady,
		Events: o.Manages(conditions.Events),
	}
	var response webhook.Response
	response, status.Conditions = o.proxies.Answer(summary, parts...)
	status.Devices = o.proxies.Devices()
	if stillStock(o.group) {
		status.Devices, status.URL = o.group.Status.Devices, cmp.Or(status.URL, o.group.Status.URL)
	}
	response.Status = status
	return response
}

// availability says whether there is a replica to carry traffic.
func availability(o observed) proxyset.Part {
	if stillStock(o.group) {
		// Its state Secrets are not ours to read yet.
		if earlier := meta.FindStatusCondition(o.group.Status.Conditions, tailscale.ConditionAvailable); earlier != nil {
			return proxyset.Part{Conditions: []metav1.Condition{*earlier}}
		}
		return proxyset.Part{}
	}

	available := conditions.True(tailscale.ConditionAvailable, reasons.GroupCreating, o.proxies.Tally())
	switch o.proxies.Up() {
	case 0:
		available.Status = metav1.ConditionFalse
	case o.proxies.Size():
		available.Reason = reasons.GroupAvailable
	}
	return proxyset.Part{Conditions: []metav1.Condition{available}}
}
