package peerrelay

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

const (
	labelReplica = "tailscale.com/peer-relay-replica"

	aws = "service.beta.kubernetes.io/aws-load-balancer-"
)

// balancers returns each replica's LoadBalancer Service. A load balancer costs money, so none is made for a set that cannot log in.
func balancers(set proxyset.Prepared, relay *tailscale.PeerRelay) (part proxyset.Part) {
	for _, r := range set.Present() {
		if current := set.Children.Services.Get(set.Namespace, r.Name); current != nil || set.MayGrow() {
			service, warnings := balancer(set.Shape, relay, r.Ordinal, current)
			part.Objects, part.Warnings = append(part.Objects, service), append(part.Warnings, warnings...)
		}
	}
	return part
}

// balancer returns the Service of one replica, and says where it is not as the spec asks. The current one may be nil.
func balancer(set workload.Shape, relay *tailscale.PeerRelay, ordinal int, current *corev1.Service) (*corev1.Service, []*v1alpha1.Problem) {
	spec, name, port := relay.Spec, replica.Name(set.Name, ordinal), int32(relay.Port())
	asked := labels.Merge(defaultAnnotations(spec.Service), spec.Service.Annotations)
	service := &corev1.Service{
		TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "Service"),
		ObjectMeta: metav1.ObjectMeta{
			Name:        name,
			Namespace:   set.Namespace,
			Labels:      labels.Merge(set.Labels, labels.Set{labelReplica: strconv.Itoa(ordinal)}),
			Annotations: labels.Merge(asked, fixedAnnotations(set, spec, ordinal)),
		},
		Spec: corev1.ServiceSpec{
			Type:     corev1.ServiceTypeLoadBalancer,
			Selector: map[string]string{appsv1.StatefulSetPodNameLabel: name},
			Ports:    []corev1.ServicePort{{Name: "peerrelay", Protocol: corev1.ProtocolUDP, Port: port, TargetPort: intstr.FromInt32(port)}},

			IPFamilyPolicy: spec.Service.IPFamilyPolicy,
			IPFamilies:     spec.Service.IPFamilies,
		},
	}
	if current == nil {
		return service, nil
	}
	// A cloud's admission webhook may have set this, and it can never be dropped.
	service.Spec.LoadBalancerClass = current.Spec.LoadBalancerClass
	if wants, has := service.Spec.IPFamilies, current.Spec.IPFamilies; len(wants) > 0 && len(has) > 0 && wants[0] != has[0] {
		service.Spec.IPFamilyPolicy, service.Spec.IPFamilies = current.Spec.IPFamilyPolicy, has
		return service, []*v1alpha1.Problem{v1alpha1.Problemf(reasons.FieldIgnored,
			"spec.service.ipFamilies is ignored for Service %s/%s, whose first family cannot change from %s; delete the Service to get a new one",
			set.Namespace, name, has[0])}
	}
	return service, nil
}

// defaultAnnotations give way to those of the spec.
func defaultAnnotations(service tailscale.RelayService) map[string]string {
	defaults := map[string]string{
		// A replica may run in any zone, so its load balancer has to reach them all.
		aws + "attributes":      "load_balancing.cross_zone.enabled=true",
		aws + "ip-address-type": "ipv4",
	}
	if service.Annotations[aws+"ip-address-type"] == "dualstack" {
		// Without this, AWS makes no dual-stack load balancer for UDP.
		defaults[aws+"enable-prefix-for-ipv6-source-nat"] = "on"
	}
	return defaults
}

// fixedAnnotations make a load balancer public, and have it check health over
// HTTP, as it cannot over UDP. Other clouds need no telling.
func fixedAnnotations(set workload.Shape, spec tailscale.PeerRelaySpec, ordinal int) map[string]string {
	fixed := map[string]string{
		"service.beta.kubernetes.io/azure-load-balancer-internal": "false",

		aws + "type":                 "external",
		aws + "scheme":               "internet-facing",
		aws + "nlb-target-type":      "ip",
		aws + "healthcheck-protocol": "http",
		aws + "healthcheck-path":     "/healthz",
		aws + "healthcheck-port":     strconv.Itoa(int(cmp.Or(set.HealthPort(), workload.DefaultLocalPort))),
	}
	if spec.AWS != nil && ordinal < len(spec.AWS.ElasticIPs) {
		address := spec.AWS.ElasticIPs[ordinal]
		fixed[aws+"eip-allocations"], fixed[aws+"subnets"] = address.AllocationID, address.SubnetID
	}
	return fixed
}

// overruled warns of each of the spec's annotations that a fixed one replaces.
func overruled(set workload.Shape, spec tailscale.PeerRelaySpec) []*v1alpha1.Problem {
	var warnings []*v1alpha1.Problem
	fixed := fixedAnnotations(set, spec, 0)
	for _, key := range slices.Sorted(maps.Keys(fixed)) {
		if asked, found := spec.Service.Annotations[key]; found && asked != fixed[key] {
			warnings = append(warnings, v1alpha1.Problemf(reasons.FieldIgnored,
				"%s in spec.service.annotations is ignored, because the relay needs %q there; remove it", key, fixed[key]))
		}
	}
	return warnings
}

// checkAnnotations keeps the API server from refusing every load balancer.
func checkAnnotations(spec tailscale.PeerRelaySpec) error {
	for _, key := range slices.Sorted(maps.Keys(spec.Service.Annotations)) {
		if errs := workload.CheckMetadata(nil, map[string]string{key: ""}, field.NewPath("spec", "service")); len(errs) > 0 {
			return errs[0]
		}
	}
	return nil
}

// checkFamilies does the same for the IP families.
func checkFamilies(service tailscale.RelayService) error {
	switch families := service.IPFamilies; {
	case len(families) < 2:
		return nil
	case families[0] == families[1]:
		return errors.New("spec.service.ipFamilies has one family twice; remove one")
	case ptr.Deref(service.IPFamilyPolicy, corev1.IPFamilyPolicySingleStack) == corev1.IPFamilyPolicySingleStack:
		return errors.New("spec.service.ipFamilies has two families; set spec.service.ipFamilyPolicy to PreferDualStack or RequireDualStack")
	default:
		return nil
	}
}
