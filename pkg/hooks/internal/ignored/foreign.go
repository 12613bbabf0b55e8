package ignored

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// controllers are the annotation prefixes of other ingress and load balancer
// controllers, each with its subdomains. Any other prefix is decoration.
var controllers = []string{
	"ingress.kubernetes.io", // With nginx., traefik., alb. and appgw. before it.
	"service.beta.kubernetes.io",
	"nginx.org", "nginx.com",
	"haproxy.org", "haproxy-ingress.github.io", "haproxy.router.openshift.io",
	"konghq.com", "projectcontour.io", "k8s.apisix.apache.org", "ingress.pomerium.io",
	"higress.io", "ingress.cilium.io", "k8s.ngrok.com", "zalando.org",
}

const (
	limitInPolicy = "whoever the tailnet's policy admits reaches the backend; limit access there, or make that controller the backend"
	pathsAsSent   = "the backend gets each path as it was sent; make that controller the backend"
)

// promises sorts those controllers' annotations by their names. Those that only
// tune, such as timeouts and body sizes, match none.
var promises = []struct {
	name        *regexp.Regexp
	what, truth string
}{
	{regexp.MustCompile(`auth|jwt|oidc|^allowed_|^policy$`), "authentication", limitInPolicy},
	{regexp.MustCompile(`(allow|white|deny|black|block)[-_]?list|source-range|inbound-cidrs|allowed-ip|security-groups$`), "an allow-list", limitInPolicy},
	{
		regexp.MustCompile(`middlewares|plugin|snippet|skipper-filter|^(traffic-policy|policies|modules)$|modsecurity|waf`),
		"processing that may include authentication", limitInPolicy,
	},
	{
		regexp.MustCompile(`rewrite|strip-path|regex|app-root|(permanent|temporal)-redirect$|backend-path-prefix|^actions\.`),
		"a rewrite, a redirect or a pattern", pathsAsSent,
	},
}

func checkForeign(key string) *v1alpha1.Problem {
	prefix, name, _ := strings.Cut(strings.ToLower(key), "/")
	if !slices.ContainsFunc(controllers, func(known string) bool { return strings.HasSuffix("."+prefix, "."+known) }) {
		return nil
	}
	for _, promise := range promises {
		if promise.name.MatchString(name) {
			return v1alpha1.Problemf(reasons.ForeignAnnotation,
				"annotation %s asks another controller for %s, and has no effect here: %s", key, promise.what, promise.truth)
		}
	}
	return nil
}
