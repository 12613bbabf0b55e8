package gatewayapi

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// GatewayClass says which controller serves its Gateways.
type GatewayClass struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		ControllerName string `json:"controllerName"`
		// ParametersRef names a ProxyGroup.
		ParametersRef *Reference `json:"parametersRef"`
	} `json:"spec"`
	Status ClassStatus `json:"status"`
}

// IsOurs is false for nil.
func (c *GatewayClass) IsOurs() bool { return c != nil && c.Spec.ControllerName == Controller }

// ClassStatus is the status of a GatewayClass.
type ClassStatus struct {
	Conditions        []metav1.Condition `json:"conditions,omitempty"`
	SupportedFeatures []Feature          `json:"supportedFeatures,omitempty"`
}

// Feature is a name from the conformance suite.
type Feature struct {
	Name string `json:"name"`
}

// Gateway is a set of listeners.
type Gateway struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   GatewaySpec   `json:"spec"`
	Status GatewayStatus `json:"status"`
}

// GatewaySpec has the fields that are not supported only as far as is needed to say so.
type GatewaySpec struct {
	GatewayClassName string     `json:"gatewayClassName"`
	Listeners        []Listener `json:"listeners"`
	Addresses        []Address  `json:"addresses"`
	Infrastructure   struct {
		Labels        map[string]string `json:"labels"`
		Annotations   map[string]string `json:"annotations"`
		ParametersRef *Reference        `json:"parametersRef"`
	} `json:"infrastructure"`
	AllowedListeners struct {
		Namespaces Namespaces `json:"namespaces"`
	} `json:"allowedListeners"`
	TLS struct {
		Frontend *struct{} `json:"frontend"`
		Backend  *struct{} `json:"backend"`
	} `json:"tls"`
}

// Listener is one port and hostname of a Gateway.
type Listener struct {
	Name     string `json:"name"`
	Hostname string `json:"hostname"`
	Port     int32  `json:"port"`
	Protocol string `json:"protocol"`
	TLS      struct {
		Mode            string            `json:"mode"`
		CertificateRefs []Reference       `json:"certificateRefs"`
		Options         map[string]string `json:"options"`
	} `json:"tls"`
	AllowedRoutes struct {
		Namespaces Namespaces  `json:"namespaces"`
		Kinds      []Reference `json:"kinds"`
	} `json:"allowedRoutes"`
}

// Namespaces says where routes may come from.
type Namespaces struct {
	// From is All, Selector, or by default Same.
	From     string                `json:"from,omitempty"`
	Selector *metav1.LabelSelector `json:"selector,omitzero"`
}

// Address is one of a Gateway's.
type Address struct {
	Type  string `json:"type"`
	Value string `json:"value"`
}

// GatewayStatus is the status of a Gateway.
type GatewayStatus struct {
	Addresses  []Address          `json:"addresses,omitempty"`
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	Listeners  []ListenerStatus   `json:"listeners,omitempty"`
}

// ListenerStatus is the status of a Listener.
type ListenerStatus struct {
	Name           string             `json:"name"`
	SupportedKinds []Reference        `json:"supportedKinds"`
	AttachedRoutes int32              `json:"attachedRoutes"`
	Conditions     []metav1.Condition `json:"conditions"`
}
