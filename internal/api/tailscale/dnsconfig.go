package tailscale

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ConditionNameserverReady is true while a DNSConfig's nameserver answers with the present records.
const ConditionNameserverReady = "NameserverReady"

// DNSConfigs is the resource of [DNSConfig].
var DNSConfigs = GroupVersion("tailscale.com").WithResource("dnsconfigs")

// DNSConfig runs a nameserver by which Pods resolve names under ts.net. A cluster has one.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=dc
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=NameserverIP,type=string,JSONPath=`.status.nameserver.ip`
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="NameserverReady")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="NameserverReady")].message`
type DNSConfig struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec DNSConfigSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status DNSConfigStatus `json:"status,omitzero"`
}

// DNSConfigSpec describes the nameserver.
type DNSConfigSpec struct {
	// Nameserver may be empty.
	Nameserver Nameserver `json:"nameserver"`
}

// Nameserver says how to run Tailscale's k8s-nameserver.
type Nameserver struct {
	// Image is tailscale/k8s-nameserver:stable, where it is unset.
	Image NameserverImage `json:"image,omitzero,omitempty"`
	// Service is what the cluster's DNS forwards ts.net to.
	Service NameserverService `json:"service,omitzero,omitempty"`
	// Pod places the Pods.
	Pod NameserverPod `json:"pod,omitzero,omitempty"`
	// Replicas is the number of Pods, 1 if unset.
	//
	// +kubebuilder:validation:Minimum=0
	Replicas *int32 `json:"replicas,omitempty"`
}

// NameserverImage names a container image.
type NameserverImage struct {
	// Repo is the image without its tag.
	Repo string `json:"repo,omitempty"`
	// Tag may end in @ and a digest.
	Tag string `json:"tag,omitempty"`
}

// NameserverService shapes the nameserver's Service.
type NameserverService struct {
	// ClusterIP is a free address in the cluster's range for Services. It is read
	// when the Service is made.
	ClusterIP string `json:"clusterIP,omitempty"`
}

// NameserverPod holds fields that are copied to the Pods.
type NameserverPod struct {
	Tolerations      []corev1.Toleration           `json:"tolerations,omitempty"`
	Affinity         *corev1.Affinity              `json:"affinity,omitempty"`
	NodeSelector     map[string]string             `json:"nodeSelector,omitempty"`
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
}

// DNSConfigStatus says where the nameserver is, and whether it works.
type DNSConfigStatus struct {
	// ObservedGeneration is the generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions holds NameserverReady.
	//
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Nameserver is set once the Service has been made.
	Nameserver NameserverStatus `json:"nameserver,omitzero,omitempty"`
}

// NameserverStatus is the nameserver's address.
type NameserverStatus struct {
	// IP is the cluster IP to forward ts.net to. A deleted Service is made again with it.
	IP string `json:"ip,omitempty"`
}
