package workload

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/routing"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const (
	metricsPortName = "metrics"

	labelMetricsTarget   = "tailscale.com/metrics-target"
	labelJob             = "ts_prom_job"
	labelProxyType       = "ts_proxy_type"
	labelParentName      = "ts_proxy_parent_name"
	labelParentNamespace = "ts_proxy_parent_namespace"
)

// ServiceMonitors is the Prometheus operator's resource, which a cluster may lack.
var ServiceMonitors = schema.GroupVersionResource{Group: "monitoring.coreos.com", Version: "v1", Resource: "servicemonitors"}

// ServiceMonitor is the part of that resource that tailsyncer sets.
type ServiceMonitor struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Selector     metav1.LabelSelector `json:"selector"`
		Endpoints    []scrapeEndpoint     `json:"endpoints"`
		JobLabel     string               `json:"jobLabel"`
		TargetLabels []string             `json:"targetLabels"`
	} `json:"spec"`
}

type scrapeEndpoint struct {
	Port string `json:"port"`
}

// NodePortService opens a node port to one UDP port of one replica.
func (s Shape) NodePortService(ordinal int, nodePort, podPort int32) *corev1.Service {
	return &corev1.Service{
		TypeMeta:   webhook.TypeMeta(corev1.SchemeGroupVersion, "Service"),
		ObjectMeta: s.Meta(s.NodePortName(ordinal)),
		Spec: corev1.ServiceSpec{
			Type:     corev1.ServiceTypeNodePort,
			Selector: map[string]string{appsv1.StatefulSetPodNameLabel: replica.Name(s.Name, ordinal)},
			Ports: []corev1.ServicePort{{
				Name:       "static-endpoint-port",
				Protocol:   corev1.ProtocolUDP,
				Port:       podPort,
				TargetPort: intstr.FromInt32(podPort),
				NodePort:   nodePort,
			}},
		},
	}
}

// MetricsService returns the Service in front of the proxies' metrics.
func (s Shape) MetricsService() *corev1.Service {
	service := &corev1.Service{
		TypeMeta:   webhook.TypeMeta(corev1.SchemeGroupVersion, "Service"),
		ObjectMeta: metav1.ObjectMeta{Name: s.MetricsName(), Namespace: s.Namespace, Labels: s.metricsLabels()},
		Spec: corev1.ServiceSpec{
			Type:     corev1.ServiceTypeClusterIP,
			Selector: s.selector().MatchLabels,
			Ports: []corev1.ServicePort{{
				Name:       metricsPortName,
				Protocol:   corev1.ProtocolTCP,
				Port:       DefaultLocalPort,
				TargetPort: intstr.FromInt32(cmp.Or(s.localPort(), DefaultLocalPort)),
			}},
		},
	}
	if s.Router != nil {
		service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{
			Name: routerName, Protocol: corev1.ProtocolTCP, Port: routing.MetricsPort, TargetPort: intstr.FromString(routerName),
		})
	}
	return service
}

// ServiceMonitor returns the ServiceMonitor for the metrics Service.
func (s Shape) ServiceMonitor() *ServiceMonitor {
	monitor := &ServiceMonitor{
		TypeMeta:   webhook.TypeMeta(ServiceMonitors.GroupVersion(), "ServiceMonitor"),
		ObjectMeta: s.Meta(s.MetricsName()),
	}
	monitor.Labels = s.Class.Metrics.ServiceMonitor.Labels.With(s.metricsLabels())
	delete(monitor.Labels, names.LabelControllerUID)
	monitor.Spec.Selector.MatchLabels = s.metricsLabels()
	monitor.Spec.Endpoints = []scrapeEndpoint{{Port: metricsPortName}}
	if s.Router != nil {
		monitor.Spec.Endpoints = append(monitor.Spec.Endpoints, scrapeEndpoint{Port: routerName})
	}
	monitor.Spec.JobLabel = labelJob
	monitor.Spec.TargetLabels = []string{labelParentName, labelProxyType}
	if s.MetricsNamespace != "" {
		monitor.Spec.TargetLabels = append(monitor.Spec.TargetLabels, labelParentNamespace)
	}
	return monitor
}

// MetricsParentLabels are those that tie the metrics Service to the set's parent.
func (s Shape) MetricsParentLabels() map[string]string {
	labels := map[string]string{
		names.LabelManaged: "true",
		labelProxyType:     s.MetricsType,
		labelParentName:    cmp.Or(s.Labels[names.LabelParent], s.Name),
	}
	if s.MetricsNamespace != "" {
		labels[labelParentNamespace] = s.MetricsNamespace
	}
	return labels
}

func (s Shape) metricsLabels() map[string]string {
	labels := s.MetricsParentLabels()
	job := []string{"ts", s.MetricsType, s.MetricsNamespace, labels[labelParentName]}
	job = slices.DeleteFunc(job, func(word string) bool { return word == "" })
	labels[labelJob], labels[labelMetricsTarget] = names.LabelValue(strings.Join(job, "_")), s.Name
	return labels
}

// HeadlessService returns the Service whose name resolves to the set's Pods.
func (s Shape) HeadlessService() *corev1.Service {
	return &corev1.Service{
		TypeMeta:   webhook.TypeMeta(corev1.SchemeGroupVersion, "Service"),
		ObjectMeta: s.Meta(s.Name),
		Spec: corev1.ServiceSpec{
			ClusterIP:      corev1.ClusterIPNone,
			Selector:       s.selector().MatchLabels,
			IPFamilyPolicy: new(corev1.IPFamilyPolicyPreferDualStack),
		},
	}
}
