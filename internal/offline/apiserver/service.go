package apiserver

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var (
	serviceTypes = []corev1.ServiceType{
		corev1.ServiceTypeClusterIP, corev1.ServiceTypeExternalName, corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeNodePort,
	}
	protocols = []corev1.Protocol{corev1.ProtocolSCTP, corev1.ProtocolTCP, corev1.ProtocolUDP}
	specPath  = field.NewPath("spec")
)

func admitService(w *write, service *corev1.Service) {
	var old corev1.Service
	if w.old != nil {
		_ = decode(w.old.Body, &old) // It was encoded from this type.
	}
	spec := &service.Spec
	spec.Type = cmp.Or(spec.Type, corev1.ServiceTypeClusterIP)
	spec.SessionAffinity = cmp.Or(spec.SessionAffinity, corev1.ServiceAffinityNone)
	if !slices.Contains(serviceTypes, spec.Type) {
		w.refuse(field.NotSupported(specPath.Child("type"), spec.Type, serviceTypes))
	}
	admitLoadBalancer(w, service, old.Spec)
	admitPorts(w, spec)
	assignNodePorts(w, spec, old.Spec)

	if spec.Type == corev1.ServiceTypeExternalName {
		spec.ClusterIP, spec.ClusterIPs, spec.IPFamilies, spec.IPFamilyPolicy, spec.InternalTrafficPolicy = "", nil, nil, nil, nil
		target := strings.TrimSuffix(spec.ExternalName, ".")
		w.refuseValue(specPath.Child("externalName"), spec.ExternalName, validation.IsDNS1123Subdomain(target))
		return
	}
	spec.InternalTrafficPolicy = cmp.Or(spec.InternalTrafficPolicy, new(corev1.ServiceInternalTrafficPolicyCluster))
	assignClusterIPs(w, spec, old.Spec)
}

func admitLoadBalancer(w *write, service *corev1.Service, old corev1.ServiceSpec) {
	class, oldClass := *cmp.Or(service.Spec.LoadBalancerClass, new("")), *cmp.Or(old.LoadBalancerClass, new(""))
	path := specPath.Child("loadBalancerClass")
	switch {
	case service.Spec.Type != corev1.ServiceTypeLoadBalancer && class != "" && class != oldClass:
		w.refuse(field.Forbidden(path, "may only be used when `type` is 'LoadBalancer'"))
	case service.Spec.Type != corev1.ServiceTypeLoadBalancer:
		service.Spec.LoadBalancerClass, service.Status.LoadBalancer = nil, corev1.LoadBalancerStatus{}
	case old.Type == corev1.ServiceTypeLoadBalancer && class != oldClass:
		w.refuse(field.Invalid(path, class, "may not change once set"))
	}
}

func admitServiceStatus(w *write, service *corev1.Service) {
	path, addresses := field.NewPath("status"), service.Status.LoadBalancer.Ingress
	if len(addresses) > 0 && service.Spec.Type != corev1.ServiceTypeLoadBalancer {
		w.refuse(field.Forbidden(path.Child("loadBalancer", "ingress"), "may only be used when `spec.type` is 'LoadBalancer'"))
	}
	for i, address := range addresses {
		if address.IP != "" {
			addresses[i].IPMode = cmp.Or(address.IPMode, new(corev1.LoadBalancerIPModeVIP))
		}
	}
	w.refuse(metavalidation.ValidateConditions(service.Status.Conditions, path.Child("conditions"))...)
}

func admitPorts(w *write, spec *corev1.ServiceSpec) {
	if len(spec.Ports) == 0 && spec.Type != corev1.ServiceTypeExternalName && spec.ClusterIP != corev1.ClusterIPNone {
		w.refuse(field.Required(specPath.Child("ports"), ""))
	}
	seen := map[string]bool{}
	for i := range spec.Ports {
		port, path := &spec.Ports[i], specPath.Child("ports").Index(i)
		port.Protocol = cmp.Or(port.Protocol, corev1.ProtocolTCP)
		port.TargetPort = cmp.Or(port.TargetPort, intstr.FromInt32(port.Port))

		w.refuseValue(path.Child("port"), port.Port, validation.IsValidPortNum(int(port.Port)))
		if !slices.Contains(protocols, port.Protocol) {
			w.refuse(field.NotSupported(path.Child("protocol"), port.Protocol, protocols))
		}
		if port.Name != "" {
			w.refuseValue(path.Child("name"), port.Name, validation.IsDNS1123Label(port.Name))
		} else if len(spec.Ports) > 1 {
			w.refuse(field.Required(path.Child("name"), ""))
		}
		for _, identity := range []string{port.Name, fmt.Sprintf("%d/%s", port.Port, port.Protocol)} {
			if identity != "" && seen[identity] {
				w.refuse(field.Duplicate(path, identity))
			}
			seen[identity] = true
		}
	}
}

func assignNodePorts(w *write, spec *corev1.ServiceSpec, old corev1.ServiceSpec) {
	wanted := spec.Type == corev1.ServiceTypeNodePort ||
		spec.Type == corev1.ServiceTypeLoadBalancer && *cmp.Or(spec.AllocateLoadBalancerNodePorts, new(true))
	for i := range spec.Ports {
		port := &spec.Ports[i]
		previous := slices.IndexFunc(old.Ports, func(other corev1.ServicePort) bool { return other.Name == port.Name })
		switch {
		case !wanted:
			port.NodePort = 0
		case port.NodePort != 0:
			w.reserve(specPath.Child("ports").Index(i).Child("nodePort"), port.NodePort)
		case previous >= 0 && old.Ports[previous].NodePort != 0:
			port.NodePort = old.Ports[previous].NodePort
		default:
			port.NodePort = w.addresses.nodePort()
		}
	}
}

// assignClusterIPs acts for a dual-stack cluster whose primary family is IPv4.
func assignClusterIPs(w *write, spec *corev1.ServiceSpec, old corev1.ServiceSpec) {
	if len(spec.ClusterIPs) == 0 && spec.ClusterIP != "" {
		spec.ClusterIPs = []string{spec.ClusterIP}
	}
	if old.ClusterIP != "" {
		if cmp.Or(spec.ClusterIP, old.ClusterIP) != old.ClusterIP {
			w.refuse(field.Invalid(specPath.Child("clusterIP"), spec.ClusterIP, "may not change once set"))
		}
		spec.ClusterIPs, spec.IPFamilyPolicy = old.ClusterIPs, cmp.Or(spec.IPFamilyPolicy, old.IPFamilyPolicy)
	}
	assignFamilies(spec)

	if slices.Contains(spec.ClusterIPs, corev1.ClusterIPNone) {
		spec.ClusterIP = corev1.ClusterIPNone
		if spec.Type != corev1.ServiceTypeClusterIP {
			w.refuse(field.Invalid(specPath.Child("clusterIP"), spec.ClusterIP, "may not be set to 'None' for this type of Service"))
		}
		return
	}
	spec.ClusterIPs = spec.ClusterIPs[:min(len(spec.ClusterIPs), len(spec.IPFamilies))]
	for i, address := range spec.ClusterIPs {
		if _, err := netip.ParseAddr(address); err != nil {
			w.refuse(field.Invalid(specPath.Child("clusterIPs").Index(i), address, "must be a valid IP address"))
		}
		w.reserve(specPath.Child("clusterIPs").Index(i), address)
	}
	for _, family := range spec.IPFamilies[len(spec.ClusterIPs):] {
		spec.ClusterIPs = append(spec.ClusterIPs, w.addresses.clusterIP(family))
	}
	spec.ClusterIP = spec.ClusterIPs[0]
}

func assignFamilies(spec *corev1.ServiceSpec) {
	families := []corev1.IPFamily{corev1.IPv4Protocol, corev1.IPv6Protocol}
	switch {
	case len(spec.ClusterIPs) > 0 && spec.ClusterIPs[0] != corev1.ClusterIPNone:
		if strings.Contains(spec.ClusterIPs[0], ":") {
			slices.Reverse(families)
		}
	case len(spec.IPFamilies) > 0 && spec.IPFamilies[0] == corev1.IPv6Protocol:
		slices.Reverse(families)
	}

	policy := corev1.IPFamilyPolicySingleStack
	if len(spec.IPFamilies) > 1 || len(spec.ClusterIPs) > 1 {
		policy = corev1.IPFamilyPolicyRequireDualStack
	}
	spec.IPFamilyPolicy, spec.IPFamilies = cmp.Or(spec.IPFamilyPolicy, &policy), families
	if *spec.IPFamilyPolicy == corev1.IPFamilyPolicySingleStack {
		spec.IPFamilies = families[:1]
	}
}
