package tailscale

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ConditionRecorderReady is true while every replica of a Recorder is logged in.
const ConditionRecorderReady = "RecorderReady"

// Recorder runs tsrecorder, which stores the tailnet's SSH and kubectl sessions.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=rec
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="RecorderReady")].reason`
// +kubebuilder:printcolumn:name=URL,type=string,JSONPath=`.status.devices[?(@.url!="")].url`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Recorder struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec RecorderSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status RecorderStatus `json:"status,omitzero"`
}

// StockTag is the stock operator's default tag.
const StockTag = "tag:k8s"

// DeviceTags returns the tags of the devices. As under the stock operator, the default is not the proxies' default tags.
func (r *Recorder) DeviceTags() []string {
	if len(r.Spec.Tags) == 0 {
		return []string{StockTag}
	}
	return r.Spec.Tags
}

// RecorderSpec needs enableUI, storage.s3 or both, or nobody could see the recordings.
//
// +kubebuilder:validation:XValidation:rule="self.replicas <= 1 || (has(self.storage) && has(self.storage.s3))",message="several replicas need storage.s3"
type RecorderSpec struct {
	// EnableUI serves a list of the recordings, and a player, at the device's name.
	EnableUI bool `json:"enableUI,omitempty"`
	// Storage is where recordings go. Unless it is set they stay in the Pod, and end with it.
	// +optional
	Storage RecorderStorage `json:"storage,omitzero"`
	// Replicas is the number of devices.
	//
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:default=1
	Replicas *int32 `json:"replicas,omitempty"`
	// Tags go on the devices, in place of tag:k8s.
	//
	// +kubebuilder:validation:items:Pattern=`^tag:[a-zA-Z][a-zA-Z0-9-]*$`
	Tags []string `json:"tags,omitempty"`
	// Tailnet names the Tailnet to join, in place of the syncer's own. It cannot be changed.
	//
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="tailnet is immutable"
	Tailnet string `json:"tailnet,omitempty"`
	// StatefulSet shapes the StatefulSet and its Pods.
	// +optional
	StatefulSet RecorderStatefulSet `json:"statefulSet,omitzero"`
}

// RecorderStorage chooses a store that outlives the Pods.
type RecorderStorage struct {
	// S3 is any service with that API.
	S3 *S3 `json:"s3,omitempty"`
}

// S3 is a bucket, and the way into it.
type S3 struct {
	// Endpoint is the service's host, such as s3.us-east-1.amazonaws.com.
	Endpoint string `json:"endpoint,omitempty"`
	// Bucket must exist.
	Bucket string `json:"bucket,omitempty"`
	// Credentials are not needed if the ServiceAccount has a role in the cloud.
	// +optional
	Credentials S3Credentials `json:"credentials,omitzero"`
}

// S3Credentials says where the bucket's keys are.
type S3Credentials struct {
	// Secret is in the proxies' namespace. Each of its keys becomes an environment variable.
	// +optional
	Secret S3Secret `json:"secret,omitzero"`
}

// S3Secret refers to a Secret.
type S3Secret struct {
	// Name is the Secret's.
	Name string `json:"name,omitempty"`
}

// RecorderStatefulSet is added to a Recorder's StatefulSet.
type RecorderStatefulSet struct {
	// Labels never replace those that tailsyncer sets.
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations go on the StatefulSet.
	Annotations map[string]string `json:"annotations,omitempty"`
	// Pod shapes the Pod template.
	// +optional
	Pod RecorderPod `json:"pod,omitzero"`
}

// RecorderPod is added to a Recorder's Pod template. A field that a Pod's spec
// has too means the same here.
type RecorderPod struct {
	// Labels never replace those that tailsyncer sets.
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations go on each Pod.
	Annotations map[string]string `json:"annotations,omitempty"`
	// Container shapes the recorder's container.
	// +optional
	Container RecorderContainer `json:"container,omitzero"`
	// ServiceAccount shapes the one that is made for the Pods.
	// +optional
	ServiceAccount RecorderServiceAccount `json:"serviceAccount,omitzero"`

	Affinity         *corev1.Affinity              `json:"affinity,omitempty"`
	SecurityContext  *corev1.PodSecurityContext    `json:"securityContext,omitempty"`
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
	NodeSelector     map[string]string             `json:"nodeSelector,omitempty"`
	Tolerations      []corev1.Toleration           `json:"tolerations,omitempty"`
}

// RecorderContainer sets parts of the recorder's container.
type RecorderContainer struct {
	// Env is added to the container's variables. Those that storage and enableUI set win over it.
	Env []Env `json:"env,omitempty"`
	// Image replaces tailscale/tsrecorder.
	Image string `json:"image,omitempty"`
	// +kubebuilder:validation:Enum=Always;Never;IfNotPresent
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitempty"`
	// +optional
	Resources       corev1.ResourceRequirements `json:"resources,omitzero"`
	SecurityContext *corev1.SecurityContext     `json:"securityContext,omitempty"`
}

// RecorderServiceAccount names and annotates a Recorder's ServiceAccount.
type RecorderServiceAccount struct {
	// Name replaces the Recorder's. No other ServiceAccount may have it.
	//
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([a-z0-9-.]{0,61}[a-z0-9])?$`
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`
	// Annotations can give it a role in the cloud.
	Annotations map[string]string `json:"annotations,omitempty"`
}

// RecorderStatus describes a Recorder's devices.
type RecorderStatus struct {
	SetStatus `json:",inline"`
	// Devices lists the replicas that have logged in.
	//
	// +listType=map
	// +listMapKey=hostname
	Devices []RecorderDevice `json:"devices,omitempty"`
}

// RecorderDevice is a replica as the tailnet sees it.
type RecorderDevice struct {
	// Hostname is the name that the device asked for.
	Hostname string `json:"hostname"`
	// TailnetIPs are the device's addresses.
	TailnetIPs []string `json:"tailnetIPs,omitempty"`
	// URL has the UI, if that is enabled.
	URL string `json:"url,omitempty"`
}

// Replicas returns the number of devices that the Recorder should have.
func (r *Recorder) Replicas() int { return replicasOr(r.Spec.Replicas, 1) }
