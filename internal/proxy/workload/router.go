package workload

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/routing"
)

const (
	routerName = "router"
	// routerUser is not the user of a userspace proxy, whom tailscaled would let change its preferences and read its keys.
	routerUser = nonRootUser + 1

	envSocket  = "TS_SOCKET"
	socketDir  = "/localapi"
	socketFile = socketDir + "/tailscaled.sock"
	tableDir   = "/etc/router"
	// tokenDir is where Kubernetes mounts the ServiceAccount's token, in each container that has nothing there.
	tokenDir = "/var/run/secrets/kubernetes.io/serviceaccount" //nolint:gosec // A path, not a credential.
)

// Router describes the container that serves own domains and Gateways beside a proxy.
type Router struct {
	Image     string
	AccessLog bool
}

// addRouter adds the router as a native sidecar, which starts before the proxy, stops after it, and counts in the Pod's readiness.
func (s Shape) addRouter(pod *corev1.PodSpec) {
	const socketVolume, noToken = "localapi", "no-token"
	empty := corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
	mount(pod, socketVolume, socketDir, empty)
	pod.Containers[0].Env = append(pod.Containers[0].Env, corev1.EnvVar{Name: envSocket, Value: socketFile})
	pod.Volumes = append(pod.Volumes,
		corev1.Volume{Name: noToken, VolumeSource: empty},
		// A proxy that waited for this Secret would take down the names that need no router.
		corev1.Volume{Name: routerName, VolumeSource: corev1.VolumeSource{
			Secret: &corev1.SecretVolumeSource{SecretName: names.RouterSecret(s.Name), Optional: new(true)},
		}})

	var env environment
	env.fromPod("POD_IP", "status.podIP")
	args := []string{
		"router", "--table-file=" + tableDir + "/" + routing.TableFile, "--tailscaled-socket=" + socketFile,
		fmt.Sprintf("--metrics-listen=[$(POD_IP)]:%d", routing.MetricsPort),
	}
	if s.Router.AccessLog {
		args = append(args, "--access-log")
	}
	probe := func(path string, period, failures int32) *corev1.Probe {
		return &corev1.Probe{
			ProbeHandler:  corev1.ProbeHandler{HTTPGet: httpGet(path, routing.MetricsPort)},
			PeriodSeconds: period, TimeoutSeconds: 3, FailureThreshold: failures,
		}
	}
	pod.InitContainers = append(pod.InitContainers, corev1.Container{
		Name: routerName, Image: s.Router.Image, Args: args, Env: env, RestartPolicy: new(corev1.ContainerRestartPolicyAlways),
		Ports: []corev1.ContainerPort{{Name: routerName, ContainerPort: routing.MetricsPort, Protocol: corev1.ProtocolTCP}},
		Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
			corev1.ResourceCPU:    resource.MustParse("10m"),
			corev1.ResourceMemory: resource.MustParse("48Mi"),
		}},
		VolumeMounts: []corev1.VolumeMount{
			{Name: routerName, MountPath: tableDir, ReadOnly: true},
			{Name: socketVolume, MountPath: socketDir, ReadOnly: true},
			{Name: noToken, MountPath: tokenDir, ReadOnly: true},
		},
		StartupProbe: probe("/healthz", 1, 60), LivenessProbe: probe("/healthz", 10, 3), ReadinessProbe: probe("/readyz", 2, 3),
		SecurityContext: &corev1.SecurityContext{
			RunAsUser: new(int64(routerUser)), RunAsGroup: new(int64(routerUser)), RunAsNonRoot: new(true),
			AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
			Capabilities:   &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	})
}

// RouterSecret names the Secret that a Pod's router reads. It returns "" for a Pod that has no router.
func RouterSecret(pod *corev1.PodSpec) string {
	for _, volume := range pod.Volumes {
		if volume.Name == routerName && volume.Secret != nil {
			return volume.Secret.SecretName
		}
	}
	return ""
}

// RouterFailing reports whether a Pod that is to stay has a router that has stopped, and is not ready again.
func RouterFailing(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.InitContainerStatuses, func(status corev1.ContainerStatus) bool {
		stopped := status.RestartCount > 0 || status.State.Terminated != nil || status.LastTerminationState.Terminated != nil
		return status.Name == routerName && !status.Ready && stopped
	})
}

// checkRouter says why the class would keep the router from asking tailscaled who is calling.
func (s Shape) checkRouter() error {
	if _, moved := s.classEnv(envSocket); s.Router != nil && (moved || s.classFlag("socket") != "") {
		return fmt.Errorf("it moves tailscaled's socket, which the router needs at %s; remove %s, or --socket", socketFile, envSocket)
	}
	return nil
}
