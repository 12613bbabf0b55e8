// Package ignored warns of the fields and annotations that ask for something
// that tailsyncer does not do. A warning never changes what is served. Where
// what is asked for is protection, it gives a refusal instead.
package ignored

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// InIngress returns the warnings for an Ingress.
func InIngress(ingress *networkingv1.Ingress) []*v1alpha1.Problem {
	return slices.Concat(inMetadata(&ingress.ObjectMeta, onIngress), ingressFields.check(&ingress.Spec))
}

// InExposed returns the warnings for a Service that is put on the tailnet.
// ourLoadBalancer says that no other controller acts on its load balancer fields.
func InExposed(exposed *corev1.Service, ourLoadBalancer bool) []*v1alpha1.Problem {
	spec := service{ServiceSpec: &exposed.Spec, ourLoadBalancer: ourLoadBalancer}
	return slices.Concat(inMetadata(&exposed.ObjectMeta, onExposed), serviceFields.check(spec))
}

// InEgress returns the warnings for a Service that points at a tailnet host.
func InEgress(egress *corev1.Service) []*v1alpha1.Problem {
	return slices.Concat(inMetadata(&egress.ObjectMeta, onEgress), serviceFields.check(service{ServiceSpec: &egress.Spec, egress: true}))
}

// InDedicatedIngress is [InIngress] for one that has a proxy of its own.
func InDedicatedIngress(ingress *networkingv1.Ingress) []*v1alpha1.Problem {
	return slices.Concat(inMetadata(&ingress.ObjectMeta, onOwnIngress), ingressFields.check(&ingress.Spec))
}

// InDedicatedExposed is [InExposed] for a Service that has a proxy of its own.
func InDedicatedExposed(exposed *corev1.Service, ourLoadBalancer bool) []*v1alpha1.Problem {
	spec := service{ServiceSpec: &exposed.Spec, ourLoadBalancer: ourLoadBalancer}
	return slices.Concat(inMetadata(&exposed.ObjectMeta, onOwnExposed), serviceFields.check(spec))
}

// InDedicatedEgress is [InEgress] for a Service that has a proxy of its own.
func InDedicatedEgress(egress *corev1.Service) []*v1alpha1.Problem {
	return slices.Concat(inMetadata(&egress.ObjectMeta, onOwnEgress), serviceFields.check(service{ServiceSpec: &egress.Spec, egress: true}))
}

// InGroup returns the warnings for a ProxyGroup.
func InGroup(group *tailscale.ProxyGroup) []*v1alpha1.Problem {
	return slices.Concat(inMetadata(&group.ObjectMeta, onGroup), groupFields.check(&group.Spec), unsharedAccount(group))
}

// unsharedAccount warns of an annotation that may mean to share an ACME account, and does not.
func unsharedAccount(group *tailscale.ProxyGroup) []*v1alpha1.Problem {
	const key = names.AnnotationShareACMEAccount
	if !asksForSomething(group.Annotations[key]) || group.SharesACMEAccount(false) {
		return nil
	}
	return []*v1alpha1.Problem{v1alpha1.Problemf(reasons.UnsupportedAnnotation,
		"annotation %s shares nothing: that takes the value true, on a group of type ingress", key)}
}

// InClass returns the warnings for a ProxyClass.
func InClass(class *tailscale.ProxyClass) []*v1alpha1.Problem {
	return slices.Concat(inMetadata(&class.ObjectMeta, "a ProxyClass"), classFields.check(&class.Spec))
}

// InConnector returns the warnings for a Connector.
func InConnector(connector *tailscale.Connector) []*v1alpha1.Problem {
	return slices.Concat(inMetadata(&connector.ObjectMeta, "a Connector"), connectorFields.check(&connector.Spec))
}

// InRelay returns the warnings for a PeerRelay.
func InRelay(relay *tailscale.PeerRelay) []*v1alpha1.Problem {
	return slices.Concat(inMetadata(&relay.ObjectMeta, "a PeerRelay"), relayFields.check(&relay.Spec))
}

// InRecorder returns the warnings for a Recorder.
func InRecorder(recorder *tailscale.Recorder) []*v1alpha1.Problem {
	return slices.Concat(inMetadata(&recorder.ObjectMeta, "a Recorder"), recorderFields.check(&recorder.Spec))
}

// InDNSConfig returns the warnings for a DNSConfig.
func InDNSConfig(config *tailscale.DNSConfig) []*v1alpha1.Problem {
	return append(inMetadata(&config.ObjectMeta, "a DNSConfig"), dnsConfigFields.check(&config.Spec)...)
}
