package proxygroup

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/egressconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// traffic is what a group carries, whatever its type.
type traffic struct {
	// advertised holds the Tailscale Services of each replica, by ordinal.
	advertised map[int][]string
	// certificates names the TLS Secrets that the proxies may use.
	certificates     []string
	apiServerService string
	// names and routes are what a rollout must not leave unserved.
	names   []*v1alpha1.VIPService
	routes  []*v1alpha1.EgressRoute
	problem *v1alpha1.Problem
}

// planTraffic adds the objects that belong to the group's type.
func (g *group) planTraffic() traffic {
	switch g.Spec.Type {
	case tailscale.TypeIngress:
		return g.planIngress()
	case tailscale.TypeEgress:
		return g.planEgress()
	case tailscale.TypeKubeAPIServer:
		return g.planAPIServer()
	default:
		return traffic{}
	}
}

// lagging reports whether a replica lacks something that one of its peers carries.
func (t traffic) lagging(proxy *replica.Replica, peers []*replica.Replica) bool {
	lacks := func(carries func(*replica.Replica) bool) bool {
		return !carries(proxy) && slices.ContainsFunc(peers, carries)
	}
	return slices.ContainsFunc(t.names, func(name *v1alpha1.VIPService) bool {
		return name.Spec.Phase == v1alpha1.PhaseBound && lacks(func(r *replica.Replica) bool { return r.Advertises(name.Name) })
	}) || slices.ContainsFunc(t.routes, func(route *v1alpha1.EgressRoute) bool {
		return lacks(func(r *replica.Replica) bool { return r.RoutesEgress(route) })
	})
}

func (g *group) planIngress() traffic {
	current := g.configMap()
	names := g.Related.VIPServices.Sorted()
	config := ingressconfig.Build(ingressconfig.Group{
		Name:      g.Name,
		Userspace: g.Userspace(),
		Replicas:  g.replicas(),
		Budget:    ingressconfig.Budget(current != nil && webhook.AppliedByDefault(current)),
	}, names)
	g.addConfigMap(config.Files)
	return traffic{advertised: maps.Collect(slices.All(config.Advertised)), certificates: config.CertificateSecrets, names: names}
}

func (g *group) planEgress() traffic {
	// A route that has moved here waits until the other group has let go of its Service.
	routes := slices.DeleteFunc(g.Related.EgressRoutes.Sorted(), func(route *v1alpha1.EgressRoute) bool {
		return g.foreign(childName{"Service", route.Name}) != nil
	})
	config := egressconfig.Build(egressconfig.Group{
		Name:          g.Name,
		Namespace:     g.namespace,
		ClusterDomain: g.Settings.ClusterDomain,
		Replicas:      g.replicas(),
		HealthPort:    g.HealthPort(),
		Services:      g.Children.Services,
	}, routes, g.now)
	g.resyncBy(config.Expires)
	g.addConfigMap(config.Files)
	if g.takingOver() {
		g.keepStockRoutes()
	}
	g.add(config.Objects...)

	// If the other group still has a slice, nothing tells this one when it goes.
	if slices.ContainsFunc(config.Objects, g.missingSlice) {
		g.response.ResyncWithin(5 * time.Second)
	}
	return traffic{routes: routes}
}

func (g *group) missingSlice(object metav1.Object) bool {
	_, isSlice := object.(*discoveryv1.EndpointSlice)
	return isSlice && g.Children.EndpointSlices.Get(g.namespace, object.GetName()) == nil
}

// keepStockRoutes keeps the Services and slices that no EgressRoute accounts for.
func (g *group) keepStockRoutes() {
	for _, service := range g.Children.Services.Sorted() {
		if egressconfig.IsRouteService(service) && g.Related.EgressRoutes[service.Name] == nil {
			g.keepObject(new(*service))
		}
	}
	for _, slice := range g.Children.EndpointSlices.Sorted() {
		if g.Related.EgressRoutes[slice.Labels[discoveryv1.LabelServiceName]] == nil {
			g.keepObject(new(*slice))
		}
	}
}

func (g *group) configMap() *corev1.ConfigMap {
	return g.Children.ConfigMaps.Get(g.namespace, g.ConfigMapName())
}

func (g *group) addConfigMap(files map[string][]byte) {
	if current := g.configMap(); g.takingOver() && current != nil {
		files = current.BinaryData
	}
	g.add(g.ConfigMap(files))
}
