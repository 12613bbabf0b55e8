package ingress

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// path is a path of the Ingress whose backend has been found.
type path struct {
	// host is the rule's, and empty for a path that every host has.
	host    string
	route   v1alpha1.Route
	service *corev1.Service
}

// router resolves the paths of an Ingress, and notes those that it cannot.
type router struct {
	ingress  *networkingv1.Ingress
	services webhook.Set[corev1.Service]
	settings settings.Settings
	warnings []*v1alpha1.Problem
}

func (r *router) warn(reason, field, format string, args ...any) {
	r.warnings = append(r.warnings, v1alpha1.Problemf(reason, "%s: %s", field, fmt.Sprintf(format, args...)))
}

// paths returns the default backend and then the rules' paths, in their order.
func (r *router) paths(hosts []host) []path {
	var paths []path
	add := func(field, host, mount string, backend *networkingv1.IngressBackend) {
		route, service, err := r.resolve(backend)
		if err != nil {
			r.warn(reasons.InvalidBackend, field, "%v", err)
			return
		}
		route.Mount = mount
		paths = append(paths, path{host, route, service})
	}

	if backend := r.ingress.Spec.DefaultBackend; backend != nil {
		add("spec.defaultBackend", "", "/", backend)
	}
	for i, rule := range r.ingress.Spec.Rules {
		if !slices.ContainsFunc(hosts, func(h host) bool { return h.matches(rule.Host) }) {
			r.warn(reasons.InvalidBackend, fmt.Sprintf("spec.rules[%d].host", i),
				"%q is not a host of this Ingress, so the rule is skipped; add it to spec.tls, or leave it empty", rule.Host)
			continue
		}
		for j, entry := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
			field := fmt.Sprintf("spec.rules[%d].http.paths[%d]", i, j)
			add(field+".backend", rule.Host, r.mount(field, entry), &entry.Backend)
		}
	}
	return paths
}

func (r *router) mount(field string, entry networkingv1.HTTPIngressPath) string {
	if ptr.Deref(entry.PathType, "") == networkingv1.PathTypeExact {
		r.warn(reasons.PathTypeExact, field+".pathType", "the proxies match by prefix only, so everything under %q is served too", entry.Path)
	}
	if entry.Path == "" {
		r.warn(reasons.PathUndefined, field+".path", `it is empty, and is taken as "/"`)
		return "/"
	}
	return entry.Path
}

// routesFor returns a host's routes, and the Services with endpoints behind them.
// Of two paths with one mount the later wins, as with the stock operator, unless
// only the earlier names the host.
func routesFor(h host, paths []path) (routes []v1alpha1.Route, services []string) {
	byMount := map[string]path{}
	for _, p := range paths {
		if h.matches(p.host) && (p.host != "" || byMount[p.route.Mount].host == "") {
			byMount[p.route.Mount] = p
		}
	}

	routes = make([]v1alpha1.Route, 0, len(byMount))
	for _, mount := range slices.Sorted(maps.Keys(byMount)) {
		routes = append(routes, byMount[mount].route)
		if service := byMount[mount].service; service.Spec.Type != corev1.ServiceTypeExternalName {
			services = append(services, service.Name)
		}
	}
	slices.Sort(services)
	return routes, slices.Compact(services)
}

// backendNames names every Service that the Ingress refers to.
func backendNames(ingress *networkingv1.Ingress) []string {
	var services []string
	add := func(backend *networkingv1.IngressBackend) {
		if backend != nil && backend.Service != nil {
			services = append(services, backend.Service.Name)
		}
	}
	add(ingress.Spec.DefaultBackend)
	for _, rule := range ingress.Spec.Rules {
		for _, entry := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
			add(&entry.Backend)
		}
	}
	slices.Sort(services)
	return slices.Compact(services)
}
