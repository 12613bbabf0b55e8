package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

// Egress is a tailnet host and the ports to reach on it.
type Egress struct {
	// FQDN is the host's MagicDNS name, with no trailing dot.
	FQDN string `json:"fqdn,omitempty"`
	// IP is the host's address. Exactly one of fqdn and ip is set.
	IP string `json:"ip,omitempty"`
	// Ports are sorted by number and protocol.
	Ports []EgressPort `json:"ports"`
}

// Digest changes with the target and with every port.
func (e *Egress) Digest() string { return names.Digest(12, Pack(e)) }

// EgressPort is one port of a tailnet host.
type EgressPort struct {
	// PortName is the port's name on the user's Service, if it has one.
	PortName string `json:"portName,omitempty"`
	// Number is the port, the same in the cluster and on the tailnet.
	Number int32 `json:"number"`
	// Protocol is TCP or UDP.
	Protocol corev1.Protocol `json:"protocol"`
	// ProxyPort is where the proxy Pods take this traffic. An EgressRoute has
	// it; a claim does not.
	ProxyPort int32 `json:"proxyPort,omitempty"`
}

// EgressRoute is the binder's answer to an egress claim. The group builds a
// ClusterIP Service of the same name from it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=tailsyncer
// +kubebuilder:printcolumn:name=Group,type=string,JSONPath=`.spec.proxyGroup`
// +kubebuilder:printcolumn:name=Namespace,type=string,JSONPath=`.spec.holder.namespace`
// +kubebuilder:printcolumn:name=Service,type=string,JSONPath=`.spec.holder.name`
// +kubebuilder:printcolumn:name=Ready,type=integer,JSONPath=`.spec.readyReplicas`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.spec.problem.reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type EgressRoute struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec EgressRouteSpec `json:"spec"`
}

// EgressRouteSpec is what the binder granted and how far the proxies have got.
//
// +structType=atomic
type EgressRouteSpec struct {
	// Holder is the Service that asked.
	Holder Source `json:"holder"`
	// ProxyGroup names the group that carries the traffic.
	ProxyGroup string `json:"proxyGroup"`
	// Egress is what was granted. It is absent if the claim was refused.
	Egress *Egress `json:"egress,omitempty"`
	// Private keeps the Pods of other namespaces than the holder's from using the route.
	Private bool `json:"private,omitempty"`
	// Problem says why the claim, or its latest change, was not granted, or why
	// no replica routes it.
	Problem *Problem `json:"problem,omitempty"`
	// Unmatched warns that no ExposurePolicy matches the holder's namespace.
	Unmatched *Problem `json:"unmatched,omitempty"`
	// Replicas is the size of the group.
	Replicas int32 `json:"replicas"`
	// ReadyReplicas counts the replicas that route the traffic.
	ReadyReplicas int32 `json:"readyReplicas"`
}
