package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The resources of the messages between Gateways and their routes.
var (
	RouteParts     = GroupVersion.WithResource("routeparts")
	GatewayNotices = GroupVersion.WithResource("gatewaynotices")
)

// RoutePart tells Gateways the rules of an HTTPRoute or a GRPCRoute, with the addresses of its backends.
// Only tailsyncer writes it, so a tenant cannot forge an address.
//
// +kubebuilder:object:root=true
type RoutePart struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Body is the route, as JSON.
	Body string `json:"body"`
}

// GatewayNotice tells all the routes of a Gateway what its listeners take, or one route why it is not served.
// Routes do not watch the Gateway itself, whose status changes with each new route.
//
// +kubebuilder:object:root=true
type GatewayNotice struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Body is the notice, as JSON.
	Body string `json:"body"`
}
