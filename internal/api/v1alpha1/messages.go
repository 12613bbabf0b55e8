package v1alpha1

import (
	"github.com/go-json-experiment/json"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The kinds in this file carry messages between controllers. Each is made again from other objects, so none needs a backup.
// A message is JSON in one string, which Metacontroller passes on without building a map for each field.

// Pack returns a message as JSON. The same value gives the same bytes.
func Pack(message any) string {
	text, _ := json.Marshal(message, json.Deterministic(true)) // Messages hold only strings, numbers and times.
	return string(text)
}

// Unpack reads a message, and reports whether the text was one.
func Unpack[T any](text string) (message T, ok bool) {
	if json.Unmarshal([]byte(text), &message) != nil {
		return *new(T), false
	}
	return message, true
}

// Shard decides on the hostnames that hash to it, and owns their VIPServices. The Binder makes a fixed number.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
type Shard struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec ShardSpec `json:"spec"`
	// +optional
	Status ShardStatus `json:"status,omitzero"`
}

// ShardSpec is written by the Binder.
//
// +structType=atomic
type ShardSpec struct {
	// Selector is read by Metacontroller.
	Selector metav1.LabelSelector `json:"selector"`
	// View is what the Shard needs to know of groups, policies, namespaces and the other Shards, as JSON.
	View string `json:"view"`
}

// ShardStatus is read by the Binder.
//
// +structType=atomic
type ShardStatus struct {
	// ObservedGeneration is the generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Tally is what the Shard holds and what it needs, as JSON.
	Tally string `json:"tally,omitempty"`
}

// NameList goes from a Shard to a ProxyGroup with the names to serve, or from a group to a Shard or the Binder with what its replicas say.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
type NameList struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Body is the list, as JSON.
	Body string `json:"body"`
}

// Answer tells an Ingress or a Service what has become of one claim. A Shard or the Binder writes it, with
// the claimant as its controller, so that it reaches the claimant's hook as a child.
//
// +kubebuilder:object:root=true
type Answer struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Body is the verdict, as JSON.
	Body string `json:"body,omitempty"`
}

// Mark records that an Ingress or a Service was labelled as ours. It outlasts a write that strips the label and the finalizer.
//
// +kubebuilder:object:root=true
type Mark struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`
}
