package tailscale

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ProxyGroupPolicy limits the groups that the Ingresses and Services of its
// namespace may use. A namespace with no policy may use any group; one with
// several may use those that any of them lists.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Namespaced,shortName=pgp
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type ProxyGroupPolicy struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec ProxyGroupPolicySpec `json:"spec"`
	// +optional
	Status ProxyGroupPolicyStatus `json:"status,omitzero"`
}

// ProxyGroupPolicySpec lists groups by name. An empty list allows none.
type ProxyGroupPolicySpec struct {
	// Ingress lists the groups that may put the namespace's objects on the tailnet.
	Ingress []string `json:"ingress,omitempty"`
	// Egress lists the groups that may carry the namespace's egress Services.
	Egress []string `json:"egress,omitempty"`
}

// ProxyGroupPolicyStatus is accepted but never written.
type ProxyGroupPolicyStatus struct {
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
