package workload

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
)

// ClassSetsProbes reports whether the class asks for /livez or /readyz.
func (s Shape) ClassSetsProbes() bool {
	return s.classContainer().LivenessProbe != nil || s.classContainer().ReadinessProbe != nil
}

// addClassProbes leaves out a probe that could never pass: the proxy would restart for ever, or never be ready.
func (s Shape) addClassProbes(proxy *corev1.Container) {
	if s.HealthPort() == 0 || s.lacks(forClassProbes) {
		return
	}
	class := s.classContainer()
	if class.LivenessProbe != nil {
		proxy.LivenessProbe = s.classProbe("/livez", *class.LivenessProbe, 5)
	}
	if class.ReadinessProbe != nil {
		proxy.ReadinessProbe = s.classProbe("/readyz", *class.ReadinessProbe, 1)
	}
}

func (s Shape) classProbe(path string, timing tailscale.Probe, defaultTimeout int32) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler:        corev1.ProbeHandler{HTTPGet: httpGet(path, s.HealthPort())},
		InitialDelaySeconds: timing.InitialDelaySeconds,
		PeriodSeconds:       timing.PeriodSeconds,
		TimeoutSeconds:      cmp.Or(timing.TimeoutSeconds, defaultTimeout),
		FailureThreshold:    timing.FailureThreshold,
	}
}

func (s Shape) readinessProbe() *corev1.Probe {
	if s.HealthPort() == 0 {
		return nil
	}
	return &corev1.Probe{
		ProbeHandler:   corev1.ProbeHandler{HTTPGet: httpGet("/healthz", s.HealthPort())},
		PeriodSeconds:  5,
		TimeoutSeconds: 3,
	}
}

// startupProbe restarts a proxy that has not logged in after a minute. After any
// login error it would otherwise wait ten minutes for a key, though it may need none.
//
// The probe alone is not worth a rollout, so Pods without one get it with their next image.
func (s Shape) startupProbe(current *appsv1.StatefulSet) *corev1.Probe {
	probe := s.readinessProbe()
	if _, patient := s.classEnv("TS_BOOT_TIMEOUT"); probe == nil || patient {
		return nil
	}
	probe.PeriodSeconds, probe.FailureThreshold = 1, 65
	if running := RunningContainer(current); s.keepsImage(current) && running.ReadinessProbe != nil && running.StartupProbe == nil {
		return nil
	}
	return probe
}

// lifecycle makes an egress Pod wait until the cluster has stopped routing to it.
func (s Shape) lifecycle() *corev1.Lifecycle {
	if !s.Drains || s.HealthPort() == 0 {
		return nil
	}
	return &corev1.Lifecycle{
		PreStop: &corev1.LifecycleHandler{HTTPGet: httpGet(kubetypes.EgessServicesPreshutdownEP, s.HealthPort())},
	}
}

func httpGet(path string, port int32) *corev1.HTTPGetAction {
	return &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(port), Scheme: corev1.URISchemeHTTP}
}
