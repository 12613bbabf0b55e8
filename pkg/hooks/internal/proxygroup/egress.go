package proxygroup

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/egressconfig"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

// sliceRetry is the pace of looking for an EndpointSlice that was asked for. If
// another group still has it, nothing tells this one when it goes.
const sliceRetry = 5 * time.Second

func planEgress(o observed) traffic {
	proxies := o.proxies
	// A route that has moved here waits until the other group has let go of its Service.
	routes := slices.DeleteFunc(o.Related.EgressRoutes.Sorted(), func(route *v1alpha1.EgressRoute) bool {
		return proxies.Foreign("Service", route.Name) != nil
	})
	config := egressconfig.Build(egressconfig.Group{
		Name:          o.group.Name,
		Namespace:     proxies.Namespace,
		ClusterDomain: o.settings.ClusterDomain,
		Replicas:      proxies.States(),
		HealthPort:    proxies.HealthPort(),
		Services:      proxies.Children.Services,
		Guarded:       proxies.Guarded() || proxies.TakingOver,
	}, routes, proxies.Now)

	part := proxyset.Part{Objects: []metav1.Object{sharedConfig(o, config.Files)}, Due: config.Expires}
	if proxies.TakingOver {
		part.Objects = append(part.Objects, unclaimedRoutes(o)...)
		config.Audiences = nil // A policy would close the routes that have no EgressRoute yet.
	}
	part.Objects = append(part.Objects, config.Objects...)
	if slices.ContainsFunc(config.Objects, func(object metav1.Object) bool { return isMissingSlice(o, object) }) {
		part = part.DueBy(proxies.Now.Add(sliceRetry))
	}
	return traffic{Part: part, routes: routes, audiences: config.Audiences}
}

func isMissingSlice(o observed, object metav1.Object) bool {
	_, isSlice := object.(*discoveryv1.EndpointSlice)
	return isSlice && o.Children.EndpointSlices.Get(o.proxies.Namespace, object.GetName()) == nil
}

// unclaimedRoutes keeps the Services and slices that no EgressRoute accounts for.
func unclaimedRoutes(o observed) []metav1.Object {
	services := slices.DeleteFunc(o.proxies.Children.Services.Sorted(), func(service *corev1.Service) bool {
		return !egressconfig.IsRouteService(service) || o.Related.EgressRoutes[service.Name] != nil
	})
	endpoints := slices.DeleteFunc(o.Children.EndpointSlices.Sorted(), func(slice *discoveryv1.EndpointSlice) bool {
		return o.Related.EgressRoutes[slice.Labels[discoveryv1.LabelServiceName]] != nil
	})
	return slices.Concat(proxyset.Keep(o.proxies.Namespace, services...), proxyset.Keep(o.proxies.Namespace, endpoints...))
}
