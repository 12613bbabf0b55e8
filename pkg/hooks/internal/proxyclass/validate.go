package proxyclass

import (
	"cmp"
	_ "crypto/sha256" // An image's digest parses only if its hash is linked in.
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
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
		workload.CheckMetadata(set.Labels.With(nil), set.Annotations, specPath.Child("statefulSet")),
		workload.CheckMetadata(class.Spec.Metrics.ServiceMonitor.Labels.With(nil), nil, specPath.Child("metrics", "serviceMonitor")),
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

func checkPod(pod tailscale.Pod) field.ErrorList {
	errs := slices.Concat(
		workload.CheckMetadata(pod.Labels.With(nil), pod.Annotations, podPath),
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
			requestPath := path.Child("resources", "requests").Key(string(name))
			errs = append(errs, field.Invalid(requestPath, request.String(), "is above the limit of "+limit.String()))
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

// warnings returns what may surprise the author of a valid class. None quotes a
// variable's value, which may be a secret.
func warnings(class tailscale.ProxyClassSpec) []*v1alpha1.Problem {
	container := class.StatefulSet.Pod.TailscaleContainer
	if container == nil {
		return nil
	}
	var found []*v1alpha1.Problem
	if custom := tailscaleVariables(container.Env); len(custom) > 0 {
		consequence := "which may override settings that tailsyncer relies on"
		if (workload.Shape{Class: class}).HealthPort() == 0 {
			consequence = "which puts the health check out of reach: Pods get no readiness probe and no egress drain, " +
				"so a rollout may drop traffic"
		}
		found = append(found, v1alpha1.Problemf(reasons.CustomEnv, "tailscaleContainer.env sets %s, %s", strings.Join(custom, ", "), consequence))
	}
	return found
}

func tailscaleVariables(env []tailscale.Env) []string {
	var variables []string
	for _, variable := range env {
		if strings.HasPrefix(variable.Name, "TS_") || strings.HasPrefix(variable.Name, "EXPERIMENTAL_") {
			variables = append(variables, variable.Name)
		}
	}
	slices.Sort(variables)
	return slices.Compact(variables)
}
