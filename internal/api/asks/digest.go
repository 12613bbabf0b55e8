package asks

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

// DigestAnnotation is on an Exposure, and says which version of its source it was made from.
// A generation could not: annotations do not change it, and a Service has none.
const DigestAnnotation = "tailsyncer.dev/source-digest"

// written are the annotations and labels that the hooks put on a source themselves.
var written = []string{
	names.AnnotationStatus, names.AnnotationExternalName, names.AnnotationReadmit,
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
