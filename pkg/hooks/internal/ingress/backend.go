package ingress

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"tailscale.com/util/dnsname"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// resolver finds the backends of one Ingress.
type resolver struct {
	ingress  *networkingv1.Ingress
	services webhook.Set[corev1.Service]
	settings settings.Settings
	// noLookups is set for a dedicated proxy, which watches no EndpointSlices.
	noLookups bool
}

// resolved is a backend that can be served.
type resolved struct {
	// route has no path yet.
	route   v1alpha1.Route
	service *corev1.Service
	warning *v1alpha1.Problem
}

func (r resolver) resolve(backend *networkingv1.IngressBackend) (resolved, error) {
	if backend.Service == nil {
		return resolved{}, errors.New("only a Service can be a backend")
	}
	service := r.services.Get(r.ingress.Namespace, backend.Service.Name)
	if service == nil {
		return resolved{}, fmt.Errorf("there is no Service %q in this namespace; create it, or correct the name", backend.Service.Name)
	}
	port, err := findPort(service, backend.Service.Port)
	if err != nil {
		return resolved{}, err
	}
	tls, warning, err := speaksTLS(r.ingress.Annotations, service, port)
	if err != nil {
		return resolved{}, err
	}

	route := v1alpha1.Route{Host: service.Spec.ClusterIP, Number: port.Port, TLS: tls}
	switch {
	case service.Spec.Type == corev1.ServiceTypeExternalName:
		route.Host, err = r.externalHost(service)
	case service.Spec.ClusterIP == corev1.ClusterIPNone:
		// The name leads straight to the Pods, so the port must be theirs.
		route.Host = names.ServiceDNS(service.Name, service.Namespace, r.settings.ClusterDomain)
		switch {
		case port.TargetPort.Type != intstr.String:
			route.Number = cmp.Or(port.TargetPort.IntVal, port.Port)
		case r.noLookups:
			err = fmt.Errorf("the headless Service %q has a named targetPort, which only a ProxyGroup can follow; give its number", service.Name)
		default:
			route.Number, route.Lookup = 0, service.Name+"/"+port.Name
		}
	case service.Spec.ClusterIP == "":
		err = fmt.Errorf("the Service %q has no cluster IP", service.Name)
	default:
		route.Service = service.Name
	}
	return resolved{route, service, warning}, err
}

func (r resolver) externalHost(service *corev1.Service) (string, error) {
	if !r.settings.AllowExternalNameBackends {
		return "", fmt.Errorf("the Service %q has type ExternalName, which needs an administrator to set --allow-external-name-backends",
			service.Name)
	}
	host := names.Normalize(service.Spec.ExternalName)
	if host == "" || dnsname.ValidHostname(host) != nil {
		return "", fmt.Errorf("the Service %q has an externalName that is no host's name", service.Name)
	}
	return host, nil
}

func findPort(service *corev1.Service, wanted networkingv1.ServiceBackendPort) (corev1.ServicePort, error) {
	ports := slices.DeleteFunc(slices.Clone(service.Spec.Ports), func(port corev1.ServicePort) bool {
		return cmp.Or(port.Protocol, corev1.ProtocolTCP) != corev1.ProtocolTCP
	})
	i := slices.IndexFunc(ports, func(port corev1.ServicePort) bool {
		return port.Port == wanted.Number || (wanted.Name != "" && port.Name == wanted.Name)
	})
	// These two kinds of Service are DNS names only, and need not list their ports.
	dnsOnly := service.Spec.Type == corev1.ServiceTypeExternalName || service.Spec.ClusterIP == corev1.ClusterIPNone
	switch {
	case i >= 0:
		return ports[i], nil
	case dnsOnly && wanted.Number > 0:
		return corev1.ServicePort{Port: wanted.Number}, nil
	default:
		return corev1.ServicePort{}, noSuchPort(service.Name, ports, cmp.Or(wanted.Name, strconv.Itoa(int(wanted.Number))))
	}
}

func noSuchPort(service string, ports []corev1.ServicePort, wanted string) error {
	if len(ports) == 0 {
		return fmt.Errorf("the Service %q has no TCP port %s, nor any other", service, wanted)
	}
	var listed []string
	advice := "give one of those"
	for _, port := range ports {
		listed = append(listed, strings.TrimSuffix(fmt.Sprintf("%d (%s)", port.Port, port.Name), " ()"))
		if port.TargetPort.String() == wanted {
			advice = fmt.Sprintf("%s is the targetPort of port %d, so give %[2]d", wanted, port.Port)
		}
	}
	return fmt.Errorf("the Service %q has no TCP port %s, only %s; %s", service, wanted, strings.Join(listed, ", "), advice)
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
