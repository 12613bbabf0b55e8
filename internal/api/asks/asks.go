// Package asks tells whether an Ingress or a Service asks for the tailnet, whoever
// is to serve it. The hooks and the commands must agree on that.
package asks

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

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

// DigestAnnotation is on an Exposure, and says which version of its source it was made from.
// A generation could not: annotations do not change it, and a Service has none.
const DigestAnnotation = "tailsyncer.dev/source-digest"

// written are the annotations and labels that the hooks put on a source themselves.
var written = []string{
	names.AnnotationStatus, names.AnnotationHealth, names.AnnotationExternalName, names.AnnotationReadmit,
	names.AnnotationFence, names.LabelMarked,
}

// IngressDigest sums up what an Ingress asks of the tailnet.
func IngressDigest(ingress *networkingv1.Ingress) string {
	return digest(&ingress.ObjectMeta, ingress.Spec)
}

// ServiceDigest sums up what a Service asks of the tailnet.
func ServiceDigest(service *corev1.Service) string {
	spec := &service.Spec
	return digest(&service.ObjectMeta,
		spec.Type, spec.Ports, spec.ClusterIPs, spec.ExternalName, spec.LoadBalancerClass, spec.LoadBalancerSourceRanges)
}

// digest leaves out other controllers' keys, which may change all the time.
func digest(object *metav1.ObjectMeta, spec ...any) string {
	ours := func(all map[string]string) map[string]string {
		kept := map[string]string{}
		maps.Copy(kept, all)
		maps.DeleteFunc(kept, func(key, _ string) bool {
			domain, _, _ := strings.Cut(key, "/")
			return (domain != "tailscale.com" && domain != "tailsyncer.dev") || slices.Contains(written, key)
		})
		return kept
	}
	text, _ := json.Marshal(append(spec, ours(object.Annotations), ours(object.Labels))) // They were decoded from JSON.
	return names.Digest(12, string(text))
}
