package takeover

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
)

// stockGate is the readiness gate of the stock operator's egress Pods since v1.104. Only that operator opens
// it, and a hook cannot write a Pod's status. So the takeover stands in, until no Pod has the gate.
const stockGate corev1.PodConditionType = "tailscale.com/egress-services"

func (s *survey) gatedPods() []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(s.pods), func(pod *corev1.Pod) bool {
		group := parentKey{kind: kinds.ProxyGroup, name: pod.Labels[names.LabelParent]}
		return pod.Labels[names.LabelParentType] != names.ParentTypeGroup || s.isLeft(group) ||
			!slices.Contains(pod.Spec.ReadinessGates, corev1.PodReadinessGate{ConditionType: stockGate})
	})
}

// openGates lets the Pods that started after the stock operator stopped become ready, once they have
// logged in. Such a Pod would otherwise hold up the very rollout that removes its gate.
func (s *survey) openGates() []step {
	var steps []step
	for _, pod := range s.gatedPods() {
		state := s.secrets[pod.Name]
		if state == nil || slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == stockGate }) {
			continue
		}
		if proxy := replica.New(pod.Name, 0, pod, state.Data); proxy.Live() && proxy.FQDN() != "" {
			open := corev1.PodCondition{Type: stockGate, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}
			status := &corev1.PodStatus{Conditions: append(slices.Clone(pod.Status.Conditions), open)}
			steps = append(steps, step{
				description: "open the readiness gate of " + kube.Describe("Pod", pod),
				change:      change{resource: kube.Pods, object: pod, patch: &patch{Status: status}},
			})
		}
	}
	return steps
}

// awaitUngated ends the takeover only when no Pod needs anyone to open its gate.
func (s *survey) awaitUngated() []step {
	var steps []step
	for _, pod := range s.gatedPods() {
		steps = append(steps, step{
			description: fmt.Sprintf("wait for %s to be replaced", kube.Describe("Pod", pod)),
			blocker:     fmt.Sprintf("%s still has the readiness gate %s (see syncer status -A)", kube.Describe("Pod", pod), stockGate),
		})
	}
	return steps
}
