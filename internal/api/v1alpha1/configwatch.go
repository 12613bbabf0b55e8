package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ConfigWatch follows the config that one proxy Pod mounts. The Pod owns it, and is
// annotated with each new version, which makes the kubelet refresh its volumes at once.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Pod,type=string,JSONPath=`.metadata.ownerReferences[0].name`
// +kubebuilder:printcolumn:name=Version,type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type ConfigWatch struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec ConfigWatchSpec `json:"spec"`
	// +optional
	Status ConfigWatchStatus `json:"status,omitzero"`
}

// ConfigWatchSpec names objects in the Pod's namespace.
type ConfigWatchSpec struct {
	// Secret is the replica's own config. A nameserver has none.
	Secret string `json:"secret,omitempty"`
	// ConfigMap is the config that it shares with its peers, if any.
	ConfigMap string `json:"configMap,omitempty"`
}

// ConfigWatchStatus is what Metacontroller has seen of those objects.
type ConfigWatchStatus struct {
	// Version changes after each write to either of them.
	Version string `json:"version,omitempty"`
	// ServingPod is the UID of the replica's Pod while that serves. The Pod is then labelled for the disruption budget.
	ServingPod string `json:"servingPod,omitempty"`
}
