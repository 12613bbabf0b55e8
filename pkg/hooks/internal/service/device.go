package service

import (
	"cmp"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/utils/net"
	"tailscale.com/util/dnsname"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
)

// conditionProxyReady sums up a Service that has a dedicated proxy.
const conditionProxyReady = "TailscaleProxyReady"

// NeedsDevice reports whether a Service asks for what no group can do: to expose
// an ExternalName, or to reach a tailnet host on every port or under tags of its own.
func (o object) NeedsDevice() bool {
	service := o.service
	if asks.Exposed(service, o.settings) {
		return service.Spec.Type == corev1.ServiceTypeExternalName || asks.Egress(service)
	}
	return !asks.Egress(service) || checkEgressSpec(service) != nil || metav1.HasAnnotation(service.ObjectMeta, names.AnnotationTags)
}

func (o object) reportDevice(source *claim.Source, result *claim.Result, status *claim.Status) webhook.Response {
	service := o.service
	target, mismatch := o.deviceName(service, status)
	response := o.pointAt(target, source.Now, mismatch, result)
	if !status.Carried() && source.AwaitsTakeover() {
		return response
	}
	entries := o.foreignEntries(source)
	if asks.LoadBalancer(service, o.settings) {
		entries = deviceEntries(service, status)
	}
	response.Status = o.changedStatus(source, entries, proxyReady(result.Invalid, status, mismatch))
	return response
}

// readDevice returns the dedicated proxy that a Service asks for. As with the
// stock operator, one that is exposed has no tailnet target.
func (o object) readDevice() claim.Desired {
	service := o.service
	annotations := claim.ReadAnnotations(service.Annotations)
	device := annotations.Device(service.Labels, o.settings)
	device.Hostname = o.hostname(service, annotations)
	desired := claim.Desired{Device: device}

	var wrong *v1alpha1.Problem
	if asks.Exposed(service, o.settings) {
		device.ClusterIP, device.ExternalName, wrong = exposedTarget(service)
		if device.ExternalName != "" && !o.settings.AllowExternalNameBackends {
			desired.Refused = v1alpha1.Problemf(reasons.ExternalNameNotAllowed,
				"spec.type: exposing an ExternalName Service needs an administrator to set --allow-external-name-backends")
		}
		desired.Warnings = ignored.InDedicatedExposed(service, asks.LoadBalancer(service, o.settings))
	} else {
		device.TailnetFQDN, device.TailnetIP = readTarget(annotations, addressKey(annotations))
		desired.Warnings = ignored.InDedicatedEgress(service)
	}
	desired.Invalid = cmp.Or(wrong, checkHostname(device.Hostname, reasons.ProxyInvalid), annotations.Problem(reasons.ProxyInvalid))
	return desired
}

// addressKey returns the annotation that has the target's address, if any has.
func addressKey(annotations *claim.Annotations) string {
	if annotations.Get(names.AnnotationTailnetIP) == "" && annotations.Get(names.AnnotationOldTailnetIP) != "" {
		return names.AnnotationOldTailnetIP
	}
	return names.AnnotationTailnetIP
}

func exposedTarget(service *corev1.Service) (clusterIP, externalName string, problem *v1alpha1.Problem) {
	if service.Spec.Type == corev1.ServiceTypeExternalName {
		name := names.Normalize(service.Spec.ExternalName)
		if name == "" || dnsname.ValidHostname(name) != nil {
			return "", "", v1alpha1.Problemf(reasons.ProxyInvalid, "spec.externalName: %.100q is no host's name", name)
		}
		return "", name, nil
	}
	if _, err := netip.ParseAddr(service.Spec.ClusterIP); err != nil {
		return "", "", v1alpha1.Problemf(reasons.ProxyInvalid,
			"spec.clusterIP: a headless Service cannot be exposed; give it a cluster IP, or put an Ingress in front of it")
	}
	return service.Spec.ClusterIP, "", nil
}

// deviceName returns the name in the cluster of an egress proxy that has one, and
// says if the Service does not lead there.
func (o object) deviceName(service *corev1.Service, status *claim.Status) (target string, mismatch *v1alpha1.Problem) {
	if asks.Exposed(service, o.settings) || status.Device == nil || status.Device.Service == "" {
		return "", nil
	}
	target = names.ServiceDNS(status.Device.Service, o.settings.Namespace, o.settings.ClusterDomain)
	if service.Spec.Type != corev1.ServiceTypeExternalName {
		return target, v1alpha1.Problemf(reasons.ExternalNameMismatch, "set spec.type to ExternalName and spec.externalName to %s", target)
	}
	return target, checkExternalName(service, target)
}

// deviceEntries has the stock operator's form: the name, and then the address that works.
func deviceEntries(service *corev1.Service, status *claim.Status) []corev1.LoadBalancerIngress {
	if !status.Carried() {
		return nil
	}
	entries := []corev1.LoadBalancerIngress{{Hostname: status.Device.FQDN}}
	for _, address := range status.Device.Addresses {
		if utilnet.IPFamilyOfString(address) == utilnet.IPFamilyOfString(service.Spec.ClusterIP) {
			entries = append(entries, corev1.LoadBalancerIngress{IP: address, IPMode: new(corev1.LoadBalancerIPModeVIP)})
		}
	}
	return entries
}

func proxyReady(invalid *v1alpha1.Problem, status *claim.Status, mismatch *v1alpha1.Problem) metav1.Condition {
	notReady := func(reason string, cause *v1alpha1.Problem) metav1.Condition {
		if cause = cause.WithFixer(); cause.Reason != reason {
			cause = &v1alpha1.Problem{Reason: reason, Message: cause.String()}
		}
		return conditions.False(conditionProxyReady, cause)
	}
	switch problem := status.Problem; {
	case invalid != nil:
		return notReady(reasons.ProxyInvalid, invalid)
	case !status.Carried() && problem != nil && !reasons.IsProgress(problem.Reason):
		return notReady(reasons.ProxyFailed, problem)
	case !status.Carried():
		return notReady(reasons.ProxyPending, cmp.Or(problem, awaitingRoute))
	case mismatch != nil:
		return notReady(reasons.ProxyPending, mismatch)
	default:
		return conditions.True(conditionProxyReady, reasons.ProxyCreated, "the proxy is "+status.Device.FQDN)
	}
}
