package tailscale

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// SetStatus is the part of a status that Connectors and PeerRelays share.
type SetStatus struct {
	// ObservedGeneration is the generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are summed up by Ready.
	//
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Identities records each device that a replica has had and that is not yet
	// deleted, so that it can be deleted even if its state Secret goes first.
	Identities []Identity `json:"identities,omitempty"`
	// Logins records each auth key that may have made a device that is not among
	// the identities yet.
	Logins []Login `json:"logins,omitempty"`
}

// oneUnlessSet returns the number of replicas of a kind that has one by default.
func oneUnlessSet(replicas *int32) int {
	if replicas == nil {
		return 1
	}
	return max(int(*replicas), 0)
}
