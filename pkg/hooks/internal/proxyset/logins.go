package proxyset

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
)

// outdatedRevision is a revision that no StatefulSet has.
const outdatedRevision = "device-invalid"

// WithKeys returns the set less the keys that no new Pod may start with: those that are withdrawn,
// and those that the request's status lacks. A stale status may replace ours, and without the
// record of its key, a device that loses its state Secret could not be found again.
func (s Set) WithKeys(identities identity.Outcome) Set {
	s.Known = slices.Clone(s.Known)
	for ordinal, r := range s.Known {
		recorded := slices.ContainsFunc(s.Parent.Logins, func(login tailscale.Login) bool { return login.KeyID == r.Key.ID })
		if identities.Keys[ordinal].Secret != r.Key.Secret || r.Key.ID != "" && !recorded {
			s.Known[ordinal].Key.Secret = ""
		}
	}
	return s
}

// Restarts has the StatefulSet replace each Pod that runs on with an invalid device, and in turn those that are stale.
//
// A hook cannot delete a Pod, but a StatefulSet replaces one whose label names another revision.
// With an owner reference of ours on it, Metacontroller applies that label, and adds no second controller.
func (s Set) Restarts(plan Plan) Part {
	var part Part
	owner := metav1.NewControllerRef(s.Parent, s.Parent.GroupVersionKind())
	owner.Controller, owner.BlockOwnerDeletion = nil, nil
	for _, ordinal := range slices.Concat(plan.Identities.Restart, s.nextStale(plan)) {
		pod := s.Known[ordinal].Pod
		if s.KeepsPods || pod.DeletionTimestamp != nil || pod.Labels[appsv1.StatefulSetRevisionLabel] == outdatedRevision {
			continue
		}
		part.Objects = append(part.Objects, &metav1.PartialObjectMetadata{
			TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "Pod"),
			ObjectMeta: metav1.ObjectMeta{
				Namespace: pod.Namespace, Name: pod.Name, OwnerReferences: []metav1.OwnerReference{*owner},
				Labels: map[string]string{appsv1.StatefulSetRevisionLabel: outdatedRevision},
			},
		})
	}
	return part
}

// nextStale returns the ordinal of one stale replica, while every replica serves and none is due to be replaced.
func (s Set) nextStale(plan Plan) []int {
	busy := func(r Replica) bool { return !s.serves(r, plan) || !s.renewed(r) }
	if plan.Stale == nil || len(plan.Identities.Restart) > 0 || s.Running() == nil || slices.ContainsFunc(s.Wanted(), busy) {
		return nil
	}
	if ordinal := slices.IndexFunc(s.Wanted(), plan.Stale); ordinal >= 0 {
		return []int{ordinal}
	}
	return nil
}

// Invalid reports whether the status has the replica's device as deleted or expired.
func (r Replica) Invalid() bool { return r.invalid }

// stateIn returns what some records say of the replica's device.
func (r Replica) stateIn(identities []tailscale.Identity) tailscale.DeviceState {
	if at := slices.IndexFunc(identities, func(i tailscale.Identity) bool { return i.DeviceID == r.DeviceID() }); at >= 0 {
		return identities[at].State
	}
	return ""
}
