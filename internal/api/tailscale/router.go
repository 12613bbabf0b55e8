package tailscale

import "github.com/tailsyncer/tailsyncer/internal/api/names"

// HasRouter reports whether an ingress group is asked to run the router. A value that cannot be read counts
// as true, so that a slip takes no domain away. The group's own hook refuses it, and changes nothing.
func (g *ProxyGroup) HasRouter() bool {
	value := names.Normalize(g.Annotations[names.AnnotationRouter])
	return g.Spec.Type == TypeIngress && value != "" && value != "false"
}
