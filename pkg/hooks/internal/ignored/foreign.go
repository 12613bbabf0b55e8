package ignored

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// controllers are the annotation prefixes of other ingress and load balancer
// controllers, each with its subdomains. Any other prefix is decoration.
var controllers = []string{
	"ingress.kubernetes.io", // With nginx., traefik., alb. and appgw. before it.
	"service.beta.kubernetes.io", "service.kubernetes.io",
	"nginx.org", "nginx.com",
	"haproxy.org", "haproxy-ingress.github.io", "haproxy.router.openshift.io",
	"konghq.com", "projectcontour.io", "k8s.apisix.apache.org", "ingress.pomerium.io",
	"higress.io", "ingress.cilium.io", "k8s.ngrok.com", "zalando.org", "bunkerweb.io",
}

// ForeignName returns the name of another controller's annotation, without its prefix, or "".
func ForeignName(key string) string {
	prefix, name, _ := strings.Cut(strings.ToLower(key), "/")
	if slices.ContainsFunc(controllers, func(known string) bool { return strings.HasSuffix("."+prefix, "."+known) }) {
		return name
	}
	return ""
}

var rewrites = regexp.MustCompile(`rewrite|strip-path|regex|app-root|(permanent|temporal)-redirect$|backend-path-prefix|^actions\.`)

// backendChecks name the authority of a backend's certificate, or a certificate to show to the backend.
var backendChecks = regexp.MustCompile(`^(proxy-ssl-(verify|secret)|server-(ca|crt)|secure-(verify|crt)-.*|tls_(custom_ca|client)_secret|` +
	`appgw-trusted-root-certificate)$`)

func checkForeign(key string) *v1alpha1.Problem {
	if backendChecks.MatchString(ForeignName(key)) {
		return v1alpha1.Problemf(reasons.ForeignAnnotation,
			"annotation %s has no effect here: the proxies do not check a backend's certificate, and show it none; "+
				"remove it, or make that controller the backend", key)
	}
	if !rewrites.MatchString(ForeignName(key)) {
		return nil
	}
	return v1alpha1.Problemf(reasons.ForeignAnnotation,
		"annotation %s asks another controller for a rewrite, a redirect or a pattern, and has no effect here: "+
			"the backend gets each path as it was sent; make that controller the backend", key)
}

// Canary says why an Ingress that is marked as another's canary claims nothing, or returns nil.
// It has the host of the Ingress that it stands beside, and would get all of that one's traffic.
func Canary(object *metav1.ObjectMeta) *v1alpha1.Problem {
	for _, key := range slices.Sorted(maps.Keys(object.Annotations)) {
		if ForeignName(key) == "canary" && asksForSomething(object.Annotations[key]) {
			return v1alpha1.Problemf(reasons.CanaryIngress,
				"annotation %s marks this Ingress as another's canary, and the proxies cannot split traffic, so it claims no name", key)
		}
	}
	return nil
}
