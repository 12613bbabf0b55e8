package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// NameWatch looks at other objects for a VIPService, which has one only while it needs one. Metacontroller tries
// every parent of a kind on each related event, so such rules belong on a kind of which there are few.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
type NameWatch struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec NameWatchSpec `json:"spec"`
	// +optional
	Status NameWatchStatus `json:"status,omitzero"`
}

// NameWatchSpec is written by the VIPService's hook.
//
// +structType=atomic
type NameWatchSpec struct {
	// Question is what to look at, as JSON.
	Question string `json:"question"`
}

// NameWatchStatus is read by the VIPService's hook.
//
// +structType=atomic
type NameWatchStatus struct {
	// ObservedGeneration is the generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Findings are what was seen, as JSON.
	Findings string `json:"findings,omitempty"`
}

// Home is what a call to the default tailnet's API must know of the installation.
type Home struct {
	// ClusterID is the UID of kube-system.
	ClusterID types.UID `json:"clusterID,omitempty"`
	// Suffixes are the MagicDNS suffixes that the credentials must reach, separated by spaces.
	Suffixes string `json:"suffixes,omitempty"`
	// Fingerprint stands for the credentials that were last found to reach them.
	Fingerprint string `json:"fingerprint,omitempty"`
	// LoginServer is the one that those credentials were used with.
	LoginServer string `json:"loginServer,omitempty"`
}
