package ignored

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// fields says what becomes of each field under one kind's spec. A test holds it
// against the Go type. A path that ends in "*" stands for a Kubernetes type that
// is passed on whole.
type fields[T any] struct {
	// honoured fields take effect, through tailsyncer or through Kubernetes.
	honoured []string
	// harmless fields ask nothing of the way from or to the tailnet.
	harmless []string
	// refused fields get an error from the kind's own hook.
	refused []string
	warned  []warning[T]
}

type warning[T any] struct {
	path string
	set  func(T) bool
	// rest follows the path in the message.
	rest string
}

func (f fields[T]) check(spec T) []*v1alpha1.Problem {
	var problems []*v1alpha1.Problem
	for _, field := range f.warned {
		if field.set(spec) {
			problems = append(problems, v1alpha1.Problemf(reasons.FieldIgnored, "spec.%s %s", strings.TrimSuffix(field.path, ".*"), field.rest))
		}
	}
	return problems
}

var ingressFields = fields[*networkingv1.IngressSpec]{
	honoured: slices.Concat(
		[]string{"ingressClassName", "tls.hosts", "tls.secretName", "rules.host", "rules.http.paths.path", "rules.http.paths.pathType"},
		under([]string{"defaultBackend", "rules.http.paths.backend"}, "service.name", "service.port.name", "service.port.number"),
	),
	refused: under([]string{"defaultBackend", "rules.http.paths.backend"}, "resource.*"),
}

// service is a Service's spec and the use that it is put to.
type service struct {
	*corev1.ServiceSpec
	egress, ourLoadBalancer bool
}

var serviceFields = fields[service]{
	honoured: []string{
		"type", "selector", "clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "externalName", "loadBalancerClass",
		"ports.name", "ports.port", "ports.protocol", "publishNotReadyAddresses", "trafficDistribution",
	},
	harmless: []string{
		"externalIPs", "ports.nodePort", "ports.appProtocol", "healthCheckNodePort", "allocateLoadBalancerNodePorts", "sessionAffinityConfig.*",
	},
	refused: []string{sourceRanges},
	warned: []warning[service]{{
		"loadBalancerIP",
		func(s service) bool { return s.ourLoadBalancer && s.LoadBalancerIP != "" },
		"is ignored: the tailnet assigns the address; remove it",
	}, {
		"externalTrafficPolicy",
		func(s service) bool {
			return s.ourLoadBalancer && s.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
		},
		"is ignored: the backend sees the proxy's address; for the client's, use the annotation tailsyncer.dev/proxy-protocol",
	}, {
		"internalTrafficPolicy",
		func(s service) bool {
			return !s.egress && s.InternalTrafficPolicy != nil && *s.InternalTrafficPolicy == corev1.ServiceInternalTrafficPolicyLocal
		},
		"is Local, so a proxy on a node with no backend Pod drops its traffic; use Cluster",
	}, {
		"sessionAffinity",
		func(s service) bool { return s.SessionAffinity == corev1.ServiceAffinityClientIP },
		"cannot tell the proxies' clients apart, so it does not keep each with a backend of its own; remove it",
	}, {
		"ports.targetPort",
		func(s service) bool { return s.egress && slices.ContainsFunc(s.Ports, hasOtherTarget) },
		"is ignored: each port leads to the same number on the tailnet host; give that number as the port",
	}},
}

// hasOtherTarget allows for the API server, which copies the port into an empty targetPort.
func hasOtherTarget(port corev1.ServicePort) bool {
	return port.TargetPort.StrVal != "" || (port.TargetPort.IntVal != 0 && port.TargetPort.IntVal != port.Port)
}

var groupFields = fields[*tailscale.ProxyGroupSpec]{
	honoured: []string{"type", "replicas", "tags", "hostnamePrefix", "proxyClass", "tailnet"},
	warned: []warning[*tailscale.ProxyGroupSpec]{{
		"kubeAPIServer.mode",
		func(spec *tailscale.ProxyGroupSpec) bool { return strayAPIServer(spec).Mode != "" },
		"is ignored, because the group's type is not kube-apiserver; remove it",
	}, {
		"kubeAPIServer.hostname",
		func(spec *tailscale.ProxyGroupSpec) bool { return strayAPIServer(spec).Hostname != "" },
		"is ignored, because the group's type is not kube-apiserver; remove it",
	}},
}

func strayAPIServer(spec *tailscale.ProxyGroupSpec) tailscale.KubeAPIServer {
	if spec.Type == tailscale.TypeKubeAPIServer || spec.KubeAPIServer == nil {
		return tailscale.KubeAPIServer{}
	}
	return *spec.KubeAPIServer
}

const (
	noResourceClaims = "is ignored, because a class cannot declare the Pod's resourceClaims"
	noInitProbes     = "is ignored, because an init container has no probes; move it to tailscaleContainer"
)

var classFields = fields[*tailscale.ProxyClassSpec]{
	honoured: slices.Concat(
		[]string{"statefulSet.labels", "statefulSet.annotations", "tailscale.acceptRoutes", "useLetsEncryptStagingEnvironment"},
		under([]string{"metrics"}, "enable", "serviceMonitor.enable", "serviceMonitor.labels"),
		under([]string{"staticEndpoints.nodePort"}, "ports.port", "ports.endPort", "selector"),
		under([]string{"statefulSet.pod"},
			"labels", "annotations", "topologySpreadConstraints.*", "affinity.*", "securityContext.*", "imagePullSecrets.*", "nodeName",
			"nodeSelector", "tolerations.*", "priorityClassName", "dnsPolicy", "dnsConfig.*", "tailscaleContainer.debug.enable"),
		under([]string{"statefulSet.pod.tailscaleContainer", "statefulSet.pod.tailscaleInitContainer"},
			"env.name", "env.value", "image", "imagePullPolicy", "resources.limits", "resources.requests", "securityContext.*"),
		under([]string{"statefulSet.pod.tailscaleContainer"}, "livenessProbe.*", "readinessProbe.*"),
	),
	refused: []string{"statefulSet.pod.tailscaleInitContainer.debug.enable"},
	warned: []warning[*tailscale.ProxyClassSpec]{{
		"statefulSet.pod.tailscaleContainer.resources.claims",
		func(spec *tailscale.ProxyClassSpec) bool { return hasClaims(spec.StatefulSet.Pod.TailscaleContainer) },
		noResourceClaims,
	}, {
		"statefulSet.pod.tailscaleInitContainer.resources.claims",
		func(spec *tailscale.ProxyClassSpec) bool {
			return hasClaims(spec.StatefulSet.Pod.TailscaleInitContainer)
		},
		noResourceClaims,
	}, {
		"statefulSet.pod.tailscaleInitContainer.livenessProbe.*",
		func(spec *tailscale.ProxyClassSpec) bool { return initContainer(spec).LivenessProbe != nil },
		noInitProbes,
	}, {
		"statefulSet.pod.tailscaleInitContainer.readinessProbe.*",
		func(spec *tailscale.ProxyClassSpec) bool { return initContainer(spec).ReadinessProbe != nil },
		noInitProbes,
	}},
}

func initContainer(spec *tailscale.ProxyClassSpec) *tailscale.Container {
	return cmp.Or(spec.StatefulSet.Pod.TailscaleInitContainer, &tailscale.Container{})
}

func hasClaims(container *tailscale.Container) bool {
	return container != nil && len(container.Resources.Claims) > 0
}

// under returns each path under each parent.
func under(parents []string, paths ...string) []string {
	var joined []string
	for _, parent := range parents {
		for _, path := range paths {
			joined = append(joined, parent+"."+path)
		}
	}
	return joined
}

var connectorFields = fields[*tailscale.ConnectorSpec]{
	honoured: []string{
		"subnetRouter.advertiseRoutes", "exitNode", "appConnector.routes", "replicas", "hostname", "hostnamePrefix", "tags", "proxyClass",
		"tailnet",
	},
}

var relayFields = fields[*tailscale.PeerRelaySpec]{
	honoured: []string{
		"replicas", "hostnamePrefix", "tags", "proxyClass", "service.annotations", "aws.elasticIPs.allocationID", "aws.elasticIPs.subnetID",
		"tailnet", "service.port", "service.ipFamilyPolicy", "service.ipFamilies", "staticEndpoints",
	},
}

var recorderFields = fields[*tailscale.RecorderSpec]{
	honoured: slices.Concat(
		[]string{"enableUI", "replicas", "tags", "tailnet", "statefulSet.labels", "statefulSet.annotations"},
		under([]string{"storage.s3"}, "endpoint", "bucket", "credentials.secret.name"),
		under([]string{"statefulSet.pod"}, "labels", "annotations", "serviceAccount.name", "serviceAccount.annotations",
			"affinity.*", "securityContext.*", "imagePullSecrets.*", "nodeSelector", "tolerations.*"),
		under([]string{"statefulSet.pod.container"}, "env.value", "image", "imagePullPolicy", "resources.*", "securityContext.*"),
	),
	warned: []warning[*tailscale.RecorderSpec]{{
		"statefulSet.pod.container.env.name",
		func(spec *tailscale.RecorderSpec) bool {
			return slices.ContainsFunc(spec.StatefulSet.Pod.Container.Env, func(variable tailscale.Env) bool {
				return variable.Name == "TSRECORDER_DST" || variable.Name == "TSRECORDER_BUCKET" && spec.Storage.S3 != nil
			})
		},
		"is ignored for TSRECORDER_DST and TSRECORDER_BUCKET; set spec.storage.s3 in their place",
	}},
}

var dnsConfigFields = fields[*tailscale.DNSConfigSpec]{
	honoured: under([]string{"nameserver"},
		"image.repo", "image.tag", "service.clusterIP", "replicas", "pod.tolerations.*", "pod.affinity.*", "pod.nodeSelector",
		"pod.imagePullSecrets.*"),
}
