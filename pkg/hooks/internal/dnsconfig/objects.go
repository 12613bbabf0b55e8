package dnsconfig

import (
	"cmp"
	"encoding/json"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const (
	// The image listens here, over UDP and TCP, and reads this folder.
	listenPort = 1053
	recordsDir = "/config"

	nobody = 65532

	annotationSpec = "tailsyncer.dev/spec-digest"
)

// podSelector is the stock one. A Deployment's cannot change, and a stock one may be adopted.
func podSelector() map[string]string { return map[string]string{"app": names.Nameserver} }

func (o observed) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: o.namespace, Name: name, Labels: map[string]string{
		names.LabelManaged:            "true",
		names.LabelParentType:         names.ParentTypeNameserver,
		names.LabelParent:             names.LabelValue(o.Parent.Name),
		names.LabelParentNamespace:    o.namespace,
		"app.kubernetes.io/name":      "tailscale",
		"app.kubernetes.io/component": names.Nameserver,
	}}
}

func (o observed) serviceAccount() *corev1.ServiceAccount {
	return &corev1.ServiceAccount{
		TypeMeta:   webhook.TypeMeta(corev1.SchemeGroupVersion, "ServiceAccount"),
		ObjectMeta: o.meta(names.Nameserver),
	}
}

func (o observed) configMap(records records) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		TypeMeta:   webhook.TypeMeta(corev1.SchemeGroupVersion, "ConfigMap"),
		ObjectMeta: o.meta(names.RecordsConfigMap),
		Data:       records.files(),
	}
}

// address returns the Service's cluster IP, or the last that it had.
func (o observed) address() string {
	if service := o.Related.Services.Get(o.namespace, names.Nameserver); service != nil {
		return service.Spec.ClusterIP
	}
	return o.Parent.Status.Nameserver.IP
}

// service is made once and never updated, as the controller's manifest says.
func (o observed) service() *corev1.Service {
	// The cluster's DNS has the address, so a lost Service gets it back.
	address := o.address()
	if o.Related.Services.Get(o.namespace, names.Nameserver) == nil {
		address = cmp.Or(wantedAddress(&o.Parent.Spec.Nameserver), address)
	}
	return &corev1.Service{
		TypeMeta:   webhook.TypeMeta(corev1.SchemeGroupVersion, "Service"),
		ObjectMeta: o.meta(names.Nameserver),
		Spec: corev1.ServiceSpec{ClusterIP: address, Selector: podSelector(), Ports: []corev1.ServicePort{
			{Name: "udp", Protocol: corev1.ProtocolUDP, Port: 53, TargetPort: intstr.FromInt32(listenPort)},
			{Name: "tcp", Protocol: corev1.ProtocolTCP, Port: 53, TargetPort: intstr.FromInt32(listenPort)},
		}},
	}
}

func wantedAddress(spec *tailscale.Nameserver) string { return names.Normalize(spec.Service.ClusterIP) }

func image(spec *tailscale.Nameserver) string {
	return cmp.Or(strings.TrimSpace(spec.Image.Repo), "tailscale/k8s-nameserver") + ":" + cmp.Or(strings.TrimSpace(spec.Image.Tag), "stable")
}

func (o observed) deployment() *appsv1.Deployment {
	spec := &o.Parent.Spec.Nameserver
	// Package refresh selects Pods by these two labels, and makes them load new records at once.
	labels := podSelector()
	labels[names.LabelManaged], labels[names.LabelParentType] = "true", names.ParentTypeNameserver
	deployment := &appsv1.Deployment{
		TypeMeta:   webhook.TypeMeta(appsv1.SchemeGroupVersion, "Deployment"),
		ObjectMeta: o.meta(names.Nameserver),
		Spec: appsv1.DeploymentSpec{
			Replicas: cmp.Or(spec.Replicas, new(int32(1))),
			Selector: &metav1.LabelSelector{MatchLabels: podSelector()},
			Strategy: appsv1.DeploymentStrategy{
				Type:          appsv1.RollingUpdateDeploymentStrategyType,
				RollingUpdate: rollout(spec),
			},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: pod(spec)},
		},
	}
	deployment.Annotations = map[string]string{annotationSpec: specDigest(&deployment.Spec)}
	return deployment
}

// rollout starts a new Pod before it stops an old one. With several, it may also
// stop one first, so that anti-affinity cannot hold it up.
func rollout(spec *tailscale.Nameserver) *appsv1.RollingUpdateDeployment {
	var unavailable int32
	if spec.Replicas != nil && *spec.Replicas > 1 {
		unavailable = 1
	}
	return &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.FromInt32(1)), MaxUnavailable: new(intstr.FromInt32(unavailable))}
}

func pod(spec *tailscale.Nameserver) corev1.PodSpec {
	return corev1.PodSpec{
		ServiceAccountName:           names.Nameserver,
		AutomountServiceAccountToken: new(false),
		Tolerations:                  spec.Pod.Tolerations,
		ImagePullSecrets:             spec.Pod.ImagePullSecrets,
		Affinity:                     spec.Pod.Affinity,
		NodeSelector:                 spec.Pod.NodeSelector,
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot: new(true), RunAsUser: new(int64(nobody)), RunAsGroup: new(int64(nobody)),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
		Containers: []corev1.Container{{
			Name:            names.Nameserver,
			Image:           image(spec),
			ImagePullPolicy: corev1.PullIfNotPresent,
			VolumeMounts:    []corev1.VolumeMount{{Name: names.RecordsConfigMap, MountPath: recordsDir, ReadOnly: true}},
			ReadinessProbe: &corev1.Probe{
				ProbeHandler:  corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(listenPort)}},
				PeriodSeconds: 2,
			},
			SecurityContext: &corev1.SecurityContext{
				AllowPrivilegeEscalation: new(false),
				ReadOnlyRootFilesystem:   new(true),
				Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			},
		}},
		Volumes: []corev1.Volume{{Name: names.RecordsConfigMap, VolumeSource: corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: names.RecordsConfigMap}},
		}}},
	}
}

// specDigest changes with all that the DNSConfig asks of the Deployment.
func specDigest(spec *appsv1.DeploymentSpec) string {
	text, _ := json.Marshal(spec) // A Kubernetes type always marshals.
	return names.Digest(16, string(text))
}
