package proxygroup

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/proxy/routerconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

// routerOf returns nil for a group that is to have no router.
func routerOf(group *tailscale.ProxyGroup, settings settings.Settings) *workload.Router {
	if !group.HasRouter() {
		return nil
	}
	accessLog := names.Normalize(group.Annotations[names.AnnotationRouterAccessLog]) == "true"
	return &workload.Router{Image: settings.RouterImage, AccessLog: accessLog}
}

// checkRouter refuses a value that cannot be read. Taking it for false would stop every own domain and Gateway of the group.
func checkRouter(o observed) error {
	for _, key := range []string{names.AnnotationRouter, names.AnnotationRouterAccessLog} {
		switch value := names.Normalize(o.group.Annotations[key]); {
		case value == "" || value == "false":
		case value != "true":
			return fmt.Errorf("annotation %s is %.63q; use true or false", key, value)
		case o.group.Spec.Type != tailscale.TypeIngress:
			return fmt.Errorf("annotation %s applies only to a group of type ingress; remove it", key)
		}
	}
	if o.group.HasRouter() && !o.Manages(v1alpha1.RouterConfigs) {
		return fmt.Errorf("annotation %s needs this release's CRDs and controllers; apply them", names.AnnotationRouter)
	}
	return nil
}

func currentRouterConfig(o observed) *v1alpha1.RouterConfig {
	return o.Children.RouterConfigs.Get("", o.group.Name)
}

// writtenForRouters returns what the routers' Secret was last seen to hold.
func writtenForRouters(o observed) routerconfig.Written {
	config := currentRouterConfig(o)
	if config == nil {
		return nil
	}
	written, _ := v1alpha1.Unpack[routerconfig.Written](config.Status.Written)
	return written
}

// withRouter counts the group's Pods that have a router, and those that have none.
func withRouter(o observed) (with, without int) {
	for _, r := range o.proxies.Known {
		switch {
		case r.Pod == nil:
		case workload.RouterSecret(&r.Pod.Spec) == "":
			without++
		default:
			with++
		}
	}
	return with, without
}

// observeRouters returns the state of the routers of a group that is to have them, or is not.
func observeRouters(o observed, wanted bool) ingressconfig.Router {
	_, without := withRouter(o)
	state := ingressconfig.Router{
		Namespace: o.proxies.Namespace, Everywhere: wanted && without == 0, Failing: map[int]bool{}, Written: writtenForRouters(o),
	}
	for _, r := range o.proxies.Known {
		state.Failing[r.Ordinal] = r.Pod != nil && workload.RouterFailing(r.Pod)
	}
	return state
}

// planRouters returns the group's RouterConfig. A group that has given up the router keeps an empty
// one while a Pod still has the container, which would not be ready without a table.
func planRouters(o observed, wanted bool, routed []routerconfig.Name) proxyset.Part {
	var plan routerconfig.Plan
	if with, _ := withRouter(o); !wanted && (with == 0 || !o.Manages(v1alpha1.RouterConfigs)) {
		return proxyset.Part{}
	}
	if wanted {
		plan = routerconfig.Plan{
			Names: routed, OwnCertificates: o.settings.AllowOwnCertificates,
			Budget: ingressconfig.Budget, NamespaceBudget: ingressconfig.NamespaceBudget(o.settings.MaxClaimsPerNamespace),
		}
	}
	spec := v1alpha1.RouterConfigSpec{Namespace: o.proxies.Namespace, Plan: v1alpha1.Pack(plan)}
	part := proxyset.Part{Objects: []metav1.Object{routerConfig(o, spec)}}
	status := cmp.Or(currentRouterConfig(o), &v1alpha1.RouterConfig{}).Status
	if part.Problem = status.Problem; wanted && status.Problem == nil && status.Written == "" {
		part.Problem = v1alpha1.Problemf(reasons.GroupCreating,
			"waiting for RouterConfig %s to write the routers' Secret; if this lasts, run: syncer doctor", o.group.Name)
	}
	return part
}

// keepRouterConfig returns the group's RouterConfig as it is, if it has one.
func keepRouterConfig(o observed) []metav1.Object {
	if current := currentRouterConfig(o); current != nil {
		return []metav1.Object{routerConfig(o, current.Spec)}
	}
	return nil
}

func routerConfig(o observed, spec v1alpha1.RouterConfigSpec) *v1alpha1.RouterConfig {
	return &v1alpha1.RouterConfig{
		TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "RouterConfig"), ObjectMeta: metav1.ObjectMeta{Name: o.group.Name}, Spec: spec,
	}
}

// advertsOf returns what the replicas say about each hostname, and what the routers' Secret holds for it.
func advertsOf(o observed) map[string]v1alpha1.Advert {
	adverts := replica.Adverts(o.proxies.States())
	for hostname, written := range writtenForRouters(o) {
		advert := adverts[hostname]
		advert.Router = &written.RouterState
		adverts[hostname] = advert
	}
	return adverts
}
