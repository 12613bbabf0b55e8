package workload

import (
	"net"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

const (
	// DefaultLocalPort serves a proxy's health and metrics.
	DefaultLocalPort = 9002
	// envLocalAddress moves containerboot's health and metrics server.
	envLocalAddress = "TS_LOCAL_ADDR_PORT"

	debugPort = 9001
)

// portOf returns the port of a value of envLocalAddress, or 0 if it cannot
// be reached from outside the Pod.
func portOf(address string) int32 {
	if address == "" {
		return DefaultLocalPort
	}
	host, portText, _ := net.SplitHostPort(address)
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil || !slices.Contains([]string{"", "$(POD_IP)", "0.0.0.0", "::"}, host) {
		return 0
	}
	return int32(port)
}

func (s Shape) localPort() int32 {
	if s.Mode == APIServer {
		return DefaultLocalPort
	}
	address, _ := s.classEnv(envLocalAddress)
	return portOf(address)
}

// HealthPort returns where the Pods answer /healthz, or 0 if that is turned off
// or out of reach.
func (s Shape) HealthPort() int32 {
	_, moved := s.classEnv("TS_HEALTHCHECK_ADDR_PORT")
	value, overridden := s.classEnv("TS_ENABLE_HEALTH_CHECK")
	enabled, _ := strconv.ParseBool(value)
	if s.NoProbe || s.Mode != APIServer && (moved || (overridden && !enabled)) {
		return 0
	}
	return s.localPort()
}

// debugging reports whether tailscaled serves its debug endpoints, some of the
// metrics among them. k8s-proxy has none.
func (s Shape) debugging() bool {
	if s.Mode == APIServer {
		return false
	}
	if debug := s.classContainer().Debug; debug != nil {
		return debug.Enable
	}
	return s.Class.Metrics.Enable
}

func (s Shape) containerPorts() []corev1.ContainerPort {
	ports := slices.Clone(s.Ports)
	add := func(wanted bool, name string, number int32) {
		taken := slices.ContainsFunc(ports, func(p corev1.ContainerPort) bool { return p.ContainerPort == number })
		if wanted && number != 0 && !taken {
			ports = append(ports, corev1.ContainerPort{Name: name, ContainerPort: number, Protocol: corev1.ProtocolTCP})
		}
	}
	add(s.Class.Metrics.Enable, metricsPortName, s.localPort())
	add(s.debugging(), "debug", debugPort)
	return ports
}

// allowLowPorts lets a proxy that is not root listen on a port below 1024. The restricted Pod Security level allows this sysctl.
func (s Shape) allowLowPorts(context *corev1.PodSecurityContext) {
	const firstUnprivileged = "net.ipv4.ip_unprivileged_port_start"
	isLow := func(port corev1.ContainerPort) bool { return port.ContainerPort < 1024 }
	if (slices.ContainsFunc(s.Ports, isLow) || s.classHasLowPort()) &&
		!slices.ContainsFunc(context.Sysctls, func(sysctl corev1.Sysctl) bool { return sysctl.Name == firstUnprivileged }) {
		context.Sysctls = append(context.Sysctls, corev1.Sysctl{Name: firstUnprivileged, Value: "0"})
	}
}
