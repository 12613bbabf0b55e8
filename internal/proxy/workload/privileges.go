package workload

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

const (
	envUserspace  = "TS_USERSPACE"
	envDaemonArgs = "TS_TAILSCALED_EXTRA_ARGS"
)

var (
	// kernelOnlyEnv are the variables that containerboot will not take in userspace.
	kernelOnlyEnv = []string{
		"TS_DEST_IP", "TS_EXPERIMENTAL_DEST_DNS_NAME", "TS_TAILNET_TARGET_IP", "TS_TAILNET_TARGET_FQDN",
		"EXPERIMENTAL_ALLOW_PROXYING_CLUSTER_TRAFFIC_VIA_INGRESS", "TS_EXPERIMENTAL_ENABLE_FORWARDING_OPTIMIZATIONS",
	}
	// listenerEnv are the variables that end in a port on which a proxy listens.
	listenerEnv = []string{
		envLocalAddress, envDebugAddress, "TS_HEALTHCHECK_ADDR_PORT", "TS_SOCKS5_SERVER", "TS_OUTBOUND_HTTP_PROXY_LISTEN", "PORT",
	}
	daemonFlag = regexp.MustCompile(`(?:^|\s)--?([a-z]+)[=\s]+(\S+)`)
)

// classFlag returns the value that the class gives one of tailscaled's flags, or "".
func (s Shape) classFlag(name string) (value string) {
	args, _ := s.classEnv(envDaemonArgs)
	for _, flag := range daemonFlag.FindAllStringSubmatch(args, -1) {
		if flag[1] == name {
			value = flag[2]
		}
	}
	return value
}

// bootsInUserspace reports containerboot's own mode. It takes any value that is no boolean for true.
func (s Shape) bootsInUserspace() bool {
	value, overridden := s.classEnv(envUserspace)
	if !overridden {
		return s.Mode != Kernel
	}
	userspace, err := strconv.ParseBool(value)
	return userspace || err != nil
}

// makesTUN reports whether tailscaled uses the kernel's networking, once the class has had its say.
func (s Shape) makesTUN() bool {
	if device := s.classFlag("tun"); device != "" {
		return !strings.Contains(device, "userspace-networking")
	}
	return !s.bootsInUserspace()
}

// classSecurity returns the class's security context of the proxy's container, with the user that it inherits from the Pod.
func (s Shape) classSecurity() (context corev1.SecurityContext, replacesOurs bool) {
	if own := s.classContainer().SecurityContext; own != nil {
		context, replacesOurs = *own, true
	}
	if pod := s.Class.StatefulSet.Pod.SecurityContext; pod != nil {
		context.RunAsUser, context.RunAsNonRoot = cmp.Or(context.RunAsUser, pod.RunAsUser), cmp.Or(context.RunAsNonRoot, pod.RunAsNonRoot)
	}
	return context, replacesOurs
}

func forbidsRoot(context corev1.SecurityContext) bool {
	return ptr.Deref(context.RunAsUser, 0) != 0 || ptr.Deref(context.RunAsNonRoot, false)
}

// needsRoot reports whether the class asks of a userspace proxy what it cannot do once it is restricted. Merely
// allowing more, as by privileged: true, does not count: such a class is often shared with proxies that need the privileges.
func (s Shape) needsRoot() bool {
	context, replacesOurs := s.classSecurity()
	if forbidsRoot(context) {
		return false
	}
	stateDir, _ := s.classEnv("TS_STATE_DIR")
	socket, _ := s.classEnv("TS_SOCKET")
	written := []string{stateDir, socket, s.classFlag("statedir"), s.classFlag("socket")}
	return s.makesTUN() || slices.ContainsFunc(written, outsideScratch) || (replacesOurs && context.RunAsUser != nil)
}

func outsideScratch(file string) bool {
	return file != "" && !strings.HasPrefix(path.Clean(file)+"/", scratchDir+"/")
}

// classHasLowPort reports whether the class has a proxy listen on a port below 1024.
func (s Shape) classHasLowPort() bool {
	return slices.ContainsFunc(listenerEnv, func(name string) bool {
		address, _ := s.classEnv(name)
		port, _ := strconv.Atoi(address[strings.LastIndex(address, ":")+1:])
		return port > 0 && port < 1024
	})
}

// checkPrivileges says why a proxy would exit at its start, for the networking that it is to use.
// Missing privileges are never added, because a class that a tenant may choose must show all that it allows.
func (s Shape) checkPrivileges() error {
	if s.Mode != Kernel && s.Mode != Userspace {
		return nil
	}
	if name := s.kernelOnlyVariable(); name != "" && s.bootsInUserspace() {
		return fmt.Errorf("it leaves the proxy in userspace, where one that has %s does not start; see its %s", name, envUserspace)
	}
	if !s.makesTUN() {
		return nil
	}
	context, replacesOurs := s.classSecurity()
	switch {
	case (replacesOurs || s.Mode == Userspace) && !administersNetwork(context):
		return errors.New("the proxy is to use the kernel's networking, and may not make a TUN device; " +
			"set privileged: true in tailscaleContainer.securityContext, or add the capability NET_ADMIN")
	case forbidsRoot(context) && s.ProxyImage() == s.Image: // The class's own image may give its programs capabilities.
		return errors.New("the proxy is to use the kernel's networking, and only root can make a TUN device; " +
			"remove runAsUser and runAsNonRoot from the securityContext")
	default:
		return nil
	}
}

// kernelOnlyVariable returns the first of kernelOnlyEnv that the set or its class turns on, or "".
func (s Shape) kernelOnlyVariable() string {
	container := corev1.Container{Env: slices.Clone(s.Env)}
	override(&container, s.classContainer())
	for _, variable := range container.Env {
		on, err := strconv.ParseBool(variable.Value)
		if slices.Contains(kernelOnlyEnv, variable.Name) && variable.Value != "" && (on || err != nil) {
			return variable.Name
		}
	}
	return ""
}

func administersNetwork(context corev1.SecurityContext) bool {
	added := ptr.Deref(context.Capabilities, corev1.Capabilities{}).Add
	return ptr.Deref(context.Privileged, false) || slices.ContainsFunc(added, func(capability corev1.Capability) bool {
		return slices.Contains([]string{"NET_ADMIN", "CAP_NET_ADMIN", "ALL"}, strings.ToUpper(string(capability)))
	})
}
