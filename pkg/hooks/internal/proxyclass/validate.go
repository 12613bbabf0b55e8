package proxyclass

import (
	"cmp"
	_ "crypto/sha256" // An image's digest parses only if its hash is linked in.
	"fmt"
	"math"
	"slices"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
)

var (
	specPath     = field.NewPath("spec")
	podPath      = specPath.Child("statefulSet", "pod")
	nodePortPath = specPath.Child("staticEndpoints", "nodePort")
)

// validate returns what is wrong with a class, sorted.
func validate(class *tailscale.ProxyClass, others []*tailscale.ProxyClass) []string {
	set := class.Spec.StatefulSet
	errs := slices.Concat(
		checkMetadata(set.Labels, set.Annotations, specPath.Child("statefulSet")),
		checkMetadata(class.Spec.Metrics.ServiceMonitor.Labels, nil, specPath.Child("metrics", "serviceMonitor")),
		checkPod(set.Pod),
	)
	if static := class.Spec.StaticEndpoints; static != nil {
		errs = slices.Concat(errs, checkNodeSelector(static), checkPorts(class, others))
	}

	var faults []string
	for _, err := range errs {
		faults = append(faults, err.Error())
	}
	slices.Sort(faults)
	return faults
}

func checkMetadata(labels tailscale.Labels, annotations map[string]string, path *field.Path) field.ErrorList {
	return slices.Concat(
		metavalidation.ValidateLabels(labels.With(nil), path.Child("labels")),
		apivalidation.ValidateAnnotations(annotations, path.Child("annotations")),
	)
}

func checkPod(pod tailscale.Pod) field.ErrorList {
	errs := slices.Concat(
		checkMetadata(pod.Labels, pod.Annotations, podPath),
		metavalidation.ValidateLabels(pod.NodeSelector, podPath.Child("nodeSelector")),
		checkContainer(pod.TailscaleContainer, podPath.Child("tailscaleContainer")),
		checkContainer(pod.TailscaleInitContainer, podPath.Child("tailscaleInitContainer")),
	)
	if init := pod.TailscaleInitContainer; init != nil && init.Debug != nil {
		errs = append(errs, field.Forbidden(podPath.Child("tailscaleInitContainer", "debug"), "only tailscaleContainer has a debug server"))
	}
	if pod.DNSPolicy == corev1.DNSNone && (pod.DNSConfig == nil || len(pod.DNSConfig.Nameservers) == 0) {
		errs = append(errs, field.Required(podPath.Child("dnsConfig", "nameservers"), "dnsPolicy is None"))
	}
	return errs
}

func checkContainer(container *tailscale.Container, path *field.Path) field.ErrorList {
	if container == nil {
		return nil
	}
	var errs field.ErrorList
	if _, err := reference.ParseNormalizedNamed(container.Image); err != nil && container.Image != "" {
		errs = append(errs, field.Invalid(path.Child("image"), container.Image, err.Error()))
	}
	for name, request := range container.Resources.Requests {
		if limit, found := container.Resources.Limits[name]; found && request.Cmp(limit) > 0 {
			errs = append(errs, field.Invalid(path.Child("resources", "requests").Key(string(name)), request.String(), "is above the limit of "+limit.String()))
		}
	}
	return errs
}

func checkNodeSelector(static *tailscale.StaticEndpoints) field.ErrorList {
	return metavalidation.ValidateLabels(static.NodePort.Selector, nodePortPath.Child("selector"))
}

func checkPorts(class *tailscale.ProxyClass, others []*tailscale.ProxyClass) field.ErrorList {
	var errs field.ErrorList
	for index, ports := range class.Spec.StaticEndpoints.NodePort.Ports {
		path := nodePortPath.Child("ports").Index(index)
		if ports.Port < 1 || ports.Last() < ports.Port || ports.Last() > math.MaxUint16 {
			errs = append(errs, field.Invalid(path, ports.String(), "ports run from 1 to 65535, and endPort may not be below port"))
			continue
		}
		for _, other := range others {
			if older(other, class) && overlaps(other, ports) {
				errs = append(errs, field.Invalid(path, ports.String(), fmt.Sprintf("overlaps the ports of the older ProxyClass %s", other.Name)))
			}
		}
	}
	return errs
}

func older(a, b *tailscale.ProxyClass) bool {
	return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name)) < 0
}

func overlaps(class *tailscale.ProxyClass, ports tailscale.PortRange) bool {
	static := class.Spec.StaticEndpoints
	return static != nil && slices.ContainsFunc(static.NodePort.Ports, func(other tailscale.PortRange) bool {
		return max(other.Port, ports.Port) <= min(other.Last(), ports.Last())
	})
}
