package kube

import "k8s.io/apimachinery/pkg/runtime/schema"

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

	CompositeControllers = resource("metacontroller.k8s.io", "v1alpha1", "compositecontrollers")
	DecoratorControllers = resource("metacontroller.k8s.io", "v1alpha1", "decoratorcontrollers")
)

func resource(group, version, plural string) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: group, Version: version, Resource: plural}
}
