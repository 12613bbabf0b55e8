package tailscale

import (
	"fmt"
	"maps"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ConditionClassReady is true if a ProxyClass can be used.
const ConditionClassReady = "ProxyClassReady"

// ProxyClass shapes the Pods of the groups that name it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="ProxyClassReady")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="ProxyClassReady")].message`
type ProxyClass struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec ProxyClassSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status ProxyClassStatus `json:"status,omitzero"`
}

// ProxyClassSpec changes nothing where it is empty.
type ProxyClassSpec struct {
	// StatefulSet shapes the group's StatefulSet and its Pods.
	// +optional
	StatefulSet StatefulSet `json:"statefulSet,omitzero"`
	// Metrics exposes the proxies' Prometheus metrics.
	// +optional
	Metrics Metrics `json:"metrics,omitzero"`
	// Tailscale holds the proxies' preferences.
	// +optional
	Tailscale Preferences `json:"tailscale,omitzero"`
	// UseLetsEncryptStagingEnvironment gets certificates that no client trusts,
	// from a certificate authority with far higher rate limits.
	UseLetsEncryptStagingEnvironment bool `json:"useLetsEncryptStagingEnvironment,omitempty"`
	// StaticEndpoints gives each replica addresses that peers can dial directly.
	StaticEndpoints *StaticEndpoints `json:"staticEndpoints,omitempty"`
}

// StatefulSet is added to a group's StatefulSet.
type StatefulSet struct {
	// Labels never replace those that tailsyncer sets.
	Labels Labels `json:"labels,omitempty"`
	// Annotations go on the StatefulSet.
	Annotations map[string]string `json:"annotations,omitempty"`
	// Pod shapes the Pod template.
	// +optional
	Pod Pod `json:"pod,omitzero"`
}

// Pod is added to a group's Pod template. A field that a Pod's spec has too
// means the same here.
type Pod struct {
	// Labels never replace those that tailsyncer sets.
	Labels Labels `json:"labels,omitempty"`
	// Annotations go on each Pod.
	Annotations map[string]string `json:"annotations,omitempty"`
	// TailscaleContainer shapes the proxy's container.
	TailscaleContainer *Container `json:"tailscaleContainer,omitempty"`
	// TailscaleInitContainer shapes the container that turns on IP forwarding.
	TailscaleInitContainer *Container `json:"tailscaleInitContainer,omitempty"`
	// TopologySpreadConstraints replace the default spread across nodes.
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`

	Affinity          *corev1.Affinity              `json:"affinity,omitempty"`
	SecurityContext   *corev1.PodSecurityContext    `json:"securityContext,omitempty"`
	ImagePullSecrets  []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
	NodeName          string                        `json:"nodeName,omitempty"`
	NodeSelector      map[string]string             `json:"nodeSelector,omitempty"`
	Tolerations       []corev1.Toleration           `json:"tolerations,omitempty"`
	PriorityClassName string                        `json:"priorityClassName,omitempty"`
	// +kubebuilder:validation:Enum=ClusterFirstWithHostNet;ClusterFirst;Default;None
	DNSPolicy corev1.DNSPolicy     `json:"dnsPolicy,omitempty"`
	DNSConfig *corev1.PodDNSConfig `json:"dnsConfig,omitempty"`
}

// Container overrides parts of one container. Each field that is set replaces
// the default, but for env.
type Container struct {
	// Env is added to the container's variables, and wins over them.
	Env []Env `json:"env,omitempty"`
	// Debug is read for the proxy's container only. If it is absent, the debug
	// server is on whenever metrics are.
	Debug *Debug `json:"debug,omitempty"`
	// LivenessProbe restarts a group's proxy whose tailscaled has stopped answering.
	LivenessProbe *Probe `json:"livenessProbe,omitempty"`
	// ReadinessProbe makes a group's Pod ready only once it has its config and its
	// certificates. Without it, a Pod is ready once it has logged in.
	ReadinessProbe *Probe `json:"readinessProbe,omitempty"`

	Image string `json:"image,omitempty"`
	// +kubebuilder:validation:Enum=Always;Never;IfNotPresent
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitempty"`
	// +optional
	Resources       corev1.ResourceRequirements `json:"resources,omitzero"`
	SecurityContext *corev1.SecurityContext     `json:"securityContext,omitempty"`
}

// Probe times one of the proxy's probes. Each field means the same as in a Pod.
type Probe struct {
	// +kubebuilder:validation:Minimum=0
	InitialDelaySeconds int32 `json:"initialDelaySeconds,omitempty"`
	// +kubebuilder:default=10
	// +kubebuilder:validation:Minimum=1
	PeriodSeconds int32 `json:"periodSeconds,omitempty"`
	// TimeoutSeconds is 5 for liveness and 1 for readiness, where it is unset.
	//
	// +kubebuilder:validation:Minimum=1
	TimeoutSeconds int32 `json:"timeoutSeconds,omitempty"`
	// +kubebuilder:default=3
	// +kubebuilder:validation:Minimum=1
	FailureThreshold int32 `json:"failureThreshold,omitempty"`
}

// Env is an environment variable.
type Env struct {
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z][-._a-zA-Z0-9]*$`
	Name string `json:"name"`
	// Value may refer to another variable as $(NAME).
	Value string `json:"value,omitempty"`
}

// Debug controls tailscaled's debug server.
type Debug struct {
	// Enable serves profiles and internal metrics on port 9001 of the Pod.
	Enable bool `json:"enable,omitempty"`
}

// Metrics controls the proxies' metrics.
//
// +kubebuilder:validation:XValidation:rule="self.enable || !has(self.serviceMonitor) || !self.serviceMonitor.enable",message="serviceMonitor.enable needs metrics.enable"
type Metrics struct {
	// Enable serves /metrics on port 9002, behind the Service <group>-metrics.
	Enable bool `json:"enable"`
	// ServiceMonitor tells the Prometheus operator to scrape that Service.
	// +optional
	ServiceMonitor ServiceMonitor `json:"serviceMonitor,omitzero"`
}

// ServiceMonitor asks for a ServiceMonitor.
type ServiceMonitor struct {
	// Enable makes one, if tailsyncer was installed with ServiceMonitors on.
	Enable bool `json:"enable"`
	// Labels never replace those that tailsyncer sets.
	Labels Labels `json:"labels,omitempty"`
}

// Preferences are settings of the Tailscale client.
type Preferences struct {
	// AcceptRoutes uses the routes that subnet routers advertise.
	AcceptRoutes bool `json:"acceptRoutes,omitempty"`
}

// StaticEndpoints says how replicas get fixed addresses.
type StaticEndpoints struct {
	// NodePort gives each replica a NodePort Service.
	NodePort NodePort `json:"nodePort"`
}

// NodePort says which ports and Nodes make up the endpoints.
type NodePort struct {
	// Ports are the node ports to choose from, one for each replica of each
	// group. They may not overlap those of another class.
	//
	// +kubebuilder:validation:MinItems=1
	Ports []PortRange `json:"ports"`
	// Selector picks, by label, the Nodes whose ExternalIPs are announced.
	Selector map[string]string `json:"selector,omitempty"`
}

// PortRange is one port or a run of ports.
type PortRange struct {
	// Port is the first port.
	Port int `json:"port"`
	// EndPort is the last port, if there is more than one.
	EndPort int `json:"endPort,omitempty"`
}

// Last returns the highest port of the range.
func (r PortRange) Last() int {
	if r.EndPort == 0 {
		return r.Port
	}
	return r.EndPort
}

func (r PortRange) String() string {
	if r.EndPort == 0 {
		return strconv.Itoa(r.Port)
	}
	return fmt.Sprintf("%d-%d", r.Port, r.EndPort)
}

// Labels are Kubernetes labels.
type Labels map[string]LabelValue

// LabelValue is the value of a label.
//
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^(([a-zA-Z0-9][-._a-zA-Z0-9]*)?[a-zA-Z0-9])?$`
type LabelValue string

// With returns the labels as a new map, with those of ours laid over them.
func (l Labels) With(ours map[string]string) map[string]string {
	merged := make(map[string]string, len(l)+len(ours))
	for key, value := range l {
		merged[key] = string(value)
	}
	maps.Copy(merged, ours)
	return merged
}

// ProxyClassStatus says whether the class can be used.
type ProxyClassStatus struct {
	// ObservedGeneration is the generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are summed up by ProxyClassReady.
	//
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// NodeAddresses are the ExternalIPs of the Nodes that staticEndpoints
	// selects. Groups read them here, so that none has to watch every Node.
	// +optional
	NodeAddresses []string `json:"nodeAddresses,omitzero"`
}
