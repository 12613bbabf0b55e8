package tailscale

import "github.com/tailsyncer/tailsyncer/internal/api/names"

// HasRouter reports whether an ingress group is asked to run the router.
func (g *ProxyGroup) HasRouter() bool {
	return g.Spec.Type == TypeIngress && names.Normalize(g.Annotations[names.AnnotationRouter]) == "true"
}
