package apiserver

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/api/validation/path"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Resource is a kind of object that the server can hold.
type Resource struct {
	schema.GroupVersionResource
	Kind       string
	Namespaced bool
	// HasStatus says that the status is a subresource.
	HasStatus bool

	apiVersion    string
	hasGeneration bool
	validName     validation.ValidateNameFunc
	// admit defaults and checks a body, and admitStatus one whose status alone is new.
	admit, admitStatus admission
}

// admission replaces the body of a draft with what the server would store.
type admission func(write *write) error

// APIVersion returns the group and version as objects spell them.
func (r *Resource) APIVersion() string { return r.apiVersion }

// GroupVersionKind returns the kind with its group and version.
func (r *Resource) GroupVersionKind() schema.GroupVersionKind {
	return r.GroupVersion().WithKind(r.Kind)
}

// Key returns the key of an object. A cluster-scoped one has no namespace, whatever is asked.
func (r *Resource) Key(namespace, name string) Key {
	if !r.Namespaced {
		namespace = ""
	}
	return Key{r, namespace, name}
}

// The built-in resources that the engine's own controllers use.
var (
	Namespaces = builtIn(corev1.SchemeGroupVersion, Resource{
		Kind: "Namespace", HasStatus: true, validName: validation.NameIsDNSLabel, admit: admitNamespace,
	})
	Pods     = builtIn(corev1.SchemeGroupVersion, Resource{Kind: "Pod", Namespaced: true, HasStatus: true, hasGeneration: true})
	Services = builtIn(corev1.SchemeGroupVersion, Resource{
		Kind: "Service", Namespaced: true, HasStatus: true, validName: validation.NameIsDNS1035Label,
		admit: typed(admitService), admitStatus: typed(admitServiceStatus),
	})
	StatefulSets = builtIn(appsv1.SchemeGroupVersion, Resource{
		Kind: "StatefulSet", Namespaced: true, HasStatus: true, hasGeneration: true,
		validName: validation.NameIsDNSLabel, admit: typed(admitStatefulSet),
	})
	Deployments = builtIn(appsv1.SchemeGroupVersion, Resource{
		Kind: "Deployment", Namespaced: true, HasStatus: true, hasGeneration: true, admit: typed(admitDeployment),
	})
)

var builtIns = []*Resource{
	Namespaces, Pods, Services, StatefulSets, Deployments,
	builtIn(corev1.SchemeGroupVersion, Resource{Kind: "ConfigMap", Namespaced: true, admit: typed(admitConfigMap)}),
	builtIn(corev1.SchemeGroupVersion, Resource{Kind: "Event", Namespaced: true}),
	builtIn(corev1.SchemeGroupVersion, Resource{
		Kind: "Node", HasStatus: true, admit: typed(wellFormed[corev1.Node]), admitStatus: typed(wellFormed[corev1.Node]),
	}),
	builtIn(corev1.SchemeGroupVersion, Resource{Kind: "Secret", Namespaced: true, admit: typed(admitSecret)}),
	builtIn(corev1.SchemeGroupVersion, Resource{Kind: "ServiceAccount", Namespaced: true, admit: typed(wellFormed[corev1.ServiceAccount])}),
	builtIn(discoveryv1.SchemeGroupVersion, Resource{
		Kind: "EndpointSlice", Namespaced: true, hasGeneration: true, admit: typed(admitEndpointSlice),
	}),
	builtIn(networkingv1.SchemeGroupVersion, Resource{
		Kind: "Ingress", Namespaced: true, HasStatus: true, hasGeneration: true,
		admit: typed(admitIngress), admitStatus: typed(wellFormed[networkingv1.Ingress]),
	}),
	builtIn(networkingv1.SchemeGroupVersion, Resource{
		Kind: "IngressClass", hasGeneration: true, admit: typed(wellFormed[networkingv1.IngressClass]),
	}),
	builtIn(networkingv1.SchemeGroupVersion, Resource{
		Kind: "NetworkPolicy", Namespaced: true, hasGeneration: true, admit: typed(wellFormed[networkingv1.NetworkPolicy]),
	}),
	builtIn(rbacv1.SchemeGroupVersion, Resource{Kind: "Role", Namespaced: true, validName: path.ValidatePathSegmentName}),
	builtIn(rbacv1.SchemeGroupVersion, Resource{Kind: "RoleBinding", Namespaced: true, validName: path.ValidatePathSegmentName}),
	builtIn(schema.GroupVersion{Group: "policy", Version: "v1"}, Resource{
		Kind: "PodDisruptionBudget", Namespaced: true, HasStatus: true, hasGeneration: true,
	}),
	builtIn(schema.GroupVersion{Group: "monitoring.coreos.com", Version: "v1"}, Resource{
		Kind: "ServiceMonitor", Namespaced: true, hasGeneration: true,
	}),
}

func builtIn(version schema.GroupVersion, resource Resource) *Resource {
	resource.GroupVersionResource, _ = meta.UnsafeGuessKindToResource(version.WithKind(resource.Kind))
	resource.apiVersion = version.String()
	if resource.validName == nil {
		resource.validName = validation.NameIsDNSSubdomain
	}
	return &resource
}

// Resources returns every resource that the server holds.
func (s *Server) Resources() []*Resource { return s.resources }

// ResourceNamed returns a resource by its plural name, or nil.
func (s *Server) ResourceNamed(apiVersion, plural string) *Resource {
	for _, resource := range s.resources {
		if resource.Resource == plural && resource.apiVersion == apiVersion {
			return resource
		}
	}
	return nil
}

// ResourceOf returns the resource of a kind, or nil.
func (s *Server) ResourceOf(apiVersion, kind string) *Resource {
	for _, resource := range s.resources {
		if resource.Kind == kind && resource.apiVersion == apiVersion {
			return resource
		}
	}
	return nil
}
