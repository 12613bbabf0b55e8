package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ExposurePolicy limits what the Ingresses and Services of some namespaces may
// claim. Where several policies limit the same thing, any one of them may allow it.
// Once there is a policy, a namespace that none matches makes no new claim.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=tailsyncer
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Namespaces,type=string,JSONPath=`.spec.namespaces`
// +kubebuilder:printcolumn:name=Matches,type=integer,JSONPath=`.status.matches`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type ExposurePolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec ExposurePolicySpec `json:"spec"`
	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status ExposurePolicyStatus `json:"status,omitzero"`
}

// ExposurePolicySpec holds lists of patterns, in which * matches any text and
// {namespace} is the claim's namespace. An absent list sets no limit, and an
// empty one allows nothing.
//
// +kubebuilder:validation:XValidation:rule="has(self.namespaces) || has(self.namespaceSelector)",message="set namespaces, namespaceSelector or both"
type ExposurePolicySpec struct {
	// Namespaces are the namespaces that the policy applies to.
	//
	// +kubebuilder:validation:MinItems=1
	// +optional
	Namespaces []string `json:"namespaces,omitempty"`
	// NamespaceSelector picks namespaces by label. If namespaces is set too, both must match.
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`
	// Tags are the tags that a Tailscale Service or a dedicated proxy may have, the default ones included.
	// +optional
	Tags []string `json:"tags,omitzero"`
	// Hostnames are the DNS labels that may be claimed.
	// +optional
	Hostnames []string `json:"hostnames,omitzero"`
	// EgressTargets are the MagicDNS names, addresses and CIDR ranges that an
	// egress Service may point at.
	// +optional
	EgressTargets []string `json:"egressTargets,omitzero"`
	// Funnel are the hostnames that may be served to the public internet.
	// +optional
	Funnel []string `json:"funnel,omitzero"`
	// DedicatedProxies are the sorts of Pod that an object may have to itself:
	// userspace, which an Ingress needs, and privileged, which a Service or
	// cluster-traffic forwarding needs.
	// +optional
	DedicatedProxies []string `json:"dedicatedProxies,omitzero"`
	// ProxyClasses are the classes that an object may pick for its dedicated proxy.
	// +optional
	ProxyClasses []string `json:"proxyClasses,omitzero"`
}

// ExposurePolicyStatus is how the policy is understood.
type ExposurePolicyStatus struct {
	// ObservedGeneration is the generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Matches counts the namespaces that the policy applies to.
	// +optional
	Matches int `json:"matches"`
	// Namespaces are the first 500 of those, by name.
	Namespaces []string `json:"namespaces,omitempty"`
	// Conditions holds Ready, which is false while a pattern or the selector is invalid.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
