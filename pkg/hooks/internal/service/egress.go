package service

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
)

// isMagicDNSName takes any domain, as a Headscale may have, but under ts.net only a host and a tailnet.
func isMagicDNSName(name string) bool {
	_, notAddress := netip.ParseAddr(name)
	dots := strings.Count(name, ".")
	return len(validation.IsDNS1123Subdomain(name)) == 0 && notAddress != nil && dots > 0 && (dots == 3 || !names.UnderTSNet("."+name))
}

func (o object) reportEgress(source *claim.Source, result *claim.Result, status *claim.Status) webhook.Response {
	service := o.service
	target := names.ServiceDNS(names.EgressService(service.Namespace, service.Name), o.settings.Namespace, o.settings.ClusterDomain)
	var mismatch *v1alpha1.Problem
	if service.Spec.Type == corev1.ServiceTypeExternalName {
		mismatch = checkExternalName(service, target)
	}
	// The webhook acts at once, so a target that the stock operator set is left until ours works.
	if slices.Contains(service.Finalizers, names.StockFinalizer) && !routing(status) {
		target = ""
	}
	response := o.pointAt(target, source.Now, mismatch, result)
	response.Status = o.changedStatus(source, o.foreignEntries(source),
		o.egressValid(result.Invalid, status), o.egressConfigured(status, mismatch), o.egressReady(status, mismatch))
	return response
}

func checkExternalName(service *corev1.Service, target string) *v1alpha1.Problem {
	if names.Normalize(service.Spec.ExternalName) == target {
		return nil
	}
	return v1alpha1.Problemf(reasons.ExternalNameMismatch, "set spec.externalName to %s", target)
}

// readTarget returns the tailnet host's name, or the address that is under a key.
func readTarget(annotations *claim.Annotations, addressKey string) (fqdn, ip string) {
	fqdn, ip = annotations.Get(names.AnnotationTailnetFQDN), annotations.Get(addressKey)
	switch address, err := netip.ParseAddr(ip); {
	case fqdn != "" && ip != "":
		annotations.Reject(addressKey, "cannot be set together with %s", names.AnnotationTailnetFQDN)
	case ip != "" && (err != nil || address.Zone() != ""):
		annotations.Reject(addressKey, "must be an IP address")
	case ip != "":
		ip = address.Unmap().String()
	case !isMagicDNSName(fqdn):
		annotations.Reject(names.AnnotationTailnetFQDN, "must be a full MagicDNS name, such as db.example.ts.net")
	}
	return fqdn, ip
}

func readEgress(service *corev1.Service) claim.Desired {
	annotations := claim.ReadAnnotations(service.Annotations)
	egress := &v1alpha1.Egress{}
	egress.FQDN, egress.IP = readTarget(annotations, names.AnnotationTailnetIP)
	for _, port := range sortedPorts(service) {
		egress.Ports = append(egress.Ports, v1alpha1.EgressPort{PortName: port.Name, Number: port.Port, Protocol: port.Protocol})
	}
	return claim.Desired{
		Egress:   egress,
		Invalid:  cmp.Or(annotations.Problem(reasons.InvalidEgress), checkEgressSpec(service)),
		Warnings: ignored.InEgress(service),
	}
}

func checkEgressSpec(service *corev1.Service) *v1alpha1.Problem {
	if service.Spec.Type != corev1.ServiceTypeExternalName {
		return v1alpha1.Problemf(reasons.InvalidEgress, "spec.type must be ExternalName for a Service that points at a tailnet host")
	}
	if len(service.Spec.Ports) == 0 {
		return v1alpha1.Problemf(reasons.InvalidEgress, "spec.ports must list each port to reach on the tailnet host")
	}
	for i, port := range service.Spec.Ports {
		if port.Protocol == corev1.ProtocolSCTP {
			return v1alpha1.Problemf(reasons.InvalidEgress, "spec.ports[%d].protocol must be TCP or UDP", i)
		}
		if port.Name == "tailscale-health-check" {
			return v1alpha1.Problemf(reasons.InvalidEgress, "spec.ports[%d].name %q is taken by the proxies' own port", i, port.Name)
		}
	}
	return nil
}

func routing(status *claim.Status) bool {
	return status.RoutedAsAsked() && status.Route.ReadyReplicas > 0
}

func (o object) egressValid(invalid *v1alpha1.Problem, status *claim.Status) metav1.Condition {
	switch problem := status.Problem; {
	case invalid != nil:
		return conditions.False(o.types.egressValid, invalid.WithFixer())
	case problem != nil && reasons.Of(problem.Reason).Refusal:
		return conditions.False(o.types.egressValid, problem.WithFixer())
	case problem != nil && (problem.Reason == reasons.GroupNotFound || problem.Reason == reasons.GroupNotReady):
		unknown := conditions.False(o.types.egressValid, problem.WithFixer())
		unknown.Status = metav1.ConditionUnknown
		return unknown
	default:
		return conditions.True(o.types.egressValid, reasons.EgressValid, "")
	}
}

var awaitingRoute = &v1alpha1.Problem{Reason: reasons.Pending, Message: "the latest change has not been answered yet"}

func (o object) egressConfigured(status *claim.Status, mismatch *v1alpha1.Problem) metav1.Condition {
	switch {
	case !status.RoutedAsAsked():
		return conditions.False(o.types.egressConfigured, cmp.Or(status.Problem, awaitingRoute).WithFixer())
	case mismatch != nil:
		return conditions.False(o.types.egressConfigured, mismatch.WithFixer())
	}
	route := status.Route
	config, _ := json.Marshal(route.Egress) // Strings and numbers always marshal.
	// A reason may not have the dashes and dots that a group's name may.
	group := strings.NewReplacer("-", "_", ".", "_").Replace(route.ProxyGroup)
	return conditions.True(o.types.egressConfigured, "ConfiguredFor:ProxyGroup:"+group+":Config:"+names.Digest(64, string(config)), "")
}

func (o object) egressReady(status *claim.Status, mismatch *v1alpha1.Problem) metav1.Condition {
	notReady := func(reason, message string, cause *v1alpha1.Problem) metav1.Condition {
		if cause == nil {
			return conditions.False(o.types.egressReady, v1alpha1.Problem{Reason: reason, Message: message}.WithFixer())
		}
		return conditions.False(o.types.egressReady, &v1alpha1.Problem{Reason: reason, Message: message + "; " + cause.WithFixer().Message})
	}
	if !status.RoutedAsAsked() {
		message := cmp.Or(status.Problem, awaitingRoute).WithFixer().Message
		if mismatch != nil {
			message += "; " + mismatch.WithFixer().Message
		}
		return conditions.False(o.types.egressReady, &v1alpha1.Problem{Reason: reasons.EgressPending, Message: message})
	}

	route := status.Route
	count := fmt.Sprintf("%d out of %d replicas are ready to route traffic", route.ReadyReplicas, route.Replicas)
	switch {
	case route.Replicas == 0:
		return notReady(reasons.EgressNoProxies, count, status.Problem)
	case route.ReadyReplicas == 0:
		return notReady(reasons.EgressNotRouting, count, status.Problem)
	case mismatch != nil:
		return notReady(reasons.EgressPending, count, mismatch)
	case route.ReadyReplicas < route.Replicas:
		return conditions.True(o.types.egressReady, reasons.EgressPartlyRouting, count)
	default:
		return conditions.True(o.types.egressReady, reasons.EgressRouting, count)
	}
}
