package workload

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/proxy/release"
)

// ProbesSince is the first release that serves /livez and /readyz.
var ProbesSince = release.Version{Minor: 106}

// ClassSetsProbes reports whether the class asks for /livez or /readyz.
func (s Set) ClassSetsProbes() bool {
	container := s.Class.StatefulSet.Pod.TailscaleContainer
	return container != nil && (container.LivenessProbe != nil || container.ReadinessProbe != nil)
}

// addClassProbes leaves out a probe that could never pass: the proxy would restart for ever, or never be ready.
func (s Set) addClassProbes(proxy *corev1.Container) {
	if !s.ClassSetsProbes() || s.HealthPort() == 0 || release.Of(s.ProxyImage()).Before(ProbesSince) {
		return
	}
	class := s.Class.StatefulSet.Pod.TailscaleContainer
	if class.LivenessProbe != nil {
		proxy.LivenessProbe = s.classProbe("/livez", *class.LivenessProbe, 5)
	}
	if class.ReadinessProbe != nil {
		proxy.ReadinessProbe = s.classProbe("/readyz", *class.ReadinessProbe, 1)
	}
}

func (s Set) classProbe(path string, timing tailscale.Probe, defaultTimeout int32) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler:        corev1.ProbeHandler{HTTPGet: httpGet(path, s.HealthPort())},
		InitialDelaySeconds: timing.InitialDelaySeconds,
		PeriodSeconds:       timing.PeriodSeconds,
		TimeoutSeconds:      cmp.Or(timing.TimeoutSeconds, defaultTimeout),
		FailureThreshold:    timing.FailureThreshold,
	}
}
