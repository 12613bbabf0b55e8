package v1alpha1

import (
	"github.com/go-json-experiment/json"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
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
	// RouterSecret is the config of its router, if it has one.
	RouterSecret string `json:"routerSecret,omitempty"`
}

// ConfigWatchStatus is what Metacontroller has seen of those objects.
type ConfigWatchStatus struct {
	// Version changes after each write to one of them.
	Version string `json:"version,omitempty"`
	// ServingPod is the UID of the replica's Pod while that serves. The Pod is then labelled for the disruption budget.
	ServingPod string `json:"servingPod,omitempty"`
}
