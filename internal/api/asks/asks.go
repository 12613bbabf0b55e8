// Package asks tells whether an Ingress or a Service asks for the tailnet, whoever
// is to serve it. The hooks and the commands must agree on that.
package asks

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// LoadBalancerClass is the spec.loadBalancerClass that asks for the tailnet.
const LoadBalancerClass = "tailscale"

// Ingress reports whether an Ingress is of our class.
func Ingress(ingress *networkingv1.Ingress, config settings.Settings) bool {
	return ptr.Deref(ingress.Spec.IngressClassName, "") == config.IngressClass
}

// Service reports whether a Service asks for a way from or to the tailnet.
func Service(service *corev1.Service, config settings.Settings) bool {
	asks := Egress(service) || Exposed(service, config)
	if names.Normalize(service.Annotations[names.AnnotationProxyGroup]) != "" {
		return asks
	}
	// The load balancers of the proxies themselves may have no class.
	return !metav1.HasLabel(service.ObjectMeta, names.LabelManaged) && (asks || service.Annotations[names.AnnotationOldTailnetIP] != "")
}

// Egress reports whether a Service points at a tailnet host.
func Egress(service *corev1.Service) bool {
	return metav1.HasAnnotation(service.ObjectMeta, names.AnnotationTailnetFQDN) ||
		metav1.HasAnnotation(service.ObjectMeta, names.AnnotationTailnetIP)
}

// Exposed reports whether a Service is to be put on the tailnet.
func Exposed(service *corev1.Service, config settings.Settings) bool {
	return LoadBalancer(service, config) || names.Normalize(service.Annotations[names.AnnotationExpose]) == "true"
}

// LoadBalancer reports whether a Service's load balancer status is ours to write.
func LoadBalancer(service *corev1.Service, config settings.Settings) bool {
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer {
		return false
	}
	if class := service.Spec.LoadBalancerClass; class != nil {
		return *class == LoadBalancerClass
	}
	return config.DefaultLoadBalancer
}
