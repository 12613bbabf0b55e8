package service

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	utilnet "k8s.io/utils/net"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
)

func (o object) reportExposed(source *claim.Source, result *claim.Result, status *claim.Status) webhook.Response {
	service := o.service
	entries := o.foreignEntries(source)
	if asks.LoadBalancer(service, o.settings) {
		if entries = loadBalancerEntries(status); entries == nil && source.AwaitsTakeover() {
			entries = service.Status.LoadBalancer.Ingress
		}
	}
	response := result.Response()
	response.Status = o.changedStatus(source, entries, o.validCondition(result.Invalid, status), o.configuredCondition(status))
	return response
}

func (o object) readExposed() claim.Desired {
	service := o.service
	if ip := service.Spec.ClusterIP; ip == "" || ip == corev1.ClusterIPNone {
		return claim.Desired{Invalid: v1alpha1.Problemf(reasons.InvalidService,
			"spec.clusterIP: a headless or ExternalName Service cannot be exposed; give it a cluster IP, or put an Ingress in front of it")}
	}

	annotations := claim.ReadAnnotations(service.Annotations)
	offer := annotations.Offer(o.settings)
	offer.NeedsEndpoints = []string{service.Name}
	offer.Stream = readStream(service, annotations)
	offer.Hostname = o.hostname(service, annotations)

	return claim.Desired{
		Offers:   []v1alpha1.Offer{offer},
		Invalid:  cmp.Or(checkHostname(offer.Hostname, reasons.InvalidService), annotations.Problem(reasons.InvalidService)),
		Warnings: ignored.InExposed(service, asks.LoadBalancer(service, o.settings)),
	}
}

func (o object) hostname(service *corev1.Service, annotations *claim.Annotations) string {
	usual := o.settings.DefaultHostname(service.Namespace + "-" + service.Name)
	if !asks.Exposed(service, o.settings) {
		// Nobody types the name of an egress proxy, so a long one is cut, and just as the stock operator cuts it.
		usual = names.LabelValue(usual)
	}
	return cmp.Or(annotations.Get(names.AnnotationHostname), usual)
}

func checkHostname(hostname, reason string) *v1alpha1.Problem {
	if err := claim.CheckHostname(hostname); err != nil {
		return v1alpha1.Problemf(reason, "%v; give another in the annotation %s", err, names.AnnotationHostname)
	}
	return nil
}

func readStream(service *corev1.Service, annotations *claim.Annotations) *v1alpha1.Stream {
	stream := &v1alpha1.Stream{ClusterIPs: service.Spec.ClusterIPs}
	if len(stream.ClusterIPs) == 0 {
		stream.ClusterIPs = []string{service.Spec.ClusterIP}
	}
	switch version := strings.TrimPrefix(annotations.Get(names.AnnotationProxyProtocol), "v"); version {
	case "1":
		stream.ProxyProtocol = 1
	case "2":
		stream.ProxyProtocol = 2
	case "":
	default:
		annotations.Reject(names.AnnotationProxyProtocol, `must be "1" or "2"`)
	}

	stream.CertificateSecret = annotations.Get(names.AnnotationCertificate)
	// A Secret could be called so, but whoever writes these means a switch.
	if name := stream.CertificateSecret; name == "true" || name == "false" || (name != "" && len(validation.IsDNS1123Subdomain(name)) > 0) {
		annotations.Reject(names.AnnotationCertificate, "must be the name of the Secret to make, such as %s-tls", service.Name)
	}

	terminated := annotations.List(names.AnnotationTerminateTLS)
	needsForwarding := stream.ProxyProtocol != 0 || len(terminated) > 0
	if stream.Forward = annotations.Bool(names.AnnotationTCPForward, needsForwarding); needsForwarding && !stream.Forward {
		annotations.Reject(names.AnnotationTCPForward, "rules out %s and %s", names.AnnotationProxyProtocol, names.AnnotationTerminateTLS)
	}

	listed, known := sets.New[string](), sets.New[string]()
	for _, item := range terminated {
		listed.Insert(strings.ToLower(item))
	}
	for _, port := range sortedPorts(service) {
		next := v1alpha1.StreamPort{Number: port.Port, Protocol: port.Protocol}
		if number := strconv.Itoa(int(port.Port)); port.Protocol == corev1.ProtocolTCP {
			known.Insert(port.Name, number)
			next.TerminateTLS = listed.HasAny(port.Name, number)
		}
		stream.Ports = append(stream.Ports, next)
	}
	if i := slices.IndexFunc(terminated, func(item string) bool { return !known.Has(strings.ToLower(item)) }); i >= 0 {
		annotations.Reject(names.AnnotationTerminateTLS,
			"must list TCP ports of the Service by name or number, which %.63q is not", terminated[i])
	}
	return stream
}

// sortedPorts returns the Service's ports by number and protocol.
func sortedPorts(service *corev1.Service) []corev1.ServicePort {
	ports := slices.Clone(service.Spec.Ports)
	for i := range ports {
		ports[i].Protocol = cmp.Or(ports[i].Protocol, corev1.ProtocolTCP)
	}
	slices.SortFunc(ports, func(a, b corev1.ServicePort) int {
		return cmp.Or(cmp.Compare(a.Port, b.Port), cmp.Compare(a.Protocol, b.Protocol))
	})
	return ports
}

func loadBalancerEntries(status *claim.Status) []corev1.LoadBalancerIngress {
	if !status.Served() {
		return nil
	}
	var entries []corev1.LoadBalancerIngress
	for _, address := range status.Name.Working {
		// The API server would fill in this mode, and we would then rewrite it for ever.
		entries = append(entries, corev1.LoadBalancerIngress{Hostname: status.Name.FQDN, IP: address, IPMode: new(corev1.LoadBalancerIPModeVIP)})
	}
	return entries
}

func (o object) validCondition(invalid *v1alpha1.Problem, status *claim.Status) metav1.Condition {
	for _, problem := range append([]*v1alpha1.Problem{status.Problem}, status.Warnings...) {
		if problem != nil && reasons.Of(problem.Reason).Refusal {
			invalid = cmp.Or(invalid, problem)
		}
	}
	if invalid != nil {
		return conditions.False(o.types.valid, invalid.WithFixer())
	}
	return conditions.True(o.types.valid, reasons.ServiceValid, familyNote(status))
}

// familyNote says which of the name's two addresses leads nowhere. Most Services
// have one family, so this is no warning.
func familyNote(status *claim.Status) string {
	if !status.Served() || len(status.Name.Idle) == 0 {
		return ""
	}
	return fmt.Sprintf(`the name's IPv%s address %s carries nothing, because the Service has no IPv%[1]s cluster IP; `+
		`to serve both families, set the annotation %[3]s: "true", or make the Service dual-stack`,
		utilnet.IPFamilyOfString(status.Name.Idle[0]), status.Name.Idle[0], names.AnnotationTCPForward)
}

func (o object) configuredCondition(status *claim.Status) metav1.Condition {
	name := ptr.Deref(status.Name, v1alpha1.NameState{})
	message := fmt.Sprintf("%d/%d proxy backends ready and advertising", name.Advertising, name.Replicas)
	if status.Problem != nil {
		message += "; " + status.Problem.WithFixer().String()
	}
	if name.Served && !name.LacksPorts {
		return conditions.True(o.types.configured, reasons.ServiceConfigured, message)
	}
	if status.Problem == nil {
		message += reasons.FixerNote(reasons.ServiceNoBackends)
	}
	return conditions.False(o.types.configured, &v1alpha1.Problem{Reason: reasons.ServiceNoBackends, Message: message})
}
