package kube

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Controller is a CompositeController or a DecoratorController, as far as the
// commands read one. Metacontroller's own types can't be imported.
type Controller struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		ParentResource  ResourceRule    `json:"parentResource"`
		Resources       []ResourceRule  `json:"resources"`
		ChildResources  []ResourceRule  `json:"childResources"`
		Attachments     []ResourceRule  `json:"attachments"`
		Hooks           map[string]Hook `json:"hooks"`
		EndpointConfigs []struct{}      `json:"endpointConfigs"`
	} `json:"spec"`
}

// ResourceRule names a resource that a controller watches.
type ResourceRule struct {
	APIVersion string `json:"apiVersion"`
	Resource   string `json:"resource"`
}

// Hook is how a controller calls one of its hooks.
type Hook struct {
	Version string `json:"version"`
}
