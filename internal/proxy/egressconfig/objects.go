package egressconfig

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const (
	labelServiceType = "tailscale.com/svc-type"

	unnamedPort          = "tailscale-unnamed"
	healthPortName       = "tailscale-health-check"
	firstHealthCheckPort = 9002
)

// IsRouteService reports whether a Service leads to an egress group, as ours
// and the stock operator's do.
func IsRouteService(service *corev1.Service) bool {
	return service.Labels[labelServiceType] == "egress"
}

// meta has the stock labels, by which a DNSConfig finds the Service.
func (g Group) meta(name string, route *v1alpha1.EgressRoute) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: g.Namespace, Labels: map[string]string{
		names.LabelManaged:         "true",
		names.LabelParentType:      "svc",
		names.LabelParent:          names.LabelValue(route.Spec.Holder.Name),
		names.LabelParentNamespace: route.Spec.Holder.Namespace,
		names.LabelProxyGroup:      g.Name,
		labelServiceType:           "egress",
	}}
}

func (g Group) service(route *v1alpha1.EgressRoute) *corev1.Service {
	return &corev1.Service{
		TypeMeta:   webhook.TypeMeta(corev1.SchemeGroupVersion, "Service"),
		ObjectMeta: g.meta(route.Name, route),
		Spec: corev1.ServiceSpec{
			Type:           corev1.ServiceTypeClusterIP,
			IPFamilyPolicy: new(corev1.IPFamilyPolicyPreferDualStack),
			Ports:          g.servicePorts(route.Spec.Egress),
		},
	}
}

func (g Group) servicePorts(egress *v1alpha1.Egress) []corev1.ServicePort {
	var ports []corev1.ServicePort
	taken := map[string]bool{healthPortName: true}
	for _, port := range egress.Ports {
		// Beside the health check, even a Service's only port needs a name.
		name := cmp.Or(port.PortName, unnamedPort)
		if taken[name] || len(validation.IsDNS1123Label(name)) > 0 {
			name = fmt.Sprintf("tailscale-%s-%d", strings.ToLower(string(port.Protocol)), port.Number)
		}
		taken[name] = true
		ports = append(ports, corev1.ServicePort{
			Name: name, Protocol: port.Protocol, Port: port.Number, TargetPort: intstr.FromInt32(port.ProxyPort),
		})
	}
	if g.HealthPort == 0 {
		return ports
	}
	return append(ports, corev1.ServicePort{
		Name: healthPortName, Protocol: corev1.ProtocolTCP, Port: healthCheckPort(egress), TargetPort: intstr.FromInt32(g.HealthPort),
	})
}

// healthCheckPort returns the first number that the user's ports leave free in every protocol.
func healthCheckPort(egress *v1alpha1.Egress) int32 {
	number := int32(firstHealthCheckPort)
	for slices.ContainsFunc(egress.Ports, func(port v1alpha1.EgressPort) bool { return port.Number == number }) {
		number++
	}
	return number
}

func families(service *corev1.Service) []corev1.IPFamily {
	if len(service.Spec.IPFamilies) == 0 {
		return []corev1.IPFamily{corev1.IPv4Protocol}
	}
	return service.Spec.IPFamilies
}

func (g Group) endpointSlice(route *v1alpha1.EgressRoute, family corev1.IPFamily) *discoveryv1.EndpointSlice {
	slice := &discoveryv1.EndpointSlice{
		TypeMeta:    webhook.TypeMeta(discoveryv1.SchemeGroupVersion, "EndpointSlice"),
		ObjectMeta:  g.meta(route.Name+"-"+strings.ToLower(string(family)), route),
		AddressType: discoveryv1.AddressType(family),
		Endpoints:   g.endpoints(route, family),
	}
	// The stock operator, if it runs too, rewrites any slice that has these.
	delete(slice.Labels, names.LabelProxyGroup)
	delete(slice.Labels, labelServiceType)
	slice.Labels[discoveryv1.LabelServiceName] = route.Name
	slice.Labels[discoveryv1.LabelManagedBy] = v1alpha1.GroupVersion.Group
	for _, port := range g.servicePorts(route.Spec.Egress) {
		slice.Ports = append(slice.Ports, discoveryv1.EndpointPort{Name: &port.Name, Protocol: &port.Protocol, Port: &port.TargetPort.IntVal})
	}
	return slice
}

func (g Group) endpoints(route *v1alpha1.EgressRoute, family corev1.IPFamily) []discoveryv1.Endpoint {
	var endpoints []discoveryv1.Endpoint
	for _, proxy := range g.Replicas {
		address, ipv6 := proxy.PodIPs()
		if family == corev1.IPv6Protocol {
			address = ipv6
		}
		// With no endpoint, connections are refused at once, and clients try the other family.
		if proxy.RoutesEgress(route) && proxy.Carries(route.Spec.Egress, family) {
			endpoints = append(endpoints, discoveryv1.Endpoint{
				Addresses:  []string{address},
				Conditions: discoveryv1.EndpointConditions{Ready: new(true), Serving: new(true), Terminating: new(false)},
			})
		}
	}
	slices.SortFunc(endpoints, func(a, b discoveryv1.Endpoint) int { return slices.Compare(a.Addresses, b.Addresses) })
	return endpoints
}
