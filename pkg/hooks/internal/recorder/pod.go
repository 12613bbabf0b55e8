package recorder

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

const (
	defaultImage     = "tailscale/tsrecorder:" + settings.ProxyVersion
	hostnameVariable = "TSRECORDER_HOSTNAME"
	podName          = "$(POD_NAME)"
	dataDir          = "/data"
	keysDir          = "/etc/tailscaled/"
)

// podTemplate is the stock operator's field for field, so that a takeover restarts nothing.
func podTemplate(spec tailscale.RecorderSpec, set proxyset.Spec, selector map[string]string, loginServer string) corev1.PodTemplateSpec {
	pod, chosen := spec.StatefulSet.Pod, spec.StatefulSet.Pod.Container
	container := corev1.Container{
		Name:            "recorder",
		Image:           cmp.Or(chosen.Image, set.Image),
		ImagePullPolicy: chosen.ImagePullPolicy,
		Command:         []string{"/tsrecorder"},
		Env:             environment(spec, loginServer),
		Resources:       chosen.Resources,
		SecurityContext: chosen.SecurityContext,
		VolumeMounts:    []corev1.VolumeMount{{Name: "data", MountPath: dataDir}},
	}
	if s3 := spec.Storage.S3; s3 != nil && s3.Credentials.Secret.Name != "" {
		source := &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference(s3.Credentials.Secret)}
		container.EnvFrom = []corev1.EnvFromSource{{SecretRef: source}}
	}

	// A template cannot name a Secret by ordinal, so every Pod mounts every key.
	volumes := []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}}
	for ordinal := range set.Size() {
		name, dir := fmt.Sprint("authkey-", ordinal), keysDir+replica.Name(set.Name, ordinal)
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: name, ReadOnly: true, MountPath: dir})
		volumes = append(volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{
			SecretName: set.ConfigSecretName(ordinal), Items: []corev1.KeyToPath{{Key: authKeyFile, Path: authKeyFile}},
		}}})
	}

	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{
			Name: set.Name, Namespace: set.Namespace, Labels: labels.Merge(pod.Labels, selector), Annotations: pod.Annotations,
		},
		Spec: corev1.PodSpec{
			ServiceAccountName: set.ServiceAccountName(),
			Containers:         []corev1.Container{container},
			Volumes:            volumes,
			Affinity:           pod.Affinity,
			SecurityContext:    pod.SecurityContext,
			ImagePullSecrets:   pod.ImagePullSecrets,
			NodeSelector:       pod.NodeSelector,
			Tolerations:        pod.Tolerations,
		},
	}
}

func environment(spec tailscale.RecorderSpec, loginServer string) []corev1.EnvVar {
	fromPod := func(path string) *corev1.EnvVarSource {
		return &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: path}}
	}
	env := []corev1.EnvVar{
		{Name: "POD_NAME", ValueFrom: fromPod("metadata.name")},
		{Name: "POD_UID", ValueFrom: fromPod("metadata.uid")},
		{Name: "TS_AUTHKEY_FILE", Value: keysDir + podName + "/" + authKeyFile},
		{Name: "TS_STATE", Value: "kube:" + podName},
		{Name: hostnameVariable, Value: podName},
		{Name: "TSRECORDER_LOGIN_SERVER", Value: loginServer},
	}
	for _, variable := range spec.StatefulSet.Pod.Container.Env {
		env = append(env, corev1.EnvVar{Name: variable.Name, Value: variable.Value})
	}
	if s3 := spec.Storage.S3; s3 != nil {
		env = append(env,
			corev1.EnvVar{Name: "TSRECORDER_DST", Value: "s3://" + s3.Endpoint},
			corev1.EnvVar{Name: "TSRECORDER_BUCKET", Value: s3.Bucket})
	} else {
		env = append(env, corev1.EnvVar{Name: "TSRECORDER_DST", Value: dataDir + "/recordings"})
	}
	if spec.EnableUI {
		env = append(env, corev1.EnvVar{Name: "TSRECORDER_UI", Value: "true"})
	}
	return lastOfEachName(env)
}

// lastOfEachName keeps the variables that take effect. Server-side apply refuses a name that comes twice.
func lastOfEachName(env []corev1.EnvVar) (last []corev1.EnvVar) {
	for i, variable := range env {
		if !slices.ContainsFunc(env[i+1:], func(later corev1.EnvVar) bool { return later.Name == variable.Name }) {
			last = append(last, variable)
		}
	}
	return last
}
