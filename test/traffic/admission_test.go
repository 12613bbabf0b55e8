//go:build traffic && linux

package traffic

import (
	"errors"
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

func TestAPolicyThatRaisesARequestHasRefusedNothing(t *testing.T) {
	t.Parallel()
	w.Apply(t, `
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: adjust}
spec:
  failurePolicy: Fail
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [statefulsets], resourceNames: [adjusted], operations: [CREATE, UPDATE]}
  mutations:
    - patchType: JSONPatch
      jsonPatch: {expression: '[JSONPatch{op: "add", path: "/spec/template/spec/containers/0/resources/requests/cpu", value: "50m"}]'}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: adjust}
spec: {policyName: adjust}
`)
	// The API server takes some seconds to load a policy, so each try is another write.
	sets, tries := w.Kube.AppsV1().StatefulSets(cluster.ProxyNamespace), 0
	var group world.Object
	world.Eventually(t, "the policy has changed the StatefulSet", func() error {
		tries++
		group = w.ApplyGroup(t, "adjusted", "ingress", 0, fmt.Sprint("try", tries))
		set, err := sets.Get(t.Context(), "adjusted", metav1.GetOptions{})
		if err != nil {
			return err
		}
		return world.Equal(set.Spec.Template.Spec.Containers[0].Resources.Requests.Cpu().String(), "50m")
	})
	w.UseGroup(t, "adjusted", "ingress", 2)
	group.AwaitStatus(t, "reason:ProxyGroupReady")

	time.Sleep(35 * time.Second) // A difference is told once it has lasted 30 seconds.
	world.Consistently(t, "no child is reported as refused", func() error {
		events, err := w.Kube.CoreV1().Events("").List(t.Context(),
			metav1.ListOptions{FieldSelector: "reason=ChildRefused,involvedObject.name=adjusted"})
		return errors.Join(err, world.Equal(len(events.Items), 0))
	})
}
