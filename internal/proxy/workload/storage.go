package workload

import (
	corev1 "k8s.io/api/core/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// StateSecret returns the Secret in which a replica keeps its identity. It has
// no data and no type, because those are the proxy's.
func (s Set) StateSecret(ordinal int) *corev1.Secret {
	return s.secret(replica.Name(s.Name, ordinal), kubetypes.LabelSecretTypeState)
}

// ConfigSecret returns the Secret from which a replica reads its config.
func (s Set) ConfigSecret(ordinal int, files map[string][]byte, annotations map[string]string) *corev1.Secret {
	secret := s.secret(s.ConfigSecretName(ordinal), kubetypes.LabelSecretTypeConfig)
	secret.Data, secret.Annotations = files, annotations
	return secret
}

func (s Set) secret(name, secretType string) *corev1.Secret {
	secret := &corev1.Secret{TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "Secret"), ObjectMeta: s.meta(name)}
	secret.Labels[names.LabelSecretType] = secretType
	return secret
}

// ConfigMap returns the ConfigMap that the replicas share.
func (s Set) ConfigMap(files map[string][]byte) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		TypeMeta:   webhook.TypeMeta(corev1.SchemeGroupVersion, "ConfigMap"),
		ObjectMeta: s.meta(s.SharedConfig),
		BinaryData: files,
	}
}
