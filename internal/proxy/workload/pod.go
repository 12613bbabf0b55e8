package workload

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
)

const (
	// SharedConfigDir is where the files of the set's ConfigMap appear.
	SharedConfigDir = "/etc/proxies"
	// OwnConfigDir is where a Pod sees the files of its config Secret. The kubelet expands it in the value of a variable.
	OwnConfigDir = configRoot + "$(POD_NAME)"

	proxyContainerName = "tailscale"
	configVolumePrefix = "tailscaledconfig-"
	sharedVolume       = "proxies"
	configSuffix       = "-config"
	configRoot         = "/etc/tsconfig/"
	// scratchDir is where tailscaled puts its socket and, given HOME, all else.
	scratchDir = "/tmp"

	nonRootUser = 65532
	// egressDrainSeconds is how long an egress Pod may wait for the cluster to
	// stop routing to it.
	egressDrainSeconds = 360
)

// PodLabels returns the labels of the set's Pods.
func (s Shape) PodLabels() map[string]string {
	labels := s.Class.StatefulSet.Pod.Labels.With(s.Labels)
	maps.Copy(labels, s.Selector)
	return labels
}

// ProxyImage returns the image that the proxies are to run.
func (s Shape) ProxyImage() string { return cmp.Or(s.classContainer().Image, s.Image) }

func (s Shape) podTemplate(rollout Rollout) corev1.PodTemplateSpec {
	s.FirewallMode = s.firewallMode(rollout.Current)
	class := s.Class.StatefulSet.Pod
	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: s.PodLabels(), Annotations: maps.Clone(class.Annotations)},
		Spec: corev1.PodSpec{
			ServiceAccountName:        s.ServiceAccountName(),
			Containers:                []corev1.Container{s.proxyContainer(rollout)},
			TopologySpreadConstraints: s.spread(),
			Affinity:                  s.affinity(rollout.Current),
			SecurityContext:           class.SecurityContext,
			ImagePullSecrets:          class.ImagePullSecrets,
			NodeName:                  class.NodeName,
			NodeSelector:              class.NodeSelector,
			Tolerations:               class.Tolerations,
			PriorityClassName:         class.PriorityClassName,
			DNSPolicy:                 class.DNSPolicy,
			DNSConfig:                 class.DNSConfig,
		},
	}
	if rollout.BootConfig != "" {
		mak.Set(&template.Annotations, annotationBootConfig, rollout.BootConfig)
	}

	pod := &template.Spec
	switch s.Mode {
	case APIServer:
		// k8s-proxy reads its config through the API, and needs no privileges.
	case Userspace:
		s.mountConfig(pod, s.configSlots(rollout))
		if !s.needsRoot() {
			restrict(pod)
			s.allowLowPorts(pod.SecurityContext)
		}
	case Kernel:
		s.mountConfig(pod, s.configSlots(rollout))
		s.grantKernelNetworking(pod, rollout.Current)
	}
	if s.Router != nil {
		s.addRouter(pod)
	}
	if s.Drains {
		pod.TerminationGracePeriodSeconds = new(int64(egressDrainSeconds))
	}
	s.addClassProbes(&pod.Containers[0])
	override(&pod.Containers[0], class.TailscaleContainer)
	s.addDebugFlag(&pod.Containers[0])
	return template
}

func (s Shape) proxyContainer(rollout Rollout) corev1.Container {
	return corev1.Container{
		Name:  proxyContainerName,
		Image: s.Image,
		Env:   s.env(rollout),
		Ports: s.containerPorts(),
		Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
			corev1.ResourceCPU:    resource.MustParse("1m"),
			corev1.ResourceMemory: resource.MustParse("1Mi"),
		}},
		ReadinessProbe: s.readinessProbe(),
		StartupProbe:   s.startupProbe(rollout.Current),
		Lifecycle:      s.lifecycle(),
	}
}

func (s Shape) mountConfig(pod *corev1.PodSpec, slots int) {
	for ordinal := range slots {
		mount(pod, configVolumePrefix+strconv.Itoa(ordinal), configRoot+replica.Name(s.Name, ordinal), corev1.VolumeSource{
			Secret: &corev1.SecretVolumeSource{SecretName: s.ConfigSecretName(ordinal), Optional: new(true)},
		})
	}
	if s.SharedConfig != "" {
		mount(pod, sharedVolume, SharedConfigDir, corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: s.SharedConfig}},
		})
	}
}

// MountedConfig names the Secret and the ConfigMap that a Pod reads its config
// from. It names none for a Pod that this package did not shape: the stock
// operator mounts no optional Secret.
func MountedConfig(pod *corev1.Pod) (secret, configMap string) {
	for _, volume := range pod.Spec.Volumes {
		switch source := volume.Secret; {
		case source != nil && source.SecretName == pod.Name+configSuffix && ptr.Deref(source.Optional, false):
			secret = source.SecretName
		case volume.Name == sharedVolume && volume.ConfigMap != nil:
			configMap = volume.ConfigMap.Name
		}
	}
	if secret == "" {
		return "", ""
	}
	return secret, configMap
}

// WatchedConfig names the Secret that a k8s-proxy Pod reads through the API. It names none
// for any other Pod, nor for one of the stock operator, which has no annotationBootConfig.
func WatchedConfig(pod *corev1.Pod) string {
	if pod.Annotations[annotationBootConfig] == "" {
		return ""
	}
	return pod.Name + configSuffix
}

func mount(pod *corev1.PodSpec, name, path string, source corev1.VolumeSource) {
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	proxy := &pod.Containers[0]
	proxy.VolumeMounts = append(proxy.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: path, ReadOnly: source.EmptyDir == nil})
}

func (s Shape) grantKernelNetworking(pod *corev1.PodSpec, current *appsv1.StatefulSet) {
	privileged := &corev1.SecurityContext{Privileged: new(true)}
	pod.Containers[0].SecurityContext = privileged
	pod.InitContainers = []corev1.Container{{
		Name:            "sysctler",
		Image:           s.Image,
		Command:         []string{"/bin/sh", "-ec"},
		SecurityContext: privileged,
	}}
	sysctler := &pod.InitContainers[0]
	override(sysctler, s.Class.StatefulSet.Pod.TailscaleInitContainer)
	sysctler.Args = []string{s.forwardingScript(current, sysctler.Image)}
}

// restrict meets the restricted Pod Security level, where the class does not
// say otherwise. The stock image names no user, so the Pod has to.
func restrict(pod *corev1.PodSpec) {
	context := cmp.Or(pod.SecurityContext.DeepCopy(), &corev1.PodSecurityContext{})
	context.RunAsUser = cmp.Or(context.RunAsUser, new(int64(nonRootUser)))
	context.RunAsGroup = cmp.Or(context.RunAsGroup, new(int64(nonRootUser)))
	context.RunAsNonRoot = cmp.Or(context.RunAsNonRoot, new(*context.RunAsUser != 0))
	context.SeccompProfile = cmp.Or(context.SeccompProfile, &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault})
	pod.SecurityContext = context

	pod.Containers[0].SecurityContext = &corev1.SecurityContext{
		// An explicit false undoes the setting in a StatefulSet that was adopted.
		Privileged:               new(false),
		AllowPrivilegeEscalation: new(false),
		ReadOnlyRootFilesystem:   new(true),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
	mount(pod, "scratch", scratchDir, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
}

// override lays a class's settings over a container.
func override(container *corev1.Container, class *tailscale.Container) {
	if class == nil {
		return
	}
	container.Image = cmp.Or(class.Image, container.Image)
	container.ImagePullPolicy = class.ImagePullPolicy
	container.SecurityContext = cmp.Or(class.SecurityContext, container.SecurityContext)
	container.Resources.Limits = class.Resources.Limits
	if len(class.Resources.Requests) > 0 {
		container.Resources.Requests = class.Resources.Requests
	}
	// Server-side apply refuses two variables of one name.
	for _, variable := range class.Env {
		container.Env = slices.DeleteFunc(container.Env, func(e corev1.EnvVar) bool { return e.Name == variable.Name })
		container.Env = append(container.Env, corev1.EnvVar{Name: variable.Name, Value: variable.Value})
	}
}
