package tailscale

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ConditionTailnetReady is true while a Tailnet's credentials work.
const ConditionTailnetReady = "TailnetReady"

// Tailnet is a further tailnet that proxies can join, by naming it in their spec.tailnet.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=tn
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="TailnetReady")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Tailnet struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec TailnetSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status TailnetStatus `json:"status,omitzero"`
}

// TailnetSpec says how to reach a tailnet.
type TailnetSpec struct {
	// LoginURL is the control server, which also serves the Tailscale API. If it is
	// empty, that is Tailscale's own, whatever the syncer's login server is.
	LoginURL string `json:"loginUrl,omitempty"`
	// Credentials let the syncer call the API.
	Credentials TailnetCredentials `json:"credentials"`
}

// TailnetCredentials point at an OAuth client or a federated identity.
type TailnetCredentials struct {
	// SecretName names a Secret in the syncer's credentials namespace, or else in
	// that of the proxies. It has client_id, and either client_secret or audience.
	SecretName string `json:"secretName"`
}

// TailnetStatus says whether the credentials work.
type TailnetStatus struct {
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
