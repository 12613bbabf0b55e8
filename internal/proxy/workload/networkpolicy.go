package workload

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// Audience says whose Pods may connect to some ports of the proxies.
type Audience struct {
	// Namespace is empty for everyone.
	Namespace string
	// Ports is nil for every port.
	Ports []networkingv1.NetworkPolicyPort
}

// Port returns one port of an [Audience].
func Port(protocol corev1.Protocol, number int32) networkingv1.NetworkPolicyPort {
	return networkingv1.NetworkPolicyPort{Protocol: &protocol, Port: new(intstr.FromInt32(number))}
}

// OwnPorts returns the ports on which the proxies themselves listen, given the one for WireGuard if that is fixed.
func (s Shape) OwnPorts(wireGuard int32) []networkingv1.NetworkPolicyPort {
	ports := []networkingv1.NetworkPolicyPort{Port(corev1.ProtocolTCP, cmp.Or(s.localPort(), DefaultLocalPort))}
	if s.debugging() {
		ports = append(ports, Port(corev1.ProtocolTCP, debugPort))
	}
	if wireGuard != 0 {
		ports = append(ports, Port(corev1.ProtocolUDP, wireGuard))
	}
	return ports
}

// NetworkPolicyName returns the name of the set's NetworkPolicy.
func (s Shape) NetworkPolicyName() string { return s.Name + "-private-routes" }

// NetworkPolicy admits only some audiences to the set's Pods. It does not limit what the Pods connect to.
func (s Shape) NetworkPolicy(audiences []Audience) *networkingv1.NetworkPolicy {
	policy := &networkingv1.NetworkPolicy{
		TypeMeta:   webhook.TypeMeta(networkingv1.SchemeGroupVersion, "NetworkPolicy"),
		ObjectMeta: s.Meta(s.NetworkPolicyName()),
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: *s.selector(),
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
		},
	}
	for _, audience := range audiences {
		rule := networkingv1.NetworkPolicyIngressRule{Ports: audience.Ports}
		if audience.Namespace != "" {
			namespace := &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: audience.Namespace}}
			rule.From = []networkingv1.NetworkPolicyPeer{{NamespaceSelector: namespace}}
		}
		policy.Spec.Ingress = append(policy.Spec.Ingress, rule)
	}
	return policy
}

// IsolatedBy reports whether a policy of the set's namespace limits who may connect to its Pods.
func (s Shape) IsolatedBy(policy *networkingv1.NetworkPolicy) bool {
	selector, err := metav1.LabelSelectorAsSelector(&policy.Spec.PodSelector)
	limitsIngress := len(policy.Spec.PolicyTypes) == 0 || slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeIngress)
	return limitsIngress && err == nil && selector.Matches(labels.Set(s.PodLabels()))
}

// WidenedBy reports whether a rule may admit other namespaces than the audience's to one of its ports.
func (a Audience) WidenedBy(rule networkingv1.NetworkPolicyIngressRule) bool {
	isOutsider := func(peer networkingv1.NetworkPolicyPeer) bool {
		return peer.NamespaceSelector == nil || peer.NamespaceSelector.MatchLabels[corev1.LabelMetadataName] != a.Namespace
	}
	if a.Namespace == "" || len(rule.From) > 0 && !slices.ContainsFunc(rule.From, isOutsider) {
		return false
	}
	return a.Ports == nil || len(rule.Ports) == 0 || slices.ContainsFunc(a.Ports, func(port networkingv1.NetworkPolicyPort) bool {
		return slices.ContainsFunc(rule.Ports, func(open networkingv1.NetworkPolicyPort) bool { return includes(open, port) })
	})
}

// includes is false for a named port, since the ports of routes have no names.
func includes(span, port networkingv1.NetworkPolicyPort) bool {
	if *cmp.Or(span.Protocol, new(corev1.ProtocolTCP)) != *port.Protocol {
		return false
	}
	return span.Port == nil || span.Port.IntVal <= port.Port.IntVal && port.Port.IntVal <= *cmp.Or(span.EndPort, &span.Port.IntVal)
}
