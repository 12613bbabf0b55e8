package claim

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/hook"
	"github.com/tailsyncer/tailsyncer/internal/names"
)

// event returns the Event that tells of a problem. Being a child, it comes back
// when it expires, and goes when the problem does.
func (c *Claimant) event(problem v1alpha1.Problem) *corev1.Event {
	event := &corev1.Event{
		TypeMeta: hook.TypeMeta(corev1.SchemeGroupVersion, "Event"),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: c.Object.Namespace,
			Name:      names.Event(c.Object.Name, c.Object.UID, problem.String()),
		},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: c.Kind.GroupVersion().String(),
			Kind:       c.Kind.Kind,
			Namespace:  c.Object.Namespace,
			Name:       c.Object.Name,
			UID:        c.Object.UID,
		},
		Type:           corev1.EventTypeWarning,
		Reason:         problem.Reason,
		Message:        problem.Message,
		Source:         corev1.EventSource{Component: "tailsyncer"},
		Count:          1,
		FirstTimestamp: metav1.NewTime(c.Now),
	}
	if observed := c.Events.Get(event.Namespace, event.Name); observed != nil {
		event.FirstTimestamp = observed.FirstTimestamp
	}
	event.LastTimestamp = event.FirstTimestamp
	return event
}
