package workload

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// The forwarding script and the debug address each have a form that works everywhere, and a former one that fails in some
// clusters. Where the former works, it stays until the Pods get their next image, or until none of them is ready.
const (
	// enableForwarding needs only a shell, since some images have no sysctl program.
	enableForwarding = "cd /proc/sys/net; echo 1 >ipv4/ip_forward; [ ! -e ipv6/conf/all/forwarding ] || echo 1 >ipv6/conf/all/forwarding"
	formerForwarding = "sysctl -w net.ipv4.ip_forward=1; " +
		"[ ! -e /proc/sys/net/ipv6/conf/all/forwarding ] || sysctl -w net.ipv6.conf.all.forwarding=1"

	// debugFlag suits both IP families, because tailscaled takes brackets around either. containerboot
	// wants them in envDebugAddress for IPv6 and refuses them for IPv4, so no value of that variable does.
	debugFlag          = "--debug=[$(POD_IP)]:9001"
	envDebugAddress    = "TS_DEBUG_ADDR_PORT"
	formerDebugAddress = "$(POD_IP):9001"
)

// works reports whether a StatefulSet, which may be nil, has a ready Pod, and is to keep its image.
func (s Shape) works(current *appsv1.StatefulSet) bool {
	return s.keepsImage(current) && current.Status.ReadyReplicas > 0
}

// forwardingScript returns the script of an init container that is to run an image.
func (s Shape) forwardingScript(current *appsv1.StatefulSet, image string) string {
	if s.works(current) && slices.ContainsFunc(current.Spec.Template.Spec.InitContainers, func(running corev1.Container) bool {
		return running.Image == image && slices.Equal(running.Args, []string{formerForwarding})
	}) {
		return formerForwarding
	}
	return enableForwarding
}

func (s Shape) keepsDebugAddress(current *appsv1.StatefulSet) bool {
	return s.works(current) && slices.Contains(RunningContainer(current).Env, corev1.EnvVar{Name: envDebugAddress, Value: formerDebugAddress})
}

// addDebugFlag starts tailscaled's debug server, unless a variable does. The class's own flags come later, and so win.
func (s Shape) addDebugFlag(container *corev1.Container) {
	named := func(name string) int {
		return slices.IndexFunc(container.Env, func(variable corev1.EnvVar) bool { return variable.Name == name })
	}
	if !s.debugging() || s.NoProbe || named(envDebugAddress) >= 0 {
		return
	}
	if i := named(envDaemonArgs); i >= 0 {
		container.Env[i].Value = debugFlag + " " + container.Env[i].Value
	} else {
		container.Env = append(container.Env, corev1.EnvVar{Name: envDaemonArgs, Value: debugFlag})
	}
}
