package proxyset

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// WithPullSecrets gives a ServiceAccount the named pull secrets. They go there, and not into the Pods, so that a change
// restarts nothing. Server-side apply replaces the whole list, so the observed entries stay: users and OpenShift add their own.
func WithPullSecrets(account *corev1.ServiceAccount, observed webhook.Set[corev1.ServiceAccount], secrets []string) *corev1.ServiceAccount {
	if len(secrets) == 0 {
		return account
	}
	if current := observed.Get(account.Namespace, account.Name); current != nil {
		account.ImagePullSecrets = slices.Clone(current.ImagePullSecrets)
	}
	for _, name := range secrets {
		if reference := (corev1.LocalObjectReference{Name: name}); !slices.Contains(account.ImagePullSecrets, reference) {
			account.ImagePullSecrets = append(account.ImagePullSecrets, reference)
		}
	}
	return account
}
