package workload

import (
	"net"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
)

const (
	// DefaultLocalPort serves a proxy's health and metrics.
	DefaultLocalPort = 9002
	// RelayPort is where a peer relay takes UDP traffic.
	RelayPort = 7777
	// envLocalAddress moves containerboot's health and metrics server.
	envLocalAddress = "TS_LOCAL_ADDR_PORT"

	debugPort     = 9001
	apiServerPort = 443
)

// portOf returns the port of a value of envLocalAddress, or 0 if it cannot
// be reached from outside the Pod.
func portOf(address string) int32 {
	if address == "" {
		return DefaultLocalPort
	}
	host, portText, _ := net.SplitHostPort(address)
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil || !slices.Contains([]string{"$(POD_IP)", "0.0.0.0", "::"}, host) {
		return 0
	}
	return int32(port)
}

func (g Group) localPort() int32 {
	if g.Is(tailscale.TypeKubeAPIServer) {
		return DefaultLocalPort
	}
	address, _ := g.classEnv(envLocalAddress)
	return portOf(address)
}

// HealthPort returns where the Pods answer /healthz, or 0 if the class has
// turned that off or put it out of reach.
func (g Group) HealthPort() int32 {
	_, moved := g.classEnv("TS_HEALTHCHECK_ADDR_PORT")
	value, overridden := g.classEnv("TS_ENABLE_HEALTH_CHECK")
	enabled, _ := strconv.ParseBool(value)
	if !g.Is(tailscale.TypeKubeAPIServer) && (moved || (overridden && !enabled)) {
		return 0
	}
	return g.localPort()
}

// debugging reports whether tailscaled serves its debug endpoints, some of the
// metrics among them. k8s-proxy has none.
func (g Group) debugging() bool {
	if g.Is(tailscale.TypeKubeAPIServer) {
		return false
	}
	if container := g.Class.StatefulSet.Pod.TailscaleContainer; container != nil && container.Debug != nil {
		return container.Debug.Enable
	}
	return g.Class.Metrics.Enable
}

func (g Group) containerPorts() []corev1.ContainerPort {
	var ports []corev1.ContainerPort
	add := func(wanted bool, name string, number int32, protocol corev1.Protocol) {
		taken := slices.ContainsFunc(ports, func(p corev1.ContainerPort) bool { return p.ContainerPort == number })
		if wanted && number != 0 && !taken {
			ports = append(ports, corev1.ContainerPort{Name: name, ContainerPort: number, Protocol: protocol})
		}
	}
	add(g.Is(tailscale.TypeKubeAPIServer), "k8s-proxy", apiServerPort, corev1.ProtocolTCP)
	add(g.Is(tailscale.TypePeerRelay), "relay", RelayPort, corev1.ProtocolUDP)
	add(g.Class.Metrics.Enable, metricsPortName, g.localPort(), corev1.ProtocolTCP)
	add(g.debugging(), "debug", debugPort, corev1.ProtocolTCP)
	return ports
}

func (g Group) readinessProbe() *corev1.Probe {
	if g.HealthPort() == 0 {
		return nil
	}
	return &corev1.Probe{
		ProbeHandler:   corev1.ProbeHandler{HTTPGet: httpGet("/healthz", g.HealthPort())},
		PeriodSeconds:  5,
		TimeoutSeconds: 3,
	}
}

// lifecycle makes an egress Pod wait until the cluster has stopped routing to it.
func (g Group) lifecycle() *corev1.Lifecycle {
	if !g.Is(tailscale.TypeEgress) || g.HealthPort() == 0 {
		return nil
	}
	return &corev1.Lifecycle{
		PreStop: &corev1.LifecycleHandler{HTTPGet: httpGet(kubetypes.EgessServicesPreshutdownEP, g.HealthPort())},
	}
}

func httpGet(path string, port int32) *corev1.HTTPGetAction {
	return &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(port), Scheme: corev1.URISchemeHTTP}
}
