package render

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

// findIgnored warns of objects that ask for the tailnet in one way and not in
// the other. In a cluster nothing is said of them, since they may be another
// controller's, and that makes the slip hard to find.
func (c *cluster) findIgnored() {
	told := map[string]bool{}
	for _, problem := range c.problems {
		told[problem.Object] = told[problem.Object] || problem.Severity != Note
	}
	exposures := c.resource(kinds.Exposure.Name)
	for _, kind := range kinds.WithRole(kinds.Annotated) {
		for _, object := range c.server.Find(c.resource(kind.Name).Any()) {
			if _, given := c.sources[object.Key()]; !given || told[object.Key().String()] || len(c.server.Find(exposures.OwnedBy(object.UID))) > 0 {
				continue
			}
			if why := c.whyIgnored(object); why != "" {
				c.noteAbout(object.Key(), Warning, reasons.Ignored, why)
			}
		}
	}
}

func (c *cluster) whyIgnored(object *apiserver.Object) string {
	class := c.options.Settings.IngressClass
	switch grouped := metav1.HasAnnotation(object.ObjectMeta, names.AnnotationProxyGroup); {
	case grouped && names.Normalize(object.Annotations[names.AnnotationProxyGroup]) == "":
		return "the annotation " + names.AnnotationProxyGroup + " is empty; name a ProxyGroup in it"
	case grouped && object.Resource == apiserver.Services:
		return "it names a ProxyGroup but asks nothing of it; set loadBalancerClass: tailscale, " + names.AnnotationExpose + `: "true" or an egress target`
	case grouped:
		return "it names a ProxyGroup but is of another class; set spec.ingressClassName to " + class
	case object.Field("spec", "ingressClassName") == class, object.Field("spec", "loadBalancerClass") == "tailscale",
		names.Normalize(object.Annotations[names.AnnotationExpose]) == "true",
		cmp.Or(object.Annotations[names.AnnotationTailnetFQDN], object.Annotations[names.AnnotationTailnetIP]) != "":
		return "it names no ProxyGroup; name one in the annotation " + names.AnnotationProxyGroup + ", or set --ungrouped to dedicated or group"
	default:
		return ""
	}
}
