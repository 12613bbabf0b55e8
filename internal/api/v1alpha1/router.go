package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RouterConfig is what a group's routers are to serve, with references in place of keys. The group owns it, and
// its hook writes the routers' Secret. The group's own hook cannot read the keys, because Metacontroller asks
// which Secrets a parent needs only when its spec changes.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
type RouterConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec RouterConfigSpec `json:"spec"`
	// +optional
	Status RouterConfigStatus `json:"status,omitzero"`
}

// RouterConfigSpec is written by the group's hook.
//
// +structType=atomic
type RouterConfigSpec struct {
	// Namespace is that of the proxies.
	Namespace string `json:"namespace"`
	// Plan has the names and their listeners, as JSON.
	Plan string `json:"plan"`
}

// RouterConfigStatus is read by the group's hook.
//
// +structType=atomic
type RouterConfigStatus struct {
	// ObservedGeneration is the generation that was last looked at.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Written says what the routers' Secret was last seen to hold, as JSON.
	Written string `json:"written,omitempty"`
	// Problem says why that Secret cannot be written.
	Problem *Problem `json:"problem,omitempty"`
}

// RouterState is what a group's router Secret holds for one name.
type RouterState struct {
	// Ports are those on which some listener can answer.
	Ports []int32 `json:"ports,omitempty"`
	// Bytes is the size of the certificates that are stored for this name and for no older one.
	Bytes int `json:"bytes,omitzero"`
	// Certificates has at most one problem for each name of a listener.
	Certificates []ListenerProblem `json:"certificates,omitempty"`
}

// ListenerProblem is what is wrong with the certificates of a listener. An Ingress's listeners are named after their hosts.
type ListenerProblem struct {
	Listener string `json:"listener"`
	Problem  `json:",inline"`
	// Unusable says that the listener has no certificate at all, and so fails every handshake.
	Unusable bool `json:"unusable,omitzero"`
}
