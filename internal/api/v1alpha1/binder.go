package v1alpha1

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// BinderName is the name of the one Binder.
const BinderName = "tailsyncer"

// ConditionAPIReady is the Binder's condition about the Tailscale API.
const ConditionAPIReady = "TailscaleAPIReady"

// Binder owns the Shards, and every EgressRoute and DedicatedProxy. There is one, called tailsyncer.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="self.metadata.name == 'tailsyncer'",message="the Binder must be called tailsyncer"
// +kubebuilder:printcolumn:name=Operator ID,type=string,JSONPath=`.status.operatorID`
// +kubebuilder:printcolumn:name=API,type=string,JSONPath=`.status.conditions[?(@.type=="TailscaleAPIReady")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Binder struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +optional
	// +kubebuilder:default={}
	Spec BinderSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status BinderStatus `json:"status,omitzero"`
}

// BinderSpec configures the binder.
type BinderSpec struct {
	// OperatorID stands for this cluster among the owners of a Tailscale Service,
	// unless the syncer is given one. It defaults to that of the Binder which this
	// one replaces, or else to the UID of kube-system.
	OperatorID string `json:"operatorID,omitempty"`
	// Selector is read by Metacontroller. Leave it at its default.
	//
	// +kubebuilder:default={matchLabels:{"tailsyncer.dev/binder":"tailsyncer"}}
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="selector is immutable"
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
}

// BinderStatus is watched for every Ingress, Service and VIPService, so it holds only what
// seldom changes.
type BinderStatus struct {
	// ObservedGeneration is the generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// OperatorID is the ID in use.
	OperatorID string `json:"operatorID,omitempty"`
	// Home identifies the cluster and the default tailnet.
	Home *Home `json:"home,omitempty"`
	// Conditions holds Ready and, once the API has failed for the first time, TailscaleAPIReady.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Ungrouped is the syncer's --ungrouped, unless that is ignore.
	Ungrouped string `json:"ungrouped,omitempty"`
	// Tailnets are those that have proxies or names of this cluster.
	Tailnets []TailnetInUse `json:"tailnets,omitempty"`
	// FullNamespaces have as many claims as a namespace may.
	FullNamespaces []string `json:"fullNamespaces,omitempty"`
	// Restoring lists the VIPServices that someone else deleted. Each is the
	// only record of its Tailscale Service until the binder has made it again.
	Restoring []Restoration `json:"restoring,omitempty"`
}

// Restoration is what it takes to make a deleted VIPService again.
type Restoration struct {
	// Hostname is the VIPService's name.
	Hostname string `json:"hostname"`
	// FQDN is the full name.
	FQDN string `json:"fqdn"`
	// Tailnet is the VIPService's.
	Tailnet string `json:"tailnet,omitempty"`
	// Holder is the object that had the name.
	Holder Source `json:"holder"`
	// RetainSeconds is that of the holder's offer.
	RetainSeconds int64 `json:"retainSeconds,omitempty"`
	// Restored says that the VIPService came from a backup.
	Restored bool `json:"restored,omitempty"`
}

// TailnetInUse is a tailnet on which the cluster has proxies or names.
type TailnetInUse struct {
	// Name is that of the Tailnet. It is empty for the default one.
	Name string `json:"name,omitempty"`
	// Suffixes are the MagicDNS suffixes of those proxies and names, once one has logged in.
	Suffixes []string `json:"suffixes,omitempty"`
}

// Tailnet returns what the cluster has on a tailnet, and reports whether it has anything.
func (s *BinderStatus) Tailnet(name string) (TailnetInUse, bool) {
	if i := slices.IndexFunc(s.Tailnets, func(inUse TailnetInUse) bool { return inUse.Name == name }); i >= 0 {
		return s.Tailnets[i], true
	}
	return TailnetInUse{}, false
}
