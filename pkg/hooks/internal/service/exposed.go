package service

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
)

const loadBalancerClass = "tailscale"

// isLoadBalancer reports whether the Service's load balancer status is ours to write.
func (c controller) isLoadBalancer(service *corev1.Service) bool {
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer {
		return false
	}
	if class := service.Spec.LoadBalancerClass; class != nil {
		return *class == loadBalancerClass
	}
	return c.settings.DefaultLoadBalancer
}

func (c controller) syncExposed(service *corev1.Service, claimant *claim.Claimant) webhook.Response {
	wish := c.readExposed(service)
	filing := claimant.File(wish)
	invalid := filing.Invalid
	standing := &claim.Standing{Problem: invalid}
	if len(filing.Standings) > 0 {
		standing = filing.Standings[0]
	} else if invalid == nil {
		invalid, standing.Problem = wish.Warnings[0], wish.Warnings[0]
	}

	points := othersPoints(service, claimant)
	if c.isLoadBalancer(service) {
		if points = loadBalancerPoints(standing); points == nil && claimant.AwaitsTakeover() {
			points = service.Status.LoadBalancer.Ingress
		}
	}
	response := filing.Response()
	response.Status = c.changedStatus(service, points, c.validCondition(invalid, standing), c.configuredCondition(standing))
	return response
}

func (c controller) readExposed(service *corev1.Service) claim.Wish {
	// This is not Invalid, which would keep a claim on a cluster IP that is gone.
	if ip := service.Spec.ClusterIP; ip == "" || ip == corev1.ClusterIPNone {
		return claim.Wish{Warnings: []*v1alpha1.Problem{v1alpha1.Problemf(reasons.InvalidService,
			"spec.clusterIP: a headless or ExternalName Service cannot be exposed; give it a cluster IP, or put an Ingress in front of it")}}
	}

	annotations := claim.ReadAnnotations(service.Annotations)
	offer := annotations.Offer(c.settings)
	offer.NeedsEndpoints = []string{service.Name}
	offer.Stream = readStream(service, annotations)
	offer.Hostname = cmp.Or(annotations.Get(names.AnnotationHostname), c.settings.DefaultHostname(service.Namespace+"-"+service.Name))

	wish := claim.Wish{Offers: []v1alpha1.Offer{offer}, Invalid: annotations.Problem(reasons.InvalidService), Warnings: annotations.Unsupported()}
	if err := claim.CheckHostname(offer.Hostname); err != nil {
		wish.Invalid = v1alpha1.Problemf(reasons.InvalidService, "%v; give another in the annotation %s", err, names.AnnotationHostname)
	}
	return wish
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

	terminated := annotations.List(names.AnnotationTerminateTLS)
	needsForwarding := stream.ProxyProtocol != 0 || len(terminated) > 0
	if stream.Forward = annotations.Bool(names.AnnotationTCPForward, needsForwarding); needsForwarding && !stream.Forward {
		annotations.Reject(names.AnnotationTCPForward, "rules out %s and %s", names.AnnotationProxyProtocol, names.AnnotationTerminateTLS)
	}

	for _, port := range sortedPorts(service) {
		listed := len(terminated)
		terminated = slices.DeleteFunc(terminated, func(item string) bool {
			return port.Protocol == corev1.ProtocolTCP && (strings.EqualFold(item, port.Name) || item == strconv.Itoa(int(port.Port)))
		})
		stream.Ports = append(stream.Ports, v1alpha1.StreamPort{Number: port.Port, Protocol: port.Protocol, TerminateTLS: len(terminated) < listed})
	}
	if len(terminated) > 0 {
		annotations.Reject(names.AnnotationTerminateTLS, "must list TCP ports of the Service by name or number, which %.63q is not", terminated[0])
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

func loadBalancerPoints(standing *claim.Standing) []corev1.LoadBalancerIngress {
	if !standing.Served() {
		return nil
	}
	var points []corev1.LoadBalancerIngress
	for _, address := range ingressconfig.WorkingAddresses(standing.Held) {
		// The API server would fill in this mode, and we would then rewrite it for ever.
		points = append(points, corev1.LoadBalancerIngress{Hostname: standing.Held.Spec.FQDN, IP: address, IPMode: new(corev1.LoadBalancerIPModeVIP)})
	}
	return points
}

// refusals are the reasons for which a well-formed Service is not valid here.
var refusals = []string{
	reasons.HostnameTaken, reasons.PolicyDenied, reasons.TooManyClaims, reasons.ClaimTooLarge,
	reasons.GroupWrongType, reasons.InvalidTailscaleService, reasons.ProtocolNotForwarded,
}

func (c controller) validCondition(invalid *v1alpha1.Problem, standing *claim.Standing) metav1.Condition {
	for _, problem := range []*v1alpha1.Problem{standing.Problem, standing.Report.Warning} {
		if problem != nil && slices.Contains(refusals, problem.Reason) {
			invalid = cmp.Or(invalid, problem)
		}
	}
	if invalid != nil {
		return conditions.False(c.types.valid, invalid)
	}
	return conditions.True(c.types.valid, reasonValid, "")
}

func (c controller) configuredCondition(standing *claim.Standing) metav1.Condition {
	message := fmt.Sprintf("%d/%d proxy backends ready and advertising", standing.Report.Advertising, standing.Report.Replicas)
	if standing.Problem != nil {
		message += "; " + standing.Problem.String()
	}
	if standing.Served() {
		return conditions.True(c.types.configured, reasonConfigured, message)
	}
	return conditions.False(c.types.configured, &v1alpha1.Problem{Reason: reasonNoBackends, Message: message})
}
