package kube

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
)

// Resources of Kubernetes and of Metacontroller.
var (
	ConfigMaps      = resource("", "v1", "configmaps")
	Namespaces      = resource("", "v1", "namespaces")
	Pods            = resource("", "v1", "pods")
	Secrets         = resource("", "v1", "secrets")
	ServiceAccounts = resource("", "v1", "serviceaccounts")
	Services        = resource("", "v1", "services")

	CRDs            = resource("apiextensions.k8s.io", "v1", "customresourcedefinitions")
	Deployments     = resource("apps", "v1", "deployments")
	StatefulSets    = resource("apps", "v1", "statefulsets")
	EndpointSlices  = resource("discovery.k8s.io", "v1", "endpointslices")
	ServiceMonitors = resource("monitoring.coreos.com", "v1", "servicemonitors")
	Ingresses       = resource("networking.k8s.io", "v1", "ingresses")
	IngressClasses  = resource("networking.k8s.io", "v1", "ingressclasses")
	Roles           = resource("rbac.authorization.k8s.io", "v1", "roles")
	RoleBindings    = resource("rbac.authorization.k8s.io", "v1", "rolebindings")

	ClusterRoles         = resource("rbac.authorization.k8s.io", "v1", "clusterroles")
	ClusterRoleBindings  = resource("rbac.authorization.k8s.io", "v1", "clusterrolebindings")
	CompositeControllers = resource("metacontroller.k8s.io", "v1alpha1", "compositecontrollers")
	DecoratorControllers = resource("metacontroller.k8s.io", "v1alpha1", "decoratorcontrollers")
)

func resource(group, version, plural string) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: group, Version: version, Resource: plural}
}

// Controllers returns the resource of Metacontroller's controllers of a style.
func Controllers(style kinds.Style) schema.GroupVersionResource {
	if style == kinds.Decorator {
		return DecoratorControllers
	}
	return CompositeControllers
}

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

// Parents returns the resources whose objects the controller acts on.
func (c *Controller) Parents() []ResourceRule {
	return append([]ResourceRule{c.Spec.ParentResource}, c.Spec.Resources...)
}

// Children returns the resources that the controller writes. It leaves out Events, which are optional and expire by themselves.
func (c *Controller) Children() []ResourceRule {
	isEvents := func(rule ResourceRule) bool { return rule.Resource == "events" }
	return slices.DeleteFunc(slices.Concat(c.Spec.ChildResources, c.Spec.Attachments), isEvents)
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
