package tailscale

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The conditions of a Connector, besides Ready and DevicesTagged.
const (
	// ConditionConnectorReady is true while every replica is logged in and advertises the routes.
	ConditionConnectorReady = "ConnectorReady"
	// ConditionRoutesApproved is true while the tailnet lets every replica carry the routes.
	ConditionRoutesApproved = "RoutesApproved"
)

// Connector runs a subnet router, an exit node or an app connector.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=cn
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=SubnetRoutes,type=string,JSONPath=`.status.subnetRoutes`
// +kubebuilder:printcolumn:name=IsExitNode,type=string,JSONPath=`.status.isExitNode`
// +kubebuilder:printcolumn:name=IsAppConnector,type=string,JSONPath=`.status.isAppConnector`
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="ConnectorReady")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Approved,type=string,JSONPath=`.status.conditions[?(@.type=="RoutesApproved")].status`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Connector struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec ConnectorSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status ConnectorStatus `json:"status,omitzero"`
}

// ConnectorSpec says what the devices route, and how many there are.
//
// +kubebuilder:validation:XValidation:rule="has(self.subnetRouter) || (has(self.exitNode) && self.exitNode) || has(self.appConnector)",message="set subnetRouter, exitNode or appConnector"
// +kubebuilder:validation:XValidation:rule="!has(self.appConnector) || !(has(self.subnetRouter) || (has(self.exitNode) && self.exitNode))",message="appConnector cannot be combined with subnetRouter or exitNode"
// +kubebuilder:validation:XValidation:rule="!(has(self.hostname) && has(self.replicas) && self.replicas > 1)",message="hostname names one device; use hostnamePrefix for several replicas"
// +kubebuilder:validation:XValidation:rule="!(has(self.hostname) && has(self.hostnamePrefix))",message="set hostname or hostnamePrefix, not both"
type ConnectorSpec struct {
	// SubnetRouter lets the tailnet reach networks that the Pods can reach.
	SubnetRouter *SubnetRouter `json:"subnetRouter,omitempty"`
	// ExitNode lets devices send all their internet traffic through the Pods.
	ExitNode bool `json:"exitNode,omitempty"`
	// AppConnector routes the domains that the tailnet's policy gives to the devices' tags.
	AppConnector *AppConnector `json:"appConnector,omitempty"`
	// Replicas is the number of devices, 1 if unset.
	//
	// +kubebuilder:validation:Minimum=0
	Replicas *int32 `json:"replicas,omitempty"`
	// Hostname names the only device, in place of <name>-connector.
	//
	// +kubebuilder:validation:Pattern=`^[a-z0-9][a-z0-9-]{0,61}[a-z0-9]$`
	Hostname string `json:"hostname,omitempty"`
	// HostnamePrefix names the devices <prefix>-0, <prefix>-1 and so on. Without
	// it they all ask for one name, and the tailnet numbers them.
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
}

// SubnetRouter lists what a subnet router offers.
type SubnetRouter struct {
	// AdvertiseRoutes are IPv4, IPv6 or 4via6 ranges with no host bits.
	//
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:items:Format=cidr
	AdvertiseRoutes []string `json:"advertiseRoutes"`
}

// AppConnector lists what an app connector offers from the start.
type AppConnector struct {
	// Routes are offered besides those that it learns from DNS.
	//
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:items:Format=cidr
	Routes []string `json:"routes,omitempty"`
}

// ConnectorStatus describes the last spec that was valid, and its devices.
type ConnectorStatus struct {
	SetStatus `json:",inline"`
	// SubnetRoutes are the subnet router's routes, joined by commas.
	SubnetRoutes string `json:"subnetRoutes,omitempty"`
	// IsExitNode is true of an exit node.
	//
	// +optional
	IsExitNode bool `json:"isExitNode"`
	// IsAppConnector is true of an app connector.
	//
	// +optional
	IsAppConnector bool `json:"isAppConnector"`
	// Devices lists the replicas that are running and logged in.
	Devices []ConnectorDevice `json:"devices,omitempty"`
	// Hostname is that of the first device.
	Hostname string `json:"hostname,omitempty"`
	// TailnetIPs are those of the first device.
	TailnetIPs []string `json:"tailnetIPs,omitempty"`
}

// ConnectorDevice is a replica as the tailnet sees it. Its routes leave out those
// that an app connector has learned.
type ConnectorDevice struct {
	// Hostname is the device's MagicDNS name.
	Hostname string `json:"hostname,omitempty"`
	// TailnetIPs are the device's addresses.
	TailnetIPs []string `json:"tailnetIPs,omitempty"`
	// StaticEndpoints are the Node addresses and ports that lead to the device.
	StaticEndpoints []string `json:"staticEndpoints,omitempty"`
	// AdvertisedRoutes are those that the device offers.
	AdvertisedRoutes []string `json:"advertisedRoutes,omitempty"`
	// ApprovedRoutes are those of them that the Tailscale API says it may carry.
	ApprovedRoutes []string `json:"approvedRoutes,omitempty"`
	// UnapprovedRoutes are those of them that the Tailscale API says it may not.
	UnapprovedRoutes []string `json:"unapprovedRoutes,omitempty"`
}

// Replicas returns the number of devices that the Connector should have.
func (c *Connector) Replicas() int { return replicasOr(c.Spec.Replicas, 1) }

// DeviceHostname returns the name that a replica asks for on the tailnet.
func (c *Connector) DeviceHostname(ordinal int) string {
	if c.Spec.HostnamePrefix != "" {
		return fmt.Sprintf("%s-%d", c.Spec.HostnamePrefix, ordinal)
	}
	return cmp.Or(c.Spec.Hostname, c.Name+"-connector")
}
