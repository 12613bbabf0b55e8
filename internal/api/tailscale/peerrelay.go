package tailscale

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ConditionRelayReady is true while every replica of a PeerRelay is logged in and offers an endpoint.
const ConditionRelayReady = "PeerRelayReady"

// PeerRelay runs peer relays, each behind a load balancer of its own.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=pr
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="PeerRelayReady")].reason`
// +kubebuilder:printcolumn:name=Endpoints,type=string,JSONPath=`.status.endpoints[*].address`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type PeerRelay struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec PeerRelaySpec `json:"spec"`
	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status PeerRelayStatus `json:"status,omitzero"`
}

// PeerRelaySpec says how many relays there are, and how their load balancers are made.
//
// +kubebuilder:validation:XValidation:rule="!has(self.aws) || !has(self.aws.elasticIPs) || self.aws.elasticIPs.size() >= self.replicas",message="aws.elasticIPs needs an entry for each replica"
type PeerRelaySpec struct {
	// Replicas is the number of relays.
	//
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:default=1
	Replicas *int32 `json:"replicas,omitempty"`
	// HostnamePrefix names the devices <prefix>-0, <prefix>-1 and so on. The
	// PeerRelay's name is used if it is unset.
	//
	// +kubebuilder:validation:Pattern=`^[a-z0-9][a-z0-9-]{0,61}$`
	HostnamePrefix string `json:"hostnamePrefix,omitempty"`
	// Tags go on the devices, in place of the syncer's default tags.
	//
	// +kubebuilder:validation:items:Pattern=`^tag:[a-zA-Z][a-zA-Z0-9-]*$`
	Tags []string `json:"tags,omitempty"`
	// ProxyClass names the class that shapes the Pods. The syncer's default class does not apply.
	ProxyClass string `json:"proxyClass,omitempty"`
	// Tailnet names the Tailnet to join, in place of the syncer's own. It cannot be changed.
	//
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="tailnet is immutable"
	Tailnet string `json:"tailnet,omitempty"`
	// Service shapes each replica's LoadBalancer Service.
	//
	// +optional
	Service RelayService `json:"service,omitzero"`
	// StaticEndpoints are further addresses, each with a port, that lead to the relays, such
	// as the outside of a NAT. Every replica offers all of them. An address may come only
	// once, and if a load balancer has it too, the port here is the one that is offered.
	//
	// +listType=set
	// +kubebuilder:validation:items:Pattern=`^(\d{1,3}(\.\d{1,3}){3}|\[[0-9a-fA-F:.]+\]):\d{1,5}$`
	StaticEndpoints []string `json:"staticEndpoints,omitempty"`
	// AWS is for the AWS Load Balancer Controller.
	AWS *RelayAWS `json:"aws,omitempty"`
}

// RelayService shapes a relay's LoadBalancer Service.
type RelayService struct {
	// Annotations go on the Service, except over those that make the load
	// balancer public and let it check the relay's health.
	Annotations map[string]string `json:"annotations,omitempty"`
	// Port is the UDP port of both the Service and the relay.
	//
	// +kubebuilder:default=41641
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port uint16 `json:"port,omitempty"`
	// IPFamilyPolicy is copied to the Service.
	//
	// +kubebuilder:validation:Enum=SingleStack;PreferDualStack;RequireDualStack
	IPFamilyPolicy *corev1.IPFamilyPolicy `json:"ipFamilyPolicy,omitempty"`
	// IPFamilies is copied to the Service. Two of them need a policy that allows both.
	//
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=2
	// +kubebuilder:validation:items:Enum=IPv4;IPv6
	IPFamilies []corev1.IPFamily `json:"ipFamilies,omitempty"`
}

// RelayAWS gives the relays addresses that you have reserved.
type RelayAWS struct {
	// ElasticIPs has an entry for each replica, in order. A load balancer reaches
	// only its subnet's zone, so keep the Pods there with a ProxyClass.
	//
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	ElasticIPs []ElasticIP `json:"elasticIPs"`
}

// ElasticIP places one replica's load balancer.
type ElasticIP struct {
	// AllocationID names the address.
	//
	// +kubebuilder:validation:Pattern=`^eipalloc-[0-9a-f]+$`
	AllocationID string `json:"allocationID"`
	// SubnetID names a public subnet.
	//
	// +kubebuilder:validation:Pattern=`^subnet-[0-9a-f]+$`
	SubnetID string `json:"subnetID"`
}

// PeerRelayStatus says where the relays can be reached.
type PeerRelayStatus struct {
	SetStatus `json:",inline"`
	// Endpoints lists the addresses of each replica's load balancer, and the static ones.
	//
	// +listType=map
	// +listMapKey=replica
	// +listMapKey=address
	Endpoints []RelayEndpoint `json:"endpoints,omitempty"`
	// Devices lists the replicas that are running and logged in.
	//
	// +listType=map
	// +listMapKey=hostname
	Devices []Device `json:"devices,omitempty"`
}

// RelayEndpoint is one way to reach a replica.
type RelayEndpoint struct {
	// Replica is its ordinal.
	Replica int32 `json:"replica"`
	// Address is an IP address.
	Address string `json:"address"`
	// Port is a UDP port.
	Port int32 `json:"port"`
}

// Replicas returns the number of relays that there should be.
func (r *PeerRelay) Replicas() int { return replicasOr(r.Spec.Replicas, 1) }

// Port returns the UDP port on which the relays listen. The CRD fills it in only if spec.service is there.
func (r *PeerRelay) Port() uint16 { return cmp.Or(r.Spec.Service.Port, 41641) }

// DeviceHostname returns the name that a replica asks for on the tailnet.
func (r *PeerRelay) DeviceHostname(ordinal int) string {
	return fmt.Sprintf("%s-%d", cmp.Or(r.Spec.HostnamePrefix, r.Name), ordinal)
}
